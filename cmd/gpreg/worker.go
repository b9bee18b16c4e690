package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

type workerOptions struct {
	deviceFlags
	access     accessFlags
	allowsCode bool
	log        string
	streams    *streams
}

func newWorkerCommand(streams *streams) *cobra.Command {
	o := workerOptions{streams: streams}
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Lend this machine's cores or cards to a cluster",
		Long: `Run islands of the searches that are sent to a cluster, one job after another,
until Ctrl-C. A worker may join or leave in the middle of a search.

It runs a client's C file or --exec command only with --allow-code, which lets
anyone who can reach the server run programs with this user's rights.`,
		Example: `  gpreg worker --cluster nats://127.0.0.1:4222 --threads 4
  gpreg worker --cluster tls://head:4222 --token-file token --tls-ca cert.pem`,
		Args:              arguments(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runWorker(cmd.Context(), &o) },
	}
	o.access.register(cmd, "join the cluster whose server is at `URL`")
	o.registerPlace(cmd)
	cmd.Flags().BoolVar(&o.allowsCode, "allow-code", false, "run the C files and commands that clients send")
	pathFlag(cmd, &o.log, "log", "add each evaluation of a command to `FILE`, as a line of JSON")
	groupFlags(cmd, flagGroup{"Flags", "cluster device threads allow-code log token-file tls-ca"})
	return cmd
}

func runWorker(ctx context.Context, o *workerOptions) error {
	if o.access.url == "" {
		return usagef("name the server with --cluster URL; gpreg serve prints it")
	} else if o.log != "" && !o.allowsCode {
		return usagef("--log records the evaluations of commands, which need --allow-code; add that, or leave it out")
	}
	if err := (gp.Options{Device: o.device, Threads: o.threads}).Validate(); err != nil {
		return usageError{err}
	}
	if err := o.checkCards(); err != nil {
		return err
	}
	if o.log != "" {
		if _, err := newDestination(o.log); err != nil {
			return err
		}
	}
	o.limitThreads()
	connection, err := o.access.connect(ctx, o.streams, func(format string, arguments ...any) { o.streams.noteLines(fmt.Sprintf(format, arguments...)) })
	if err != nil {
		return err
	}
	defer connection.Close()
	o.streams.notef("Working for %s with %s, until Ctrl-C.", connection.URL, plural(run.Threads(o.threads), "thread"))
	if o.allowsCode && connection.Token == "" {
		o.streams.notef("Warning: the server has no token, so any user of its machine can run programs here.")
	}
	return connection.Work(ctx, o.prepare)
}

// checkCards finds a missing card before any job does, and keeps the cards open between islands.
func (o *workerOptions) checkCards() error {
	device, _ := run.ParseDevice(o.device)
	if device.Kind != run.CUDA {
		return nil
	}
	cards, err := gpukernels.Cards()
	for _, index := range device.Cards {
		if !slices.ContainsFunc(cards, func(card gpukernels.Card) bool { return card.Index == index }) {
			return fmt.Errorf("cannot use --device %v (--device cpu needs no card): %w", device, cmp.Or(err, fmt.Errorf("gpreg devices lists no card %d", index)))
		}
	}
	gpukernels.OpenEarly(device.Cards...)
	return nil
}

func (o *workerOptions) prepare(ctx context.Context, from io.Reader) (cluster.Task, error) {
	order, err := readOrder(from)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the job cannot be read: %w", err)
	case order.Problem == nil:
		return func(ctx context.Context, island cluster.Island) error { return o.fit(ctx, order.Tables, island) }, nil
	case order.Problem.hasCode() && !o.allowsCode:
		return nil, errors.New("the job has a C file or a command, and gpreg worker runs those only with --allow-code")
	}
	problem, err := order.Problem.load(ctx, o.log, o.streams.err)
	if err != nil {
		return nil, err
	} else if genetic.HashOf(problem) != order.Problem.Hash {
		return nil, errors.New("the problem differs on the worker; give it the same headers as the client's C file has, at the same paths")
	}
	return func(ctx context.Context, island cluster.Island) error {
		return o.optimize(ctx, problem, order.Problem.IsStrategy, island)
	}, nil
}

func (o *workerOptions) fit(ctx context.Context, tables []gp.Data, island cluster.Island) error {
	settings := gp.Options{Device: o.device, Threads: o.threads, Seed: island.Seed, Limits: island.Limits, Journal: island.Journal}
	if err := json.Unmarshal(island.Settings, &settings); err != nil {
		return err
	}
	_, err := gp.FitAll(ctx, tables, settings)
	return err
}

func (o *workerOptions) optimize(ctx context.Context, problem ga.Problem, isStrategy bool, island cluster.Island) error {
	settings := ga.Options{Device: o.device, Threads: o.threads, Seed: island.Seed, Limits: island.Limits, Journal: island.Journal}
	if err := json.Unmarshal(island.Settings, &settings); err != nil {
		return err
	}
	if settings.Runs = 1; isStrategy {
		auto := ga.Choices("strategy")[0] // which is how es comes to NSGA-II
		settings.Strategy = cmp.Or(settings.Strategy, auto)
	}
	settings.OnProgress = func(p ga.Progress) { island.Count(p.Evaluations) }
	_, err := ga.Optimize(ctx, problem, settings)
	return err
}
