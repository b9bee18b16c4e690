package ga_test

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/problems"
)

// costly is a Go function with a small budget. Lists are separated by semicolons.
type costly struct {
	variables, outputs, minimize, constraints string
	guess                                     []string
	budget                                    int64
	function                                  func(x, y []float64)
}

// solve also returns the points that the search evaluated.
func (c costly) solve(t *testing.T, options ga.Options) (_ *ga.Result, points [][]float64) {
	t.Helper()
	list := func(text string) []string { return strings.FieldsFunc(text, func(r rune) bool { return r == ';' }) }
	d := problems.Definition{Outputs: list(c.outputs), Constraints: list(c.constraints), Guess: c.guess}
	d.Function = func(x, y []float64) error {
		points = append(points, slices.Clone(x))
		c.function(x, y)
		return nil
	}
	for _, text := range list(c.variables) {
		v, err := problems.ParseVariable(text)
		if err != nil {
			t.Fatal(err)
		}
		d.Variables = append(d.Variables, v)
	}
	for _, text := range list(c.minimize) {
		d.Objectives = append(d.Objectives, problems.Objective{Expression: text})
	}
	instance, err := problems.Define(d)
	if err != nil {
		t.Fatal(err)
	}
	options.Strategy, options.Seed, options.Threads, options.Limits.Evaluations = ga.AutoStrategy, 1, 1, c.budget
	method := options.Method(t.Context(), instance.Problem)
	result, err := ga.Optimize(t.Context(), instance.Problem, options)
	if err != nil || method != "surrogate models" || result.Settings.Strategy != "surrogate" || result.BestRun.Evaluations > c.budget {
		t.Fatalf("got %+v, %v", result, err)
	}
	return result, points
}

func square(x float64) float64 { return x * x }

// infectious writes the course of an SEIR epidemic, every sixth day, from its three rates and its first cases.
func infectious(x, days []float64) {
	s, e, i := 1000-x[3], 0.0, x[3]
	for step := range 24 * len(days) {
		caught, onset := x[0]*s*i/1000, x[1]*e
		s, e, i = s-caught/4, e+(caught-onset)/4, i+(onset-x[2]*i)/4
		days[step/24] = i
	}
}

func TestSurrogateFindsMinimaInFewEvaluations(t *testing.T) {
	seen := make([]float64, 10)
	infectious([]float64{0.9, 0.25, 0.12, 4}, seen)
	can := func(x, y []float64) { y[0], y[1] = 2*math.Pi*x[0]*(x[0]+x[1]), math.Pi*x[0]*x[0]*x[1] }
	radius := math.Cbrt(165 / math.Pi)
	for name, c := range map[string]struct {
		costly
		want []float64
	}{
		"an equality in the reply": {
			costly{"r=1:10;h=1:30", "area;volume", "area", "volume == 330", nil, 60, can}, []float64{radius, 2 * radius},
		},
		"an equality of the variables": {
			costly{"r=1:10;h=1:30", "area;volume", "area", "pi*r^2*h == 330", nil, 40, can}, []float64{radius, 2 * radius},
		},
		"an inequality": {
			costly{"x[3]=-2:2", "f;g", "f", "g <= 3", nil, 50, func(x, y []float64) { y[0], y[1] = floats.Sum(x), floats.Dot(x, x) }},
			[]float64{-1, -1, -1},
		},
		"residuals": {
			costly{"b=0.1:2;s=0.05:1;g=0.02:0.5;i=0.5:20", "r[10]", "sqrt(mean(r^2))", "", nil, 100, func(x, y []float64) {
				infectious(x, y)
				floats.Sub(y, seen)
			}}, []float64{0.9, 0.25, 0.12, 4},
		},
		"words, integers and a bound": {
			costly{"w=ash,elm,fir;n=1:20:int;k=1e-4:1:log;x=0:1", "f", "f", "", nil, 90, func(x, y []float64) {
				y[0] = []float64{1, 2, 0}[int(x[0])] + square(x[1]-13)/9 + square(math.Log10(x[2])+1-x[0]/2+1) + x[3]
			}}, []float64{2, 13, 0.1, 0},
		},
		"the edge of a zone that fails": {
			costly{"x[2]=-2:2", "f", "f", "", nil, 100, func(x, y []float64) {
				y[0] = square(x[0]-1) + square(x[1]-1) + 0*math.Sqrt(1-x[0]-x[1])
			}}, []float64{0.5, 0.5},
		},
		"no bounds": {
			costly{"x[2]", "f", "f", "", []string{"x=1,2"}, 70, func(x, y []float64) {
				if y[0] = math.Cosh(x[0]-3) + math.Cosh(x[1]+2); floats.Norm(x, 1) > 100 {
					t.Errorf("%v is far from the guess", x)
				}
			}}, []float64{3, -2},
		},
		"a narrow well at a guess": {
			costly{"x[2]=-5:5", "f", "f", "", []string{"x=3.1,-1.9"}, 40, func(x, y []float64) {
				y[0] = -math.Exp(-5*(square(x[0]-3)+square(x[1]+2))) - 0.5*math.Exp(-floats.Dot(x, x))
			}}, []float64{3, -2},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, _ := c.solve(t, ga.Options{})
			if best := result.BestRun; best.Best.Violation != 0 || best.Noise != nil || !floats.EqualApprox(best.Best.Values, c.want, 2e-3) {
				t.Errorf("got %+v, want %v", best, c.want)
			}
		})
	}
}

func TestSurrogateEvaluatesNoPointThatBreaksARule(t *testing.T) {
	want := []float64{0.5, 0.3, 0.2, 0, 0}
	result, points := costly{"w[5]=0:1", "f", "f", "sum(w) == 1", nil, 60, func(x, y []float64) {
		y[0] = square(floats.Distance(x, []float64{0.6, 0.4, 0.3, 0, -0.2}, 2))
	}}.solve(t, ga.Options{})
	if slices.ContainsFunc(points, func(w []float64) bool { return math.Abs(floats.Sum(w)-1) > 1e-4 }) ||
		!floats.EqualApprox(result.BestRun.Best.Values, want, 1e-3) {
		t.Errorf("got %+v from %v", result.BestRun, points)
	}
}

func TestSurrogateSpreadsAlongAFront(t *testing.T) {
	result, _ := costly{"x[2]=-2:2", "a;b", "a;b", "", nil, 50, func(x, y []float64) {
		y[0], y[1] = floats.Dot(x, x), square(x[0]-1)+square(x[1]-1)
	}}.solve(t, ga.Options{})
	for at := 0.0; at <= 1; at += 0.125 {
		isNear := func(s ga.Solution) bool { return floats.Distance(s.Values, []float64{at, at}, 2) < 0.15 }
		if !slices.ContainsFunc(result.Front, isNear) {
			t.Errorf("none of %d solutions is near %v", len(result.Front), at)
		}
	}
}

func TestNoisyFitnessIsAFreshMeanWithItsError(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	truth := func(x []float64) float64 { return 10 + square(x[0]-1) + square(x[1]+2) + square(x[2]) }
	result, points := costly{"x[3]=-5:5", "f", "f", "", nil, 400, func(x, y []float64) {
		y[0] = truth(x) + random.NormFloat64()
	}}.solve(t, ga.Options{})
	best, noise := result.BestRun.Best, result.BestRun.Noise
	if noise == nil || truth(best.Values) > 10.1 || math.Abs(best.Fitness-truth(best.Values)) > 3*noise.Error ||
		noise.Error > 0.25 || math.Abs(noise.Deviation-1) > 0.4 || len(points) > 401 {
		t.Errorf("got %+v and %+v from %d calls", best, noise, len(points))
	}
}

// The budget takes the search through descents and on to CMA-ES.
func TestSurrogateResumesExactly(t *testing.T) {
	c := costly{"x[2]=-5:5", "f", "f", "", nil, 300, func(x, y []float64) {
		y[0] = floats.Dot(x, x) - 3*math.Cos(4*x[0]-1) - 3*math.Cos(5*x[1]-2)
	}}
	want, all := c.solve(t, ga.Options{})
	var checkpoint []byte
	var points [][]float64
	for _, generations := range []int{2, 5, 20, 38, 44, 0} {
		journal := ga.Journal{Resume: checkpoint, OnCheckpoint: func(data []byte) { checkpoint = data }}
		got, some := c.solve(t, ga.Options{Limits: ga.Limits{Generations: generations}, Journal: journal})
		points = append(points, some[:len(some)-1]...) // The last call is for the report.
		if generations == 0 && (!reflect.DeepEqual(got.BestRun, want.BestRun) || !reflect.DeepEqual(points, all[:len(all)-1])) {
			t.Errorf("got %+v from %d points, want %+v from %d", got.BestRun, len(points), want.BestRun, len(all)-1)
		}
	}
}

func TestSurrogateMeetsAnEqualityOfANoisyProgram(t *testing.T) {
	for _, budget := range []int64{30, 40, 100, 151, 200} {
		random := rand.New(rand.NewPCG(1, uint64(budget)))
		area := func(x []float64) float64 { return 2 * math.Pi * x[0] * (x[0] + x[1]) }
		result, _ := costly{"r=1:10;h=1:20", "area;volume", "area", "volume == 330", nil, budget, func(x, y []float64) {
			y[0], y[1] = area(x)+random.NormFloat64(), math.Pi*x[0]*x[0]*x[1]
		}}.solve(t, ga.Options{})
		if best := result.BestRun.Best; best.Violation > 0 || area(best.Values) > 264.36+2 {
			t.Errorf("%d evaluations gave %+v", budget, best)
		}
	}
}

func TestSurrogateSpreadsAlongAnEqualityInTheReply(t *testing.T) {
	result, _ := costly{"x[2]=-2:2", "a;b;c", "a;b", "c == 1", nil, 70, func(x, y []float64) {
		y[0], y[1], y[2] = -x[0], -x[1], floats.Dot(x, x)
	}}.solve(t, ga.Options{})
	for angle := 0.2; angle < 1.4; angle += 0.2 {
		at := []float64{math.Cos(angle), math.Sin(angle)}
		if !slices.ContainsFunc(result.Front, func(s ga.Solution) bool { return floats.Distance(s.Values, at, 2) < 0.2 }) {
			t.Errorf("none of %d solutions is near %v", len(result.Front), at)
		}
	}
}

func TestSurrogateKnowsWhichGenesRoundToOneValue(t *testing.T) {
	result, points := costly{"n[2]=1:4096:int:log", "f", "f", "", nil, 60, func(x, y []float64) {
		y[0] = square(math.Log(x[0]/3)) + square(math.Log(x[1]/12))
	}}.solve(t, ga.Options{})
	slices.SortFunc(points, slices.Compare)
	if distinct := len(slices.CompactFunc(points, slices.Equal)); distinct < 55 || result.BestRun.Best.Fitness != 0 {
		t.Errorf("got %+v from %d different points", result.BestRun.Best, distinct)
	}
}

func TestASurrogateRunListsItsPoints(t *testing.T) {
	result, calls := costly{"x[2]=-5:5", "f", "f", "", nil, 12, func(x, y []float64) { y[0] = floats.Dot(x, x) }}.solve(t, ga.Options{})
	points := result.BestRun.Points
	if len(points) < 10 {
		t.Fatalf("got %v", points)
	}
	for i, point := range points[:4] { // Later calls may be repeats.
		if point != (ga.Point{Fitness: floats.Dot(calls[i], calls[i]), IsFeasible: true}) {
			t.Errorf("the point %v is listed as %+v", calls[i], point)
		}
	}
}
