//go:build cuda && linux

package gp

import (
	"os"
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/run"
)

func needCard(t *testing.T) {
	t.Helper()
	if _, err := gpukernels.Cards(); err != nil && os.Getenv("GPREG_REQUIRE_GPU") != "1" {
		t.Skip(err)
	}
}

func TestCardRestoresSnapshots(t *testing.T) {
	needCard(t)
	checkRestore(t, run.Device{Kind: run.CUDA})
}

func TestCardResultsDoNotDependOnThreads(t *testing.T) {
	needCard(t)
	for _, engine := range Engines() {
		for _, arithmetic := range []string{"fast", "double"} {
			var results []*Result
			for _, threads := range []int{1, 8} {
				result, err := Fit(t.Context(), wavyLine(), Options{
					Engine: engine, Device: "cuda", Math: arithmetic, Threads: threads, Islands: 4, Seed: 5, Limits: Limits{Generations: 6},
				})
				if err != nil {
					t.Fatal(err)
				}
				result.Settings = Options{Device: result.Settings.Device}
				results = append(results, result)
			}
			if !reflect.DeepEqual(results[0], results[1]) || results[0].Settings.Device != "cuda:0" || results[0].Best.R2 < 0.7 {
				t.Errorf("%s in %s: one thread gave %v, and eight gave %v", engine, arithmetic, results[0], results[1])
			}
		}
	}
}
