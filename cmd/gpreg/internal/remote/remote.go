// Package remote runs a fit or an optimisation on a cluster. It has the client's side of a search, the order that
// the client sends, and the worker's side, which turns that order into a search. Package cluster carries the messages.
package remote

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/report"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/spell"
)

// Search is the client's side of a search on a cluster. A nil Search stands for a search on this machine.
type Search struct {
	Connection *cluster.Connection
	Wait       time.Duration   // for the first worker
	client     *cluster.Client // set by Enter
}

// Enter waits for the cluster's turn, and moves start on by that wait. A search under the context that it returns
// runs on the workers.
func (s *Search) Enter(ctx context.Context, o Order, start *time.Time) (_ context.Context, err error) {
	if s == nil {
		return ctx, nil
	}
	began := time.Now()
	if s.client, err = s.Connection.AwaitTurn(ctx, o.write, s.Wait); err != nil {
		return nil, err
	}
	*start = start.Add(time.Since(began))
	return run.OnCluster(ctx, s.client), nil
}

// Working counts the busy workers, for the progress line.
func (s *Search) Working() string {
	if s == nil {
		return ""
	}
	return spell.Plural(s.client.Working(), "worker")
}

// Describe amends the fields of a result that say where it was found.
func (s *Search) Describe(device *string, workers *int, warnings *[]model.Warning) {
	if s == nil {
		return
	}
	summary := s.client.Summary()
	*device, *workers = report.ClusterDevice, summary.Workers
	if summary.Dropped > 0 {
		*warnings = append(*warnings, model.Warning{Code: "dropped_messages", Message: fmt.Sprintf(
			"dropped %s as malformed or too large; look for a faulty worker, or another program on gpreg's subjects",
			spell.Plural(summary.Dropped, "message"))})
	}
	if summary.Refusers > 0 && summary.Failure == nil {
		*warnings = append(*warnings, model.Warning{Code: "workers_refused", Message: fmt.Sprintf(
			"%s refused the job or failed; %s",
			spell.Plural(summary.Refusers, "worker"), strings.ReplaceAll(summary.Causes, "\n", " "))})
	}
}

// Failure returns why the search ended early, if it did.
func (s *Search) Failure() error {
	if s == nil {
		return nil
	}
	return s.client.Summary().Failure
}

// Close lets the next job begin. It may be called again.
func (s *Search) Close() {
	if s == nil {
		return
	}
	if s.client != nil {
		s.client.Close()
	}
	s.Connection.Close()
}

// Place says where a search ran.
func Place(device string, workers int) string {
	if device == report.ClusterDevice && workers > 0 {
		return spell.Plural(workers, "worker")
	}
	return device
}
