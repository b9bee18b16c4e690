package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// breeder makes and changes forms for one island.
type breeder struct {
	form.Arena
	dice
	*columns
	*toolbox
	problem *problem.Problem
	counts  moveCounts

	// New parts are made from these variables and motifs.
	pool   []int
	motifs []form.Packed
	sites  form.Sites
	// If confined, no part has any other variable. If pure, parts are made of the motifs alone, and have no unit.
	isConfined, isPure bool

	table    rpn.Table // the island's rows
	compiler form.Compiler
	programs batch.Programs
	glimpsed [vec.Block]float32
}

// toolbox lists the allowed functions for each use. Repeats are weights.
type toolbox struct {
	off                              moveSet
	mutationTickets                  []mutation // each as often as its weight
	ops                              tree.OpSet
	wraps, bends, swaps, choose, own []tree.Op
}

func newToolbox(ops tree.OpSet, off moveSet) *toolbox {
	allowed := func(all ...tree.Op) (kept []tree.Op) {
		for _, op := range all {
			// One logarithm is enough: they differ by a coefficient.
			if op == form.Bracket || ops.Has(op) && !(op == tree.Log10 && ops.Has(tree.Log)) {
				kept = append(kept, op)
			}
		}
		return kept
	}
	const bracket = form.Bracket
	t := &toolbox{
		ops: ops, off: off,
		wraps: allowed(bracket, bracket, bracket, bracket, tree.Sin, tree.Sin, tree.Sin, tree.Cos, tree.Cos, tree.Cos,
			tree.Exp, tree.Exp, tree.Exp, tree.Log, tree.Log10, tree.Tanh, tree.Tan, tree.Atan, tree.Erf, tree.Sinh, tree.Cosh, tree.Floor),
		bends: allowed(tree.Sin, tree.Sin, tree.Tanh, tree.Tanh, tree.Asin, tree.Exp, tree.Exp, tree.Log, tree.Log10, tree.Cos,
			tree.Tan, tree.Atan, tree.Acos, tree.Erf, tree.Sinh),
		swaps: allowed(bracket, tree.Sin, tree.Cos, tree.Tan, tree.Exp, tree.Log, tree.Log10, tree.Tanh, tree.Erf,
			tree.Asin, tree.Acos, tree.Atan, tree.Sinh, tree.Cosh, tree.Abs, tree.Floor),
		choose: allowed(tree.Min, tree.Max, tree.Abs),
	}
	for _, row := range mutations {
		if !off.has(row.move) {
			t.mutationTickets = append(t.mutationTickets, slices.Repeat([]mutation{row}, row.weight)...)
		}
	}
	// Whoever defines an operator expects it in the formula.
	for _, op := range ops.Ops() {
		if op.IsOwn() && op.Arity() == 1 {
			t.wraps, t.swaps, t.own = append(t.wraps, op, op, op, op), append(t.swaps, op, op), append(t.own, op)
		} else if op.IsOwn() {
			t.choose = append(t.choose, op, op)
		}
	}
	return t
}

// takes draws whether to take a step.
func (b *breeder) takes(s step) bool { return !b.off.has(s.move) && b.chance(s.chance) }

func isLog(op tree.Op) bool { return op == tree.Log || op == tree.Log10 }

// glimpse returns a sum's values on the island's first few rows, until the next call.
func (b *breeder) glimpse(s form.Sum) []float32 {
	b.programs.Reset()
	b.compiler.AppendSum(&b.programs, s)
	b.table.Values(&b.programs, vec.Block, b.glimpsed[:])
	return b.glimpsed[:]
}

// glimpseTerm is glimpse for one term, which may be in a list.
func (b *breeder) glimpseTerm(t *form.Term) []float32 {
	alone := b.Fixed(1)
	alone.Become(t)
	return b.glimpse(form.Sum{First: alone})
}

// typicalSize returns the root mean square of a term, which may not be finite. New
// parts are scaled by it, so that the units of the data do not matter.
func (b *breeder) typicalSize(t *form.Term) float64 {
	if t.IsConstant() {
		return math.Abs(t.Coef)
	}
	squares := 0.0
	for _, x := range b.glimpseTerm(t) {
		squares += float64(x) * float64(x)
	}
	return math.Sqrt(squares / vec.Block)
}

func isUsable(scale float64) bool { return scale > 0 && scale < math.MaxFloat64 }

// fullPowerLaw is the most variables that are all tried in one power law.
const fullPowerLaw = 9

// freePowers lets the fit move a term's powers. With addAbsent, the variables that
// it lacks join at the power zero, and the fit decides which of them belong.
func (b *breeder) freePowers(t *form.Term, addAbsent bool) {
	t.Free = true
	for f := t.First; f != nil; f = f.Next {
		if f.IsVariable() {
			f.Free = b.signs[f.Var] >= form.NonNegative
		} else if f.Op == form.Bracket && f.Power != 1 && b.chance(0.5) || f.Op != tree.Exp && b.chance(0.15) {
			f.Free = true
		}
	}
	if !addAbsent {
		return
	}
	for _, index := range b.pool {
		tried := len(b.pool) <= fullPowerLaw || b.chance(4/float64(len(b.pool)))
		if tried && b.signs[index] == form.Positive && !hasVariable(t, index) {
			t.Times(b.Variable(index).To(0, true))
		}
	}
}

// freeCoefs frees every coefficient at every depth, and by chance the powers of a term.
func (b *breeder) freeCoefs(s form.Sum, powerChance float64) {
	for t := s.First; t != nil; t = t.Next {
		t.Free = t.Free || t.Coef != 0
		if powerChance > 0 && !t.IsConstant() && b.chance(powerChance) {
			b.freePowers(t, false)
		}
		for f := t.First; f != nil; f = f.Next {
			b.freeCoefs(f.Arg, powerChance)
		}
	}
}
