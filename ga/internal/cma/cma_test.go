package cma

import (
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/internal/genetic"
)

type function func(x []float64) genetic.Score

// sum returns the function that adds up a term for each variable.
func sum(term func(i int, x float64) float64) function {
	return func(x []float64) (score genetic.Score) {
		for i, value := range x {
			score.Objective += term(i, value)
		}
		return score
	}
}

func square(x float64) float64 { return x * x }

// centre is an irregular point within ±4.
func centre(i int) float64 { return 4 * math.Sin(float64(1+i*i)) }

var (
	sphere    = sum(func(i int, x float64) float64 { return square(x - centre(i)) })
	rastrigin = sum(func(i int, x float64) float64 {
		return square(x-centre(i)) + 10 - 10*math.Cos(2*math.Pi*(x-centre(i)))
	})
)

func rosenbrock(x []float64) (score genetic.Score) {
	for i := range len(x) - 1 {
		score.Objective += 100*square(x[i+1]-square(x[i])) + square(1-x[i])
	}
	return score
}

// ellipsoid has a condition of 1e6, and the cosine transform's axes.
func ellipsoid(x []float64) (score genetic.Score) {
	n := float64(len(x))
	for k := range x {
		along := 0.0
		for i, value := range x {
			along += (value - centre(i)/2) * math.Cos(math.Pi/n*(float64(i)+0.5)*(float64(k)+0.5))
		}
		score.Objective += math.Pow(1e6, float64(k)/(n-1)) * square(along) * 2 / n
	}
	return score
}

func box(n int, low, high float64) Config {
	return Config{Low: slices.Repeat([]float64{low}, n), High: slices.Repeat([]float64{high}, n)}
}

func with(c Config, change func(*Config)) Config {
	change(&c)
	return c
}

// step runs a generation, and fails if a point is one that the variables cannot hold.
func step(t *testing.T, s *Strategy, f function) (scores []genetic.Score) {
	c := s.config
	for _, point := range s.Ask() {
		for i, x := range point {
			if !(c.Low[i] <= x && x <= c.High[i]) || i < c.Integers && x != math.Round(x) || c.IsSingle && x != float64(float32(x)) {
				t.Fatalf("generation %d: variable %d is %v", s.Generation, i, x)
			}
		}
		scores = append(scores, f(point))
	}
	s.Tell(scores)
	return scores
}

func TestSolves(t *testing.T) {
	cases := map[string]struct {
		config Config
		f      function
		goal   float64
		budget int // for two seeds of three
	}{
		"one variable":     {box(1, -5, 5), sphere, 1e-20, 600},
		"rosenbrock":       {box(20, -10, 10), rosenbrock, 1e-8, 17_000},
		"ellipsoid":        {box(12, -5, 5), ellipsoid, 1e-8, 6000},
		"by restarts":      {box(10, -5.12, 5.12), rastrigin, 1e-8, 150_000},
		"only scales":      {box(mostCorrelated+1, -5, 5), sphere, 1e-2, 20_000},
		"large population": {with(box(10, -5, 5), func(c *Config) { c.Population = 1000 }), rosenbrock, 1e-8, 120_000},
		"two points":       {with(box(3, -5, 5), func(c *Config) { c.Population = 2 }), sphere, 1e-8, 10_000},
		"small sigma":      {with(box(5, -5, 5), func(c *Config) { c.Sigma = 1e-9 }), sphere, 1e-8, 3000},
		"vast bounds":      {box(3, -1e30, 1e30), sphere, 1e-8, 4000},
		"near a bound":     {box(3, 0, 1e6), sum(func(_ int, x float64) float64 { return square(x - 0.001) }), 1e-16, 4000},
		"single":           {with(box(5, -5, 5), func(c *Config) { c.IsSingle = true }), sphere, 1e-11, 2000},
		"exact corner":     {box(10, 0, 7), sum(func(i int, x float64) float64 { return float64(1+i) * []float64{x, 7 - x}[i%2] }), 0, 6000},
		"exact face": {box(8, -5, 5), sum(func(i int, x float64) float64 {
			return []float64{square(x - centre(i)), 1e12 * (5 - x)}[i%2]
		}), 1e-8, 10_000},
		"mixed": {with(box(20, -10, 10), func(c *Config) { c.Integers = 10 }), sum(func(i int, x float64) float64 {
			return math.Pow(2, float64(i*7%20)) * square(x-float64(i%5))
		}), 1e-8, 8000},
		"bits": {with(box(40, 0, 1), func(c *Config) { c.Integers = 40 }), sum(func(_ int, x float64) float64 { return x }), 0, 1500},
		"some fixed": {Config{Low: []float64{2, -3, 1, -5}, High: []float64{2, 3, 1, 5}, Integers: 2},
			sum(func(_ int, x float64) float64 { return square(x - 1) }), 1 + 1e-12, 1000},
		"on a constraint": {box(6, -5, 5), func(x []float64) genetic.Score {
			return genetic.Score{
				Objective: sum(func(_ int, x float64) float64 { return x })(x).Objective,
				Violation: max(0, sum(func(_ int, x float64) float64 { return x * x })(x).Objective-6),
			}
		}, -6 + 1e-8, 10_000},
		"mostly undefined": {box(4, -5, 5), func(x []float64) genetic.Score {
			if score := sphere(x); score.Objective < 6 {
				return score
			}
			return genetic.Score{Objective: math.NaN()}
		}, 1e-8, 10_000},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			solved := 0
			for seed := 0; seed < 3 && solved < 2; seed++ {
				c.config.Seed = uint64(seed)
				for s, spent := New(c.config), 0; spent < c.budget; {
					scores := step(t, s, c.f)
					if spent += len(scores); slices.ContainsFunc(scores, func(s genetic.Score) bool { return s.Meets(c.goal) }) {
						solved++
						break
					}
				}
			}
			if solved < 2 {
				t.Errorf("%d seeds of 3 reached %v in %d evaluations", solved, c.goal, c.budget)
			}
		})
	}
}

func TestStartComesFirst(t *testing.T) {
	config := with(box(4, -5, 5), func(c *Config) { c.Start, c.Integers, c.Sigma = []float64{3, -5, 4.99, 0.1}, 1, 1e-6 })
	s := New(config)
	points := s.Ask()
	if !slices.Equal(points[0], config.Start) {
		t.Errorf("the first point is %v", points[0])
	}
	for i, x := range points[1] {
		if math.Abs(x-config.Start[i]) > 1e-3 {
			t.Errorf("the second point, %v, is not near the start", points[1])
		}
	}
}

func TestRestartsGrowWithinBounds(t *testing.T) {
	for _, score := range []genetic.Score{{}, {Objective: 1, Violation: 2}, genetic.Worst()} {
		s := New(with(box(2, 0, 1), func(c *Config) { c.Population = 60 }))
		var sizes []int
		for s.Run < 4 && s.Generation < 100 {
			sizes = append(sizes, len(step(t, s, func([]float64) genetic.Score { return score })))
		}
		if got := slices.Compact(sizes); !slices.Equal(got, []int{60, 120, 240, 60}) {
			t.Errorf("on a plateau of %v, populations went %v", score, got)
		}
	}
}

func TestNothingFree(t *testing.T) {
	s := New(box(3, 2, 2))
	step(t, s, sphere)
	if got := s.Ask()[1]; !slices.Equal(got, []float64{2, 2, 2}) {
		t.Errorf("got %v", got)
	}
}

func TestScaleOfObjectiveDoesNotMatter(t *testing.T) {
	plain, scaled := New(box(4, -5, 5)), New(box(4, -5, 5))
	for range 800 {
		step(t, plain, rastrigin)
		step(t, scaled, func(x []float64) genetic.Score { return genetic.Score{Objective: 0x1p-300 * rastrigin(x).Objective} })
	}
	if plain.Run < 2 || !reflect.DeepEqual(plain.Ask(), scaled.Ask()) {
		t.Errorf("the searches differ, after %d and %d restarts", plain.Run, scaled.Run)
	}
}

func TestContinuesExactly(t *testing.T) {
	for _, n := range []int{1, 6, 40, mostCorrelated + 1} {
		config := with(box(n, -5, 5), func(c *Config) { c.Integers, c.Start = n/3, make([]float64, n) })
		whole, resumed := New(config), New(config)
		for range 3000 / (n + 5) {
			data, err := resumed.MarshalBinary()
			if resumed = New(config); err != nil || resumed.UnmarshalBinary(data) != nil {
				t.Fatalf("%d variables: generation %d was not restored", n, whole.Generation)
			}
			if !slices.Equal(step(t, whole, rastrigin), step(t, resumed, rastrigin)) {
				t.Fatalf("%d variables: generation %d differs", n, whole.Generation)
			}
		}
		if n <= 6 && resumed.Run == 0 {
			t.Errorf("%d variables: no restart was crossed", n)
		}
	}
}

func TestRefusesAnotherState(t *testing.T) {
	s := New(box(4, 0, 1))
	good, _ := s.MarshalBinary()
	other, _ := New(box(5, 0, 1)).MarshalBinary()
	s.Mean[0] = math.NaN()
	spoilt, _ := s.MarshalBinary()
	for i, data := range [][]byte{nil, good[:len(good)/2], other, spoilt} {
		if New(box(4, 0, 1)).UnmarshalBinary(data) == nil {
			t.Errorf("state %d was accepted", i)
		}
	}
}

func TestThreadsDoNotMatter(t *testing.T) {
	search := func(threads int) [][]float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		s := New(with(box(70, -5, 5), func(c *Config) { c.Population = 600 }))
		for range 3 {
			step(t, s, rosenbrock)
		}
		return s.Ask()
	}
	if !reflect.DeepEqual(search(1), search(5)) {
		t.Error("the points differ")
	}
}

func TestGenerationAllocatesNothing(t *testing.T) {
	s := New(box(20, -5, 5))
	scores := step(t, s, sphere)
	count := testing.AllocsPerRun(20, func() {
		for k, point := range s.Ask() {
			scores[k] = sphere(point)
		}
		s.Tell(scores)
	})
	if count > 0 {
		t.Errorf("%v allocations", count)
	}
}
