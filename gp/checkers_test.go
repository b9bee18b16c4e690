package gp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

// These checkers share no code with the search's own, and work in other ways.

// checker returns how a formula for some data breaks a rule.
type checker func(data gp.Data, f gp.Formula) error

// ownOperators are defined in every trial that has any, and ownFunctions are the same in Go.
var (
	ownOperators   = []string{"gauss(a)=exp(-a^2)", "share(a,b)=a/(a + b)"}
	definitions, _ = formulas.Define(ownOperators)
	vocabulary     = formulas.Vocabulary{Variables: []string{"x", "y", "z", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9", "c10", "c11", "c12", "c13", "c14", "c15", "c16"}, Definitions: definitions}
	ownFunctions   = map[string]func(a, b float64) float64{
		"gauss": func(a, _ float64) float64 { return math.Exp(-a * a) },
		"share": func(a, b float64) float64 { return a / (a + b) },
	}
)

func formulaOf(text string) gp.Formula {
	written, err := vocabulary.Parse(text)
	if err != nil {
		panic(err)
	}
	return gp.Formula{Written: written, Tree: definitions.Expand(written)}
}

func spell(f gp.Formula) string { return fmt.Sprint(vocabulary.Format(f.Written, 17), " ", f.PerGroup) }

// inGroups returns t for each group, with that group's constants as numbers.
func inGroups(f gp.Formula, t tree.Tree) []tree.Tree {
	if f.PerGroup == nil {
		return []tree.Tree{t}
	}
	all := make([]tree.Tree, len(f.PerGroup[0]))
	for g := range all {
		all[g] = slices.Clone(t)
		for i, node := range t {
			if k := int(node.Index) - len(names); node.Op == tree.Var && k >= 0 {
				all[g][i] = tree.Constant(f.PerGroup[k][g]).Root()
			}
		}
	}
	return all
}

// nameOf returns what the flags call a node.
func nameOf(node tree.Node) string {
	if node.Op == tree.Var {
		return names[node.Index]
	}
	return definitions.NameOf(node.Op)
}

func goesBy(node tree.Node, name string) bool {
	return nameOf(node) == name || name == "function" && node.Op.Arity() == 1 && node.Op != tree.Neg
}

// eachPart makes a checker of a test of every subtree, as it is written.
func eachPart(fault string, isBroken func(part tree.Tree) bool) checker {
	return func(_ gp.Data, f gp.Formula) error {
		for _, t := range inGroups(f, f.Written) {
			for i := range t {
				if isBroken(t.Subtree(i)) {
					return fmt.Errorf("%s %s", vocabulary.Format(t.Subtree(i), 6), fault)
				}
			}
		}
		return nil
	}
}

func costOf(t tree.Tree, costs map[string]int) (total int) {
	for _, node := range t {
		if cost, isGiven := costs[nameOf(node)]; isGiven {
			total += cost
		} else if node.Op != tree.Neg {
			total++
		}
	}
	return total
}

func costsAtMost(limit int, costs map[string]int) checker {
	return func(_ gp.Data, f gp.Formula) error {
		if cost := costOf(inGroups(f, f.Written)[0], costs); cost > limit || cost != f.Cost {
			return fmt.Errorf("it costs %d, is said to cost %d, and may cost %d", cost, f.Cost, limit)
		}
		return nil
	}
}

// nestsAtMost counts, for each leaf under an outer operator, the inner ones whose spans hold it.
func nestsAtMost(outer, inner string, levels int) checker {
	return eachPart("is nested too deeply", func(part tree.Tree) bool {
		depths := make([]int, len(part))
		for i, node := range part[:len(part)-1] {
			for k := 0; k < int(node.Len) && goesBy(node, inner); k++ {
				depths[i-k]++
			}
		}
		return goesBy(part.Root(), outer) && slices.Max(depths) > levels
	})
}

func lastArgument(part tree.Tree) tree.Tree {
	first, second := part.Args()
	if second == nil {
		return first
	}
	return second
}

func hasVariable(t tree.Tree) bool {
	return slices.ContainsFunc(t, func(node tree.Node) bool { return node.Op == tree.Var })
}

func argumentAtMost(name string, size int) checker {
	return eachPart("has too long an argument", func(part tree.Tree) bool {
		return goesBy(part.Root(), name) && costOf(lastArgument(part), nil) > size
	})
}

func exponentsWithin(low, high float64) checker {
	return eachPart("has a stray exponent", func(part tree.Tree) bool {
		if part.Root().Op != tree.Pow {
			return false
		}
		exponent := lastArgument(part)
		return hasVariable(exponent) || exponent.Eval(nil) < low || exponent.Eval(nil) > high
	})
}

func uses(name string) checker {
	return func(_ gp.Data, f gp.Formula) error {
		if !slices.ContainsFunc(inGroups(f, f.Tree)[0], func(node tree.Node) bool { return goesBy(node, name) }) {
			return fmt.Errorf("it lacks %s", name)
		}
		return nil
	}
}

// alongLines makes a checker of a test of neighbouring values, along lines that cross the
// ranges of the data in one variable. The lines stand on a grid and at random points.
func alongLines(name, fault string, holds func(before, after float64) bool) checker {
	const grid, lines, steps = 4, 48, 60
	along := slices.Index(names, name)
	return func(data gp.Data, f gp.Formula) error {
		rng := rand.New(rand.NewPCG(11, 12))
		at := func(j int, share float64) float64 {
			low, high := math.Inf(1), math.Inf(-1)
			for i, x := range data.Features[j] {
				if data.Weights == nil || data.Weights[i] > 0 {
					low, high = min(low, x), max(high, x)
				}
			}
			return min(low+share*(high-low), high)
		}
		var stops []float64
		for step := range steps + 1 {
			stops = append(stops, at(along, float64(step)/steps))
		}
		for line := range lines {
			shares := []float64{float64(line%grid) / (grid - 1), float64(line/grid) / (grid - 1)}
			if line >= grid*grid {
				shares = []float64{rng.Float64(), rng.Float64()}
			}
			var point []float64
			for j, share := range slices.Insert(shares, along, 0) {
				point = append(point, at(j, share))
			}
			for _, t := range inGroups(f, f.Tree) {
				point[along] = stops[0]
				before := t.Eval(point)
				for _, point[along] = range stops {
					after := t.Eval(point)
					if !holds(before, after) {
						return fmt.Errorf("it %s at %v: %v after %v", fault, point, after, before)
					}
					before = after
				}
			}
		}
		return nil
	}
}

func staysWithin(low, high float64) checker {
	return alongLines("x", "is out of bounds", func(_, value float64) bool { return value >= low && value <= high })
}

func isPositive() checker { return staysWithin(math.SmallestNonzeroFloat64, math.Inf(1)) }

// moves takes a sign of 1 for rising, and -1 for falling.
func moves(name string, sign float64) checker {
	return alongLines(name, "turns back in "+name, func(before, after float64) bool {
		return sign*(after-before) >= -1e-10*math.Abs(before)
	})
}

// rescaled returns the factor by which a quantity's number changes when the base units do.
func rescaled(unit string) float64 {
	const kg, m, s = 1.7, 0.6, 2.9
	t, err := formulas.Parse(unit, []string{"kg", "m", "s", "N", "J"})
	if err != nil {
		panic(err)
	}
	return t.Eval([]float64{kg, m, s, kg * m / s / s, kg * m * m / s / s})
}

// isConsistent demands the same physical prediction in other base units. Unless it is strict,
// the formula's numbers change as the units that are reported for them say.
func isConsistent(isStrict bool) checker {
	return func(data gp.Data, f gp.Formula) error {
		for _, t := range inGroups(f, f.Written) {
			converted := slices.Clone(t)
			if !isStrict {
				numbers, ok, err := gp.UnitsOf(data, t, definitions...)
				if !ok {
					return fmt.Errorf("its numbers have no units that make it consistent (%v)", err)
				}
				for _, number := range numbers {
					converted[number.Node].Value *= rescaled(number.SIUnit)
				}
			}
			for i := range 10 {
				row := rowOf(data, i)
				want := evaluateWritten(t, row)
				for j := range row {
					row[j] *= rescaled(data.Units[j])
				}
				if got := evaluateWritten(converted, row) / rescaled(data.Units[len(row)]); !isClose(got, want, data, 1e-4) {
					return fmt.Errorf("it gives %v, but %v by way of other units", want, got)
				}
			}
		}
		return nil
	}
}

func rowOf(data gp.Data, i int) (row []float64) {
	for _, feature := range data.Features {
		row = append(row, feature[i])
	}
	return row
}

// isClose is true if both have no value, as a formula need not on the rows of another group.
func isClose(got, want float64, data gp.Data, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(math.Abs(want)+math.Abs(data.Target[0])) || math.IsNaN(got) && math.IsNaN(want)
}

// hole is an unknown function of a template.
type hole func(arguments ...float64) float64

// follows takes the variables that each hole is written in, and the template in Go.
func follows(variables [][]int, template func(x, y, z float64, holes []hole) float64) checker {
	return func(data gp.Data, f gp.Formula) error {
		if len(f.Holes) != len(variables) {
			return fmt.Errorf("it fills %d holes", len(f.Holes))
		}
		for g, t := range inGroups(f, f.Tree) {
			holes := make([]hole, len(variables))
			for k := range holes {
				holes[k] = func(arguments ...float64) float64 {
					point := slices.Repeat([]float64{math.NaN()}, len(names)) // so that no other variable may be used
					for a, j := range variables[k] {
						point[j] = arguments[a]
					}
					return evaluateWritten(inGroups(f, f.Holes[k])[g], point)
				}
			}
			for i := range 10 {
				row := rowOf(data, i)
				if got, want := t.Eval(row), template(row[0], row[1], row[2], holes); !isClose(got, want, data, 1e-9) {
					return fmt.Errorf("it gives %v, and the template with its holes %v", got, want)
				}
			}
		}
		return nil
	}
}

func evaluateWritten(t tree.Tree, row []float64) float64 {
	first, second := t.Args()
	if first == nil {
		return t.Eval(row)
	}
	a, b := evaluateWritten(first, row), 0.0
	if second != nil {
		b = evaluateWritten(second, row)
	}
	if own := ownFunctions[nameOf(t.Root())]; own != nil {
		return own(a, b)
	}
	return t.Root().Op.Apply(a, b)
}

// meansWhatIsWritten compares a formula with its spelling in own operators.
func meansWhatIsWritten(data gp.Data, f gp.Formula) error {
	for g, t := range inGroups(f, f.Tree) {
		for i := range 10 {
			got, want := t.Eval(rowOf(data, i)), evaluateWritten(inGroups(f, f.Written)[g], rowOf(data, i))
			if !isClose(got, want, data, 1e-9) && !math.IsNaN(got) {
				return fmt.Errorf("it gives %v, and as written %v", got, want)
			}
		}
	}
	return nil
}

// meanLoss computes a loss that is spelt as in a result, from its textbook definition.
func meanLoss(data gp.Data, loss string, f gp.Formula) float64 {
	var parameter, sum, total float64
	trees := inGroups(f, f.Tree)
	for i, y := range data.Target {
		t, weight, cost := trees[0], 1.0, 0.0
		if f.PerGroup != nil {
			t = trees[data.Groups[i]]
		}
		p := t.Eval(rowOf(data, i))
		r := y - p
		if data.Sigmas != nil {
			r /= data.Sigmas[i]
		}
		is := func(format string) bool { _, err := fmt.Sscanf(loss, format, &parameter); return err == nil }
		switch {
		case loss == "squared":
			cost = r * r
		case loss == "absolute":
			cost = math.Abs(r)
		case loss == "relative":
			cost = r * r / (y * y)
		case loss == "log":
			cost = math.Pow(math.Log(y)-math.Log(p), 2)
		case loss == "poisson":
			cost = 2 * (math.Log(math.Pow(y/p, y)) - y + p)
		case loss == "logistic":
			cost = math.Log(1 + math.Exp((1-2*y)*p))
		case is("quantile:%g"):
			cost = max(parameter*r, (parameter-1)*r)
		case is("huber:%g"):
			if cost = r * r / 2; math.Abs(r) > parameter {
				cost = parameter * (math.Abs(r) - parameter/2)
			}
		case is("abs(target - prediction)^%g"):
			cost = math.Pow(math.Abs(r), parameter)
		default:
			panic("unknown loss " + loss)
		}
		if data.Weights != nil {
			weight = data.Weights[i]
		}
		if weight > 0 {
			sum, total = sum+weight*cost, total+weight
		}
	}
	return sum / total
}
