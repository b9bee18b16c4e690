package front

import (
	"testing"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

func formula(size int, share, length float64) Formula {
	sum := tree.Variable(0)
	for sum.Size() < size {
		sum = tree.Call(tree.Add, sum, tree.Variable(0))
	}
	return Formula{Fitted: problem.Fitted{Tree: sum}, Share: share, Length: length, measures: form.Measures{Size: size}}
}

func judgeOf(maxSize int) *judge {
	x := make([]float64, 1000)
	for i := range x {
		x[i] = float64(i)
	}
	return &judge{Problem: problem.New([][]float64{x}, x, tree.AllOps(), maxSize)}
}

func TestLawKeepsAFaintTermUnderAnySizeLimit(t *testing.T) {
	law := formula(13, 2.5e-5, 0)
	for _, limit := range []int{13, 20, 80} {
		if got := judgeOf(limit).reconsider([]Formula{formula(9, 1.4e-4, 800), law}, law).Tree.Size(); got != 13 {
			t.Errorf("under a limit of %d, best has %d nodes, want 13", limit, got)
		}
	}
}

func TestPoleIsKeptOnlyInAShortFormula(t *testing.T) {
	for size, want := range map[int]int{79: 11, 21: 21} {
		winner := formula(size, 1e-4, 0)
		winner.wild = true
		if got := judgeOf(80).reconsider([]Formula{formula(11, 4e-4, 500), winner}, winner).Tree.Size(); got != want {
			t.Errorf("beside a pole in %d nodes, best has %d, want %d", size, got, want)
		}
	}
}

func TestLooseFitIsAKneeOnlyIfTheFrontEndsThere(t *testing.T) {
	j := judgeOf(80)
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
