package picture

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/spell"
)

// Optimum is the result of ga or es.
type Optimum struct {
	Title      string
	Objectives []Objective // one or more
	Trials     []Trial
	Trace      []run.Generation
	Points     []ga.Point // of a surrogate search
	IsNoisy    bool

	Best   ga.Solution
	Places map[int][2]float64 // of a tour's cities, if known
	Front  []ga.Solution      // of several objectives
}

// Objective is something that was minimised or maximised.
type Objective struct {
	Name     string
	Maximize bool
}

// Trial is the run of one seed. With several objectives, its fitness is its hypervolume.
type Trial struct {
	Seed             uint64
	Fitness          float64
	Feasible, IsBest bool
	Generations      int
	Evaluations      int64
	Stopped          string
}

func (o Objective) better() string {
	if o.Maximize {
		return "higher is better"
	}
	return "lower is better"
}

// Solutions draws a route or a front. It is nil for any other result.
func (o *Optimum) Solutions() *plot.Picture {
	if len(o.Best.Tour) > 0 && o.Places != nil && len(o.Objectives) == 1 {
		return &plot.Picture{Plots: []*plot.Plot{o.route()}}
	} else if len(o.Objectives) > 1 && len(o.Front) > 0 {
		return o.front()
	}
	return nil
}

// Picture draws the solutions if they have a picture, and otherwise the convergence.
func (o *Optimum) Picture() *plot.Picture {
	if solutions := o.Solutions(); solutions != nil {
		return solutions
	}
	return &plot.Picture{Plots: []*plot.Plot{o.Convergence()}}
}

// Convergence plots the best value of the first objective against the evaluations.
func (o *Optimum) Convergence() *plot.Plot {
	goal, ends := o.Objectives[0], o.Trials
	if len(o.Objectives) > 1 {
		ends = nil
	}
	p := Convergence(o.Trace, goal, ends)
	if o.Points != nil && o.Best.Violation == 0 {
		p = pointsTried(o.Points, goal, o.IsNoisy)
	} else if traced := len(runTraces(o.Trace, goal.Maximize)); traced > 0 && traced < len(o.Trials) {
		p.Caption += fmt.Sprintf(" The first %d runs are shown.", traced)
	}
	summary := "No solution met the constraints"
	if o.Best.Violation == 0 && plot.IsFinite(o.Best.Fitness) {
		summary = "Best value " + spell.Number(o.Best.Fitness).Rounded() + "; " + goal.better()
	} else {
		p.Caption = summary + ", so there is no best value to show."
	}
	p.Heading = []string{o.Title, summary}
	return p
}

// front plots each of the first few objectives against those before it.
func (o *Optimum) front() *plot.Picture {
	const mostObjectives, mostLetters = 4, 40
	picture, columns := &plot.Picture{}, make([][]float64, min(len(o.Objectives), mostObjectives))
	axis := func(k int) plot.Axis {
		return plot.Spread(display.Shorten(o.Objectives[k].Name, mostLetters)+" ("+o.Objectives[k].better()+")", columns[k])
	}
	for k := range columns {
		for _, s := range o.Front {
			columns[k] = append(columns[k], s.Objectives[k])
		}
		for j := range k {
			p := &plot.Plot{
				Name: fmt.Sprintf("front-%d-%d", j+1, k+1), Title: "The best trade-offs (Pareto front)", X: axis(j), Y: axis(k),
				Caption: "Each point is a solution. None that was found beats one of these in every objective.",
			}
			p.Heading = []string{p.Title, spell.Plural(len(o.Front), "solution")}
			picture.Plots = append(picture.Plots, p.Add(plot.Layer{X: columns[j], Y: columns[k]}))
		}
	}
	if len(o.Objectives) > mostObjectives {
		picture.Note = fmt.Sprintf("The first %d of %d objectives are shown.", mostObjectives, len(o.Objectives))
	}
	return picture
}

// route is a map of the best tour.
func (o *Optimum) route() *plot.Plot {
	const mostMarked, mostNamed, mostOnTerminal = 500, 60, 40
	tour, cities := o.Best.Tour, plot.Layer{Texts: o.Best.Names}
	for _, city := range tour {
		if cities.Append(o.Places[city][0], o.Places[city][1]); o.Best.Names == nil && len(cities.Texts) < mostMarked {
			cities.Texts = append(cities.Texts, fmt.Sprint("city ", city))
		}
	}
	p := &plot.Plot{Name: "tour", Title: "Best route", IsMap: true}
	p.X, p.Y = mapAxes(cities.X, cities.Y)
	p.Caption = fmt.Sprintf("It starts and ends at %s, the orange point.", cities.Texts[0])
	p.Heading = []string{
		fmt.Sprintf("Best route through %s places", display.Count(len(tour))), "Length " + spell.Number(o.Best.Fitness).Rounded(),
	}
	p.Add(plot.Layer{
		Kind: plot.Line, X: append(slices.Clip(cities.X), cities.X[0]), Y: append(slices.Clip(cities.Y), cities.Y[0]),
		Size: min(max(25/math.Sqrt(float64(len(tour))), 0.5), 2),
	})
	if cities.IsDetail = len(tour) > mostOnTerminal; len(tour) <= mostMarked {
		p.Add(cities)
	}
	start := plot.Layer{Ink: plot.Orange, Size: 6, Label: "start: " + cities.Texts[0]}
	start.X, start.Y, start.Texts = cities.X[:1], cities.Y[:1], cities.Texts[:1]
	if p.Add(start); o.Best.Names != nil && len(tour) <= mostNamed {
		cities.Kind = plot.Labels
		p.Add(cities)
	}
	return p
}

// mapAxes leave the same margin on every side, so that places on one line still have some height.
func mapAxes(xs, ys []float64) (x, y plot.Axis) {
	x.Low, x.High = plot.Extent(xs)
	y.Low, y.High = plot.Extent(ys)
	margin := 0.08 * max(x.High/2-x.Low/2, y.High/2-y.Low/2)
	if margin == 0 {
		return plot.Linear("", xs), plot.Linear("", ys)
	}
	widen := func(a plot.Axis) plot.Axis { return plot.Linear("", []float64{a.Low - margin/2, a.High + margin/2}) }
	return widen(x), widen(y)
}
