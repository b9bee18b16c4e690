package rpn

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/vec"
)

// A unit of work is a group of programs on a span of tiles. The group takes
// turns on each tile while that is in the cache.
const groupPrograms = 32

// NewEvaluator returns the CPU as a device, working on the pool's threads.
func NewEvaluator(math run.Math, pool *run.Pool) batch.Evaluator {
	if math == run.Double {
		return newEvaluator(vec.Best[float64](), math, pool)
	}
	return newEvaluator(vec.Best[float32](), math, pool)
}

type evaluator[T vec.Float] struct {
	kernels    *vec.Kernels[T]
	math       run.Math
	pool       *run.Pool
	machines   run.Spares[machine[T]]
	workspaces run.Spares[workspace[T]]
	sums       run.Spares[[]batch.Sums]
}

func newEvaluator[T vec.Float](kernels *vec.Kernels[T], math run.Math, pool *run.Pool) *evaluator[T] {
	return &evaluator[T]{kernels: kernels, math: math, pool: pool}
}

func (e *evaluator[T]) Close() error { return nil }

// compute runs do in the evaluator's floating-point mode.
func (e *evaluator[T]) compute(do func()) {
	if e.math == run.Fast {
		vec.FlushDenormals(do)
	} else {
		do()
	}
}

type sample[T vec.Float] struct {
	*evaluator[T]
	tiling  batch.Tiling
	data    []T
	targets batch.Targets
}

func (e *evaluator[T]) Load(rows batch.Rows) (batch.Sample, error) {
	tiling := batch.NewTiling(&rows, tileRows, vec.Block)
	s := &sample[T]{evaluator: e, tiling: tiling, data: alignedSlice[T](tiling.Tiles() * tiling.TileLen())}
	if tiling.Tiles() > batch.SpanTiles {
		s.packBySpans(rows)
		return s, nil
	}
	for tile := range tiling.Tiles() {
		s.targets.Append(batch.PackTile(s.data[tile*tiling.TileLen():], &rows, tiling, tile))
	}
	return s, nil
}

func (s *sample[T]) Release() {}

// column returns a tile's variable j; the target and the weights follow the last.
func (s *sample[T]) column(tile, j int) []T {
	return s.data[tile*s.tiling.TileLen()+j*s.tiling.Stride:][:s.tiling.Stride]
}

// paddedRows returns how many rows of a tile are computed.
func (s *sample[T]) paddedRows(tile int) int { return batch.RoundUp(s.tiling.RowsIn(tile), vec.Block) }

// eachTile hands use the values of every program on every tile. The tiles of one
// span come in order, on one goroutine.
func (s *sample[T]) eachTile(ctx context.Context, programs *batch.Programs, use func(program, tile int, values []T)) error {
	groups := (programs.Len() + groupPrograms - 1) / groupPrograms
	return s.pool.Each(ctx, groups*len(s.targets.Spans), func(unit int) error {
		first, firstTile := unit%groups*groupPrograms, unit/groups*batch.SpanTiles
		last := min(first+groupPrograms, programs.Len())
		m := s.machines.Get()
		defer s.machines.Put(m)
		s.compute(func() {
			m.load(s.kernels, programs, first, last, s.tiling.Variables)
			for tile := firstTile; tile < min(firstTile+batch.SpanTiles, len(s.targets.Tiles)); tile++ {
				for j := range m.variables {
					m.variables[j] = vec.Column(s.column(tile, j))
				}
				rows := s.paddedRows(tile)
				for program := first; program < last; program++ {
					use(program, tile, m.run(program-first, rows))
				}
			}
		})
		return nil
	})
}

func (s *sample[T]) Values(ctx context.Context, programs *batch.Programs, values []float64) error {
	return s.eachTile(ctx, programs, func(program, tile int, computed []T) {
		out := values[program*s.tiling.Rows+tile*s.tiling.Stride:][:s.tiling.RowsIn(tile)]
		for i := range out {
			out[i] = float64(computed[i])
		}
	})
}

func (s *sample[T]) Loss(ctx context.Context, programs *batch.Programs, scaling batch.Scaling, scores []batch.Score) error {
	scratch := s.sums.Get()
	defer s.sums.Put(scratch)
	spans := len(s.targets.Spans)
	*scratch = slices.Grow((*scratch)[:0], programs.Len()*spans)
	sums := (*scratch)[:programs.Len()*spans]

	err := s.eachTile(ctx, programs, func(program, tile int, values []T) {
		target, weights := s.column(tile, s.tiling.Variables), s.column(tile, s.tiling.Variables+1)
		var more batch.Sums
		if scaling == batch.Scaled {
			sum, squares, cross := s.kernels.Moments(values, target, weights, values[0])
			more = batch.Sums{Shift: float64(values[0]), Sum: float64(sum), Squares: float64(squares), Cross: float64(cross)}
		} else {
			more.Squares = float64(s.kernels.SquaredError(values, target, weights))
		}
		if span := &sums[tile/batch.SpanTiles*programs.Len()+program]; tile%batch.SpanTiles == 0 {
			*span = more
		} else {
			span.Add(more, s.targets.Tiles[tile])
		}
	})
	if err == nil {
		s.targets.Score(sums, scaling, scores[:programs.Len()])
	}
	return err
}
