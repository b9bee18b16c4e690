package picture

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/predict"
	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/regression"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// table has a header and then a line for each row, which is given a standard normal error.
func table(header string, rows int, line func(i int, noise float64) string) string {
	random := rand.New(rand.NewPCG(1, 2))
	lines := []string{header}
	for i := range rows {
		lines = append(lines, line(i, random.NormFloat64()))
	}
	return strings.Join(lines, "\n") + "\n"
}

func sourceOf(text string) regression.Source {
	return regression.Source{Name: "data.csv", Open: func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }}
}

// refit returns a refitted formula, and the one plot of its picture.
func refit(t *testing.T, formula, data string, kinds map[string]string) (*model.Model, *plot.Plot) {
	t.Helper()
	options := regression.EvalOptions{Refit: true}
	options.Kinds = kinds
	e, err := regression.PrepareFormula(t.Context(), formula, sourceOf(data), options)
	check(t, err)
	m, err := e.Run(t.Context())
	check(t, err)
	if m.Time != "" {
		return m, System{m, func(run int) [][]float64 { return e.StateErrors(t.Context(), m, run) }}.Picture().Plots[0]
	}
	training, _ := e.Data(0)
	picture, err := OfFit(m, []Part{{Model: m, Training: training}})
	check(t, err)
	return m, picture.Plots[0]
}

func layersOf(p *plot.Plot, kind plot.Kind) []plot.Layer {
	return slices.DeleteFunc(slices.Clone(p.Layers), func(l plot.Layer) bool { return l.Kind != kind })
}

func labelsOf(p *plot.Plot, kind plot.Kind) (labels []string) {
	for _, l := range layersOf(p, kind) {
		labels = append(labels, l.Label)
	}
	return labels
}

// predicted returns a column of what gpreg predict prints.
func predicted(t *testing.T, m *model.Model, data string, options predict.Options, column string) (values []float64) {
	t.Helper()
	predictor, err := predict.New(m, m.Best, options)
	check(t, err)
	reader, err := m.NewReader("new.csv", strings.NewReader(data), datasets.Options{}, nil)
	check(t, err)
	var out strings.Builder
	_, err = predictor.Write(t.Context(), &out, reader)
	check(t, err)
	records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	check(t, err)
	at := slices.Index(records[0], column)
	if at < 0 {
		t.Fatalf("%q lacks %s", records[0], column)
	}
	for _, record := range records[1:] {
		value, err := strconv.ParseFloat(record[at], 64)
		check(t, err)
		values = append(values, value)
	}
	return values
}

// hasCorner reports whether a band has a corner near a point.
func hasCorner(band plot.Layer, x, y, tolerance float64) bool {
	for i := range band.X {
		if math.Abs(band.X[i]-x) < tolerance && math.Abs(band.Y[i]-y) < tolerance {
			return true
		}
	}
	return false
}

var interval = predict.Options{Interval: new(0.95)}

func TestEachGroupGetsItsCurveAndThePredictedInterval(t *testing.T) {
	data := table("t,batch,c", 60, func(i int, noise float64) string {
		return fmt.Sprintf("%d,%c,%.4f", i/2, "BA"[i%2], 10*math.Exp(-0.05*float64((1+i%2)*(i/2)))+0.1*noise)
	})
	m, p := refit(t, "a*exp(-k*t)", data, map[string]string{"group": "batch"})
	if got := labelsOf(p, plot.Dots); len(got) != 2 || !strings.HasPrefix(got[0], "batch = A (a = ") {
		t.Fatalf("the series are %q", got)
	}
	for _, end := range []string{"lower", "upper"} {
		for row, bound := range predicted(t, m, data, interval, end) {
			if band := layersOf(p, plot.Shade)[1-row%2]; !hasCorner(band, float64(row/2), bound, 1e-9) {
				t.Fatalf("the band misses the %s bound %g of row %d", end, bound, row)
			}
		}
	}
}

func TestSeveralVariablesArePlottedAgainstTheActualValues(t *testing.T) {
	data := table("u,v,y", 100, func(i int, noise float64) string {
		return fmt.Sprintf("%d,%d,%.4f", i%10, i/10, float64(2*(i%10)+i/10)+0.5*noise)
	})
	m, p := refit(t, "a*u + b*v", data, nil)
	values, lows, highs := predicted(t, m, data, interval, "prediction"), predicted(t, m, data, interval, "lower"),
		predicted(t, m, data, interval, "upper")
	band, matched := layersOf(p, plot.Shade)[0], 0
	for row, value := range values {
		if math.Abs(layersOf(p, plot.Dots)[0].Y[row]-value) > 1e-9 {
			t.Fatalf("row %d is not drawn at %g", row, value)
		} else if hasCorner(band, lows[row], value, 1e-9) && hasCorner(band, highs[row], value, 1e-9) {
			matched++
		}
	}
	if matched < 10 {
		t.Errorf("the band passes through the intervals of %d rows", matched)
	}
}

func TestASecondVariableOfFewValuesGivesACurveForEach(t *testing.T) {
	data := table("heat,x,y", 30, func(i int, noise float64) string {
		return fmt.Sprintf("%d,%d,%.4f", 300-100*(i%3), i, float64(i*(3-i%3))+0.1*noise)
	})
	_, p := refit(t, "a*heat*x", data, nil)
	if got := labelsOf(p, plot.Dots); p.X.Title != "x" || !slices.Equal(got, []string{"heat = 100", "heat = 200", "heat = 300"}) {
		t.Errorf("the series are %q, against %s", got, p.X.Title)
	}
}

func TestAPowerLawGetsLogarithmicAxesThatAStrayDoesNotStretch(t *testing.T) {
	data := table("mass,power", 40, func(i int, noise float64) string {
		mass := math.Pow(10, float64(i)/10)
		if i == 7 {
			noise = 400
		}
		return fmt.Sprintf("%g,%g", mass, 3*mass*math.Exp(0.05*noise))
	})
	m, _ := refit(t, "a*mass", data, nil)
	m.Best.Text, m.Best.Tuning, m.Noise = "3*mass", nil, &model.Noise{StrayRows: []int{7}}
	part := Part{Model: m, Training: gp.Data{Features: make([][]float64, 1)}}
	for line := range strings.Lines(strings.TrimPrefix(data, "mass,power\n")) {
		var mass, power float64
		_, err := fmt.Sscanf(line, "%g,%g", &mass, &power)
		check(t, err)
		part.Training.Features[0], part.Training.Target = append(part.Training.Features[0], mass), append(part.Training.Target, power)
	}
	picture, err := OfFit(m, []Part{part})
	check(t, err)
	p := picture.Plots[0]
	if crosses := layersOf(p, plot.Crosses); !p.X.IsLog || !p.Y.IsLog || p.Y.High > 5 || len(crosses[0].X) != 1 {
		t.Errorf("got %+v and %+v, with the crosses %v", p.X, p.Y, crosses)
	}
}

func TestATrajectoryHasTheIntervalOfPredict(t *testing.T) {
	data := table("t,x", 41, func(i int, noise float64) string {
		time := float64(i) / 4
		return fmt.Sprintf("%g,%.4f", time, math.Exp(-0.1*time)*math.Cos(1.5*time)+0.03*noise)
	})
	m, p := refit(t, "x'' = -w*x - c*x'", data, map[string]string{"ode": "t"})
	for _, end := range []string{"x_lower", "x_upper"} {
		for row, bound := range predicted(t, m, data, predict.Options{Interval: new(0.95), Integrate: true}, end) {
			if !hasCorner(layersOf(p, plot.Shade)[0], float64(row)/4, bound, 1e-4) {
				t.Fatalf("the band misses %s = %g in row %d", end, bound, row)
			}
		}
	}
}

// classesBy returns the plot of three classes, whose log-odds are some formulas of a, b and c.
func classesBy(t *testing.T, texts ...string) *plot.Plot {
	whole := &model.Model{Target: "kind", Variables: []model.Variable{{Name: "a"}, {Name: "b"}, {Name: "c"}}}
	whole.Classes = []string{"low", "middle", "high"}
	features := [][]float64{{-2, 0, 2, 3}, {-1, 0, 1, 0}, {0, 0, 0, 0}}
	targets := [][]float64{{1, 0, 0, 1}, {0, 1, 0, 0}, {0, 0, 1, 0}}
	var parts []Part
	for k, text := range texts {
		m := *whole
		m.Class, m.Best.Text = whole.Classes[k], text
		parts = append(parts, Part{Model: &m, Training: gp.Data{Features: features, Target: targets[k]}})
	}
	picture, err := OfFit(whole, parts)
	check(t, err)
	return picture.Plots[0]
}

func TestClassesGetCurvesAMapOrStrips(t *testing.T) {
	curves := layersOf(classesBy(t, "-a - 1", "0", "a - 1"), plot.Line)
	for i, a := range curves[0].X {
		low, high := 1/(1+math.Exp(a+1)), 1/(1+math.Exp(1-a))
		if want := low / (low + 0.5 + high); math.Abs(curves[0].Y[i]-want) > 1e-12 {
			t.Fatalf("at %g the probability is %g, and not %g", a, curves[0].Y[i], want)
		}
	}
	border := layersOf(classesBy(t, "-a - b - 1", "0", "a + b - 1"), plot.Line)[0]
	for i, a := range border.X {
		if distance := math.Abs(math.Abs(a+border.Y[i]) - 1); distance > 1e-3 {
			t.Fatalf("the boundary passes through %g, %g", a, border.Y[i])
		}
	}
	strips := layersOf(classesBy(t, "-a - b - c - 1", "0", "a + b - 1"), plot.Dots)
	if right, wrong := strips[0], strips[1]; len(right.X) != 3 || len(wrong.X) != 1 || wrong.X[0] > 0.1 || math.Round(wrong.Y[0]) != 2 {
		t.Errorf("got %v", strips)
	}
}

func TestAnOptimumIsARouteAFrontOrItsConvergence(t *testing.T) {
	o := &Optimum{Objectives: []Objective{{Name: "cost"}}, Trials: []Trial{{Fitness: 7, Feasible: true, IsBest: true}}}
	if p := o.Picture().Plots[0]; o.Solutions() != nil || p.Name != "convergence" || !slices.Equal(p.Layers[0].Y, []float64{7}) {
		t.Errorf("a run with no trace has the plot %+v", p)
	}
	o.Best.Tour, o.Places = []int{1, 3, 2}, map[int][2]float64{1: {0, 0}, 2: {4, 0}, 3: {0, 3}}
	if line := o.Picture().Plots[0].Layers[0]; !slices.Equal(line.X, []float64{0, 0, 4, 0}) || line.Y[1] != 3 {
		t.Errorf("the route is %+v", line)
	}
	o.Objectives, o.Front = []Objective{{"a", false}, {"b", true}, {"c", false}}, []ga.Solution{{Objectives: []float64{1, 2, 3}}}
	plots := o.Picture().Plots
	if last := plots[len(plots)-1]; len(plots) != 3 || last.X.Title != "b (higher is better)" || last.Layers[0].Y[0] != 3 {
		t.Errorf("got %d plots, of which the last is %+v", len(plots), last)
	}
	o.Objectives[0].Name = strings.Repeat("x + ", 20) + "1"
	if title := o.Picture().Plots[0].X.Title; !strings.HasSuffix(title, "… (lower is better)") {
		t.Errorf("%q does not show that it was cut", title)
	}
}

func TestASurrogateSearchShowsEachPointAndTheBestFeasibleOne(t *testing.T) {
	o := &Optimum{Objectives: []Objective{{"gain", true}}, Trials: []Trial{{Fitness: 5, Feasible: true, IsBest: true}}}
	for _, fitness := range []float64{3, 9, math.Inf(-1), 5, 4} {
		o.Points = append(o.Points, ga.Point{Fitness: fitness, IsFeasible: 0 < fitness && fitness < 9})
	}
	p := o.Convergence()
	dots, rings, line := layersOf(p, plot.Dots)[0], layersOf(p, plot.Rings)[0], layersOf(p, plot.Line)[0]
	if got := fmt.Sprint(dots.X, dots.Y, rings.X, rings.Y, line.X[1:], line.Y[1:]); got != "[1 4 5] [3 5 4] [2] [9] [1 4 4 5] [3 3 5 5]" {
		t.Errorf("got %s", got)
	}
	if o.IsNoisy = true; len(layersOf(o.Convergence(), plot.Line)) > 0 {
		t.Error("luck is drawn as progress")
	}
}
