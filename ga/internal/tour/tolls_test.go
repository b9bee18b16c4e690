package tour

import (
	"math/rand/v2"
	"testing"
)

// One successor of each city costs only the tolls, so those edges are the best assignment.
func TestTollsAreTakenOffAndLeaveNoDistanceBelowZero(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{2, 3, 30} {
		leaving, entering, extra := random.Perm(n), random.Perm(n), random.Perm(n*n)
		reduced := withoutTolls(n, func(from, to int) int32 {
			return int32(1000*(leaving[from]+entering[to]) + (1+extra[from*n+to])*min((to-from-1+n)%n, 1))
		})
		for i := range n * n {
			if from, to := i/n, i%n; reduced(from, to) < 0 || to == (from+1)%n && reduced(from, to) != 0 {
				t.Errorf("of %d cities, %d is %d from %d", n, to, reduced(from, to), from)
			}
		}
	}
}
