package front

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// writeGrouped fits a form to every group, finds which of its numbers they share, and writes the others as variables.
func (w *polisher) writeGrouped(style form.Style, s form.Sum) Formula {
	const rounds = 8
	m, features := w.Measure(s), len(w.Features)
	joint := grouped.Joint{Features: w.Columns(), Groups: w.Groups, Measure: w.Truth}
	var trees []tree.Tree
	trees, joint.PerGroup, m.Extra = w.nameNumbers(style, s)
	if len(joint.PerGroup) > 0 {
		joint.Tree, joint.IsShared = w.judge.Definitions.Expand(trees[0]), make([]bool, len(joint.PerGroup))
		tune := func() { joint.Tune(rounds, 0.01/float64(w.Rows())) }
		tune()
		stdErrs := joint.Share(natsPerFreedom, 1e-9*w.Observed.Deviation, tune)
		shortenAll(&joint, stdErrs)
	}

	var own [][]float64
	numbers := make([]tree.Tree, len(joint.PerGroup))
	for k, values := range joint.PerGroup {
		if numbers[k] = tree.Variable(features + len(own)); joint.IsShared[k] {
			numbers[k] = tree.Constant(values[0])
		} else {
			own = append(own, values)
		}
	}
	for i, t := range trees {
		trees[i] = t.Substitute(features, numbers)
	}
	m.Shared = m.Free - len(own)
	f := w.score(problem.Fitted{Tree: trees[0], PerGroup: own}, m)
	f.Holes = trees[1:]
	return f
}

// shortenAll drops the digits that lie far below each constant's standard error.
func shortenAll(joint *grouped.Joint, stdErrs [][]float64) {
	before, full := joint.Measure.Mean(joint.Predict()), joint.PerGroup
	for reach := 1e-2; reach > 1e-9; reach /= 30 {
		joint.PerGroup = nil
		for k, values := range full {
			values = slices.Clone(values)
			for g, value := range values {
				values[g], _ = form.Shortest(value, reach*stdErrs[k][g])
			}
			joint.PerGroup = append(joint.PerGroup, values)
		}
		// Constants that trade against each other have large errors, and need many digits all the same.
		if joint.Measure.Mean(joint.Predict()) <= before+1e-5*math.Abs(before) {
			return
		}
	}
	joint.PerGroup = full
}

// nameNumbers writes a form, and then what is in any holes, with a variable for each free number in the order
// of writing. It returns their values on each group alone, and the price that the rules put on the form.
func (w *polisher) nameNumbers(style form.Style, s form.Sum) (trees []tree.Tree, values [][]float64, extra int) {
	var parameters form.Parameters
	parameters.Collect(s)
	fitted := make([][]float64, len(parameters.List))
	for _, sample := range w.apart() {
		own, together := w.Clone(s), w.sample
		w.sample = sample
		w.fitWith(own, 12)
		w.sample = together
		parameters.Collect(own)
		for k, p := range parameters.List {
			fitted[k] = append(fitted[k], *p.Value())
		}
	}

	// Each number is written as a mark of its own, by which it is then found in the tree.
	mark := func(k int) float64 { return 10.123 + float64(k) }
	marked, signs := w.Clone(s), make([]float64, len(fitted))
	parameters.Collect(marked)
	for k, p := range parameters.List {
		signs[k] = math.Copysign(1, *p.Value())
		*p.Value() = signs[k] * mark(k)
	}
	whole, extra := w.Rules.Price(style.Tree(marked))
	if trees = []tree.Tree{whole}; w.Template != nil {
		trees = append(trees, style.Holes(marked)...)
	}
	var order []int
	for i, t := range trees {
		trees[i] = nil
		for _, node := range t {
			k := int(math.Round(math.Abs(node.Value) - mark(0)))
			switch {
			case node.Op.Arity() > 0:
				trees[i] = trees[i].Push(node.Op)
				continue
			case node.Op == tree.Var || k < 0 || k >= len(fitted) || math.Abs(math.Abs(node.Value)-mark(k)) > 1e-9:
				trees[i] = append(trees[i], node)
				continue
			case !slices.Contains(order, k):
				floats.Scale(signs[k], fitted[k])
				order, values = append(order, k), append(values, fitted[k])
			}
			if trees[i] = trees[i].PushVar(len(w.Features) + slices.Index(order, k)); node.Value < 0 {
				trees[i] = trees[i].Push(tree.Neg)
			}
		}
	}
	return trees, values, extra
}
