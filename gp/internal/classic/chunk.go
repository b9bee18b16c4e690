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

// chunk is a fixed range of the population, which goes to the device as one batch.
type chunk struct {
	first, end int
	nodes      [2]tree.Tree // of its trees, in even and in odd generations
	best       archive.Archive
}

func newChunks(population, size, maxSize int) []chunk {
	var chunks []chunk
	for first := 0; first < population; first += size {
		chunks = append(chunks, chunk{first: first, end: min(first+size, population), best: archive.New(maxSize)})
	}
	return chunks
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
	matings  []mating
}

// breedChunk fills a chunk with the trees of the next generation, and w.programs with their code.
func (s *Search) breedChunk(b *chunk, w *worker) {
	if w.rng == nil {
		w.rng = rand.New(&w.stream)
	}
	generation := s.Standing.Generations
	nodes := b.nodes[generation%2][:0]
	w.programs.Reset()
	if generation > 0 {
		s.mateAll(b, w)
	}
	for k := range b.end - b.first {
		start := len(nodes)
		if generation == 0 {
			w.stream = run.NewStream(s.Seed, 0, b.first+k)
			nodes = s.initialTree(nodes, w.rng, b.first+k)
		} else {
			if k+fetchedAhead < len(w.matings) {
				w.matings[k+fetchedAhead].prefetch()
			}
			w.stream = w.matings[k].stream
			nodes = s.breed(nodes, w.rng, &w.matings[k])
		}
		s.children[b.first+k].Tree = nodes[start:]
		s.compile(&w.compiler, &w.programs, nodes[start:])
	}
	b.nodes[generation%2] = nodes
}

// runChunk breeds and scores a chunk of the next generation.
func (s *Search) runChunk(ctx context.Context, b *chunk, w *worker) error {
	s.breedChunk(b, w)
	children, isRescaled := s.children[b.first:b.end], s.problem.IsRescaled()
	if err := s.score(ctx, children, w); err != nil {
		return err
	}
	b.best.Reset()
	for i := range children {
		child := &children[i]
		size := len(child.Tree) + s.lineSize
		if isRescaled {
			size = s.problem.UnscaledSize(child.Tree) + s.lineSize
		}
		if child.Loss = max(child.Loss, s.backend.ExactLoss()); size > s.problem.MaxSize {
			child.Loss = math.Inf(1)
		} else if child.Loss < min(b.best.BySize[size].Loss, s.Archive.BySize[size].Loss) {
			// The linear scaling is converted from the sample's scale of the target to the problem's.
			to, score := s.problem.Target.Scale, w.scores[i]
			slope, offset := score.Slope/s.target.Factor*to.Factor, to.Apply(score.Offset/s.target.Factor+s.target.Shift)
			b.best.Offer(w.line(child.Tree, slope, offset), size, child.Loss)
		}
		s.childRanks[b.first+i] = child.rank()
	}
	return nil
}

// line returns slope*t + offset, until the next call.
func (w *worker) line(t tree.Tree, slope, offset float64) tree.Tree {
	if w.lined = append(w.lined[:0], t...); slope != 1 || offset != 0 {
		w.lined = w.lined.PushConst(slope).Push(tree.Mul).PushConst(offset).Push(tree.Add)
	}
	return w.lined
}

// score sets the losses of the children in w.programs. It measures the nearly exact children again, by their residuals.
func (s *Search) score(ctx context.Context, children []individual, w *worker) error {
	w.scores = slices.Grow(w.scores[:0], 2*len(children))[:2*len(children)]
	if err := s.sample.Loss(ctx, &w.programs, s.scaling, w.scores); err != nil {
		return err
	}
	w.programs.Reset()
	w.near = w.near[:0]
	variance := s.variance()
	for i, score := range w.scores[:len(children)] {
		if children[i].Loss = score.Loss / variance; s.scaling == batch.Scaled && score.Loss < nearlyExact {
			w.compiler.Append(&w.programs, w.line(children[i].Tree, score.Slope, score.Offset))
			w.near = append(w.near, i)
		}
	}
	if len(w.near) == 0 {
		return nil
	}
	again := w.scores[len(children):]
	if err := s.sample.Loss(ctx, &w.programs, batch.Unscaled, again); err != nil {
		return err
	}
	for k, i := range w.near {
		children[i].Loss = again[k].Loss
	}
	return nil
}
