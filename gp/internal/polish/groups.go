package polish

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/grouped"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// writeGrouped fits a form to every group, finds which numbers they share, and writes the others as variables.
func (w *worker) writeGrouped(style form.Style, s form.Sum) Formula {
	const rounds = 8
	const sharingNats = 2 // A value of its own must gain this much in each group.
	m, features := w.Measure(s), len(w.Features)
	joint := grouped.Joint{Features: w.Columns(), Groups: w.Groups, Measure: w.Fitting()}
	var trees []tree.Tree
	trees, joint.PerGroup, m.Extra = w.nameNumbers(style, s)
	if len(joint.PerGroup) > 0 {
		joint.Tree, joint.IsShared = w.Problem.Definitions.Expand(trees[0]), make([]bool, len(joint.PerGroup))
		tune := func() { joint.Tune(rounds, 0.01/float64(w.Rows())) }
		tune()
		stdErrs := joint.Share(sharingNats, 1e-9*w.Observed.Deviation, tune)
		shortenAll(&joint, stdErrs)
	}

	f := Formula{Measures: m}
	numbers := make([]tree.Tree, len(joint.PerGroup))
	for k, values := range joint.PerGroup {
		if numbers[k] = tree.Variable(features + len(f.PerGroup)); joint.IsShared[k] {
			numbers[k] = tree.Parameter(k, values[0])
		} else {
			f.PerGroup = append(f.PerGroup, values)
		}
	}
	f.Symbolic, f.Shared = trees[0].Substitute(features, numbers).Renumbered(), m.Free-len(f.PerGroup)
	f.Tree = f.Symbolic.Unmarked()
	for _, hole := range trees[1:] {
		f.Holes = append(f.Holes, hole.Substitute(features, numbers).Unmarked())
	}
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
func (w *worker) nameNumbers(style form.Style, s form.Sum) (trees []tree.Tree, values [][]float64, extra int) {
	var parameters form.Parameters
	parameters.Collect(s)
	fitted := make([][]float64, len(parameters.List))
	for _, sample := range w.byGroup() {
		own, together := w.Clone(s), w.sample
		w.sample = sample
		w.fitWith(own, 12)
		w.sample = together
		parameters.Collect(own)
		for k, p := range parameters.List {
			fitted[k] = append(fitted[k], *p.Value())
		}
	}

	parameters.Collect(s)
	style.Marks = true
	whole, extra := w.Rules.Price(style.Tree(s))
	if trees = []tree.Tree{whole}; w.Template != nil {
		trees = append(trees, style.Holes(s)...)
	}
	var order []int
	for i, t := range trees {
		trees[i] = nil
		for _, node := range t {
			k := int(node.Param) - 1
			switch {
			case node.Op.Arity() > 0:
				trees[i] = trees[i].Push(node.Op)
				continue
			case k < 0:
				trees[i] = append(trees[i], node)
				continue
			case !slices.Contains(order, k):
				floats.Scale(math.Copysign(1, *parameters.List[k].Value()), fitted[k]) // The tree has the sign.
				order, values = append(order, k), append(values, fitted[k])
			}
			if trees[i] = trees[i].PushVar(len(w.Features) + slices.Index(order, k)); node.Value < 0 {
				trees[i] = trees[i].Push(tree.Neg)
			}
		}
	}
	return trees, values, extra
}
