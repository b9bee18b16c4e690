//go:build cuda && linux

package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/formulas"
)

// The rows are a noisy spiral, which solves x' = -0.3*x - 2*y and y' = 2*x - 0.3*y.
func TestCardFindsASystem(t *testing.T) {
	needCard(t)
	table, path, random := []byte("t,x,y\n"), filepath.Join(t.TempDir(), "spiral.csv"), rand.New(rand.NewPCG(1, 2))
	for i := range 80 {
		time := 0.1 * float64(i)
		radius := 5 * math.Exp(-0.3*time)
		table = fmt.Appendf(table, "%.1f,%.4f,%.4f\n",
			time, radius*math.Cos(2*time)+0.02*random.NormFloat64(), radius*math.Sin(2*time)+0.02*random.NormFloat64())
	}
	if err := os.WriteFile(path, table, 0o666); err != nil {
		t.Fatal(err)
	}
	fit := func(device, threads string) (rates []string) {
		result := search(t, "fit --ode t --seed 5 --generations 4 --islands 4 --population 16", path, "--device", device, "--threads", threads)
		targets, _ := result["targets"].([]any)
		if result["device"] != device || len(targets) != 2 {
			t.Fatalf("got %v", result)
		}
		for _, target := range targets {
			rates = append(rates, target.(map[string]any)["best"].(map[string]any)["formula"].(string))
		}
		return rates
	}
	rates := fit("cuda:0", "8")
	for k, slopes := range [][2]float64{{-0.3, -2}, {2, -0.3}} {
		rate, err := formulas.Parse(rates[k], []string{"x", "y"})
		if err != nil {
			t.Fatal(err)
		}
		for _, at := range [][]float64{{1, 0}, {0, 1}, {-3, 2}} {
			if want := slopes[0]*at[0] + slopes[1]*at[1]; !(math.Abs(rate.Eval(at)-want) < 0.05) {
				t.Errorf("rate %d is %s, which at %v is not %v", k, rates[k], at, want)
			}
		}
	}
	if again := fit("cuda:0,0", "1"); !slices.Equal(again, rates) {
		t.Errorf("two cards and one thread gave %q, and one card and eight threads %q", again, rates)
	}
}
