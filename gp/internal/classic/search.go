// Package classic is the generational genetic programming of Maitre's thesis,
// with tournaments, elitism and linear scaling.
package classic

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

const (
	// LineSize is what a + b*f adds to the size of f.
	LineSize = 4

	maxDepth      = 17 // Koza's
	improvement   = 0.999
	cpuChunkSize  = 256
	cardChunkSize = 2048

	// On fewer rows, a card scores trees faster than the host can breed them.
	leastRowsToOptimise = 8192
)

// Settings are the user's choices. A zero Population suits the device and the data.
type Settings struct {
	Population, Islands int
	Seed                uint64
}

// Search is a run of the classic engine.
type Search struct {
	Settings
	problem *problem.Problem
	backend *backend.Backend
	sample  batch.Sample
	breeder *tree.Breeder
	compile func(*rpn.Compiler, *batch.Programs, tree.Tree)

	scaling  batch.Scaling
	lineSize int
	target   batch.Scale // of the sample

	state
	children []individual
	// The ranks lie apart from the individuals, so that tournaments find them in the cache.
	ranks, childRanks []rank
	chunks            []chunk
	elites            []int // the best parent of each island
	workers           run.Spares[worker]

	// Nodes counts the nodes of every tree scored, for benchmarks.
	Nodes int64
}

// state is all that one generation hands to the next.
type state struct {
	Standing run.Status
	Parents  []individual
	Archive  archive.Archive
	Record   float64 // the loss at the last improvement
}

type individual struct {
	Tree tree.Tree
	Loss float64
}

// New loads the problem onto the device. Close frees it.
func New(p *problem.Problem, b *backend.Backend, settings Settings) (*Search, error) {
	settings.Islands = max(settings.Islands, 1)
	if settings.Population == 0 {
		settings.Population = max(defaultPopulation(p.Rows(), b.OnCard()), 16*settings.Islands)
	}
	scaling, lineSize := batch.Unscaled, 0
	if p.CanScale() {
		scaling, lineSize = batch.Scaled, LineSize
	}
	chunkSize, compile := cpuChunkSize, (*rpn.Compiler).Append
	if b.OnCard() {
		chunkSize = cardChunkSize
	}
	if b.OnCard() && p.Rows() < leastRowsToOptimise {
		compile = (*rpn.Compiler).AppendLiterally
	}
	s := &Search{
		Settings: settings, backend: b, compile: compile, scaling: scaling, lineSize: lineSize,
		breeder: tree.NewBreeder(tree.Shape{
			Ops: p.Ops, Variables: len(p.Features), MaxSize: p.MaxSize - lineSize, MaxDepth: maxDepth,
			ConstantShare: 0.25, Low: -3, High: 3,
		}),
		state:  state{Archive: archive.New(p.MaxSize), Record: math.Inf(1)},
		chunks: newChunks(settings.Population, chunkSize, p.MaxSize),
		elites: make([]int, settings.Islands),
		ranks:  make([]rank, settings.Population), childRanks: make([]rank, settings.Population),
	}
	s.Standing.Solved = p.Target.Deviation == 0
	return s, s.load(p)
}

func (s *Search) load(p *problem.Problem) (err error) {
	// Linear scaling absorbs the target's scale, and a centred target loses fewest digits in the sums.
	if s.problem, s.target = p, batch.Identity; p.CanScale() {
		s.target = batch.Scale{Shift: p.WeightedMean(), Factor: min(1/p.RMSE(1), math.MaxFloat64)}
	}
	s.sample, err = s.backend.Load(p.AllRows(s.target))
	return err
}

func (s *Search) Problem() *problem.Problem { return s.problem }

// Reload moves the search to a problem with the same features, and another target or other weights.
func (s *Search) Reload(p *problem.Problem) error {
	s.sample.Release()
	return s.load(p)
}

// Rescore brings the archive's losses up to date after Reload. The parents' losses last only one generation anyway.
func (s *Search) Rescore() error {
	entries := s.Archive.Front()
	if err := s.rescore(context.Background(), entries); err != nil {
		return err
	}
	s.Archive.Reset()
	for _, entry := range entries {
		s.Archive.Offer(entry.Tree, entry.Size, entry.Loss)
	}
	s.Record = s.Archive.Best().Loss
	s.Standing.Solved = s.Standing.Solved && s.Record <= s.backend.ExactLoss()
	return nil
}

func (s *Search) rescore(ctx context.Context, entries []archive.Entry) error {
	var compiler rpn.Compiler
	var programs batch.Programs
	to := s.problem.Target.Scale
	for _, entry := range entries {
		line := slices.Clone(entry.Tree).PushConst(s.target.Factor / to.Factor).Push(tree.Mul)
		compiler.Append(&programs, line.PushConst(s.target.Apply(to.Shift)).Push(tree.Add))
	}
	scores := make([]batch.Score, len(entries))
	err := s.sample.Loss(ctx, &programs, batch.Unscaled, scores)
	for i, score := range scores {
		entries[i].Loss = max(score.Loss/s.variance(), s.backend.ExactLoss())
	}
	return err
}

// variance returns the variance of the sample's target.
func (s *Search) variance() float64 { return math.Pow(s.problem.RMSE(1)*s.target.Factor, 2) }

// Refusals returns none, since this engine takes no rules.
func (s *Search) Refusals() []int64 { return nil }

// Nearest returns none, since no formula is refused.
func (s *Search) Nearest() []archive.Finalist { return nil }

// defaultPopulation is as large as still allows several generations a second.
func defaultPopulation(rows int, onCard bool) int {
	if onCard {
		return min(max(4e9/rows, 1024), 32_768)
	}
	return min(max(3e7/rows, 128), 4096)
}

// Pause has nothing to stop, since nothing runs between steps.
func (s *Search) Pause() {}

func (s *Search) Close() { s.sample.Release() }

func (s *Search) Status() run.Status { return s.Standing }

// Patience returns how many generations without an improvement end a run with no limits.
func (s *Search) Patience() int { return 100 }

func (s *Search) Losses() iter.Seq[float64] {
	return func(yield func(float64) bool) {
		for i := 0; i < len(s.Parents) && yield(s.Parents[i].Loss); i++ {
		}
	}
}

func (s *Search) Finalists() []archive.Finalist {
	var finalists []archive.Finalist
	arena := form.Arena{Signs: make([]form.Sign, len(s.problem.Features))}
	for _, entry := range s.Archive.Front() {
		packed := form.Pack(nil, arena.FromTree(entry.Tree))
		finalists = append(finalists, archive.Finalist{Form: packed, Tree: entry.Tree, Loss: entry.Loss})
	}
	return finalists
}

// Step replaces the population by its children. Each chunk is bred, compiled and
// scored by one worker, so some are bred while the device scores others.
func (s *Search) Step(ctx context.Context) error {
	if len(s.children) != s.Population {
		s.children = make([]individual, s.Population)
	}
	s.findElites()
	err := s.backend.Pool.Each(ctx, len(s.chunks), func(i int) error {
		w := s.workers.Get()
		defer s.workers.Put(w)
		return s.runChunk(ctx, &s.chunks[i], w)
	})
	if err != nil {
		return err
	}

	for i := range s.chunks {
		s.Archive.Merge(s.chunks[i].best)
		s.Nodes += int64(len(s.chunks[i].nodes[s.Standing.Generations%2]))
	}
	s.Parents, s.children, s.ranks, s.childRanks = s.children, s.Parents, s.childRanks, s.ranks
	s.Standing.Generations++
	s.Standing.Evaluations += int64(s.Population)
	s.Standing.Stagnant++
	best := s.Archive.Best().Loss
	if best < s.Record*improvement {
		s.Record, s.Standing.Stagnant = best, 0
	}
	s.Standing.Solved = best <= s.backend.ExactLoss()
	return nil
}

// Snapshot returns the state between two generations.
func (s *Search) Snapshot() ([]byte, error) { return run.Encode(s.state) }

// Restore continues from a snapshot of a search with the same problem and settings.
func (s *Search) Restore(snapshot []byte) error {
	var restored state
	if err := run.Decode(snapshot, &restored); err != nil {
		return err
	}
	isOtherPopulation := restored.Parents != nil && len(restored.Parents) != s.Population
	if isOtherPopulation || len(restored.Archive.BySize) != len(s.Archive.BySize) {
		return fmt.Errorf("the snapshot is of a search with another population or size limit")
	}
	s.state = restored
	s.rankParents()
	return nil
}
