package problems

import (
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

func openBuiltIn(t *testing.T, name string, o Options, arithmetic run.Math) (*Instance, *genetic.Problem) {
	t.Helper()
	instance, err := New(name, o)
	if err != nil {
		t.Fatal(err)
	}
	p, err := genetic.Open(instance.Problem, arithmetic)
	if err != nil {
		t.Fatal(err)
	}
	return instance, p
}

// textbook is each function as it is usually written.
func textbook(name string, x []float64) float64 {
	n := float64(len(x))
	sum := func(term func(i int, x float64) float64) (total float64) {
		for i := range x {
			total += term(i, x[i])
		}
		return total
	}
	valleys := func(step int) (total float64) {
		for i := 0; i+1 < len(x); i += step {
			total += 100*math.Pow(x[i+1]-x[i]*x[i], 2) + math.Pow(1-x[i], 2)
		}
		return total
	}
	squares := sum(func(_ int, x float64) float64 { return x * x })
	cosines := sum(func(_ int, x float64) float64 { return math.Cos(2 * math.Pi * x) })
	switch name {
	case "onemax-real":
		return sum(func(_ int, x float64) float64 { return x })
	case "sphere":
		return squares
	case "ellipsoid":
		return sum(func(i int, x float64) float64 { return float64(i+1) * x * x })
	case "rosenbrock":
		return valleys(1)
	case "rosenbrock-pairs":
		return valleys(2)
	case "rastrigin":
		return 10*n + squares - 10*cosines
	case "griewank":
		product := 1.0
		for i := range x {
			product *= math.Cos(x[i] / math.Sqrt(float64(i+1)))
		}
		return 1 + squares/4000 - product
	case "ackley":
		return 20 + math.E - 20*math.Exp(-0.2*math.Sqrt(squares/n)) - math.Exp(cosines/n)
	case "schwefel":
		return sum(func(_ int, x float64) float64 {
			x = min(max(x, -500), 500)
			return 418.9828872724338 - x*math.Sin(math.Sqrt(math.Abs(x)))
		})
	case "weierstrass":
		return sum(func(_ int, x float64) (total float64) {
			for j := 1.0; j <= 120; j++ {
				total += math.Exp2(-0.35*j) * math.Abs(math.Sin(math.Exp2(j)*x))
			}
			return total
		})
	}
	return math.NaN()
}

func TestFunctionsAgreeWithTheirFormulas(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, f := range functions {
		for arithmetic, share := range map[run.Math]float64{run.Fast: 2e-5, run.Double: 1e-12} {
			for _, size := range []int{2, 30, 258} { // several to a tile of rows, and one over two
				instance, p := openBuiltIn(t, f.name, Options{Size: size, Shift: size > 2 && f.id != genetic.Linear}, arithmetic)
				genomes, wants := make([]genetic.Genome, 2+300/size), make([]float64, 2+300/size)
				for k := range genomes {
					genomes[k] = genetic.Allocate(genetic.Align(p.GeneBytes()))
					x := make([]float64, size)
					for i := range x {
						if x[i] = float64(float32(f.bound * (2*rng.Float64() - 1))); arithmetic == run.Double {
							genetic.View[float64](genomes[k])[i] = x[i]
						} else {
							genetic.View[float32](genomes[k])[i] = float32(x[i])
						}
						if instance.Shift != nil {
							x[i] -= instance.Shift[i]
						}
					}
					wants[k] = textbook(f.name, x)
				}
				if f.id == genetic.Weierstrass && arithmetic != run.Double && instance.Shift != nil {
					share = 2e-3 // a fractal magnifies the rounding of the shifted variable
				}
				scores := make([]genetic.Score, len(genomes))
				p.NewScorer()(genomes, scores)
				for k, want := range wants {
					scale := math.Abs(want) + f.bound
					if got, exact := scores[k].Objective, p.Solution(genomes[k]).Fitness; !(math.Abs(got-want) <= share*scale && math.Abs(exact-want) <= 1e-12*scale) {
						t.Fatalf("%s of %d in %v scores %v and reports %v, want %v", f.name, size, arithmetic, got, exact, want)
					}
				}
			}
		}
	}
}

func TestCodesSpanTheBoundsInEqualSteps(t *testing.T) {
	const bits, size = 5, 14 // the thirteenth variable straddles two words
	for name, code := range map[string]func(int) int{"binary": func(n int) int { return n }, "gray": func(n int) int { return n ^ n>>1 }} {
		_, p := openBuiltIn(t, "sphere", Options{Size: size, Genome: name, Bits: bits, Bounds: &[2]float64{-2, 60}}, run.Fast)
		for first := range 1 << bits {
			genome := genetic.Allocate(16)
			for i := range size * bits {
				genome[i/8] |= byte(code((first+i/bits)%32) >> (i % bits) & 1 << (i % 8))
			}
			for i, got := range p.Solution(genome).Values {
				if want := float64(2*((first+i)%32) - 2); got != want {
					t.Fatalf("%s: variable %d is %v, want %v", name, i, got, want)
				}
			}
		}
	}
}

func TestCountsOfBits(t *testing.T) {
	text := strings.Repeat("000", 20) + "100" + "111" + "011" // the block of ones straddles two words
	genome := genetic.Allocate(16)
	for i, bit := range text {
		genome[i/8] |= byte(bit-'0') << (i % 8)
	}
	for name, c := range map[string]struct {
		options Options
		want    float64
	}{"onemax": {Options{Size: len(text)}, 6}, "trap": {Options{Size: len(text), BlockSize: 3}, 20*2 + 1 + 3}} {
		_, p := openBuiltIn(t, name, c.options, run.Fast)
		scores := make([]genetic.Score, 1)
		p.NewScorer()([]genetic.Genome{genome}, scores)
		if got := p.Solution(genome); got.Fitness != c.want || got.Bits != text || scores[0].Objective != -c.want {
			t.Errorf("%s: got %+v and %v", name, got, scores)
		}
	}
}

func TestGoalIsWhatTheGenomeCanReach(t *testing.T) {
	none := math.Inf(-1)
	const halfStep = 5.12 / 65535
	for _, c := range []struct {
		name       string
		options    Options
		arithmetic run.Math
		want       float64
	}{
		{"sphere", Options{}, run.Fast, 1e-8},
		{"rastrigin", Options{Shift: true, Genome: "mixed"}, run.Fast, 1e-8},
		{"sphere", Options{Bounds: &[2]float64{0, 1}, Genome: "gray", Bits: 2}, run.Fast, 1e-8},
		{"sphere", Options{Genome: "gray"}, run.Double, 30*halfStep*halfStep + 1e-8},
		{"schwefel", Options{}, run.Double, 1e-8},
		{"schwefel", Options{}, run.Fast, 3e-3},
		{"onemax-real", Options{Genome: "binary"}, run.Fast, -300},
		{"onemax-real", Options{Genome: "integer", Bounds: &[2]float64{1.5, 9}}, run.Fast, 60},
		{"sphere", Options{Bounds: &[2]float64{1, 2}}, run.Fast, none},
		{"rosenbrock", Options{Bounds: &[2]float64{-2, 0.9999}}, run.Fast, none},
		{"schwefel", Options{Bounds: &[2]float64{-500, 400}}, run.Fast, none},
		{"rastrigin", Options{Genome: "binary", Bits: 4}, run.Fast, none},
		{"weierstrass", Options{Genome: "gray"}, run.Fast, none},
	} {
		_, p := openBuiltIn(t, c.name, c.options, c.arithmetic)
		if p.Goal != c.want && !(math.Abs(p.Goal/c.want-1) < 0.02) {
			t.Errorf("%s %+v in %v: got %v, want %v", c.name, c.options, c.arithmetic, p.Goal, c.want)
		}
	}
}

func TestSumFarFromZeroIsNotSolvedOneStepAway(t *testing.T) {
	for genome, step := range map[string]float64{"integer": 1, "binary": 1.0 / 8, "real": 1} {
		_, p := openBuiltIn(t, "onemax-real", Options{Genome: genome, Size: 1000, Bounds: &[2]float64{1e6, 1e6 + 8192}}, run.Double)
		if !(p.Goal >= 1e9 && p.Goal < 1e9+step) {
			t.Errorf("%s: the goal is %v", genome, p.Goal)
		}
	}
}

func TestInstanceHasTheDefaultsThatApply(t *testing.T) {
	for _, c := range []struct {
		name        string
		given, want Options
	}{
		{"onemax", Options{}, Options{Size: 1000}},
		{"trap", Options{}, Options{Size: 240, BlockSize: 4}},
		{"trap", Options{BlockSize: 7}, Options{Size: 238, BlockSize: 7}},
		{"sphere", Options{Size: 5, Genome: "mixed"}, Options{Size: 5, Genome: "mixed", Integers: 3, Bounds: &[2]float64{-5.12, 5.12}}},
		{"ellipsoid", Options{}, Options{Size: 30, Genome: "real", Bounds: &[2]float64{-10, 10}}},
		{"weierstrass", Options{Genome: "gray"}, Options{Size: 30, Genome: "gray", Bits: 16, Bounds: &[2]float64{-1, 1}, Iterations: 120, Holder: new(0.35)}},
	} {
		for _, options := range []Options{c.given, c.want} {
			if instance, _ := openBuiltIn(t, c.name, options, run.Fast); !reflect.DeepEqual(instance.Options, c.want) {
				t.Errorf("%s: got %+v, want %+v", c.name, instance.Options, c.want)
			}
		}
	}
}

func TestBadShapesNameTheRemedy(t *testing.T) {
	for _, c := range []struct {
		name    string
		options Options
		want    string
	}{
		{"cube", Options{}, "choose from onemax, trap"},
		{"onemax", Options{Shift: true}, "--shift does not apply to onemax, which takes --size"},
		{"onemax", Options{Size: -1}, "--size must be from 1"},
		{"trap", Options{Size: 10, BlockSize: 3}, "--size 10 is not a multiple of --block-size 3; use --size 9"},
		{"trap", Options{BlockSize: 33}, "--block-size must be from 2 to 32"},
		{"sphere", Options{Bounds: &[2]float64{5, -5}}, "use -5:5"},
		{"sphere", Options{Bounds: &[2]float64{0, math.NaN()}}, "--bounds must lie within"},
		{"sphere", Options{Bounds: &[2]float64{0.2, 0.8}, Genome: "integer"}, "hold no integer; use 0:1"},
		{"sphere", Options{Bits: 8}, "add --genome gray"},
		{"sphere", Options{Genome: "mixed", Integers: 31}, "--integers must be from 1 to 30"},
		{"rosenbrock-pairs", Options{Size: 5}, "use --size 6"},
		{"weierstrass", Options{Holder: new(1.0)}, "--holder must be between 0 and 1"},
	} {
		if _, err := New(c.name, c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
