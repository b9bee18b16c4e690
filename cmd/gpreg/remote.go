package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/run"
)

// clusterFlags send a search to workers.
type clusterFlags struct {
	accessFlags
	wait time.Duration
}

var clusterGroup = flagGroup{"Several machines", "cluster cluster-wait token-file tls-ca"}

const (
	usualWait = 5 * time.Second
	// clusterDevice stands for the device in a result, since each worker has its own.
	clusterDevice = "cluster"
)

func (f *clusterFlags) register(cmd *cobra.Command) {
	f.accessFlags.register(cmd, "run the search on the workers of the server at `URL`")
	timeFlag(cmd, &f.wait, "cluster-wait", fmt.Sprintf("wait this `TIME` for the first worker (default %s)", usualWait))
}

// remote is a search's tie to a cluster. A nil one is that of a search on this machine.
type remote struct {
	connection *cluster.Connection
	client     *cluster.Client // once it has the turn
	wait       time.Duration
}

// connect comes before the data is read, so that a wrong address or token costs no wait.
func (f *searchFlags) connect(ctx context.Context, streams *streams, line *progressLine) (*remote, error) {
	switch c := &f.cluster; {
	case c.url == "" && (c.wait != 0 || c.tokenFile != "" || c.authority != ""):
		return nil, usagef("--cluster-wait, --token-file and --tls-ca would have no effect; add --cluster URL, or leave them out")
	case c.url == "":
		return nil, nil
	case f.device != "" && f.device != "auto":
		return nil, usagef("with --cluster, each worker uses the device that it was started with; give --device to gpreg worker instead")
	}
	connection, err := f.cluster.connect(ctx, streams, func(format string, arguments ...any) {
		if !f.quiet {
			fmt.Fprintln(workerNotes{line}, fmt.Sprintf(format, arguments...))
		}
	})
	if err != nil {
		return nil, err
	}
	return &remote{connection: connection, wait: cmp.Or(f.cluster.wait, usualWait)}, nil
}

// enter waits for the cluster's turn, which puts off the start. A search under the context that it returns runs on the workers.
func (r *remote) enter(ctx context.Context, o order, start *time.Time) (_ context.Context, err error) {
	if r == nil {
		return ctx, nil
	}
	began := time.Now()
	if r.client, err = r.connection.AwaitTurn(ctx, cluster.Request{Order: o.write, Wait: r.wait}); err != nil {
		return nil, err
	}
	*start = start.Add(time.Since(began))
	return run.OnCluster(ctx, r.client), nil
}

// working is for the progress line.
func (r *remote) working() string {
	if r == nil {
		return ""
	}
	return plural(r.client.Working(), "worker")
}

// describe amends the run fields of a result.
func (r *remote) describe(device *string, workers *int, warnings *[]model.Warning) {
	if r == nil {
		return
	}
	summary := r.client.Summary()
	*device, *workers = clusterDevice, summary.Workers
	if summary.Dropped > 0 {
		*warnings = append(*warnings, model.Warning{Code: "dropped_messages", Message: fmt.Sprintf(
			"dropped %s as malformed or too large; look for a faulty worker, or another program on gpreg's subjects", plural(summary.Dropped, "message"))})
	}
	if summary.Refusers > 0 && summary.Failure == nil {
		*warnings = append(*warnings, model.Warning{Code: "workers_refused", Message: fmt.Sprintf(
			"%s refused the job or failed; %s", plural(summary.Refusers, "worker"), strings.ReplaceAll(summary.Causes, "\n", " "))})
	}
}

// failure returns why the search ended early, if it did.
func (r *remote) failure() error {
	if r == nil {
		return nil
	}
	return r.client.Summary().Failure
}

// close lets the next job begin. It may be called again.
func (r *remote) close() {
	if r == nil {
		return
	}
	if r.client != nil {
		r.client.Close()
	}
	r.connection.Close()
}

// placeOf says where a search ran.
func placeOf(device string, workers int) string {
	if device == clusterDevice && workers > 0 {
		return plural(workers, "worker")
	}
	return device
}
