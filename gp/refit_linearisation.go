package gp

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// linearisation is a refit at its present values, as the evaluator sees it. The
// target and each constant are scaled, so that J'J is in range at any magnitude.
type linearisation struct {
	*localFit
	sample batch.Sample
	unit   float64       // of the target
	scales []float64     // of the constants
	gram   normal.Matrix // J'J
}

// linearise loads the rows and measures J'J. The caller releases the sample.
func (r *localFit) linearise() (l *linearisation, err error) {
	l = &linearisation{localFit: r, unit: powerOfTwo(max(largestMagnitude(r.target), r.rmse))}
	scales := slices.Repeat([]batch.Scale{batch.Identity}, len(r.data.Features))
	rows := batch.Rows{Variables: r.data.Features, Target: r.target, Weights: r.weights}
	rows.Scales = append(scales, batch.Scale{Factor: 1 / l.unit})
	if l.sample, err = rpn.NewEvaluator(run.Double, run.NewPool(1)).Load(rows); err != nil {
		return nil, err
	}

	// A constant's own size is the natural scale. Other scales are tried for a constant whose
	// derivative is then out of range, such as an offset of 0 in data near 1e200.
	l.scales = make([]float64, len(r.values))
	for _, shift := range []int{0, 400, -400, 800, -800, 0} {
		rescaled := false
		for j, value := range r.values {
			if square := l.gram.At(j, j); !(1e-200 < square && square < 1e200) {
				l.scales[j] = min(max(math.Ldexp(powerOfTwo(value), shift), smallestNormal), 1/smallestNormal)
				rescaled = true
			}
		}
		if !rescaled {
			break
		}
		fits, err := l.run(l.model(false), batch.Effort{})
		if err != nil {
			l.sample.Release()
			return nil, err
		}
		l.gram.Unpack(fits.Normals, len(r.values))
	}
	return l, nil
}

// fit returns the constants after a round. They may lie beyond their bounds.
func (l *linearisation) fit() ([]float64, error) {
	fits, err := l.run(l.model(true), refitEffort)
	values := fits.Constants[:len(l.values)]
	for j := range values {
		values[j] *= l.scales[j]
	}
	return values, err
}

func (l *linearisation) run(model tree.Tree, effort batch.Effort) (*batch.Fits, error) {
	start := slices.Clone(l.values)
	for j := range start {
		start[j] /= l.scales[j]
	}
	fits := &batch.Fits{Effort: effort}
	new(rpn.Compiler).AppendModel(&fits.Programs, model, len(l.data.Features), start)
	fits.Add(batch.FitTask{Bar: float32(math.Inf(1)), Free: uint16(len(start))})
	return fits, l.sample.Fit(context.Background(), fits)
}

// model returns the scaled formula. Clamped, a constant that steps past a bound
// counts as on it, and has no derivative there, so the others go on without it.
func (l *linearisation) model(clamped bool) tree.Tree {
	var stack []tree.Tree
	for _, node := range l.formula {
		first := len(stack) - node.Op.Arity()
		arguments, part := stack[first:], tree.Tree{node}
		if j := int(node.Index) - len(l.data.Features); node.Op == tree.Var && j >= 0 {
			if low := l.constants[j].Low / l.scales[j]; clamped && !math.IsInf(low, 0) {
				part = part.PushConst(low).Push(tree.Max)
			}
			if high := l.constants[j].High / l.scales[j]; clamped && !math.IsInf(high, 0) {
				part = part.PushConst(high).Push(tree.Min)
			}
			part = part.PushConst(l.scales[j]).Push(tree.Mul)
		} else if len(arguments) > 0 {
			if node.Op == tree.Pow || node.Op == tree.Sqrt {
				// At a base of exactly 0, as for a dose of 0 in dose^n, the derivatives are 0/0.
				arguments[0] = arguments[0].PushConst(smallestNormal).Push(tree.Add)
			}
			part = tree.Call(node.Op, arguments...)
		}
		stack = append(stack[:first], part)
	}
	return stack[0].PushConst(1 / l.unit).Push(tree.Mul)
}

// reach returns how far constant j alone must move to change the formula's values
// by a vector of that length. It is not finite for a constant with no effect.
func (l *linearisation) reach(j int, length float64) float64 {
	return length / l.unit / math.Sqrt(l.gram.At(j, j)) * l.scales[j]
}
