package classic

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// nearlyExact is the loss below which one pass of float32 sums ranks poorly.
const nearlyExact = 1e-4

// brood is a fixed range of the population, which goes to the device as one batch.
type brood struct {
	first, end int
	nodes      [2]tree.Tree // of its trees, in even and in odd generations
	best       archive.Archive
}

func newBroods(population, size, maxSize int) []brood {
	var broods []brood
	for first := 0; first < population; first += size {
		broods = append(broods, brood{first: first, end: min(first+size, population), best: archive.New(maxSize)})
	}
	return broods
}

// worker is the scratch memory of one goroutine.
type worker struct {
	stream   run.Stream
	rng      *rand.Rand
	compiler rpn.Compiler
	programs batch.Programs
	scores   []batch.Score
	lined    tree.Tree
	near     []int // the nearly exact children
}

// raise breeds and scores a brood of the next generation.
func (s *Search) raise(ctx context.Context, b *brood, w *worker) error {
	if w.rng == nil {
		w.rng = rand.New(&w.stream)
	}
	generation, children := s.Standing.Generations, s.children[b.first:b.end]
	nodes := b.nodes[generation%2][:0]
	w.programs.Reset()
	for i := range children {
		w.stream = run.NewStream(s.Seed, generation, b.first+i)
		start := len(nodes)
		nodes = s.breed(nodes, w.rng, b.first+i)
		children[i].Tree = nodes[start:]
		w.compiler.Append(&w.programs, children[i].Tree)
	}
	b.nodes[generation%2] = nodes

	if err := s.score(ctx, children, w); err != nil {
		return err
	}
	b.best.Reset()
	for i := range children {
		child := &children[i]
		size := s.problem.UnscaledSize(child.Tree) + LineSize
		if size > max(s.problem.MaxSize, 3+LineSize) {
			child.Loss = math.Inf(1)
		}
		child.Loss = max(child.Loss, s.backend.ExactLoss())
		b.best.Offer(child.Tree, size, child.Loss)
	}
	return nil
}

// score sets the losses of the children in w.programs, and takes those of the
// nearly exact ones again from their residuals.
func (s *Search) score(ctx context.Context, children []individual, w *worker) error {
	w.scores = slices.Grow(w.scores[:0], len(children))[:len(children)]
	if err := s.sample.Loss(ctx, &w.programs, batch.Scaled, w.scores); err != nil {
		return err
	}
	w.programs.Reset()
	w.near = w.near[:0]
	for i, score := range w.scores {
		if children[i].Loss = score.Loss; score.Loss < nearlyExact {
			w.lined = append(w.lined[:0], children[i].Tree...)
			w.lined = w.lined.PushConst(score.Slope).Push(tree.Mul).PushConst(score.Offset).Push(tree.Add)
			w.compiler.Append(&w.programs, w.lined)
			w.near = append(w.near, i)
		}
	}
	if len(w.near) == 0 {
		return nil
	}
	if err := s.sample.Loss(ctx, &w.programs, batch.Unscaled, w.scores); err != nil {
		return err
	}
	for k, i := range w.near {
		children[i].Loss = w.scores[k].Loss
	}
	return nil
}
