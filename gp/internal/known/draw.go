package known

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/tree"
)

// This file draws starting values by dimensional analysis. The terms of a sum should be alike in size, each term of a
// rate should change its state in a time that the rows can show, and the argument of a function should be near 1.
// Those are linear equations in the logarithms of the unknown sizes.

// scales has the sizes at which the constants and the states begin to matter.
type scales struct {
	constants, states []float64
	knees             []float64 // of the starts, as in unknown

	variables         []float64 // the size of each
	shortest, longest float64   // of the times that the rows can show
}

func (p *Problem) newScales() *scales {
	const signedKnee, unsignedKnee = 0.3, 0.01
	sc := &scales{shortest: shooting.NewTable(p.Series, searchRows, 1).ShortestStep()}
	for _, r := range p.Runs {
		sc.longest = max(sc.longest, p.Times[r.End-1]-p.Times[r.First])
	}
	for j, v := range p.Variables {
		values := v.Values
		if k := p.stateOf(j); k >= 0 && p.States[k].Measured != nil {
			values = slices.DeleteFunc(slices.Clone(p.States[k].Measured), math.IsNaN)
		}
		sc.variables = append(sc.variables, cmp.Or(floats.Norm(values, 2)/math.Sqrt(float64(len(values))), 1))
	}
	s := p.newStage(fewRows, &scales{constants: make([]float64, len(p.Constants)), states: make([]float64, len(p.States)),
		knees: make([]float64, len(p.States))}, true)
	s.scales = sc
	sc.constants, sc.states = s.sizes(nil, p.givenNumbers()[0])
	for k, state := range p.States {
		knee := unsignedKnee
		if v := p.Variables[state.Variable].Values; slices.Min(v) < -sc.states[k]/2 && slices.Max(v) > sc.states[k]/2 {
			knee = signedKnee
		}
		sc.knees = append(sc.knees, knee*sc.states[k])
	}
	return sc
}

// balance gathers the equations. A size is a list of powers: of each constant, of each state, and last of e.
type balance struct {
	*stage
	random    *rand.Rand // nil for the slowest motion
	known     []float64  // the constants that are not to be solved for, and NaN for the others
	equations [][]float64
}

// sizes returns those of the constants and of the states. known has NaN for a constant that has no value.
func (s *stage) sizes(random *rand.Rand, known []float64) (constants, states []float64) {
	const weak = 0.03 // the weight of a size that nothing else settles
	b := &balance{stage: s, random: random, known: slices.Clone(known)}
	for k, rate := range s.rates {
		b.drawExponents(rate)
		state := b.sizeOf(tree.Variable(s.States[k].Variable))
		for _, term := range termsOf(rate) {
			b.equate(b.sizeOf(term), state, -math.Log(b.between(s.scales.longest, s.scales.shortest)), 1)
		}
		if start := s.starts[k]; start != nil && (len(start) > 1 || start[0].Value != 0 || start[0].Op == tree.Var) {
			b.equate(b.sizeOf(start), state, b.scatter(0.5), 1)
		}
	}
	measured := s.States[slices.IndexFunc(s.counts, func(n float64) bool { return n > 0 })].Variable
	n := len(known) + len(s.States)
	for j := range n {
		unit := b.number(1)
		if unit[j] = 1; j < len(known) {
			b.equate(unit, b.number(1), b.scatter(1), weak)
		} else {
			b.equate(unit, b.number(s.scales.variables[measured]), b.scatter(1.5), 3*weak)
		}
	}
	all := mat.NewDense(len(b.equations), n+1, slices.Concat(b.equations...))
	var logs mat.VecDense
	_ = logs.SolveVec(all.Slice(0, len(b.equations), 0, n), all.ColView(n)) // The weak equations give it full rank.
	for j := range n {
		size := math.Exp(-logs.AtVec(j))
		if k := j - len(known); k >= 0 && s.isSeen(k) {
			size = s.scales.variables[s.States[k].Variable]
		} else if k < 0 && b.known[j] != 0 && !math.IsNaN(b.known[j]) && (random != nil || math.IsNaN(known[j])) {
			size = math.Abs(b.known[j])
		}
		constants = append(constants, min(max(size, 1e-150), 1e150))
	}
	return constants[:len(known):len(known)], constants[len(known):]
}

func termsOf(t tree.Tree) []tree.Tree {
	switch first, second := t.Args(); t.Root().Op {
	case tree.Add, tree.Sub:
		return append(termsOf(first), termsOf(second)...)
	case tree.Neg:
		return termsOf(first)
	}
	return []tree.Tree{t}
}

// drawExponents gives values to the constants in exponents, on which the other sizes depend.
func (b *balance) drawExponents(t tree.Tree) {
	for i, node := range t {
		if node.Op != tree.Pow || !t.Subtree(i-1).IsConstant() {
			continue
		}
		for _, n := range t.Subtree(i - 1) {
			if n.Param > 0 && math.IsNaN(b.known[n.Param-1]) {
				b.known[n.Param-1] = b.between(1, 4) / b.between(1, 2)
			}
		}
	}
}

func (b *balance) number(x float64) []float64 {
	size := make([]float64, len(b.known)+len(b.States)+1)
	if x = math.Log(math.Abs(x)); isFinite(x) {
		size[len(size)-1] = x
	}
	return size
}

// equate asks for the logarithm of one size to be that of another, plus an offset.
func (b *balance) equate(size, other []float64, offset, weight float64) {
	equation := floats.SubTo(make([]float64, len(size)), size, other)
	equation[len(size)-1] -= offset
	floats.Scale(weight, equation)
	b.equations = append(b.equations, equation)
}

func (b *balance) sizeOf(t tree.Tree) []float64 {
	root, size := t.Root(), b.number(1)
	switch first, second := t.Args(); root.Op {
	case tree.Const:
		if j := int(root.Param) - 1; j < 0 {
			return b.number(root.Value)
		} else if b.random != nil && b.known[j] != 0 && !math.IsNaN(b.known[j]) {
			return b.number(b.known[j])
		}
		size[root.Param-1] = 1
	case tree.Var:
		k := b.stateOf(int(root.Index))
		if k < 0 || b.isSeen(k) {
			return b.number(b.scales.variables[root.Index])
		}
		size[len(b.known)+k] = 1
	case tree.Neg, tree.Abs:
		return b.sizeOf(first)
	case tree.Mul:
		floats.AddTo(size, b.sizeOf(first), b.sizeOf(second))
	case tree.Div:
		floats.SubTo(size, b.sizeOf(first), b.sizeOf(second))
	case tree.Sqrt:
		floats.ScaleTo(size, 0.5, b.sizeOf(first))
	case tree.Pow:
		if !second.IsConstant() {
			b.equate(b.sizeOf(second), size, b.scatter(1), 1)
		} else if power := second.WithParameters(b.known).Eval(nil); isFinite(power) {
			floats.ScaleTo(size, power, b.sizeOf(first))
		}
	case tree.Add, tree.Sub, tree.Min, tree.Max:
		left, right := b.sizeOf(first), b.sizeOf(second)
		b.equate(left, right, b.scatter(1.2), 1)
		floats.ScaleTo(size, 0.5, floats.AddTo(size, left, right))
	case tree.Sin, tree.Cos, tree.Tan:
		for _, term := range termsOf(first) {
			angle := b.scatter(0.7)
			if b.Time >= 0 && term.Uses(b.Time) > 0 {
				angle = math.Log(3 * b.scales.variables[b.Time] / b.between(b.scales.longest, b.scales.shortest))
			}
			b.equate(b.sizeOf(term), size, angle, 1)
		}
	case tree.Step:
		b.sizeOf(first)
	default:
		b.equate(b.sizeOf(first), size, b.scatter(1), 1)
	}
	return size
}

// between draws a number whose logarithm is uniform. Without a stream it returns the first.
func (b *balance) between(from, to float64) float64 {
	if b.random == nil {
		return from
	}
	return from * math.Pow(to/from, b.random.Float64())
}

func (b *balance) scatter(deviation float64) float64 {
	if b.random == nil {
		return 0
	}
	return deviation * b.random.NormFloat64()
}

// draw returns constants and starts. It keeps those of some numbers that are not NaN. Most people write their equations
// so that the constants are positive, and so are most draws.
func (s *stage) draw(random *rand.Rand, given [][]float64) (numbers, starts [][]float64) {
	const signedChance, negativeChance, emptyChance = 0.3, 0.3, 0.3
	isSigned := random.Float64() < signedChance
	sign := func(maybe bool) float64 {
		if maybe && random.Float64() < negativeChance {
			return -1
		}
		return 1
	}
	constants, states := s.sizes(random, given[0])
	numbers = cloned(given)
	for j, c := range s.Constants {
		value := c.within(sign(isSigned)*constants[j], random)
		for _, own := range numbers {
			if math.IsNaN(own[j]) {
				own[j] = value
			}
		}
	}
	hasNegatives := slices.ContainsFunc(s.States, func(state dynamics.State) bool {
		return state.Measured != nil && slices.Min(s.Variables[state.Variable].Values) < -s.scales.variables[state.Variable]/2
	})
	for k := range states {
		if states[k] *= sign(hasNegatives); random.Float64() < emptyChance {
			states[k] *= math.Pow(10, -3*random.Float64())
		}
	}
	return numbers, s.firstStarts(states)
}

// within returns a value if it is within the bounds, and otherwise a similar one that is.
func (c Constant) within(value float64, random *rand.Rand) float64 {
	switch {
	case c.Low <= value && value <= c.High:
		return value
	case c.Low <= -value && -value <= c.High:
		return -value
	case isFinite(c.High - c.Low):
		return c.Low + (c.High-c.Low)*random.Float64()
	case isFinite(c.Low):
		return c.Low + math.Abs(value) + math.Abs(c.Low)*random.Float64()
	}
	return c.High - math.Abs(value) - math.Abs(c.High)*random.Float64()
}
