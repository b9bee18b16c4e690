package surrogate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/need"
)

func cube(n, budget int) Config {
	return Config{Low: slices.Repeat([]float64{-5}, n), High: slices.Repeat([]float64{5}, n), Budget: budget, Seed: 1}
}

// drive answers a search until it has made count evaluations. f gives the objective, and then any inequalities.
func drive(s *Search, count int, f func(x []float64) []float64) (rounds int) {
	for requests := s.Ask(); len(requests) > 0 && s.Count < count; requests = s.Ask() {
		var answers []genetic.Answer
		for _, r := range requests {
			y := f(r.Genes)
			detail := genetic.Detail{Objectives: y[:1], Inequalities: y[1:]}
			answers = append(answers, genetic.Answer{Score: genetic.Score{Objective: y[0]}.OrWorst(), Detail: detail})
		}
		s.Tell(answers)
		rounds += (len(requests) + s.AtOnce - 1) / s.AtOnce
	}
	return rounds
}

func valley(x []float64) []float64 {
	sum := 0.0
	for i := range x {
		d := x[i] - 0.8*x[(i+1)%len(x)] - 0.3
		sum += float64(1+i) * (math.Cosh(d) - 1)
	}
	return []float64{sum}
}

func TestMinimiseMeetsTheLimitsAndGivesTheirMultipliers(t *testing.T) {
	level := limit{quadratic: quadratic{slope: []float64{0, 0, 1}}, low: 0.6, high: 0.6}
	z, multipliers := minimise(quadratic{slope: []float64{3, 4, 0}}, []limit{ball(3, 1), level}, make([]float64, 3))
	if !floats.EqualApprox(z, []float64{-0.48, -0.64, 0.6}, 1e-9) || !floats.EqualApprox(multipliers, []float64{3.125, -3.75}, 1e-5) {
		t.Errorf("got %v and %v", z, multipliers)
	}
}

func TestRulesAreDifferentiated(t *testing.T) {
	config := cube(2, 0)
	config.Rules = func(x []float64) []float64 { return []float64{x[0]*x[0] + 3*x[0]*x[1], math.NaN()} }
	s := newSpace(config)
	rules := s.frameOf(s.newRegion([]float64{1, 2}, 0.1)).expandRules()
	if !floats.EqualApprox(rules[0].slope, []float64{8, 3}, 1e-6) || rules[1].slope != nil ||
		!mat.EqualApprox(rules[0].curvature, mat.NewSymDense(2, []float64{2, 3, 3, 0}), 1e-5) {
		t.Errorf("got %+v", rules)
	}
}

func TestJobsAreKeptBusyAndSaveRounds(t *testing.T) {
	config := cube(4, 200)
	config.AtOnce = 8
	s := New(config)
	if rounds := drive(s, 200, valley); rounds > 30 || s.best().Outputs[0] > 1e-6 {
		t.Errorf("it reached %v in %d rounds", s.best().Outputs, rounds)
	}
}

func TestDeterministicFunctionLosesFewEvaluationsToRepeats(t *testing.T) {
	s := New(cube(2, 60))
	if drive(s, 60, valley); s.Count != 60 || len(s.Samples) < 57 || s.Choice() != nil {
		t.Errorf("%d evaluations had %d points", s.Count, len(s.Samples))
	}
}

func TestADescentThatStallsAtAKinkLeavesTheRunsToCMA(t *testing.T) {
	maxNorm := func(x []float64) []float64 {
		return []float64{floats.Distance(x, []float64{0.1, -0.3, 0.5, -0.7, 0.9}, math.Inf(1))}
	}
	kinked, smooth := New(cube(5, 1000)), New(cube(5, 1000))
	drive(kinked, 500, maxNorm)
	drive(smooth, 200, valley)
	if !kinked.IsRough || kinked.Descents > 1 || kinked.best().Outputs[0] > 1e-2 || smooth.IsRough {
		t.Errorf("it reached %v, in %d descents; rough: %t and %t",
			kinked.best().Outputs, kinked.Descents, kinked.IsRough, smooth.IsRough)
	}
}

func TestRareLuckIsNotChosen(t *testing.T) {
	s, calls := New(cube(2, 120)), 0
	drive(s, 120, func(x []float64) []float64 {
		if calls++; calls == 6 {
			return []float64{-50}
		}
		return valley(x)
	})
	if c := s.Choice(); c == nil || valley(c.Genes)[0] > 0.5 {
		t.Errorf("got %+v", c)
	}
}

// The objective has no noise, so only the constraint's can end a descent and set the scale of the response surface.
// The smaller budgets leave that surface so few samples that its step may go far astray.
func TestNoisyConstraintTrulyHolds(t *testing.T) {
	need.Time(t)
	for _, c := range []struct {
		variables, budget int
		within            float64 // of the minimum, as a share of it
	}{{2, 200, 0.04}, {2, 60, 0.08}, {5, 100, 0.12}} {
		for seed := range uint64(8) {
			config, random := cube(c.variables, c.budget), rand.New(rand.NewPCG(seed, 2))
			config.Seed = seed
			s, n := New(config), float64(c.variables)
			drive(s, c.budget, func(x []float64) []float64 {
				return []float64{floats.Sum(x), floats.Dot(x, x) - 4*n + 0.3*random.NormFloat64()}
			})
			if x := s.Choice().Genes; floats.Dot(x, x) > 4*n || floats.Sum(x) > -2*n*(1-c.within) {
				t.Errorf("%+v, seed %d: got %v", c, seed, x)
			}
		}
	}
}

func TestANoisySearchThatCannotAffordASurfaceStillDescends(t *testing.T) {
	centre := []float64{2, -1.3, 3, -2.5}
	for seed := range uint64(3) {
		config, random := cube(4, 30), rand.New(rand.NewPCG(seed, 2))
		config.Seed = seed
		s := New(config)
		drive(s, 30, func(x []float64) []float64 {
			return []float64{math.Pow(floats.Distance(x, centre, 2), 2) + 0.01*random.NormFloat64()}
		})
		if x := s.Choice().Genes; floats.Distance(x, centre, 2) > 0.7 {
			t.Errorf("seed %d: got %v", seed, x)
		}
	}
}

// Any mixture of variables, faults and odd functions must get valid points, and spend its budget exactly.
func TestEveryRequestIsValid(t *testing.T) {
	for seed := range uint64(40) {
		random := rand.New(rand.NewPCG(seed, 7))
		n, sometimes := 1+random.IntN(3), func() bool { return random.IntN(3) == 0 }
		config := cube(n, 1+random.IntN(60))
		config.Seed, config.Integers, config.AtOnce, config.IsSingle = seed, random.IntN(n+1), random.IntN(4), sometimes()
		if config.Integers > 0 && sometimes() {
			config.Categories = append([]bool{true}, make([]bool, n-1)...)
		}
		if sometimes() {
			config.Start = slices.Clone(config.High)
		}
		scale, noise := []float64{0, 1, 1e-200, 1e130}[random.IntN(4)], float64(random.IntN(2))
		fails, hasFront, hasLimits, hasResiduals := sometimes(), sometimes(), sometimes(), sometimes()
		s, draws := New(config), map[string]int{}
		for requests := s.Ask(); len(requests) > 0; requests = s.Ask() {
			x := requests[0].Genes
			for i, gene := range x {
				if !(math.Abs(gene) <= 5) || i < config.Integers && gene != math.Round(gene) || requests[0].Draw != draws[keyOf(x)] {
					t.Fatalf("seed %d asks for %+v", seed, requests[0])
				}
			}
			draws[keyOf(x)]++
			y := scale * (math.Abs(floats.Sum(x)-1) + noise*random.NormFloat64())
			answer := genetic.Answer{Score: genetic.Score{Objective: y}, Detail: genetic.Detail{Objectives: []float64{y}}}
			if hasFront {
				answer.Objectives = append(answer.Objectives, x[0])
			} else if hasResiduals {
				answer.Residuals = []float64{y, 0}
			}
			if hasLimits {
				answer.Inequalities, answer.Equalities = []float64{x[0], scale}, []float64{x[n-1] + y}
			}
			if fails && (x[0] > 2 || sometimes()) {
				answer = genetic.Answer{Score: genetic.Worst()}
			}
			s.Tell([]genetic.Answer{answer})
			if c := s.Choice(); c != nil && c.Unfair > c.Draws {
				t.Fatalf("seed %d chooses %+v", seed, c)
			}
		}
		if s.Count > config.Budget || !s.IsSpent() && config.Integers < n {
			t.Errorf("seed %d made %d evaluations of %d", seed, s.Count, config.Budget)
		}
	}
}

func TestStateOfAnotherProblemIsRefused(t *testing.T) {
	s := New(cube(2, 20))
	drive(s, 10, valley)
	data, err := s.MarshalBinary()
	if err != nil || New(cube(2, 20)).UnmarshalBinary(data) != nil || New(cube(3, 20)).UnmarshalBinary(data) == nil {
		t.Errorf("only the same problem should take it; the error of saving is %v", err)
	}
}

// BenchmarkChoice times the choice of one point after 200 evaluations in 10 variables, by each kind of model.
func BenchmarkChoice(b *testing.B) {
	s := New(cube(10, 400))
	drive(s, 200, func(x []float64) []float64 {
		ripples := 0.0
		for _, v := range x {
			ripples += math.Sin(5 * v)
		}
		return []float64{valley(x)[0] + 3*ripples, floats.Sum(x) - 10}
	})
	for name, choose := range map[string]func(){
		"process": func() { s.Scales = nil; s.explore() }, // It fits its hyperparameters from the start.
		"descent": func() { s.beginDescent(s.best(), guessRadius); s.descend() },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.Queue = nil
				choose()
			}
		})
	}
}
