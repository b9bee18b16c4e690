package spectrum

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// table returns a finder over some variables, and a function that computes a noisy signal from them.
func table(seed uint64, rows, variables int, draw func(r *rand.Rand, row int) float64) (*Finder, signalOf) {
	r, atoms := rand.New(rand.NewPCG(seed, 1)), make([]Atom, variables)
	for j := range atoms {
		atoms[j] = PlainAtom(nil, j, variables)
		for _, row := range r.Perm(rows) {
			atoms[j].Values = append(atoms[j].Values, draw(r, row))
		}
	}
	return NewFinder(context.Background(), atoms, r), func(noise float64, law func(x []float64) float64) (signal []float64) {
		for row := range rows {
			var x []float64
			for _, atom := range atoms {
				x = append(x, atom.Values[row])
			}
			signal = append(signal, law(x)+noise*r.NormFloat64())
		}
		return signal
	}
}

type signalOf func(noise float64, law func(x []float64) float64) []float64

func uniform(low, high float64) func(*rand.Rand, int) float64 {
	return func(r *rand.Rand, _ int) float64 { return low + (high-low)*r.Float64() }
}

func whole(_ *rand.Rand, row int) float64 { return float64(row) }

func TestFindsThePhase(t *testing.T) {
	nightly := func(r *rand.Rand, row int) float64 { return float64(row) + 0.06*r.Float64() }
	for _, c := range []struct {
		name            string
		rows, variables int
		draw            func(*rand.Rand, int) float64
		noise           float64
		parts           []Part
		rates           []float64
		drawn           int
	}{
		{"a faint tone", 1000, 3, uniform(0, 20), 2, []Part{{1}}, []float64{77.7}, 0},
		{"a tone far above the mean Nyquist rate", 500, 1, uniform(0, 1), 0.3, []Part{{0}}, []float64{14000}, 0},
		{"a tone on few rows", 16, 1, whole, 0.05, []Part{{0}}, []float64{2.2}, 0},
		{"a tone among near aliases", 200, 1, nightly, 0.05, []Part{{0}}, []float64{14.9}, 0},
		{"a tone in timestamps", 700, 1, uniform(1.7e9, 1.701e9), 0.1, []Part{{0}}, []float64{1.4e-4}, 0},
		{"a wide chirp", 800, 1, uniform(0, 10), 0.2, []Part{{0}, {0, 0}}, []float64{60, 4}, 2},
		{"a plane wave", 600, 4, uniform(-5, 5), 0.3, []Part{{0}, {3}}, []float64{17, -6}, 0},
		{"a cube of 1e5 cycles", 1000, 1, uniform(-40, 40), 0.01, []Part{{0, 0, 0}}, []float64{5}, 2},
		{"three parts", 1000, 3, uniform(-6, 6), 0.05, []Part{{0, 1}, {1, 1}, {2}}, []float64{1.7, -2.3, 1.6}, 12},
	} {
		f, signalOf := table(1, c.rows, c.variables, c.draw)
		signal := signalOf(c.noise, func(x []float64) float64 {
			angle := 0.7
			for k, part := range c.parts {
				term := c.rates[k]
				for _, atom := range part {
					term *= x[atom]
				}
				angle += term
			}
			return math.Sin(angle)
		})
		w, ok := f.Find(signal, Effort{Parts: c.drawn, IsDeep: len(c.parts) > 2})
		if !ok || len(w.Parts) != len(c.parts) {
			t.Errorf("%s: found %v, %v", c.name, w, ok)
			continue
		}
		sign := 0.0
		for k, part := range c.parts {
			at := w.indexOf(part)
			if at >= 0 && k == 0 {
				sign = math.Copysign(1, w.Rates[at])
			}
			if at < 0 || math.Abs(sign*w.Rates[at]-c.rates[k])*Cycles(f.column(nil, part, c.rows)) > 0.2 {
				t.Errorf("%s: found %v, want the rates %v of %v", c.name, w, c.rates, c.parts)
			}
		}
	}
}

func TestTakesTheLowestAlias(t *testing.T) {
	for _, rate := range []float64{3.5, 7.1, 40} {
		f, signalOf := table(2, 120, 1, whole)
		w, ok := f.Find(signalOf(0.01, func(x []float64) float64 { return math.Sin(rate * x[0]) }), Effort{Parts: 2})
		want := math.Abs(math.Remainder(rate, 2*math.Pi))
		if !ok || len(w.Rates) > 1 || math.Abs(math.Abs(w.Rates[0])-want) > 1e-3 {
			t.Errorf("a rate of %v gave %v, want %v", rate, w, want)
		}
	}
	f, signalOf := table(2, 120, 1, whole)
	if w, ok := f.Find(signalOf(0.01, func(x []float64) float64 { return math.Sin(0.06 * x[0]) }), Effort{}); ok {
		t.Errorf("a slow wave is taken for its alias %v", w)
	}
}

func TestFindsNothingInNoise(t *testing.T) {
	levels := func(r *rand.Rand, _ int) float64 { return math.Floor(12*r.Float64()) * math.Sqrt(float64(2+r.IntN(2))) }
	for seed := range uint64(8) {
		f, signalOf := table(seed, 30<<(seed%5), 3, uniform(-3, 3))
		if w, ok := f.Find(signalOf(1, func([]float64) float64 { return 0 }), Effort{Parts: 4, IsDeep: true}); ok {
			t.Errorf("noise of seed %d holds %v", seed, w)
		}
		// Each of a few settings has an effect of its own, which many rows pin down.
		f, signalOf = table(seed, 600, 1, levels)
		effect := func(x []float64) float64 { return rand.New(rand.NewPCG(math.Float64bits(x[0]), seed)).NormFloat64() }
		if w, ok := f.Find(signalOf(0.1, effect), Effort{Parts: 2}); ok {
			t.Errorf("the settings of seed %d hold %v", seed, w)
		}
	}
}

func TestAscending(t *testing.T) {
	if got := ascending([]float64{2.5, -1e30, 0, -0.5, 1e-9}); !slices.Equal(got, []int{1, 3, 2, 4, 0}) {
		t.Errorf("got %v", got)
	}
}

func BenchmarkDeepSearch(b *testing.B) {
	f, signalOf := table(1, 1000, 7, uniform(-10, 10))
	signal := signalOf(1, func([]float64) float64 { return 0 })
	for b.Loop() {
		f.Find(signal, Effort{Parts: 10, IsDeep: true})
	}
}

func TestContinuesAPolynomialFromWhereItIsSlow(t *testing.T) {
	f, signalOf := table(3, 800, 3, uniform(-8, 8))
	signal := signalOf(0.02, func(x []float64) float64 {
		return math.Cos(x[0] * x[0] * x[0] * x[1] * (1.3*x[2] - 0.6*x[1]*x[1]))
	})
	f.Find(signal, Effort{})
	f.scanFactor(Part{0, 0, 0, 1})
	w := f.follow(f.best, nil)
	a, b := w.indexOf(Part{0, 0, 0, 1, 2}), w.indexOf(Part{0, 0, 0, 1, 1, 1})
	if len(w.rows) < len(signal) || len(w.Parts) != 2 || a < 0 || b < 0 || math.Abs(w.Rates[a]/w.Rates[b]+1.3/0.6) > 1e-5 {
		t.Errorf("found %v on %d rows", w.Wave, len(w.rows))
	}
}
