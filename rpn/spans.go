package rpn

import (
	"context"
	"math"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/internal/vec"
)

// A Pass goes over all rows with some values of a model's free constants. For each stretch of the rows, it returns the
// packed lower triangle of the products of the Jacobian and the residual, one triangle after another.
type Pass func(constants *normal.Vector) (triangles []float64, err error)

// FitByPasses fits model i of a request, in arithmetic T. It serves a long sample, on which a few models could not
// keep a device busy unless it shared out the rows of each.
func FitByPasses[T vec.Float](fits *batch.Fits, i int, pass Pass) error {
	code, _ := fits.At(i)
	free := int(fits.Tasks[i].Free)
	model := &passes{pass: pass, columns: free + 1}
	f := &fitter{model: model, owners: ownersOf(code, free)}
	f.rounding, f.leastSquare = precision[T]()
	f.fit(fits, i)
	return model.err
}

type passes struct {
	pass    Pass
	columns int
	err     error
}

// measure adds up the stretches in order. After an error no point is finite, which ends the fit.
func (m *passes) measure(p *point) {
	var triangles []float64
	if m.err == nil {
		triangles, m.err = m.pass(&p.constants)
	}
	total := make([]float64, m.columns*(m.columns+1)/2)
	if m.err != nil {
		triangles, total[len(total)-1] = nil, math.NaN()
	}
	for ; len(triangles) > 0; triangles = triangles[len(total):] {
		for k := range total {
			total[k] += triangles[k]
		}
	}
	p.gram.Unpack(total, m.columns)
}

// ownersOf returns, for each free constant, the constant that is its term's coefficient.
func ownersOf(code []batch.Instr, free int) *[batch.MaxFree]uint16 {
	var owners [batch.MaxFree]uint16
	var owner uint16
	for i := len(code) - 1; i >= 0; i-- {
		if code[i].Op == batch.Term {
			owner = uint16(code[i].B.Index())
		}
		for _, operand := range []batch.Operand{code[i].A, code[i].B} {
			if operand.Kind() == batch.Constant && operand.Index() < free {
				owners[operand.Index()] = owner
			}
		}
	}
	return &owners
}

// fitBySpans is Fit with the spans of each pass shared among the threads.
func (s *sample[T]) fitBySpans(ctx context.Context, fits *batch.Fits) error {
	return s.pool.Each(ctx, fits.Len(), func(i int) error {
		columns, spans := int(fits.Tasks[i].Free)+1, len(s.targets.Spans)
		size := columns * (columns + 1) / 2
		triangles := make([]float64, spans*size)
		return FitByPasses[T](fits, i, func(constants *normal.Vector) ([]float64, error) {
			return triangles, s.pool.Each(ctx, spans, func(span int) error {
				w := s.workspaces.Get()
				defer s.workspaces.Put(w)
				w.prepare(s, &fits.Programs)
				gram, first := &w.fitter.points[0].gram, span*batch.SpanTiles
				s.compute(func() {
					w.beginFit(fits, i)
					w.measureTiles(constants, first, min(first+batch.SpanTiles, s.tiling.Tiles()), gram)
				})
				gram.Pack(triangles[:span*size], columns)
				return nil
			})
		})
	})
}

// packBySpans shares the packing of a long sample among the threads.
func (s *sample[T]) packBySpans(rows batch.Rows) {
	sums := make([]batch.TargetSums, s.tiling.Tiles())
	s.pool.All((len(sums)+batch.SpanTiles-1)/batch.SpanTiles, func(span int) {
		for tile := span * batch.SpanTiles; tile < min((span+1)*batch.SpanTiles, len(sums)); tile++ {
			sums[tile] = batch.PackTile(s.data[tile*s.tiling.TileLen():], &rows, s.tiling, tile)
		}
	})
	for _, tile := range sums {
		s.targets.Append(tile)
	}
}
