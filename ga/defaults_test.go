package ga_test

import (
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

func TestDefaultsSolveTheBuiltInProblems(t *testing.T) {
	for _, c := range []struct {
		problem, strategy string
		shape             problems.Options
	}{
		{"onemax", "", problems.Options{}},
		{"trap", "", problems.Options{Size: 120}},
		{"onemax-real", "", problems.Options{Size: 10}},
		{"rastrigin", "", problems.Options{Size: 10, Shift: true}},
		{"rastrigin", "self-adaptive", problems.Options{Size: 5, Shift: true}},
		{"schwefel", "", problems.Options{Size: 10}},
		{"ellipsoid", "", problems.Options{Size: 10, Genome: "gray"}},
	} {
		options := ga.Options{Strategy: c.strategy, Seed: 1, Limits: ga.Limits{Evaluations: 500_000}}
		result, _ := optimizeOnCPU(t, builtIn(t, c.problem, c.shape), options)
		if got := result.BestRun; got.Stopped != "solved" || got.Evaluations >= options.Limits.Evaluations {
			t.Errorf("%+v: got %v after %d evaluations", c, got.Best.Fitness, got.Evaluations)
		}
	}
}

func TestMigrationImpliesIslandsForEveryProblem(t *testing.T) {
	for _, s := range specimens() {
		result, _ := optimizeOnCPU(t, s.build(t), ga.Options{Population: 4, MigrationInterval: 5, Limits: ga.Limits{Generations: 1}})
		if got := result.Settings.Engine; got != "islands" {
			t.Errorf("%s: got %s", s.problem, got)
		}
	}
}
