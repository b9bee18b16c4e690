package guided

import (
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/gpreg/gpreg/internal/suggest"
)

// A move is a row of one of the tables in moves.go. Its value is its index in moveNames.
type move uint8

// moveSet has a bit for each move.
type moveSet uint64

const mostMoves = 64 // the bits of a moveSet

var moveNames []string

func newMove(name string) move {
	moveNames = append(moveNames, name)
	return move(len(moveNames) - 1)
}

func (s moveSet) has(m move) bool { return s>>m&1 != 0 }

// moveCounts holds the tries and the wins of each move.
type moveCounts struct{ tries, wins [mostMoves]int64 }

// try counts a try, and returns the set to credit if it wins.
func (c *moveCounts) try(m move) moveSet {
	c.tries[m]++
	return 1 << m
}

func (c *moveCounts) credit(winners moveSet) {
	for ; winners != 0; winners &= winners - 1 {
		c.wins[bits.TrailingZeros64(uint64(winners))]++
	}
}

// Ablation switches some moves off, and counts the tries and wins of the rest, over any number of searches.
// It travels in the context, which keeps it out of gp's options and out of checkpoints.
type Ablation struct {
	off moveSet

	mu     sync.Mutex
	counts moveCounts
}

// MoveCount is the record of one move. A child wins if it, or a pruned copy of it, takes a cell of the archive in
// which it was bred. A task wins if any of its forms takes a cell of the archive.
type MoveCount struct {
	Move  string `json:"move"`
	Tries int64  `json:"tries"`
	Wins  int64  `json:"wins"`
}

type ablationKey struct{}

// WithAblation returns a context under which searches run without the named moves.
func WithAblation(ctx context.Context, without []string) (context.Context, *Ablation, error) {
	a := &Ablation{}
	for _, name := range without {
		index := slices.Index(moveNames, name)
		if index < 0 {
			return nil, nil, fmt.Errorf("there is no move or task %.60q; %s", name, suggest.Name(name, moveNames))
		}
		a.off |= 1 << index
	}
	return context.WithValue(ctx, ablationKey{}, a), a, nil
}

// Counts returns the record of each move so far, in the order of their names.
func (a *Ablation) Counts() (all []MoveCount) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for m, name := range moveNames {
		all = append(all, MoveCount{name, a.counts.tries[m], a.counts.wins[m]})
	}
	slices.SortFunc(all, func(a, b MoveCount) int { return strings.Compare(a.Move, b.Move) })
	return all
}

func (a *Ablation) add(c *moveCounts) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for m := range moveNames {
		a.counts.tries[m] += c.tries[m]
		a.counts.wins[m] += c.wins[m]
	}
}

// joinAblation makes the search obey and report to the context's ablation, if it has one.
func (s *Search) joinAblation(ctx context.Context) {
	if a, ok := ctx.Value(ablationKey{}).(*Ablation); ok && a != s.ablation {
		s.ablation, s.repertoire = a, newRepertoire(s.problem, a.off)
	}
}
