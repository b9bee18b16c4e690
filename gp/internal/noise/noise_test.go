package noise

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

// infer measures a rising curve at some settings, each of them repeats times, and infers the noise around the curve itself.
func infer(seed uint64, settings, repeats int, measure func(rng *rand.Rand, row int, value float64) float64) Fit {
	rng := rand.New(rand.NewPCG(seed, 1))
	var x, values, target []float64
	for row := range settings * repeats {
		x = append(x, float64(row/repeats)/float64(settings))
		values = append(values, math.Exp(5*x[row]))
		target = append(target, measure(rng, row, values[row]))
	}
	return NewTable([][]float64{x}, target, nil, 1e-22).Infer(Formula{Values: values, Parameters: 2})
}

func TestEachKindOfNoiseIsRecognised(t *testing.T) {
	const tables = 40
	last := 0.0
	for _, c := range []struct {
		name    string
		repeats int
		measure func(rng *rand.Rand, row int, value float64) float64
		isRight func(Fit) bool
	}{
		{"even", 1, func(rng *rand.Rand, _ int, y float64) float64 { return y + 0.2*rng.NormFloat64() },
			func(f Fit) bool { return f.IsUnweighted() && f.Drift == 0 }},
		{"proportional", 1, func(rng *rand.Rand, _ int, y float64) float64 { return y * (1 + 0.05*rng.NormFloat64()) },
			func(f Fit) bool { return f.Power == 1 && f.Floor < 2 && f.Strays == nil }},
		{"like counts", 1, func(rng *rand.Rand, _ int, y float64) float64 { return y + 0.1*math.Sqrt(y)*rng.NormFloat64() },
			func(f Fit) bool { return f.Power == 0.5 && f.Strays == nil }},
		{"a floor and a share", 1, func(rng *rand.Rand, _ int, y float64) float64 { return y + 0.01*math.Hypot(y, 20)*rng.NormFloat64() },
			func(f Fit) bool { return f.Power == 1 && f.Floor > 4 && f.Strays == nil }},
		{"strays among growing errors", 1, func(rng *rand.Rand, row int, y float64) float64 {
			if row == 20 || row == 150 {
				return 3 * y
			}
			return y * (1 + 0.05*rng.NormFloat64())
		}, func(f Fit) bool { return f.Power == 1 && slices.Equal(f.Strays, []int{20, 150}) }},
		{"a stray beside a feature", 1, func(rng *rand.Rand, row int, y float64) float64 {
			if row == 20 {
				y += 90
			} else if row >= 100 && row < 104 {
				y += 8
			}
			return y + 0.2*rng.NormFloat64()
		}, func(f Fit) bool { return slices.Equal(f.Strays, []int{20}) }},
		{"an exponential tail", 1, func(rng *rand.Rand, _ int, y float64) float64 { return y + 0.2*(rng.ExpFloat64()-1) },
			func(f Fit) bool { return len(f.Strays) <= 1 }},
		{"drift", 1, func(rng *rand.Rand, _ int, y float64) float64 {
			last = 0.7*last + 0.1*rng.NormFloat64()
			return y + last
		},
			func(f Fit) bool { return math.Abs(f.Drift-0.7) < 0.15 && f.IsUnweighted() }},
		{"shared by repeats", 5, func(rng *rand.Rand, row int, y float64) float64 {
			if row%5 == 0 {
				last = 0.2 * rng.NormFloat64()
			}
			return y + last + 0.05*rng.NormFloat64()
		}, func(f Fit) bool { return f.Shared > 0.85 && f.Rows == 60 }},
		{"independent repeats", 5, func(rng *rand.Rand, _ int, y float64) float64 { return y + 0.2*rng.NormFloat64() },
			func(f Fit) bool { return f.Shared == 0 && f.Rows == 300 }},
	} {
		right := 0
		for seed := range uint64(tables) {
			if c.isRight(infer(seed, 300/c.repeats, c.repeats, c.measure)) {
				right++
			}
		}
		if right < tables*85/100 {
			t.Errorf("%s: right in %d of %d tables", c.name, right, tables)
		}
	}
}

func TestRowsThatMissAtOneSettingAreAFeature(t *testing.T) {
	// Every run starts from exactly 0, which the formula does not.
	rng := rand.New(rand.NewPCG(1, 1))
	var run, time, values, target []float64
	for row := range 400 {
		run, time, values = append(run, float64(row/80)), append(time, float64(row%80)), append(values, float64(20+row%80))
		if target = append(target, values[row]+0.3*rng.NormFloat64()); row%80 == 0 {
			target[row] = 0
		}
	}
	if got := NewTable([][]float64{run, time}, target, nil, 1e-22).Infer(Formula{Values: values}); got.Strays != nil {
		t.Errorf("the strays are %v", got.Strays)
	}
}

func TestUnitsChangeNothing(t *testing.T) {
	measure := func(rng *rand.Rand, row int) float64 { return 1 + 0.05*rng.NormFloat64() + 9*float64(row/29) }
	var want Fit
	for _, unit := range []float64{1, 1e-200, 1e200} {
		rng := rand.New(rand.NewPCG(1, 1))
		x, values, target := make([]float64, 30), make([]float64, 30), make([]float64, 30)
		for row := range x {
			x[row], values[row] = float64(row), unit*math.Exp(float64(row)/4)
			target[row] = values[row] * measure(rng, row)
		}
		got := NewTable([][]float64{x}, target, nil, 1e-22).Infer(Formula{Values: values})
		if unit == 1 {
			want = got
		}
		if got.Power != 1 || !slices.Equal(got.Strays, []int{29}) || math.Abs(got.Nats-want.Nats) > 1e-6 {
			t.Errorf("in units of %g, got %+v, want %+v", unit, got, want)
		}
	}
}

func TestResidualIsTheRootOfTheDeviance(t *testing.T) {
	for _, g := range []Growth{{0.5, 0.3}, {1, 0.3}} {
		for _, pair := range [][2]float64{{2, 2.1}, {2, 3}, {0, 1}, {1, 0.4}, {-0.2, 0.3}, {-3, -2}} {
			target, value := pair[0], pair[1]
			slope := func(x float64) float64 { return 2 * (target - x) / math.Pow(g.Scale(x), 2) }
			deviance := math.Abs(quad.Fixed(slope, min(target, value), max(target, value), 2000, nil, 0))
			if got, want := g.residual(target, value), math.Copysign(math.Sqrt(deviance), target-value); math.Abs(got/want-1) > 1e-3 {
				t.Errorf("%v at %v: got %g, want %g", g, pair, got, want)
			}
		}
	}
}

func TestChanceOfRuns(t *testing.T) {
	// Of the 4,060 ways to place 3 misses among 30 rows, 28 form one run.
	if got := chanceOfRuns(30, 3, 1); math.Abs(got-28.0/4060) > 1e-12 {
		t.Errorf("got %g", got)
	}
}

func TestExactRepeatsDoNotHideAnExactFormula(t *testing.T) {
	exact := infer(1, 30, 10, func(_ *rand.Rand, _ int, y float64) float64 { return y })
	rough := infer(1, 30, 10, func(_ *rand.Rand, _ int, y float64) float64 { return y + math.Sin(y)/math.Pi })
	if !(exact.Nats < rough.Nats) {
		t.Errorf("an exact formula takes %v nats, and a rough one %v", exact.Nats, rough.Nats)
	}
}
