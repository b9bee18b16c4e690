package regression_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/regression"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/need"
	"github.com/gpreg/gpreg/tree"
)

// experiment simulates a system in the states x, y, z, u and w, the time t and the input q = 2 + sin(t) + sin(2.3*t)/2.
type experiment struct {
	rates  string // separated by semicolons
	starts [][]float64
	times  []float64
	noise  float64

	hidesY bool // It is the rate of x.
	spoil  func(row int, cells []string)
}

var stateNames, input = []string{"x", "y", "z", "u", "w"}, regexp.MustCompile(`\bq\b`)

func evenly(rows int, end float64) []float64 { return floats.Span(make([]float64, rows), 0, end) }

func (e experiment) trees(t *testing.T) (rates []tree.Tree) {
	for text := range strings.SplitSeq(e.rates, ";") {
		rate, err := formulas.Parse(input.ReplaceAllString(text, "(2 + sin(t) + sin(2.3*t)/2)"), append(slices.Clip(stateNames), "t"))
		if err != nil {
			t.Fatal(err)
		}
		rates = append(rates, rate)
	}
	return rates
}

func (e experiment) csv(t *testing.T, seed uint64) string {
	random, s := rand.New(rand.NewPCG(seed, 1)), dynamics.System{Rates: e.trees(t), Times: e.times}
	header, rows := []string{"t"}, make([]int, len(e.times))
	for i := range rows {
		rows[i] = i
	}
	for k := range s.Rates {
		if s.States = append(s.States, k); k != 1 || !e.hidesY {
			header = append(header, stateNames[k])
		}
	}
	if input.MatchString(e.rates) {
		header = append(header, "q")
	}
	text := strings.Join(header, ",") + "\n"
	for _, start := range e.starts {
		s.Columns = slices.Repeat([][]float64{e.times}, len(stateNames)+1)
		for k, x := range start {
			s.Columns[k] = []float64{x}
		}
		paths := s.Integrate(t.Context(), rows)
		for row, time := range e.times {
			cells := []string{fmt.Sprint(time)}
			for _, name := range header[1:] {
				value := 2 + math.Sin(time) + math.Sin(2.3*time)/2
				if k := slices.Index(stateNames, name); k >= 0 {
					value = paths[k][row] + e.noise*random.NormFloat64()
				}
				cells = append(cells, fmt.Sprintf("%.9g", value))
			}
			if e.spoil != nil {
				e.spoil(row, cells)
			}
			text += strings.Join(cells, ",") + "\n"
		}
	}
	return text
}

func fitRates(t *testing.T, csv string, options regression.Options, generations int) *model.Model {
	t.Helper()
	options.Kinds = map[string]string{"ode": "t"}
	options.Search = gp.Options{Device: "cpu", Seed: 1, Islands: 2, Population: 4, Limits: gp.Limits{Generations: generations}}
	if strings.Contains(csv, ",q\n") {
		options.Targets = []string{"x"}
	}
	m, err := regression.Fit(t.Context(), regression.NewSource("series.csv", strings.NewReader(csv)), options)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// checkRate compares a rate with the true one at points off the path, where only the right form agrees.
func checkRate(t *testing.T, part *model.Model, want string, tolerance float64) {
	t.Helper()
	var names []string
	for _, v := range part.Variables {
		names = append(names, v.Name)
	}
	truth, wantErr := formulas.Parse(want, names)
	got, gotErr := formulas.Parse(part.Best.Text, names)
	if wantErr != nil || gotErr != nil {
		t.Fatal(wantErr, gotErr)
	}
	random, missed, size := rand.New(rand.NewPCG(1, 1)), 0.0, 0.0
	for range 50 {
		var point []float64
		for _, name := range names {
			point = append(point, 2*part.Ranges[name][1]*random.Float64())
		}
		missed, size = math.Hypot(missed, got.Eval(point)-truth.Eval(point)), math.Hypot(size, truth.Eval(point))
	}
	if !(missed <= tolerance*size) || got.Size() > truth.Size()+3 {
		t.Errorf("the rate of %s is %s, and should be %s", part.Target, part.Best.Text, want)
	}
}

func TestASystemOfEachKindIsFound(t *testing.T) {
	need.Time(t)
	const predators = "x*(1.1 - 0.5*y); y*(0.1*x - 0.3)"
	one := func(start ...float64) [][]float64 { return [][]float64{start} }
	random := rand.New(rand.NewPCG(2, 2))
	uneven := evenly(60, 25)
	for i := range uneven {
		uneven[i] += 0.4 * random.Float64()
	}
	for name, c := range map[string]struct {
		experiment
		want        string // if it differs from the rates
		generations int
		tolerance   float64
	}{
		"few noisy rows": {experiment{rates: predators, starts: one(8, 2), times: evenly(21, 20), noise: 0.15}, "", 8, 0.1},
		"eight rows":     {experiment{rates: "x*(0.6 - 0.0075*x)", starts: one(3), times: evenly(8, 14), noise: 0.4}, "", 4, 0.1},
		"uneven times":   {experiment{rates: predators, starts: one(8, 2), times: uneven, noise: 0.1}, "", 4, 0.05},
		"several runs":   {experiment{rates: predators, starts: [][]float64{{8, 2}, {2, 1}}, times: evenly(15, 7), noise: 0.05}, "", 4, 0.05},
		"gaps and a stray": {experiment{rates: predators, starts: one(8, 2), times: evenly(90, 25), noise: 0.05,
			spoil: func(row int, cells []string) {
				if row%3 > 0 {
					cells[2] = ""
				} else if row == 30 {
					cells[1] = "20"
				}
			}}, "", 4, 0.03},
		"late rows": {experiment{rates: predators, starts: one(8, 2), times: append(evenly(60, 15), 25, 25.3), noise: 0.05}, "", 4, 0.03},
		"an input":  {experiment{rates: "0.8*q - 0.9*sqrt(x)", starts: one(1), times: evenly(100, 20), noise: 0.02}, "", 6, 0.05},
		"second order": {experiment{rates: "y; -1.4*sin(x) - 0.1*y", starts: one(2, 0), times: evenly(120, 25), noise: 0.02, hidesY: true},
			"x_dot; -1.4*sin(x) - 0.1*x_dot", 4, 0.03},
		"driven": {experiment{rates: "y; 1.5*cos(0.8*t) - 3*x - 0.4*y", starts: one(1, 0), times: evenly(150, 25)}, "", 8, 1e-6},
		"stiff": {experiment{rates: "-900*x; 900*x - 0.6*y", starts: one(1, 0), times: floats.LogSpan(make([]float64, 60), 1e-4, 8), noise: 0.003},
			"", 10, 0.03},
		"chaotic": {experiment{rates: "10*(y - x); x*(28 - z) - y; x*y - 2.667*z", starts: one(-5, -6, 22), times: evenly(200, 6), noise: 0.3},
			"", 3, 0.03},
		"five states": {experiment{rates: "w*(y - u) - x + 8; x*(z - w) - y + 8; y*(u - x) - z + 8; z*(w - y) - u + 8; u*(x - z) - w + 8",
			starts: one(1, 5, -2, 3, 7), times: evenly(100, 4), noise: 0.01}, "", 1, 0.01},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := fitRates(t, c.csv(t, 1), regression.Options{}, c.generations)
			if c.want == "" {
				c.want = c.rates
			}
			wanted := strings.Split(c.want, ";")
			if len(m.Parts()) != len(wanted) {
				t.Fatalf("there are %d equations, and should be %d", len(m.Parts()), len(wanted))
			}
			for k, part := range m.Parts() {
				checkRate(t, part, wanted[k], c.tolerance)
				if path := part.Trajectory; !path.IsHidden && (path.Follows != path.Span || path.Span < floats.Max(c.times)-c.times[0]) {
					t.Errorf("%s follows for %v of %v", part.Target, path.Follows, path.Span)
				}
			}
		})
	}
}

func TestAStiffSystemWithAStateAtEquilibriumIsFoundAndFollowed(t *testing.T) {
	need.Time(t)
	t.Parallel()
	e := experiment{rates: "1e4*y*z - 0.04*x; 0.04*x - 1e4*y*z - 3e7*y^2; 3e7*y^2", starts: [][]float64{{1, 0, 0}}}
	e.times = floats.LogSpan(make([]float64, 100), 1e-5, 1e3)
	m := fitRates(t, e.csv(t, 1), regression.Options{}, 6)
	for k, want := range strings.Split(e.rates, ";") {
		part := m.Parts()[k]
		if checkRate(t, part, want, 1e-5); part.Trajectory.Follows != part.Trajectory.Span {
			t.Errorf("%s follows for %v of %v", part.Target, part.Trajectory.Follows, part.Trajectory.Span)
		}
	}
}

func TestALongSeriesIsAveragedWithoutBias(t *testing.T) {
	e := experiment{rates: "y; -2.137*x - 0.113*y", starts: [][]float64{{1, 0}}, times: evenly(3000, 15), noise: 0.1}
	part := fitRates(t, e.csv(t, 1), regression.Options{}, 2).Parts()[1]
	checkRate(t, part, "-2.137*x - 0.113*y", 0.003)
	if deviation := part.Trajectory.Noise.Deviation; math.Abs(deviation/e.noise-1) > 0.06 {
		t.Errorf("the errors are %v, and should be %v", deviation, e.noise)
	}
}

func TestARarelyMeasuredStateOfALongSeriesKeepsItsErrors(t *testing.T) {
	need.Time(t)
	t.Parallel()
	e := experiment{rates: "-0.5*x; -y", starts: [][]float64{{5, 2}}, times: evenly(20_100, 4), noise: 0.02}
	e.spoil = func(row int, cells []string) {
		if row%10 != 5 {
			cells[2] = ""
		}
	}
	options := regression.EvalOptions{Options: regression.Options{Kinds: map[string]string{"ode": "t"}}}
	source := regression.NewSource("series.csv", strings.NewReader(e.csv(t, 1)))
	given, err := regression.PrepareFormula(t.Context(), "x' = -0.5*x; y' = -y", source, options)
	if err != nil {
		t.Fatal(err)
	}
	m, err := given.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range m.Parts() {
		path := part.Trajectory
		if !(math.Abs(path.Noise.Deviation/e.noise-1) < 0.06 && math.Abs(float64(path.RMSE)/e.noise-1) < 0.06) {
			t.Errorf("%s has errors of %v and an RMSE of %v, and both should be %v",
				part.Target, path.Noise.Deviation, path.RMSE, e.noise)
		}
	}
}

func TestStandardErrorsOfASystemAreTrue(t *testing.T) {
	const trials = 20
	e := experiment{rates: "-0.437*x", starts: [][]float64{{5}}, times: evenly(25, 8), noise: 0.1}
	var rates, starts float64 // sums of squared errors, in standard errors
	for seed := range uint64(trials) {
		m := fitRates(t, e.csv(t, seed), regression.Options{}, 1)
		if len(m.Best.Constants) != 1 {
			t.Fatalf("the rate is %s", m.Best.Text)
		}
		c, start := m.Best.Constants[0], m.Trajectory.Starts[0]
		rates += math.Pow((math.Abs(c.Value)-0.437)/float64(c.StdErr), 2)
		starts += math.Pow((start.Value-5)/float64(start.StdErr), 2)
	}
	for _, squares := range []float64{rates, starts} {
		if squares < 0.35*trials || squares > 2.2*trials {
			t.Errorf("the squared errors of the rate and the start add up to %v and %v, and should to about %d", rates, starts, trials)
		}
	}
}

func TestASystemThatDoesNotFollowIsNotSolved(t *testing.T) {
	random, walk, csv := rand.New(rand.NewPCG(1, 1)), 0.0, "t,x\n"
	for row := range 150 {
		walk += random.NormFloat64()
		csv += fmt.Sprintf("%d,%v\n", row, walk)
	}
	m := fitRates(t, csv, regression.Options{}, 6)
	if m.Stopped == "solved" || !slices.ContainsFunc(m.Warnings, func(w model.Warning) bool { return w.Code == "does_not_follow" }) {
		t.Errorf("%s was %s, with the warnings %v", m.Best.Text, m.Stopped, m.Warnings)
	}
}

func TestBootstrapResamplesTheSeries(t *testing.T) {
	e := experiment{rates: "x*(0.6 - 0.0075*x)", starts: [][]float64{{3}}, times: evenly(15, 14), noise: 0.5}
	m := fitRates(t, e.csv(t, 1), regression.Options{Bootstrap: 3}, 6)
	if b := m.Bootstrap; b.Resamples != 3 || !b.Forms[0].IsBest || b.Forms[0].Count < 2 {
		t.Errorf("the best is %s, and the resamples gave %+v", m.Best.Text, b)
	}
}
