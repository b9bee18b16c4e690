package problems

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/ga/internal/vecexpr"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/vec"
)

const (
	defaultVariables = 30
	defaultBits      = 16
)

func realFunctions() (all []entry) {
	for _, f := range functions {
		e := entry{
			Description: Description{Name: f.name, Genome: "real", Size: defaultVariables, Summary: f.summary},
			flags:       "size genome bounds bits integers",
			complete:    f.complete,
			build: func(o Options) (*Instance, error) {
				l := f.newLandscape(o)
				instance := &Instance{Problem: genetic.NewHandle(run.Fast, l.problem), Size: o.Size}
				if o.Shift {
					instance.Shift = slices.Clone(l.shift)
				}
				return instance, nil
			},
		}
		if f.id != genetic.Linear {
			e.flags += " shift"
		}
		if f.id == genetic.Weierstrass {
			e.flags += " iterations holder"
		}
		all = append(all, e)
	}
	return all
}

func isCoded(genome string) bool { return genome == "binary" || genome == "gray" }

func (f function) check(o Options) error {
	switch {
	case !slices.Contains(Genomes(), o.Genome):
		return fmt.Errorf("unknown --genome %q; choose from %s", o.Genome, strings.Join(Genomes(), ", "))
	case o.Bits != 0 && !isCoded(o.Genome):
		return errors.New("--bits is for variables coded as bits; add --genome gray or --genome binary")
	case o.Bits < 0 || o.Bits > mostFieldBits:
		return fmt.Errorf("--bits must be from 1 to %d", mostFieldBits)
	case o.Integers != 0 && o.Genome != "mixed":
		return errors.New("--integers is for a mixed genome; add --genome mixed")
	case o.Integers < 0 || o.Integers > o.Size:
		return fmt.Errorf("--integers must be from 1 to %d, the number of variables", o.Size)
	case o.Size == 1 && f.id == genetic.Rosenbrock, o.Size%2 == 1 && f.id == genetic.RosenbrockPairs:
		return fmt.Errorf("%s takes its variables in pairs; use --size %d", f.name, o.Size+1)
	case o.Iterations < 0 || o.Iterations > mostIterations:
		return fmt.Errorf("--iterations must be from 1 to %d", mostIterations)
	case o.Holder != nil && !(*o.Holder > 0 && *o.Holder < 1):
		return errors.New("--holder must be between 0 and 1")
	}
	switch low, high := o.Bounds[0], o.Bounds[1]; {
	case !(math.Abs(low) <= genetic.LargestBound && math.Abs(high) <= genetic.LargestBound):
		return fmt.Errorf("--bounds must lie within %g:%g", -genetic.LargestBound, genetic.LargestBound)
	case low > high:
		return fmt.Errorf("--bounds %g:%g are reversed; use %g:%g", low, high, high, low)
	case integersOf(o) > 0 && math.Ceil(low) > high:
		return fmt.Errorf("--bounds %g:%g hold no integer; use %g:%g", low, high, math.Floor(low), math.Ceil(high))
	case integersOf(o) > 0 && max(-low, high) > genetic.LargestInteger:
		return fmt.Errorf("--bounds of integers must lie within %d:%d", -genetic.LargestInteger, genetic.LargestInteger)
	}
	return nil
}

func integersOf(o Options) int {
	return map[string]int{"integer": o.Size, "mixed": o.Integers}[o.Genome]
}

func (f function) complete(o *Options) error {
	o.Size, o.Genome = cmp.Or(o.Size, defaultVariables), cmp.Or(o.Genome, Genomes()[0])
	o.Bounds = cmp.Or(o.Bounds, &[2]float64{-f.bound, f.bound})
	if isCoded(o.Genome) {
		o.Bits = cmp.Or(o.Bits, defaultBits)
	}
	if o.Genome == "mixed" {
		o.Integers = cmp.Or(o.Integers, (o.Size+1)/2)
	}
	if f.id == genetic.Weierstrass {
		o.Iterations, o.Holder = cmp.Or(o.Iterations, defaultIterations), cmp.Or(o.Holder, new(defaultHolder))
	}
	return f.check(*o)
}

// landscape is a function with its options.
type landscape struct {
	function
	size, integers int
	low, high      float64
	bits           int // of each variable, or 0 if they are not coded
	isGray         bool
	shift, weights []float64
	amplitudes     []float64 // of weierstrass
}

func (f function) newLandscape(o Options) *landscape {
	l := &landscape{function: f, size: o.Size, integers: integersOf(o), bits: o.Bits, isGray: o.Genome == "gray"}
	l.low, l.high = o.Bounds[0], o.Bounds[1]
	if f.id == genetic.Weierstrass {
		l.amplitudes = weierstrassAmplitudes(o.Iterations, *o.Holder)
	}
	l.shift, l.weights = make([]float64, l.size), make([]float64, l.size)
	for i := range l.size {
		l.weights[i] = weight(f.id, i, l.size)
		if o.Shift {
			at := irregular(i, l.low, l.high)
			if i < l.integers {
				at = min(max(math.Round(at), math.Ceil(l.low)), math.Floor(l.high))
			}
			l.shift[i] = float64(float32(at - f.optimumAt))
		}
	}
	return l
}

func (l *landscape) problem(arithmetic run.Math) (*genetic.Problem, error) {
	if arithmetic == run.Double {
		return problemIn[float64](l, arithmetic)
	}
	return problemIn[float32](l, arithmetic)
}

func problemIn[T vec.Float](l *landscape, arithmetic run.Math) (*genetic.Problem, error) {
	p := &genetic.Problem{
		Kind: genetic.Reals, Length: l.size, Math: arithmetic, Integers: l.integers,
		ScoreCost: l.size * (2 + 2*len(l.amplitudes)),
		Card: genetic.Card{
			Module: "evolve_reals_" + arithmetic.String(), Function: l.id,
			Numbers: [4]int64{int64(l.size), int64(len(l.amplitudes)), int64(l.bits)},
		},
	}
	for i, table := range [][]float64{l.shift, l.weights, l.amplitudes} {
		p.Card.Tables[i] = genetic.Bytes(genetic.Convert[T](table))
	}
	low, high := inward[T](l.low, l.high)
	if low > high {
		return nil, fmt.Errorf("--bounds %g:%g hold no float32; widen them, or use --math double", l.low, l.high)
	}
	p.Low, p.High = slices.Repeat([]float64{low}, l.size), slices.Repeat([]float64{high}, l.size)
	for i := range l.integers {
		p.Low[i], p.High[i] = math.Ceil(l.low), math.Floor(l.high)
	}

	nearest := nearestGene[T](p)
	read := readReals[T]
	if l.bits > 0 {
		c := code[T]{T(low), T(high), T((high - low) / (math.Exp2(float64(l.bits)) - 1)), l.bits, l.isGray}
		read, nearest, p.Kind, p.Length = c.read, c.nearest, genetic.Bits, l.size*l.bits
		p.Advice.Replacement = "plus" // A flip of a high bit would undo the fine tuning of a parent.
		p.Card.Module, p.Card.Tables[3] = "evolve_coded_"+arithmetic.String(), genetic.Bytes([]T{c.low, c.high, c.step})
		p.Low, p.High = nil, nil
		if l.isGray {
			p.Card.Numbers[3] = 1
		}
	}
	p.NewScorer = func() genetic.Scorer { return newScorer(l, read).In(arithmetic) }
	p.Solution, p.Goal = newSolution(l, read), l.goal(arithmetic, nearest)
	return p, nil
}

// reader fills dst with a genome's variables from first on.
type reader[T vec.Float] = func(g genetic.Genome, first int, dst []T)

func readReals[T vec.Float](g genetic.Genome, first int, dst []T) {
	copy(dst, genetic.View[T](g)[first:])
}

// newExact returns the function in float64.
func (l *landscape) newExact() func(values []float64) float64 {
	score := newScorer(l, readReals[float64])
	return func(values []float64) float64 {
		scores := make([]genetic.Score, 1)
		score([]genetic.Genome{genetic.Bytes(values)}, scores)
		return scores[0].Objective
	}
}

// newSolution scores a genome's variables in float64, whatever they are stored in.
func newSolution[T vec.Float](l *landscape, read reader[T]) func(genetic.Genome) genetic.Solution {
	genes, exact := make([]T, l.size), l.newExact()
	return func(g genetic.Genome) genetic.Solution {
		read(g, 0, genes)
		values := make([]float64, l.size)
		for i, gene := range genes {
			values[i] += float64(gene) // Adding turns minus zero into zero.
		}
		return genetic.Solution{Fitness: exact(values), Values: values}
	}
}

// inward narrows bounds to the nearest values that T holds.
func inward[T vec.Float](low, high float64) (float64, float64) {
	least, most := T(low), T(high)
	if float64(least) < low {
		least = T(math.Nextafter32(float32(least), float32(math.Inf(1))))
	}
	if float64(most) > high {
		most = T(math.Nextafter32(float32(most), float32(math.Inf(-1))))
	}
	return float64(least), float64(most)
}

// code is how a real is written in bits: as a number of steps above its lower bound.
type code[T vec.Float] struct {
	low, high, step T
	bits            int
	isGray          bool
}

func (c code[T]) read(g genetic.Genome, first int, dst []T) {
	words := genetic.View[uint64](g)
	for i := range dst {
		steps := field(words, (first+i)*c.bits, c.bits)
		for shift := 1; c.isGray && shift < c.bits; shift *= 2 {
			steps ^= steps >> shift
		}
		dst[i] = c.value(steps)
	}
}

func (c code[T]) value(steps uint32) T { return min(c.low+T(T(steps)*c.step), c.high) }

func newScorer[T vec.Float](l *landscape, read reader[T]) genetic.Scorer {
	t, shift, weights := newTerms[T](l.id), genetic.Convert[T](l.shift), genetic.Convert[T](l.weights)
	hasNext := l.id == genetic.Rosenbrock || l.id == genetic.RosenbrockPairs
	var waves *fractal[T]
	if l.id == genetic.Weierstrass {
		waves = newFractal[T](l.amplitudes)
	}
	var total totals
	return func(genomes []genetic.Genome, scores []genetic.Score) {
		t.Each(len(genomes), l.size, func(p vecexpr.Piece) {
			read(genomes[p.Genome], p.First, t.Rows(p, t.gene))
			t.Load(p, t.shift, shift)
			t.Load(p, t.weight, weights)
			if hasNext {
				next := t.Rows(p, t.nextGene)[:min(p.Count, l.size-1-p.First)]
				t.Rows(p, t.nextGene)[p.Count-1], t.Rows(p, t.nextShift)[p.Count-1] = 0, 0
				read(genomes[p.Genome], p.First+1, next)
				copy(t.Rows(p, t.nextShift), shift[p.First+1:])
			}
		}, func(p vecexpr.Piece) {
			if waves != nil {
				total.main += waves.sum(t.Rows(p, t.gene), t.Rows(p, t.shift))
			} else {
				t.gather(l.id, p, &total)
			}
			if p.First+p.Count == l.size {
				scores[p.Genome], total = genetic.Score{Objective: total.value(l.id, l.size)}, totals{}
			}
		})
	}
}
