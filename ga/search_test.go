package ga_test

import (
	"context"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/genetic"
)

func (s specimen) checkGenome(t *testing.T, p *genetic.Problem, genome genetic.Genome) {
	switch p.Kind {
	case genetic.Permutation:
		for i, city := range slices.Sorted(slices.Values(genetic.View[int32](genome)[:p.Length])) {
			if int(city) != i {
				t.Fatalf("a tour lacks city %d", i)
			}
		}
		return
	case genetic.Bits:
		for i := p.Length; i < 8*len(genome); i++ {
			if genome[i/8]>>(i%8)&1 != 0 {
				t.Fatalf("spare bit %d is set", i)
			}
		}
	}
	for i, x := range p.Solution(genome).Values {
		if !(x >= s.shape.Bounds[0] && x <= s.shape.Bounds[1]) || i < p.Integers && x != math.Round(x) {
			t.Fatalf("variable %d is %v", i, x)
		}
	}
}

func TestResultIsTheBestEverScoredAndEveryGenomeIsValid(t *testing.T) {
	for _, s := range specimens() {
		problem := s.build(t)
		for name, scheme := range schemes() {
			t.Run(s.name+"/"+name, func(t *testing.T) {
				best, scored := genetic.Worst(), int64(0)
				var leaders []ga.Solution
				scheme.Threads = 1
				result, members := optimizeOnCPU(t, intercepted(problem, func(p *genetic.Problem, genome genetic.Genome, score *genetic.Score) {
					s.checkGenome(t, p, genome)
					if scored++; score.Beats(best) {
						best, leaders = *score, nil
					}
					if *score == best {
						leaders = append(leaders, p.Solution(genome))
					}
				}), s.under(scheme))

				got := result.BestRun
				if !slices.ContainsFunc(leaders, func(leader ga.Solution) bool { return reflect.DeepEqual(leader, got.Best) }) {
					t.Errorf("got %+v, but the best was %+v", got.Best, leaders[0])
				}
				if got.Evaluations != scored || len(members) != scheme.Population*max(scheme.Islands, 1) {
					t.Errorf("%d of %d evaluations are counted, and %d members listed", got.Evaluations, scored, len(members))
				}
				for _, m := range append(members, ga.Member{Solution: got.Best}) {
					if want := s.fitness(m.Solution); math.Abs(m.Fitness-want) > 1e-14*want {
						t.Fatalf("%+v has a fitness of %v", m, want)
					}
				}
			})
		}
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	for _, s := range specimens() {
		problem := s.build(t)
		// Each is large enough for several batches.
		for _, scheme := range []ga.Options{{Population: 2400, Offspring: 2400}, {Islands: 3, Population: 50, MigrationInterval: 2}} {
			options := s.under(scheme)
			options.Limits.Generations, options.Threads = 3, 1
			want, wantMembers := optimizeOnCPU(t, problem, options)
			options.Threads = 5
			if got, members := optimizeOnCPU(t, problem, options); !reflect.DeepEqual(got.Runs, want.Runs) || !reflect.DeepEqual(members, wantMembers) {
				t.Errorf("%s on %d islands: got %+v, want %+v", s.name, scheme.Islands, got.Runs, want.Runs)
			}
		}
	}
}

func TestRunIsTheSameAloneBesideOthersAndInWaves(t *testing.T) {
	problem := builtIn(t, "onemax", problems.Options{Size: 70})
	stops := map[ga.Stop]bool{}
	for name, options := range schemes() {
		options.Seed, options.Runs, options.Limits = 7, 5, ga.Limits{Generations: 40, Stagnation: 6}
		together, _ := optimizeOnCPU(t, problem, options)
		waves, err := ga.OptimizeInWaves(t.Context(), problem, options, 2)
		if err != nil || !reflect.DeepEqual(waves.Runs, together.Runs) {
			t.Errorf("%s in waves: got %+v, %v, want %+v", name, waves.Runs, err, together.Runs)
		}
		for _, want := range together.Runs {
			options.Seed, options.Runs, stops[want.Stopped] = want.Seed, 1, true
			if alone, _ := optimizeOnCPU(t, problem, options); !reflect.DeepEqual(alone.BestRun, want) {
				t.Errorf("%s alone: got %+v, want %+v", name, alone.BestRun, want)
			}
			if want.Best.Fitness > together.BestRun.Best.Fitness {
				t.Errorf("%s: seed %d beats the best", name, want.Seed)
			}
		}
	}
	if len(stops) != 3 {
		t.Errorf("the runs should end in every way, and ended by %v", stops)
	}
}

func TestRestoredSearchGoesOnAsIfUnbroken(t *testing.T) {
	begin := func(problem ga.Problem, options ga.Options) ga.SteppedSearch {
		search, err := ga.NewSteppedSearch(t.Context(), problem, options)
		if err != nil {
			t.Fatal(err)
		}
		return search
	}
	for _, s := range specimens() {
		problem := s.build(t)
		for name, scheme := range schemes() {
			options := s.under(scheme)
			options.Runs = 2
			want, _ := optimizeOnCPU(t, problem, options)

			early := options
			early.Limits.Generations = 5 // when a migration is due
			first, second := begin(problem, early), begin(problem, options)
			if _, err := first.Finish(t.Context()); err != nil {
				t.Fatal(err)
			}
			snapshot, err := first.Snapshot()
			if err == nil {
				err = second.Restore(snapshot)
			}
			if err != nil || second.Status() != first.Status() {
				t.Fatalf("%s, %s: restored %+v, %v", s.name, name, second.Status(), err)
			}
			if got, err := second.Finish(t.Context()); err != nil || !reflect.DeepEqual(got, want.Runs) {
				t.Errorf("%s, %s: got %+v, %v, want %+v", s.name, name, got, err, want.Runs)
			}
		}
	}

	problem := builtIn(t, "onemax", problems.Options{})
	snapshot, _ := begin(problem, ga.Options{Population: 8}).Snapshot()
	other := begin(problem, ga.Options{Population: 10})
	for want, data := range map[string][]byte{"other settings": snapshot, "damaged": snapshot[:len(snapshot)/2]} {
		if err := other.Restore(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestNaNRanksLast(t *testing.T) {
	// The fitness falls towards -10, but is undefined below 0.
	problem := intercepted(builtIn(t, "onemax-real", problems.Options{Size: 1}), func(_ *genetic.Problem, _ genetic.Genome, score *genetic.Score) {
		if score.Objective < 0 {
			score.Objective = math.NaN()
		}
	})
	for name, options := range schemes() {
		options.Threads, options.Limits.Generations = 1, 30
		if result, _ := optimizeOnCPU(t, problem, options); !(result.BestRun.Best.Fitness >= 0 && result.BestRun.Best.Fitness < 1) {
			t.Errorf("%s: got %+v", name, result.BestRun)
		}
	}
}

func TestLimitsEndARunAtTheirCounts(t *testing.T) {
	level := intercepted(builtIn(t, "onemax", problems.Options{}), func(_ *genetic.Problem, _ genetic.Genome, score *genetic.Score) { score.Objective = 0 })
	for _, c := range []struct {
		limits               ga.Limits
		islands, generations int
		stopped              ga.Stop
	}{
		{ga.Limits{Generations: 77}, 1, 77, "generations"},
		{ga.Limits{Evaluations: 10}, 1, 0, "evaluations"},
		{ga.Limits{Evaluations: 1000}, 1, 99, "evaluations"},
		{ga.Limits{Evaluations: 1001}, 2, 50, "evaluations"},
		{ga.Limits{Stagnation: 33}, 1, 33, "stagnation"},
		{ga.Limits{Stagnation: 33}, 2, 40, "stagnation"}, // at the next migration
	} {
		options := ga.Options{Population: 10, Offspring: 10, Islands: c.islands, Threads: 1, Limits: c.limits}
		if c.islands > 1 {
			options.MigrationInterval = 10
		}
		result, _ := optimizeOnCPU(t, level, options)
		if got := result.BestRun; got.Generations != c.generations || got.Stopped != c.stopped || got.Evaluations != int64(10*c.islands*(c.generations+1)) {
			t.Errorf("%+v: %s after %d generations and %d evaluations", c, got.Stopped, got.Generations, got.Evaluations)
		}
	}
}

func TestInterruptWithinAGenerationKeepsTheBest(t *testing.T) {
	for _, replacement := range []string{"plus", "comma"} {
		for _, last := range []int{1, 9000} {
			ctx, cancel := context.WithCancel(t.Context())
			scored := 0
			problem := intercepted(builtIn(t, "onemax", problems.Options{}), func(_ *genetic.Problem, genome genetic.Genome, score *genetic.Score) {
				if scored++; scored == last {
					copy(genome, strings.Repeat("\xff", 124)+"\x00")
					score.Objective = -992
					cancel()
				}
			})
			result, err := ga.Optimize(ctx, problem, ga.Options{Device: "cpu", Threads: 1, Population: 4000, Replacement: replacement})
			if cancel(); err != nil {
				t.Fatal(err)
			}
			if got := result.BestRun; got.Stopped != "interrupt" || got.Best.Fitness != 992 || got.Evaluations != int64(scored) {
				t.Errorf("%s: %s with %v after %d of %d evaluations", replacement, got.Stopped, got.Best.Fitness, got.Evaluations, scored)
			}
		}
	}
}

func TestSolvedIsDecidedInFloat64(t *testing.T) {
	flattered := intercepted(builtIn(t, "sphere", problems.Options{Size: 2, Bounds: &[2]float64{1, 2}}), func(_ *genetic.Problem, _ genetic.Genome, score *genetic.Score) {
		score.Objective -= 0.5
	})
	result, _ := optimizeOnCPU(t, flattered, ga.Options{Population: 16, Threads: 1, Target: new(1.9), Limits: ga.Limits{Generations: 50}})
	if got := result.BestRun; got.Stopped != "generations" || got.Generations != 50 || got.Best.Fitness > 2.3 {
		t.Errorf("got %+v", got)
	}
}
