package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/run"
)

// Optimum is the result of a genetic algorithm or an evolution strategy.
type Optimum struct {
	Run
	Kind, Title string
	Maximize    bool
	Facts       []Fact
	Summary     []Fact // of several runs
	Trials      []Trial
	Trace       []run.Generation

	Best   ga.Solution
	Places map[int][2]float64 // of a tour's cities, if known

	// These are set for a user's own problem.
	Values, Slacks []Fact
	Printed        string

	// With several objectives, a trial's fitness is its hypervolume.
	Objectives []string
	Front      []ga.Solution
	FrontTable display.Table
}

// Trial is the run of one seed.
type Trial struct {
	Seed             uint64
	Fitness          float64
	Feasible, IsBest bool
	Generations      int
	Evaluations      int64
	Stopped          string
}

type optimumView struct {
	*Optimum
	Map      *figure
	Figures  []*figure
	Rows     []Trial
	Unlisted int // runs
	Genome   string
	Cut      string // says how much of the genome is left out
}

// HTML returns the page.
func (o *Optimum) HTML() ([]byte, error) {
	const mostRows = 100
	v := &optimumView{Optimum: o, Map: tourFigure(o.Best, o.Places)}
	measure, ends := "fitness", o.Trials
	if o.Objectives != nil {
		measure, ends, v.Figures = o.Objectives[0], nil, o.frontFigures()
	}
	if p := convergence(o.Trace, measure, o.Maximize, ends); p != nil {
		caption := "Lower is better."
		if o.Maximize {
			caption = "Higher is better."
		}
		if shown := len(runTraces(o.Trace, o.Maximize)); shown < len(o.Trials) {
			caption += fmt.Sprintf(" The first %d runs are shown.", shown)
		}
		caption += zeroRemark(p.y, []float64{o.Best.Fitness})
		v.Figures = append(v.Figures, p.figure("convergence", "Convergence", caption))
	}
	if o.Objectives == nil {
		v.Figures = append(v.Figures, trialsFigure(o.Trials))
		if o.Values == nil || len(o.Best.Values) > len(o.Values) {
			v.Figures = append(v.Figures, genomeFigure(o.Best))
		}
	}
	v.Figures = slices.DeleteFunc(v.Figures, func(f *figure) bool { return f == nil })
	for i, t := range o.Trials {
		if i < mostRows || t.IsBest {
			v.Rows = append(v.Rows, t)
		}
	}
	v.Unlisted = len(o.Trials) - len(v.Rows)
	v.spellGenome()
	return render("optimum.html", v)
}

// Fitness rounds a fitness, but keeps all of a whole number, such as a tour's length.
func Fitness(value float64) string {
	if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return rounded(value, 15)
	}
	return rounded(value, 7)
}

func (v *optimumView) spellGenome() {
	const mostGenes = 2000
	s := v.Best
	var words []string
	for _, value := range s.Values[:min(len(s.Values), mostGenes)] {
		words = append(words, strconv.FormatFloat(value, 'g', -1, 64))
	}
	for _, city := range s.Tour[:min(len(s.Tour), mostGenes)] {
		words = append(words, strconv.Itoa(city))
	}
	genes := len(s.Values) + len(s.Tour)
	v.Genome = strings.Join(words, " ")
	if s.Names != nil {
		v.Genome = strings.Join(s.Names[:min(len(s.Names), mostGenes)], " → ")
	} else if genes == 0 {
		v.Genome, genes = s.Bits[:min(len(s.Bits), mostGenes)], len(s.Bits)
	}
	if genes > mostGenes {
		v.Cut = fmt.Sprintf("These are the first %s of %s genes. The JSON result has them all.", Count(mostGenes), Count(genes))
	}
}

// frontFigures plots each of the first few objectives against those before it.
func (o *Optimum) frontFigures() (figures []*figure) {
	const mostObjectives = 4
	columns := make([][]float64, min(len(o.Objectives), mostObjectives))
	for k := 0; k < len(columns) && len(o.Front) > 0; k++ {
		for _, s := range o.Front {
			columns[k] = append(columns[k], s.Objectives[k])
		}
		for j := range k {
			p := newPlot(linearAxis(o.Objectives[j], columns[j]), linearAxis(o.Objectives[k], columns[k]))
			p.scatter(columns[j], columns[k])
			figures = append(figures, p.figure(fmt.Sprintf("front-%d-%d", j+1, k+1), "The front",
				"No solution that was found beats one of these in every objective."))
		}
	}
	return figures
}

func trialsFigure(trials []Trial) *figure {
	var order, fitness []float64
	for i, t := range trials {
		if t.Feasible {
			order, fitness = append(order, float64(i+1)), append(fitness, t.Fitness)
		}
	}
	if len(order) < 2 {
		return nil
	}
	p := newPlot(linearAxis("run", order).counting(), wideAxis("fitness", 100, fitness))
	p.scatter(order, fitness)
	return p.figure("runs", "Result of each run",
		"The best fitness of each run that found a feasible solution."+zeroRemark(p.y, fitness))
}

// genomeFigure is nil for a tour.
func genomeFigure(s ga.Solution) *figure {
	if len(s.Values) > 0 {
		order := make([]float64, len(s.Values))
		for i := range order {
			order[i] = float64(i + 1)
		}
		p := newPlot(linearAxis("variable", order).counting(), linearAxis("value", s.Values))
		p.scatter(order, s.Values)
		return p.figure("genome", "Best solution", "The value of each variable.")
	}
	if s.Bits == "" {
		return nil
	}
	const mostBars = 200
	bars, caption := min(len(s.Bits), mostBars), "A bar marks each bit that is 1."
	if bars < len(s.Bits) {
		caption = fmt.Sprintf("The share of ones in each of %d stretches of the genome.", bars)
	}
	bits := axis{title: "bit", low: 0.5, high: float64(len(s.Bits)) + 0.5, whole: true}
	p := newPlot(bits, axis{title: "share of ones", high: 1})
	p.printf(`<path %s d="M%.1f %.1f`, mainInk.fill(), p.left, p.bottom)
	for i := range bars {
		first, end := i*len(s.Bits)/bars, (i+1)*len(s.Bits)/bars
		x, y := p.place(float64(end)+0.5, float64(strings.Count(s.Bits[first:end], "1"))/float64(end-first))
		p.printf("V%.1fH%.1f", y, x)
	}
	p.printf(`V%.1fz"/>`, p.bottom)
	return p.figure("genome", "Best solution", caption)
}
