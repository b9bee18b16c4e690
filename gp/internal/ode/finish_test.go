package ode

import (
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/tree"
)

func TestAnotherFormOfTheSameRateIsNoRival(t *testing.T) {
	values := []float64{20, 14, 9, 5, 2, 0.5}
	series := &dynamics.Series{Times: []float64{0, 1, 2, 3, 4, 5}, Runs: []dynamics.Run{{End: len(values)}}, Time: -1, Usable: 1}
	series.States, series.Variables = []dynamics.State{{Measured: values}}, []dynamics.Variable{{Values: values}}
	w := New(Problem{Series: series, Ops: ^tree.OpSet(0), MaxSize: 30}).newWorker(t.Context(), 0)
	var finalists []*Candidate
	for _, text := range []string{"-0.8*x/(3 + x)", "-0.8001/(3.001/x + 1)", "-0.75/(1/x + 1)^2"} {
		rate, err := formulas.Parse(text, []string{"x"})
		if err != nil {
			t.Fatal(err)
		}
		l := layOut(system{w.FromTree(rate)})
		c := &Candidate{Rates: l.pack(), IsShared: make([]bool, len(l.numbers))}
		c.Numbers = [][]float64{l.numbers}
		finalists = append(finalists, c)
	}
	var r Result
	if w.addRivals(&r, finalists); len(r.Rivals) != 1 || r.Weight != 0.5 {
		t.Errorf("the best has the weight %v and %d rivals, and should have 0.5 and 1", r.Weight, len(r.Rivals))
	}
}

func TestNoiseAroundZeroSuggestsNoNegativeStart(t *testing.T) {
	if got := (extent{-0.1, 20}).widened(); got.low != 0 {
		t.Errorf("the range is widened to %v", got)
	}
}
