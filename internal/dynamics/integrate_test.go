package dynamics_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/dynamics"
)

// integrate follows the rates of x, y and z, which are separated by semicolons. Only the first row holds the states.
func integrate(ctx context.Context, t testing.TB, rates string, start, times []float64) [][]float64 {
	s, rows := dynamics.System{Times: times, Columns: [][]float64{times}}, make([]int, len(times))
	for k, text := range strings.Split(rates, ";") {
		rate, err := formulas.Parse(text, []string{"t", "x", "y", "z"})
		if err != nil {
			t.Fatal(err)
		}
		column := slices.Repeat([]float64{math.NaN()}, len(times))
		column[0] = start[k]
		s.Rates, s.States, s.Columns = append(s.Rates, rate), append(s.States, 1+k), append(s.Columns, column)
	}
	for i := range rows {
		rows[i] = i
	}
	return s.Integrate(ctx, rows)
}

func TestIntegrateReachesKnownValues(t *testing.T) {
	const robertson = "-0.04*x + 1e4*y*z; 0.04*x - 1e4*y*z - 3e7*y^2; 3e7*y^2"
	type row = []float64
	for name, c := range map[string]struct {
		rates              string
		start, times, want row
		tolerance          float64
	}{
		"oscillator":       {"y; -x", row{0, 1}, row{0, 100}, row{math.Sin(100), math.Cos(100)}, 1e-10},
		"many rows":        {"y; -x", row{0, 1}, floats.Span(make(row, 2000), 0, 100), row{math.Sin(100), math.Cos(100)}, 1e-10},
		"driven":           {"cos(t); 2*t", row{0, 5}, row{0, 7, 20}, row{math.Sin(20), 405}, 1e-10},
		"late clock":       {"cos(t)", row{math.Sin(1.7e9)}, row{1.7e9, 1.7e9 + 9}, row{math.Sin(1.7e9 + 9)}, 1e-5},
		"deep decay":       {"-x", row{1e-20}, row{0, 25}, row{1e-20 * math.Exp(-25)}, 1e-10},
		"at rest":          {"y; 9.81 - 3*x - y", row{3.27, 0}, row{0, 1000}, row{3.27}, 1e-10},
		"root of the time": {"sqrt(t)", row{0}, row{0, 9}, row{18}, 1e-10},
		"switched on":      {"step(t - 5) - x", row{0}, row{0, 6}, row{1 - math.Exp(-1)}, 1e-10},
		"second dose":      {"step(t - 50) - x", row{1}, row{0, 51}, row{1 - math.Exp(-1)}, 1e-10},
		"stiff and driven": {"-1e8*(x - cos(t)) - sin(t)", row{0}, row{0, 10}, row{math.Cos(10)}, 1e-10},
		"Robertson":        {robertson, row{1, 0, 0}, row{0, 1e5}, row{0.01786592114210, 7.274751468436e-08, 0.9821340061104}, 1e-9},
		"van der Pol":      {"y; 1000*(1 - x^2)*y - x", row{2, 0}, row{0, 2000}, row{1.706167732170, -8.928097010248e-4}, 1e-9},
	} {
		paths := integrate(t.Context(), t, c.rates, c.start, c.times)
		for k, want := range c.want {
			got := paths[k][len(c.times)-1]
			if !(math.Abs(got/want-1) < c.tolerance) {
				t.Errorf("%s: state %d is %v, want %v", name, k, got, want)
			}
		}
	}
}

func TestIntegrateEndsWhereItCannotFollow(t *testing.T) {
	for _, rate := range []string{"x^2", "1/(1 - t)", "-0.5/x", "sqrt(1 - t)", "1e9*step(t - 1)*x", "1 - 2*step(x - 2)*step(t - 1)"} {
		path := integrate(t.Context(), t, rate, []float64{1}, []float64{0, 0.9, 1.5, 2})[0]
		if math.IsNaN(path[1]) || !math.IsNaN(path[2]) || !math.IsNaN(path[3]) {
			t.Errorf("%s gave %v", rate, path)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if path := integrate(ctx, t, "-x", []float64{1}, []float64{0, 1})[0]; !math.IsNaN(path[1]) {
		t.Errorf("after an interrupt, got %v", path)
	}
}

func BenchmarkIntegrateLorenz(b *testing.B) {
	times := floats.Span(make([]float64, 20_000), 0, 200)
	for b.Loop() {
		integrate(b.Context(), b, "10*(y - x); x*(28 - z) - y; x*y - 8/3*z", []float64{1, 1, 1}, times)
	}
}
