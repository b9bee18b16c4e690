package bench

import (
	"context"

	"github.com/gpreg/gpreg/gp/internal/guided"
)

// MoveCount is how often a move or a task of the guided engine was tried, and how often it won.
type MoveCount = guided.MoveCount

// Without returns a context under which the guided engine leaves out some moves and tasks, and a function that
// gives the counts of all the searches under it.
func Without(ctx context.Context, moves []string) (context.Context, func() []MoveCount, error) {
	ctx, ablation, err := guided.WithAblation(ctx, moves)
	return ctx, ablation.Counts, err
}
