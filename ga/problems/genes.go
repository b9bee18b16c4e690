package problems

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/ga/internal/formula"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/tree"
)

// normalise sorts a variable's choices, and derives its bounds from its choices or its levels.
func (v *Variable) normalise() {
	switch {
	case len(v.Levels) > 0:
		last := float64(len(v.Levels) - 1)
		*v = Variable{Name: v.Name, Length: v.Length, High: last, IsInteger: true, Levels: slices.Clone(v.Levels)}
	case len(v.Choices) > 0:
		v.Choices, v.Levels = slices.Compact(slices.Sorted(slices.Values(v.Choices))), nil
		v.Low, v.High = v.Choices[0], v.Choices[len(v.Choices)-1]
	default:
		v.Choices, v.Levels = nil, nil
	}
}

func (v *Variable) count() int       { return max(v.Length, 1) }
func (v *Variable) isConstant() bool { return v.Low == v.High }
func (v *Variable) isWhole() bool    { return v.IsInteger || v.Choices != nil }

// compile returns the variable as expressions see it. valueOf is its twin.
func (v *Variable) compile(firstGene int) *formula.Value {
	switch genes := formula.Genes(firstGene, v.Length, v.Choices); {
	case v.isConstant() && v.Length > 0:
		return formula.Vector(slices.Repeat([]float64{v.Low}, v.Length))
	case v.isConstant():
		return formula.Scalar(v.Low)
	case v.IsLog:
		atLeastLow := formula.Apply(tree.Max, formula.Apply(tree.Exp, genes), formula.Scalar(v.Low))
		return formula.Apply(tree.Min, atLeastLow, formula.Scalar(v.High))
	default:
		return genes
	}
}

func (v *Variable) valueOf(gene float64) float64 {
	switch {
	case v.Choices != nil:
		return v.Choices[int(gene)]
	case v.IsLog:
		return min(max(math.Exp(gene), v.Low), v.High)
	}
	return gene + 0 // Adding zero turns minus zero into zero.
}

// geneOf undoes valueOf, but may pass the gene's bounds.
func (v *Variable) geneOf(value float64) float64 {
	switch {
	case v.Choices != nil:
		return float64(slices.Index(v.Choices, value))
	case v.IsLog && value == v.Low:
		return math.Inf(-1)
	case v.IsLog && value == v.High:
		return math.Inf(1)
	case v.IsLog:
		return math.Log(value)
	}
	return value
}

// geneBounds returns bounds that the arithmetic can hold.
func (v *Variable) geneBounds(arithmetic run.Math) (low, high float64, err error) {
	// The square of a range stays finite in float64.
	largest, largestWhole, rounding, remedy := 1e150, 0x1p52, 0x1p-53, "narrow them, or rescale the variable"
	if arithmetic != run.Double {
		largest, largestWhole, rounding = genetic.LargestBound, genetic.LargestInteger, 0x1p-24
		remedy = "narrow them, or use --math double"
	}
	if v.IsInteger {
		largest = largestWhole
	}
	low, high = v.Low, v.High
	switch {
	case v.Choices != nil:
		return 0, float64(len(v.Choices) - 1), nil
	case v.IsLog && arithmetic != run.Double && (low < 1/largest || high > largest):
		return 0, 0, fmt.Errorf("its bounds must lie within %g:%g; %s", 1/largest, largest, remedy)
	case v.IsLog:
		// A gene goes a little further than its variable, so that the variable reaches its bounds however exp rounds.
		low, high = math.Log(low), math.Log(high)
		low, high = low-16*rounding*(1+math.Abs(low)), high+16*rounding*(1+math.Abs(high))
	case max(-low, high) > largest:
		return 0, 0, fmt.Errorf("its bounds must lie within ±%.16g; %s", largest, remedy)
	}
	if arithmetic != run.Double {
		if low, high = inward[float32](low, high); low > high {
			return 0, 0, errors.New("its bounds hold no float32; widen them, or use --math double")
		}
	}
	return low, high, nil
}

// genome is where the variables lie among the genes: the whole ones first, and constants nowhere.
type genome struct {
	variables                []*symbol
	values, length, integers int
	isBinary                 bool
	guess                    map[*symbol][]float64 // nil if there is none
}

func newGenome(variables []*symbol) (*genome, error) {
	g := &genome{variables: variables, isBinary: true}
	for _, isWhole := range []bool{true, false} {
		g.integers = g.length
		for _, v := range variables {
			if v.isWhole() != isWhole {
				continue
			}
			g.values += v.count()
			if g.values > genetic.MostVariables {
				return nil, fmt.Errorf("--var %s: there are more than %d variables in all; use fewer",
					v.Name, genetic.MostVariables)
			}
			if !v.isConstant() {
				v.place, g.length = g.length, g.length+v.count()
				g.isBinary = g.isBinary && v.IsInteger && v.Low == 0 && v.High == 1 && v.Levels == nil
			}
		}
	}
	return g, nil
}

// shape gives a problem of some kind and arithmetic its genes, and its guess.
func (g *genome) shape(p *genetic.Problem) error {
	p.Length, p.Integers = g.length, g.integers
	p.Low, p.High = make([]float64, g.length), make([]float64, g.length)
	if g.guess != nil {
		p.Guess = genetic.Allocate(genetic.Align(p.GeneBytes()))
	}
	for _, v := range g.variables {
		if v.isConstant() {
			continue
		}
		low, high, err := v.geneBounds(p.Math)
		if err != nil {
			return fmt.Errorf("--var %s: %w", v.Name, err)
		}
		for i := range v.count() {
			at, gene := v.place+i, (low+high)/2
			p.Low[at], p.High[at] = low, high
			if v.Levels != nil {
				if p.Categories == nil {
					p.Categories = make([]bool, g.length)
				}
				p.Categories[at] = true
			}
			if g.guess == nil {
				continue
			}
			if guess := g.guess[v]; guess != nil {
				gene = min(max(v.geneOf(guess[i%len(guess)]), low), high)
			} else if v.isWhole() {
				gene = math.Floor(gene)
			}
			if p.Kind == genetic.Bits {
				genetic.View[uint64](p.Guess)[at/64] |= uint64(gene) << (at % 64)
			} else {
				p.SetGene(p.Guess, at, gene)
			}
		}
	}
	if p.Kind == genetic.Bits {
		p.Low, p.High, p.Integers = nil, nil, 0
	}
	return nil
}

// widen writes a genome's genes in float64.
func widen(genes []float64, p *genetic.Problem, from genetic.Genome) {
	for i := range p.Length {
		if p.Kind == genetic.Bits {
			genes[i] = float64(genetic.View[uint64](from)[i/64] >> (i % 64) & 1)
		} else {
			genes[i] = p.Gene(from, i)
		}
	}
}

// decode appends the variables' values, in the user's order and units.
func (g *genome) decode(values, genes []float64) []float64 {
	for _, v := range g.variables {
		for i := range v.count() {
			if v.isConstant() {
				values = append(values, v.Low)
			} else {
				values = append(values, v.valueOf(genes[v.place+i]))
			}
		}
	}
	return values
}

func (g *genome) addGuess(text string) (err error) {
	name, given := cutAssignment(text)
	if name == "" || given == "" {
		return errors.New("write x=4, or v=1,2,3 for a vector")
	}
	at := slices.Index(namesOf(g.variables), name)
	if at < 0 {
		return fmt.Errorf("%.40s is not a variable; %s", name, suggest.Name(name, namesOf(g.variables)))
	}
	v := g.variables[at]
	if g.guess[v] != nil {
		return fmt.Errorf("%s is guessed twice; keep one", name)
	} else if g.guess == nil {
		g.guess = map[*symbol][]float64{}
	}
	g.guess[v], err = v.parseGuess(given)
	return err
}

func (v *Variable) parseGuess(text string) ([]float64, error) {
	if at := slices.Index(v.Levels, text); at >= 0 {
		return []float64{float64(at)}, nil
	} else if v.Levels != nil {
		return nil, fmt.Errorf("%s has no such level; %s", v.Name, suggest.Name(text, v.Levels))
	}
	values, err := parseNumbers(strings.Split(text, ","))
	if len(values) > 1 && len(values) != v.Length {
		return nil, fmt.Errorf("it has %d values, and %s holds %d; give that many, or one for all",
			len(values), v.Name, v.count())
	}
	for _, x := range values {
		switch {
		case v.Choices != nil && !slices.Contains(v.Choices, x):
			choices := strings.Trim(fmt.Sprint(v.Choices), "[]")
			return nil, fmt.Errorf("%g is not in the list of %s; choose from %.200s", x, v.Name, choices)
		case x < v.Low || x > v.High:
			return nil, fmt.Errorf("%g is outside the bounds of %s; choose from %g to %g", x, v.Name, v.Low, v.High)
		case v.IsInteger && x != math.Trunc(x):
			return nil, fmt.Errorf("%s is an integer; use %g", v.Name, math.Round(x))
		}
	}
	return values, err
}
