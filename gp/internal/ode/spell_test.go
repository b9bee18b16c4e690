package ode

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

var names = []string{"x", "y", "t"}

func testWorker(t *testing.T) *worker {
	series := &dynamics.Series{Runs: []dynamics.Run{{End: 20}}, Time: 2, Usable: 3, Variables: make([]dynamics.Variable, 3)}
	for row := range 20 {
		time := float64(row) / 4
		series.Times = append(series.Times, time)
		for j, value := range []float64{2 + math.Sin(time), 2 + math.Cos(time), time} {
			series.Variables[j].Values = append(series.Variables[j].Values, value)
		}
	}
	for k := range 2 {
		series.States = append(series.States, dynamics.State{Variable: k, Measured: series.Variables[k].Values})
	}
	return New(Problem{Series: series, Ops: tree.AllOps(), MaxSize: 60}).newWorker(t.Context(), 0)
}

func (w *worker) parse(t *testing.T, texts ...string) (s system) {
	for _, text := range texts {
		rate, err := formulas.Parse(text, names)
		if err != nil {
			t.Fatal(err)
		}
		s = append(s, w.FromTree(rate))
	}
	return s
}

func TestFactoringKeepsTheValue(t *testing.T) {
	w, random := testWorker(t), rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var rate form.Sum
		for range 1 + random.IntN(5) {
			term := w.Free([]float64{0.7, -0.7, 1.9, -2.3}[random.IntN(4)])
			for range random.IntN(4) {
				term.Times([]*form.Factor{w.Variable(0), w.Variable(1), w.of(tree.Sin, 0), w.power(1, -1)}[random.IntN(4)])
			}
			rate.Add(term)
		}
		point := []float64{1 + random.Float64(), 1 + random.Float64(), 0}
		want := rate.Tree().Eval(point)
		plain := w.expanded(rate)
		short := w.factored(w.Clone(plain))
		if got := short.Tree().Eval(point); !(math.Abs(got-want) < 1e-12) {
			t.Errorf("%s became %s", formulas.Format(plain.Tree(), names), formulas.Format(short.Tree(), names))
		}
	}
}

func TestPlainSystemsAreCheaper(t *testing.T) {
	w := testWorker(t)
	price := func(rates [2]string) float64 {
		return w.length(w.newChild(w.parse(t, rates[:]...)).measures, w.evidence)
	}
	for _, pair := range [][2][2]string{
		{{"-0.3*x*y", "0.3*x*y"}, {"-0.3*x*y", "0.4*x*y"}},
		{{"0.3*x", "0.4*x"}, {"0.3*t", "0.4*x"}},
		{{"0.3*x^2", "0.4*x"}, {"0.3*x^1.7", "0.4*x"}},
		{{"0.3*x - 0.2*y", "0.4*x"}, {"0.3*x - 0.2*exp(-y)", "0.4*x"}},
	} {
		if plain, other := price(pair[0]), price(pair[1]); !(plain < other) {
			t.Errorf("%v costs %v, and %v only %v", pair[0], plain, pair[1], other)
		}
	}
}
