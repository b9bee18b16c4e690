//go:build cuda && linux

package gpukernels_test

import (
	"math"
	"os"
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gpukernels"
)

// A population of this size is bred by several blocks where they can wait for each other, and otherwise by one.
func TestGamingCardGivesTheSameResults(t *testing.T) {
	if _, err := gpukernels.Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
	instance, err := problems.New("rastrigin", problems.Options{Size: 40})
	if err != nil {
		t.Fatal(err)
	}
	data := gp.Data{Features: make([][]float64, 1)}
	for i := range 3000 {
		x := float64(i) / 500
		data.Features[0], data.Target = append(data.Features[0], x), append(data.Target, x*math.Sin(x)+math.Sin(float64(i*i)))
	}
	results := func() []any {
		optimum, err := ga.Optimize(t.Context(), instance.Problem, ga.Options{Device: "cuda", Population: 4096, Seed: 1, Limits: ga.Limits{Generations: 20}})
		if err != nil {
			t.Fatal(err)
		}
		fitted, err := gp.Fit(t.Context(), data, gp.Options{Device: "cuda", Math: "double", Islands: 4, Seed: 1, Limits: gp.Limits{Generations: 4}})
		if err != nil {
			t.Fatal(err)
		}
		return []any{optimum.BestRun.Best, fitted.Best.Tree}
	}
	usual := results()
	gpukernels.PretendGamingCard(t)
	if got := results(); !reflect.DeepEqual(got, usual) {
		t.Errorf("got %v, want %v", got, usual)
	}
}
