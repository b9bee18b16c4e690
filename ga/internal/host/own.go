package host

import (
	"context"

	"github.com/gpreg/gpreg/internal/genetic"
)

// start gives new individuals random genes, and then passes them to any initialisation of the user's.
func (w *worker) start(ctx context.Context) error {
	w.variation.initialise(w.mutants)
	if w.problem.Own.Initialise == nil {
		return nil
	}
	// The built-in operator has used the first draws.
	for i := range w.mutants {
		w.mutants[i].RNG = w.mutants[i].RNG.Fork(genetic.OwnStartFork)
	}
	return w.problem.Own.Initialise(ctx, w.mutants)
}

// vary crosses and mutates a batch, with the user's own operators where the plan has them.
func (w *worker) vary(ctx context.Context) error {
	if w.plan.Crossover != genetic.OwnCrossover {
		w.cross(w.families)
	} else if len(w.families) > 0 {
		for _, f := range w.families {
			clone(f)
		}
		if err := w.problem.Own.Cross(ctx, w.families); err != nil {
			return err
		}
	}
	if w.plan.Mutation != genetic.OwnMutation {
		w.mutate(w.mutants)
	} else if len(w.mutants) > 0 {
		return w.problem.Own.Mutate(ctx, w.mutants)
	}
	return nil
}

func clone(f genetic.Family) {
	copy(f.Children[0], f.Parents[0])
	copy(f.Children[1], f.Parents[1])
}
