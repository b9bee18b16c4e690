package problem

import (
	"math"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/tree"
)

func TestOnlyClocksAreShifted(t *testing.T) {
	for _, c := range []struct {
		values []float64
		shift  float64
	}{
		{[]float64{1994, 1961, 2020}, 1960},
		{[]float64{1.703e9, 1.7011e9, 1.709e9}, 1.701e9},
		{[]float64{45210, 45300, 45575}, 45200},
		{[]float64{6.7e6, 6.4e6, 6.5e6}, 0},
		{[]float64{1500, 1550, 1600}, 0},
		{[]float64{290, 300, 310}, 0},
		{[]float64{1000, 2000, 3000}, 0},
	} {
		p := New([][]float64{c.values}, c.values, tree.AllOps(), 80)
		if got := p.Features[0].Scale.Shift; got != c.shift || p.Target.Scale.Shift != 0 {
			t.Errorf("%v is shifted by %v, want %v", c.values, got, c.shift)
		}
	}
}

func TestAWavePaysForItsCycles(t *testing.T) {
	x := make([]float64, 200)
	for i := range x {
		x[i] = float64(i) / 200
	}
	p := New([][]float64{x}, x, tree.AllOps(), 80)
	for text, cycles := range map[string]float64{"x + sin(3*x)": 1, "cos(100*pi*x)": 50, "sin(20*pi*x)*tan(6*pi*x + 500)": 10 * 3} {
		parsed, err := formulas.Parse(text, []string{"x"})
		if err != nil {
			t.Fatal(err)
		}
		if got, want := p.WaveNats(Fitted{Tree: parsed}), 2*math.Log(cycles); math.Abs(got-want) > 1e-6 {
			t.Errorf("%s pays %v nats, want %v", text, got, want)
		}
	}
}
