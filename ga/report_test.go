package ga_test

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

func TestOverflowOfFloat32IsReported(t *testing.T) {
	problem := builtIn(t, "sphere", problems.Options{Bounds: &[2]float64{-1e25, 1e25}})
	options := ga.Options{Population: 8, Runs: 2, Limits: ga.Limits{Generations: 3}}
	result, _ := optimizeOnCPU(t, problem, options)
	if w := result.Warnings; len(w) != 1 || w[0].Code != "overflow" || !strings.Contains(w[0].Message, "--math double") {
		t.Errorf("got %v", w)
	}
	options.Math = "double"
	if result, _ := optimizeOnCPU(t, problem, options); len(result.Warnings) > 0 {
		t.Errorf("got %v", result.Warnings)
	}
}

func TestProgressShowsTheViolation(t *testing.T) {
	heavy := specimen{problem: "knapsack", file: "200 1\n" + strings.Repeat("3 2\n", 200)}
	var last ga.Progress
	result, _ := optimizeOnCPU(t, heavy.build(t), ga.Options{
		NoLocalSearch: true, Population: 4, Crossover: "none", Mutation: "none",
		Limits: ga.Limits{Generations: 2}, OnProgress: func(p ga.Progress) { last = p },
	})
	if best := result.BestRun.Best; last.Violation == 0 || last.Violation != best.Violation || last.Fitness != best.Fitness {
		t.Errorf("got %+v, want %+v", last, best)
	}
}

func TestMembersAreInOrderOfTheirListedFitness(t *testing.T) {
	problem := builtIn(t, "schwefel", problems.Options{Size: 10, Shift: true})
	_, members := optimizeOnCPU(t, problem, ga.Options{Population: 256, Target: new(-1.0), Limits: ga.Limits{Generations: 300}})
	if !slices.IsSortedFunc(members, func(a, b ga.Member) int { return cmp.Compare(a.Fitness, b.Fitness) }) {
		t.Error("a worse member comes before a better one")
	}
}

func TestManyRunsEndSoonAfterAnEarlyInterrupt(t *testing.T) {
	const runs = 1000
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	result, err := ga.Optimize(ctx, builtIn(t, "onemax", problems.Options{}), ga.Options{Device: "cpu", Population: 64, Runs: runs})
	if err != nil || len(result.Runs) != runs {
		t.Fatal(err)
	}
	for _, r := range result.Runs {
		if r.Evaluations != 1 || r.Best.Fitness == 0 {
			t.Fatalf("seed %d has %v after %d evaluations", r.Seed, r.Best.Fitness, r.Evaluations)
		}
	}
}
