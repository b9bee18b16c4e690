package genetic

import (
	"cmp"
	"math"
	"testing"
)

func TestScoresRankByViolationAndThenObjective(t *testing.T) {
	ranked := []Score{{-1e300, 0}, {1 << 24, 0}, {1<<24 + 1, 0}, {-1e300, 1e-9}, {0, 1e-9}, {-1e300, 2}, Worst()}
	for i, a := range ranked {
		for j, b := range ranked {
			if a.Beats(b) != (i < j) || Compare(a, b) != cmp.Compare(i, j) {
				t.Errorf("%v and %v are out of order", a, b)
			}
		}
	}
}

func TestScoreThatIsNotFiniteRanksLast(t *testing.T) {
	for _, s := range []Score{{math.NaN(), 0}, {0, math.NaN()}, {math.Inf(-1), 0}, {math.Inf(1), 0}, {0, math.Inf(1)}} {
		if s.OrWorst() != Worst() {
			t.Errorf("%v settles as %v", s, s.OrWorst())
		}
	}
}

func TestOnlyAFeasibleScoreMeetsAGoal(t *testing.T) {
	for s, want := range map[Score]bool{{1, 0}: true, {0, 0}: true, {1.1, 0}: false, {0, 0.1}: false} {
		if s.Meets(1) != want {
			t.Errorf("%v: want %t", s, want)
		}
	}
}
