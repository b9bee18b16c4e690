package ode

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/internal/dynamics"
)

func TestOnlyAPathThatComesBackCrosses(t *testing.T) {
	for name, c := range map[string]struct {
		path    func(t float64) float64
		crosses bool
	}{
		"a decay to rest": {func(t float64) float64 { return 1.5 + 1.6*math.Exp(-t*t/6) }, false},
		"a swing":         {func(t float64) float64 { return math.Cos(1.5*t) * math.Exp(-t/8) }, true},
		"a throw":         {func(t float64) float64 { return t * (10 - t) / 10 }, true},
	} {
		for seed := range uint64(20) {
			random := rand.New(rand.NewPCG(seed, 1))
			var times, values []float64
			var rows []int
			for row := range 30 {
				times, rows = append(times, float64(row)/3), append(rows, row)
				values = append(values, c.path(times[row])*(1+0.04*random.NormFloat64()))
			}
			m := dynamics.Estimate(times, values, [][]int{rows})
			series := &dynamics.Series{
				Times: times, Runs: []dynamics.Run{{End: len(rows)}}, Time: -1, Usable: 1, States: []dynamics.State{{Measured: values}},
				Variables: []dynamics.Variable{{Values: m.Values, Slopes: m.Rates, SlopeError: m.Error}},
			}
			if New(Problem{Series: series}).pathsCross() != c.crosses {
				t.Errorf("%s, with seed %d: crossing should be %v", name, seed, c.crosses)
			}
		}
	}
}
