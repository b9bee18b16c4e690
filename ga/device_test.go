package ga_test

import (
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gpukernels"
)

func TestAutoMindsTheCardsFloat64AndWatchdog(t *testing.T) {
	server := gpukernels.Card{Multiprocessors: 132, DoubleRatio: 2}
	laptop := gpukernels.Card{Multiprocessors: 20, DoubleRatio: 64}
	withDisplay := gpukernels.Card{Multiprocessors: 20, DoubleRatio: 64, HasWatchdog: true}
	problem := builtIn(t, "rastrigin", problems.Options{Size: 1000})
	for _, c := range []struct {
		card       gpukernels.Card
		math       string
		population int
		want       bool
	}{
		{server, "double", 10_000, true},
		{laptop, "double", 10_000, false},
		{withDisplay, "fast", 10_000, true},
		{laptop, "fast", 20_000_000, true},
		{withDisplay, "fast", 20_000_000, false},
	} {
		if got, err := ga.Suits(c.card, problem, ga.Options{Math: c.math, Population: c.population}); got != c.want || err != nil {
			t.Errorf("%+v: got %v, %v", c, got, err)
		}
	}
}
