// Package remote runs a fit or an optimisation on a cluster. It has the client's side of a search, the order that
// the client sends, and the worker's side, which turns that order into a search. Package cluster carries the messages.
package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/report"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/genetic"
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

// Worker is how one machine runs the orders that it is sent.
type Worker struct {
	Device     string
	Threads    int
	AllowsCode bool
	Log        string    // records the evaluations of a command
	Notes      io.Writer // gets what the client's code reports
}

// Prepare reads an order, and returns the task that runs one island of it. It reads none of the worker's own files.
func (w Worker) Prepare(ctx context.Context, from io.Reader) (cluster.Task, error) {
	order, err := readOrder(from)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the job cannot be read: %w", err)
	case order.Problem == nil:
		return func(ctx context.Context, island cluster.Island) error { return w.fit(ctx, order.Tables, island) }, nil
	case order.Problem.HasCode() && !w.AllowsCode:
		return nil, errors.New("the job has a C file or a command, and gpreg worker runs those only with --allow-code")
	}
	order.Problem.Log = w.Log
	instance, err := order.Problem.Load(ctx, order.Files.Open, w.Notes)
	if err != nil {
		return nil, err
	} else if genetic.HashOf(instance.Problem) != order.ProblemHash {
		return nil, errors.New("the problem differs on the worker; " +
			"give it the same headers as the client's C file has, at the same paths")
	}
	return func(ctx context.Context, island cluster.Island) error {
		return w.optimize(ctx, instance.Problem, order.Problem.NumbersOnly, island)
	}, nil
}

func (w Worker) fit(ctx context.Context, tables []gp.Data, island cluster.Island) error {
	settings := gp.Options{Seed: island.Seed, Limits: island.Limits, Journal: island.Journal}
	settings.Device, settings.Threads = w.Device, w.Threads
	if err := json.Unmarshal(island.Settings, &settings); err != nil {
		return err
	}
	_, err := gp.FitAll(ctx, tables, settings)
	return err
}

func (w Worker) optimize(ctx context.Context, problem ga.Problem, isStrategy bool, island cluster.Island) error {
	settings := ga.Options{Seed: island.Seed, Limits: island.Limits, Journal: island.Journal}
	settings.Device, settings.Threads = w.Device, w.Threads
	if err := json.Unmarshal(island.Settings, &settings); err != nil {
		return err
	}
	if isStrategy { // The settings name no strategy when es has chosen NSGA-II, so the worker makes the same choice.
		settings.Strategy = cmp.Or(settings.Strategy, ga.AutoStrategy)
	}
	settings.Runs = 1
	settings.OnProgress = func(p ga.Progress) { island.Count(p.Evaluations) }
	_, err := ga.Optimize(ctx, problem, settings)
	return err
}
