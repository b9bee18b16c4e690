package front

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/tree"
)

func TestWorstShareTellsRelativeNoiseFromEven(t *testing.T) {
	line, _ := formulas.Parse("x", []string{"x"})
	for power, want := range map[float64]float64{0: 0.28, 1: 0.97} {
		random := rand.New(rand.NewPCG(1, 1))
		var x, y []float64
		for range 10_000 {
			value := math.Exp(2 * random.NormFloat64())
			x, y = append(x, value), append(y, value+0.02*math.Pow(value, power)*random.NormFloat64())
		}
		if got := WorstShare(problem.New([][]float64{x}, y, tree.AllOps(), 30), line); math.Abs(got-want) > 0.03 {
			t.Errorf("noise as x^%v: got %v, want %v", power, got, want)
		}
	}
}
