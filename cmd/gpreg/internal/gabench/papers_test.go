package gabench

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

// runFor runs a search for some generations, with the given population on each island.
func (s search) runFor(t *testing.T, device string, population, generations int, onMember func(ga.Member) error) *ga.Result {
	t.Helper()
	instance, err := s.problem(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	settings := s.settingsUnder(Options{Device: device})
	if err := settings.Validate(instance.Problem); err != nil {
		t.Fatalf("%s: %v", s.name, err)
	}
	settings.Population, settings.Limits.Generations, settings.OnMember = population, generations, onMember
	result, err := ga.Optimize(t.Context(), instance.Problem, settings)
	if err != nil {
		t.Fatalf("%s: %v", s.name, err)
	}
	return result
}

func TestEveryVariantFollowsItsBaselineAndCannotBeSolved(t *testing.T) {
	seen := map[string]search{}
	for _, experiment := range experiments() {
		for _, s := range experiment.searches {
			if _, isTaken := seen[s.name]; isTaken {
				t.Errorf("two searches are named %s", s.name)
			}
			if seen[s.name] = s; !seen[s.baseline].isOnOneCore {
				t.Errorf("%s does not follow a baseline on one core, but has %q", s.name, s.baseline)
			}
			result := s.runFor(t, "cpu", 16, 2, nil)
			if unmet := map[bool]float64{true: *aboveAll, false: *belowAll}[result.Maximize]; *result.Settings.Target != unmet || result.BestRun.Generations != 2 {
				t.Errorf("%s ran %d generations towards %g", s.name, result.BestRun.Generations, *result.Settings.Target)
			}
		}
	}
}

// With mutation alone, progress shows the rate at which genes are flipped.
func TestBytesMakeTheProgressOfPackedBits(t *testing.T) {
	const genes = 1000
	var ones []float64
	forms := []builder{inBytes(genes), builtIn("onemax", problems.Options{Size: genes})}
	for i, s := range packing()[:2] {
		instance, err := forms[i](t.Context())
		if err != nil {
			t.Fatal(err)
		}
		settings := s.settingsUnder(Options{})
		settings.Population, settings.Runs, settings.Limits.Generations, settings.Crossover, settings.CrossoverRate = 16, 8, 1000, "none", nil
		result, err := ga.Optimize(t.Context(), instance.Problem, settings)
		if err != nil {
			t.Fatal(err)
		}
		mean := 0.0
		for _, r := range result.Runs {
			if mean += r.Best.Fitness / float64(settings.Runs); len(r.Best.Bits) != genes || float64(strings.Count(r.Best.Bits, "1")) != r.Best.Fitness {
				t.Errorf("%s: %s has the fitness %g", s.name, r.Best.Bits, r.Best.Fitness)
			}
		}
		ones = append(ones, mean)
	}
	if math.Abs(ones[0]-ones[1]) > 25 || ones[0] < 650 {
		t.Errorf("bytes reached %g ones, and packed bits %g", ones[0], ones[1])
	}
}

func TestFailingVariantHidesNoOther(t *testing.T) {
	searches := islands()
	for i := range searches {
		searches[i].settings.Population = 8
	}
	searches[1].settings.Crossover = "order"
	results, err := measureAll(t.Context(), []Workload{{IsExperiment: true, searches: searches}}, Options{Device: "cpu", Threads: 2, Time: time.Nanosecond})
	if err == nil || !strings.HasPrefix(err.Error(), "islands/single: --crossover order") || len(results) != 3 {
		t.Fatalf("got %v, %v", results, err)
	}
	baseline, failed, ring := results[0], results[1], results[2]
	if baseline.SpeedUp != 1 || baseline.Threads != 1 || !math.IsNaN(failed.SpeedUp) || !math.IsNaN(failed.EvaluationsPerSecond) {
		t.Errorf("got %+v and %+v", baseline, failed)
	}
	if ring.SpeedUp != ring.EvaluationsPerSecond/baseline.EvaluationsPerSecond || ring.Baseline != baseline.Workload || ring.Threads != 2 || ring.Population != 512*8 {
		t.Errorf("got %+v after %+v", ring, baseline)
	}
}

func TestPapersStandsForTheExperiments(t *testing.T) {
	for names, want := range map[string]string{"": "onemax rastrigin scaling solve", "papers own": "own engines coding roulette islands packing", "coding": "coding"} {
		var chosen []string
		for _, w := range Workloads() {
			if w.isAmong(strings.Fields(names)) && w.searches != nil {
				chosen = append(chosen, w.Name)
			}
		}
		if !slices.Equal(chosen, strings.Fields(want)) {
			t.Errorf("%q chose %v", names, chosen)
		}
	}
}
