package main

import (
	"math"
	"path/filepath"
	"testing"
)

func TestLeachingFrontFollowsTheTrueLaws(t *testing.T) {
	const fit = "fit ../../examples/leaching/leaching.csv --device cpu --seed 1 --islands 2 --generations 3"
	recovery, acid := filepath.Join(t.TempDir(), "recovery.json"), filepath.Join(t.TempDir(), "acid.json")
	search(t, fit+" --target recovery --ignore acid_used", "-o", recovery)
	search(t, fit+" --target acid_used --ignore recovery", "-o", acid)
	result := search(t, "es --maximize recovery --minimize acid_used --set temperature=70 --device cpu --seed 1 --population 20 --generations 100",
		"--model", "recovery="+recovery, "--model", "acid_used="+acid)

	least, most := math.Inf(1), 0.0
	for _, point := range result["front"].([]any) {
		number := func(part, name string) float64 { return point.(map[string]any)[part].(map[string]any)[name].(float64) }
		acid, minutes := number("values", "acid"), number("values", "minutes")
		k := acid * math.Sqrt(number("values", "glucose")) * minutes * math.Exp(70.0/40) / (12 * number("values", "grain"))
		recovered, used := 100*k/(1+k), acid*(20+minutes/2)
		if math.Abs(number("outputs", "recovery")-recovered) > 5 || math.Abs(number("outputs", "acid_used")-used) > 1 {
			t.Errorf("%v truly recovers %.1f with %.1f of acid", point, recovered, used)
		}
		least, most = min(least, used), max(most, recovered)
	}
	if least > 15 || most < 90 {
		t.Errorf("the front only reaches %.1f of acid and a recovery of %.1f", least, most)
	}
}
