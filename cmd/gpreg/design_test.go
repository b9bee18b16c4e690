package main

import (
	"math"
	"testing"
)

func TestDesignExamplesReachTheirKnownOptima(t *testing.T) {
	for name, want := range map[string]float64{"g01": -15, "g06": -6961.814, "g07": 24.30621, "welded-beam": 1.724852, "pressure-vessel": 6059.714} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			best := search(t, "es --seed 1 --device cpu --config ../../examples/design/"+name+".toml")["best"].(map[string]any)
			if got := best["fitness"].(float64); best["feasible"] != true || math.Abs(got/want-1) > 1e-5 {
				t.Errorf("got %v, want %v", best, want)
			}
		})
	}
}
