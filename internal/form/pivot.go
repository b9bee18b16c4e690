package form

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

var pivotOps = tree.NewOpSet(Bracket, tree.Abs, tree.Step, tree.Min, tree.Max)

// MovePivot gives one term inside the factor at a site the coefficient 1 or -1, and keeps the value. It reports whether
// the factor is one that lets a scale out, as a bracket does.
func MovePivot(site Site, pivot *Term) bool {
	f := site.Factor
	if !pivotOps.Has(f.Op) || f.IsOffset() || pivot.Coef == 0 {
		return false
	}
	size, free := math.Abs(pivot.Coef), pivot.Free
	if f.Op != tree.Step {
		site.Term.Scale(math.Pow(size, f.Power), free)
	}
	for t := f.Arg.First; t != nil; t = t.Next {
		t.Coef, t.Free = t.Coef/size, t != pivot && (t.Free || free && t.Coef != 0)
	}
	return true
}
