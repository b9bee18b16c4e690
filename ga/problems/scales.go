package problems

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/ga/internal/formula"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// This file turns a variable's genes into its values, and back.

// normalise sorts a variable's choices, and derives its bounds from its choices or its levels.
func (v *Variable) normalise() {
	switch {
	case len(v.Levels) > 0:
		last := float64(len(v.Levels) - 1)
		*v = Variable{Name: v.Name, Length: v.Length, High: last, IsInteger: true, Levels: slices.Clone(v.Levels)}
	case v.IsPermutation:
		*v = Variable{Name: v.Name, Length: v.Length, High: float64(v.Length - 1), IsPermutation: true}
	case v.Step != 0:
		v.Choices, v.Step = v.steps(), 0
		fallthrough
	case len(v.Choices) > 0:
		v.Choices, v.Levels = slices.Compact(slices.Sorted(slices.Values(v.Choices))), nil
		v.Low, v.High = v.Choices[0], v.Choices[len(v.Choices)-1]
	default:
		v.Choices, v.Levels = nil, nil
	}
}

// steps counts in the last decimal place of the bound and the step, so that 3 steps of 0.1 make exactly 0.3.
func (v *Variable) steps() (values []float64) {
	decimals := func(x float64) int {
		_, digits, _ := strings.Cut(strconv.FormatFloat(x, 'f', -1, 64), ".")
		return len(digits)
	}
	low, step, unit := v.Low, v.Step, math.Pow10(max(decimals(v.Low), decimals(v.Step)))
	if unit <= 1e22 && max(-v.Low, v.High)*unit <= 1<<50 {
		low, step = math.Round(low*unit), math.Round(step*unit)
	} else {
		unit = 1
	}
	for k := range int((v.High-v.Low)/v.Step+1e-9) + 1 {
		values = append(values, min((low+float64(float64(k)*step))/unit, v.High))
	}
	return values
}

func (v *Variable) count() int        { return max(v.Length, 1) }
func (v *Variable) isConstant() bool  { return v.Low == v.High }
func (v *Variable) isUnbounded() bool { return math.IsInf(v.Low, 0) || math.IsInf(v.High, 0) }

// isWhole reports whether its genes are whole. Those of a log range are real, even if its values are then rounded.
func (v *Variable) isWhole() bool { return v.IsInteger && !v.IsLog || v.Choices != nil }

// An unbounded variable is its guess plus its scale times sinh(nearRate*u + farRate*u^9), for a gene u from -1 to 1.
// Half of the genes lie within about twice the scale of the guess, and the ends lie nearly 1e15 times as far.
const nearRate, farRate = 3, 32

// origin returns the guess and the scale of an unbounded variable's element.
func (v *symbol) origin(element int) (guess, scale float64) {
	guess = v.guess[element%len(v.guess)]
	if bound := min(math.Abs(v.Low), math.Abs(v.High)); !math.IsInf(bound, 0) {
		scale = bound
	}
	return guess, cmp.Or(math.Abs(guess), scale, 1)
}

// compile returns the variable as expressions see it. valueOf is its twin.
func (v *symbol) compile() *formula.Value {
	apply, number := formula.Apply, formula.Scalar
	value := formula.Genes(v.place, v.Length, v.Choices)
	switch {
	case v.isConstant() && v.Length > 0:
		return formula.Vector(slices.Repeat([]float64{v.Low}, v.Length))
	case v.isConstant():
		return number(v.Low)
	case v.Choices != nil:
		return value
	case v.IsLog && v.IsInteger:
		value = apply(tree.Floor, apply(tree.Add, apply(tree.Exp, value), number(0.5)))
	case v.IsLog:
		value = apply(tree.Exp, value)
	case v.isUnbounded():
		guesses, scales := make([]float64, v.count()), make([]float64, v.count())
		for i := range guesses {
			guesses[i], scales[i] = v.origin(i)
		}
		guess, scale := formula.Vector(guesses), formula.Vector(scales)
		if v.Length == 0 {
			guess, scale = number(guesses[0]), number(scales[0])
		}
		far := apply(tree.Mul, number(farRate), apply(tree.Pow, value, number(9)))
		value = apply(tree.Sinh, apply(tree.Add, apply(tree.Mul, number(nearRate), value), far))
		value = apply(tree.Add, guess, apply(tree.Mul, scale, value))
	default:
		return formula.BoundedGenes(v.place, v.Length, v.Low, v.High, v.IsInteger || v.IsPermutation)
	}
	if !math.IsInf(v.Low, 0) {
		value = apply(tree.Max, value, number(v.Low))
	}
	if !math.IsInf(v.High, 0) {
		value = apply(tree.Min, value, number(v.High))
	}
	if v.isUnbounded() {
		return formula.Keep(value)
	}
	return value
}

func (v *symbol) valueOf(element int, gene float64) float64 {
	switch {
	case v.Choices != nil:
		return v.Choices[int(gene)]
	case v.IsLog && v.IsInteger:
		return min(max(math.Floor(math.Exp(gene)+0.5), v.Low), v.High)
	case v.IsLog:
		return min(max(math.Exp(gene), v.Low), v.High)
	case v.isUnbounded():
		return min(max(v.stretch(element, gene), v.Low), v.High)
	}
	return gene + 0 // Adding zero turns minus zero into zero.
}

func (v *symbol) stretch(element int, gene float64) float64 {
	guess, scale := v.origin(element)
	return guess + float64(scale*math.Sinh(float64(nearRate*gene)+float64(farRate*math.Pow(gene, 9))))
}

// guessedGene undoes valueOf for the guess, but may pass the gene's bounds.
func (v *symbol) guessedGene(element int) float64 {
	switch value := v.guess[element%len(v.guess)]; {
	case v.Choices != nil:
		return float64(slices.Index(v.Choices, value))
	case v.isUnbounded():
		return 0
	case v.IsLog && !v.IsInteger && value == v.Low:
		return math.Inf(-1)
	case v.IsLog && !v.IsInteger && value == v.High:
		return math.Inf(1)
	case v.IsLog:
		return math.Log(value)
	default:
		return value
	}
}

// geneBounds returns bounds that the arithmetic can hold.
func (v *symbol) geneBounds(element int, arithmetic run.Math) (low, high float64, err error) {
	// The square of a range stays finite in float64.
	largest, largestWhole, rounding, remedy := 1e150, 0x1p52, 0x1p-53, "narrow them, or rescale the variable"
	if arithmetic != run.Double {
		largest, largestWhole, rounding = genetic.LargestBound, genetic.LargestInteger, 0x1p-24
		remedy = "narrow them, or use --math double"
	}
	if v.IsInteger {
		largest = largestWhole
	}
	// A gene of a curved scale goes a little further than its variable, which then reaches its bounds however it rounds.
	widened := func(low, high float64) (float64, float64) {
		return low - 16*rounding*(1+math.Abs(low)), high + 16*rounding*(1+math.Abs(high))
	}
	low, high = v.Low, v.High
	switch {
	case v.Choices != nil:
		return 0, float64(len(v.Choices) - 1), nil
	case v.IsPermutation:
		return 0, 1, nil
	case v.isUnbounded():
		low, high = widened(v.geneAt(element, low, -1), v.geneAt(element, high, 1))
	case v.IsLog && arithmetic != run.Double && (low < 1/largest || high > largest):
		return 0, 0, fmt.Errorf("its bounds must lie within %g:%g; %s", 1/largest, largest, remedy)
	case v.IsLog && v.IsInteger:
		low, high = math.Log(low-0.5), math.Log(high+0.5)
	case v.IsLog:
		low, high = widened(math.Log(low), math.Log(high))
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

// geneAt returns the gene, from 0 to end, at which an unbounded variable reaches a bound, by bisection.
func (v *symbol) geneAt(element int, bound, end float64) float64 {
	near, far := 0.0, end
	for i := 0; i < 60 && !math.IsInf(bound, 0); i++ {
		if middle := (near + far) / 2; (bound-v.stretch(element, middle))*end > 0 {
			near = middle
		} else {
			far = middle
		}
	}
	return far
}

// runaways warns of each unbounded variable that has gone nearly as far from its guess as it can.
func (g *genome) runaways(s ga.Solution) (warnings []ga.Warning) {
	const farthest = 1e14
	values := s.Values
	for _, v := range g.variables {
		for i := 0; i < v.count() && v.isUnbounded(); i++ {
			if guess, scale := v.origin(i); math.Abs(values[i]-guess) > farthest*scale {
				message := fmt.Sprintf("%s went to %.3g, about as far from its guess as it can, "+
					"so the problem may have no optimum; bound it, or guess nearer", v.Name, values[i])
				warnings = append(warnings, ga.Warning{Code: "unbounded", Message: message})
				break
			}
		}
		values = values[v.count():]
	}
	return warnings
}
