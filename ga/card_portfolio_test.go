//go:build cuda && linux

package ga_test

import (
	"reflect"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

func TestCardRunsAPortfoliosRestartsAtOnce(t *testing.T) {
	c := cardCase{"rastrigin", problems.Options{Size: 10, Shift: true}, ga.Options{
		Strategy: ga.AutoStrategy, Limits: ga.Limits{Generations: 300},
	}}
	result, members := c.runOn(t, "cuda")
	r, population := result.BestRun, result.Settings.Population
	// One deme's 64 generations and the host's one would make 65 times the population.
	if result.Settings.Strategy != "portfolio" || r.Stopped != "solved" || r.Evaluations < int64(120*population*r.Generations) {
		t.Errorf("%s gave %+v", result.Settings.Strategy, r)
	}
	if again, _ := c.runOn(t, "cuda"); !reflect.DeepEqual(again.Runs, result.Runs) || len(members) != population {
		t.Errorf("got %+v and then %+v, with %d members", result.Runs, again.Runs, len(members))
	}

	c.options.Runs = 2
	if result, _ := c.runOn(t, "cuda"); result.Settings.Strategy != "de" {
		t.Errorf("several runs took %s", result.Settings.Strategy)
	}
	c.options.Strategy, c.options.Limits = "portfolio", ga.Limits{Evaluations: 1000}
	result, _ = c.runOn(t, "cuda")
	for _, r := range result.Runs {
		if r.Evaluations < 1000 || r.Evaluations >= int64(1000+population) {
			t.Errorf("a limit of 1,000 gave %d evaluations", r.Evaluations)
		}
	}
}
