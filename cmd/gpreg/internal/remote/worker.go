package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/cluster"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/genetic"
)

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
