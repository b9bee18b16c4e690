package front

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// idle returns the required variables that a formula uses in name only: with one of them held at a typical
// value, the rows are about as likely. This is a likelihood-ratio test, at the odds that make a rival.
func (s *scorer) idle(f Formula) (variables []int) {
	nats := func(f Formula) float64 {
		if f = s.measureFixed(f); math.IsNaN(f.Length) {
			return math.NaN()
		}
		return f.evidence.Nats
	}
	for _, j := range s.Rules.Required {
		feature, held := &s.Features[j], f
		// The mean itself may be no value of the variable's, and lie at a pole.
		typical := slices.MinFunc(feature.Values, func(a, b float64) int {
			return cmp.Compare(math.Abs(a-feature.Mean), math.Abs(b-feature.Mean))
		})
		held.Tree = f.Tree.Substitute(j, []tree.Tree{tree.Constant(typical)})
		if nats(held) < nats(f)+math.Log(rivalOdds) {
			variables = append(variables, j)
		}
	}
	return variables
}
