package front

import (
	"testing"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

func TestLooseFitIsAKneeOnlyIfTheFrontEndsThere(t *testing.T) {
	j := &judge{Problem: &problem.Problem{DistinctRows: 1000}}
	formula := func(size int, share, length float64) Formula {
		sum := tree.Variable(0)
		for sum.Size() < size {
			sum = tree.Call(tree.Add, sum, tree.Variable(0))
		}
		return Formula{Fitted: problem.Fitted{Tree: sum}, Share: share, Length: length, measures: form.Measures{Size: size}}
	}
	for _, c := range []struct {
		name                 string
		share, onward, below float64
		want                 bool
	}{
		{"flat beyond", 0.6, 0.99, 50, true},
		{"falling on", 0.6, 0.95, 50, false},
		{"falling on from a close fit", 0.01, 0.95, 50, true},
		{"gentle before", 0.6, 0.99, 5, false},
	} {
		winner := formula(13, c.share, 0)
		all := []Formula{formula(7, 1.1*c.share, c.below), winner, formula(21, c.onward*c.share, 1)}
		if got := j.isKnee(all, winner); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}
