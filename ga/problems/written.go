package problems

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// This file has the built-in problems that are written as definitions.

const (
	mostObjectives = 10
	// mostRotated leaves a card room for a sum along each axis.
	mostRotated = 200
)

func unitVector(size int) []Variable { return []Variable{{Name: "x", Length: size, High: 1}} }

// zdt is a problem of Zitzler, Deb and Thiele, whose second objective is written with F for the first, and G.
func zdt(name string, size int, summary, f, g, second string, variables func(size int) []Variable) entry {
	return entry{
		Description: Description{Name: name, Genome: "real", Size: size, Summary: summary, Objectives: 2},
		flags:       "size",
		complete: func(o *Options) error {
			if o.Size == 1 {
				return fmt.Errorf("%s needs at least two variables; use --size %d", name, size)
			}
			return nil
		},
		build: func(o Options) (*Instance, error) {
			return tradeOff(variables(o.Size), f, strings.NewReplacer("F", f, "G", g).Replace(second))
		},
	}
}

func tradeOffs() []entry {
	const g, convex = "(1 + 9*mean(x[1:]))", "G*(1 - sqrt(F/G))"
	widened := func(size int) []Variable {
		return []Variable{{Name: "x", High: 1}, {Name: "y", Length: size - 1, Low: -5, High: 5}}
	}
	return []entry{
		zdt("zdt1", 30, "two objectives with a convex front", "x[0]", g, convex, unitVector),
		zdt("zdt2", 30, "two objectives with a concave front", "x[0]", g, "G*(1 - (F/G)^2)", unitVector),
		zdt("zdt3", 30, "two objectives with a front in five pieces", "x[0]", g, convex+" - F*sin(10*pi*F)", unitVector),
		// 20*sin^2 is the usual 10 - 10*cos, which would cancel near the front.
		zdt("zdt4", 10, "two objectives with many false fronts", "x", "(1 + sum(y^2 + 20*sin(2*pi*y)^2))", convex, widened),
		zdt("zdt6", 10, "two objectives with a front that is unevenly reached", "1 - exp(-4*x[0])*sin(6*pi*x[0])^6",
			"(1 + 9*sqrt(sqrt(mean(x[1:]))))", "G*(1 - ((F)/G)^2)", unitVector),
		dtlz2(),
	}
}

func dtlz2() entry {
	const objectives, size = 3, 12
	return entry{
		Description: Description{Name: "dtlz2", Genome: "real", Size: size, Objectives: objectives,
			Summary: "any number of --objectives, with a front on the unit sphere"},
		flags: "size objectives",
		complete: func(o *Options) error {
			o.Objectives = cmp.Or(o.Objectives, objectives)
			o.Size = cmp.Or(o.Size, size-objectives+o.Objectives)
			if o.Objectives < 2 || o.Objectives > mostObjectives {
				return fmt.Errorf("--objectives must be from 2 to %d", mostObjectives)
			} else if o.Size < o.Objectives {
				return fmt.Errorf("dtlz2 needs a variable for each objective; use --size %d or more", o.Objectives)
			}
			return nil
		},
		build: func(o Options) (*Instance, error) {
			texts := make([]string, o.Objectives)
			for i := range texts {
				angles := o.Objectives - 1 - i
				texts[i] = fmt.Sprintf("(1 + sum((x[%d:] - 0.5)^2))", o.Objectives-1)
				if angles > 0 {
					texts[i] += fmt.Sprintf("*prod(cos(pi/2*x[:%d]))", angles)
				}
				if i > 0 {
					texts[i] += fmt.Sprintf("*sin(pi/2*x[%d])", angles)
				}
			}
			return tradeOff(unitVector(o.Size), texts...)
		},
	}
}

func tradeOff(variables []Variable, objectives ...string) (*Instance, error) {
	d := Definition{Variables: variables}
	for _, text := range objectives {
		d.Objectives = append(d.Objectives, Objective{Expression: text})
	}
	o, instance, err := define(d)
	if err != nil {
		return nil, err
	}
	o.reference, instance.Problem = slices.Repeat([]float64{1.1}, len(objectives)), genetic.NewHandle(run.Fast, o.problem)
	return instance, nil
}

var rotatedEllipsoid = entry{
	Description: Description{Name: "rotated-ellipsoid", Genome: "real", Size: 20,
		Summary: "an ellipsoid of condition 1e6, whose axes are not the variables'"},
	flags: "size",
	complete: func(o *Options) error {
		if o.Size == 1 || o.Size > mostRotated {
			return fmt.Errorf("--size must be from 2 to %d", mostRotated)
		}
		return nil
	},
	build: newRotatedEllipsoid,
}

func newRotatedEllipsoid(options Options) (*Instance, error) {
	const bound, longestAxis = 5, 1e3
	size, optimum := options.Size, make([]float64, options.Size)
	for i := range optimum {
		optimum[i] = float64(float32(irregular(i, -bound, bound)))
	}
	x := Variable{Name: "x", Length: size, Low: -bound, High: bound}
	d := Definition{Variables: []Variable{x}, Set: []string{setting("o", optimum)}}
	terms, axes := make([]string, size), rotation(size)
	for i := range terms {
		name := fmt.Sprint("r", i)
		d.Set = append(d.Set, setting(name, axes.RawRowView(i)))
		terms[i] = fmt.Sprintf("%g^(2*%d/%d)*sum(%s*(x - o))^2", longestAxis, i, size-1, name)
	}
	d.Objectives = []Objective{{Expression: strings.Join(terms, " + ")}}
	o, instance, err := define(d)
	if err != nil {
		return nil, err
	}
	o.goal = tolerance
	return &Instance{Problem: instance.Problem, Size: size, Shift: optimum}, nil
}

func setting(name string, values []float64) string {
	return name + "=" + strings.ReplaceAll(strings.Trim(fmt.Sprint(values), "[]"), " ", ",")
}

// rotation returns an orthogonal matrix that is always the same.
func rotation(size int) *mat.Dense {
	random, cells := rand.New(rand.NewPCG(1, uint64(size))), make([]float64, size*size)
	for i := range cells {
		cells[i] = random.NormFloat64()
	}
	var qr mat.QR
	var q mat.Dense
	qr.Factorize(mat.NewDense(size, size, cells))
	qr.QTo(&q)
	return &q
}

// irregular returns coordinate i of a point well within some bounds. The multiples of
// the golden ratio spread evenly, with no pattern that a crossover could use.
func irregular(i int, low, high float64) float64 {
	_, share := math.Modf(float64(float64(i+1) * math.Phi))
	return low + float64((0.1+float64(0.8*share))*(high-low))
}
