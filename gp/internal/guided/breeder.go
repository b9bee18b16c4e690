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
	random
	*columns
	*repertoire
	problem *problem.Problem
	tally

	// New parts are made from these variables and motifs.
	pool       []int
	motifs     []form.Packed
	sites      form.Sites
	isConfined bool // no part may have a variable outside the pool, as in a hole of a template
	isPure     bool // parts are made of the motifs alone, which are dimensionless

	table     rpn.Table // the island's rows
	compiler  form.Compiler
	programs  batch.Programs
	previewed [vec.Block]float32
}

// repertoire lists the mutations and the functions that a search may draw. A repeated entry has more weight.
type repertoire struct {
	ops             tree.OpSet
	off             moveSet
	mutationTickets []mutation

	wraps []tree.Op // to put around a new part
	bends []tree.Op // that are near the identity for a small argument
	swaps []tree.Op // to replace another function
	kinks []tree.Op // that join two parts
	own   []tree.Op // the user's, of one argument
}

func newRepertoire(p *problem.Problem, off moveSet) *repertoire {
	ops := p.Ops &^ p.Scanned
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
	t := &repertoire{
		ops: p.Ops, off: off,
		wraps: allowed(bracket, bracket, bracket, bracket, tree.Sin, tree.Sin, tree.Sin, tree.Cos, tree.Cos, tree.Cos,
			tree.Exp, tree.Exp, tree.Exp, tree.Log, tree.Log10,
			tree.Tanh, tree.Tan, tree.Atan, tree.Erf, tree.Sinh, tree.Cosh, tree.Floor),
		bends: allowed(tree.Sin, tree.Sin, tree.Tanh, tree.Tanh, tree.Asin, tree.Exp, tree.Exp, tree.Log, tree.Log10,
			tree.Cos, tree.Tan, tree.Atan, tree.Acos, tree.Erf, tree.Sinh),
		swaps: allowed(bracket, tree.Sin, tree.Cos, tree.Tan, tree.Exp, tree.Log, tree.Log10, tree.Tanh, tree.Erf,
			tree.Asin, tree.Acos, tree.Atan, tree.Sinh, tree.Cosh, tree.Abs, tree.Floor, tree.Step),
		kinks: allowed(tree.Min, tree.Max, tree.Abs),
	}
	for _, row := range mutations {
		if !off.has(row.move) {
			t.mutationTickets = append(t.mutationTickets, slices.Repeat([]mutation{row}, row.weight)...)
		}
	}
	// A user who defines an operator expects it in the formula, so it gets much weight.
	for _, op := range ops.Ops() {
		if op.IsOwn() && op.Arity() == 1 {
			t.wraps, t.swaps, t.own = append(t.wraps, op, op, op, op), append(t.swaps, op, op), append(t.own, op)
		} else if op.IsOwn() {
			t.kinks = append(t.kinks, op, op)
		}
	}
	return t
}

// takes draws whether to take a step.
func (b *breeder) takes(s step) bool { return !b.off.has(s.move) && b.chance(s.chance) }

func isLog(op tree.Op) bool { return op == tree.Log || op == tree.Log10 }

// apply returns the term op(args...).
func (b *breeder) apply(op tree.Op, args ...*form.Term) *form.Term {
	return b.TermOf(b.Call(op, form.SumOf(args...)))
}

// bracket returns the factor (s).
func (b *breeder) bracket(s form.Sum) *form.Factor { return b.Call(form.Bracket, s) }

// baseOf returns a copy of f without its power, as a term.
func (b *breeder) baseOf(f *form.Factor) *form.Term { return b.TermOf(b.CloneFactor(f).To(1, false)) }

func (b *breeder) variableTerm(index int) *form.Term { return b.TermOf(b.Variable(index)) }

// difference returns the sum of variable i and sign times variable j.
func (b *breeder) difference(i, j int, sign float64) form.Sum {
	return form.SumOf(b.variableTerm(i), b.Fixed(sign).Times(b.Variable(j)))
}

func nearestHalf(x float64) float64 { return math.Round(2*x) / 2 }

// preview returns a sum's values on the island's first few rows, until the next call.
func (b *breeder) preview(s form.Sum) []float32 {
	b.programs.Reset()
	b.compiler.AppendSum(&b.programs, s)
	b.table.Values(&b.programs, vec.Block, b.previewed[:])
	return b.previewed[:]
}

// previewTerm is preview for one term, which may be in a list.
func (b *breeder) previewTerm(t *form.Term) []float32 {
	alone := b.Fixed(1)
	alone.Become(t)
	return b.preview(form.Sum{First: alone})
}

// typicalSize returns the root mean square of a term, which may not be finite. New
// parts are scaled by it, so that the units of the data do not matter.
func (b *breeder) typicalSize(t *form.Term) float64 {
	if t.IsConstant() {
		return math.Abs(t.Coef)
	}
	squares := 0.0
	for _, x := range b.previewTerm(t) {
		squares += float64(x) * float64(x)
	}
	return math.Sqrt(squares / vec.Block)
}

func isUsable(scale float64) bool { return scale > 0 && scale < math.MaxFloat64 }

// freePowers lets the fit move a term's powers. With addAbsent, the variables that
// it lacks join at the power zero, and the fit decides which of them belong.
func (b *breeder) freePowers(t *form.Term, addAbsent bool) {
	t.Free = true
	for f := t.First; f != nil; f = f.Next {
		if f.IsVariable() {
			f.Free = b.signs[f.Var] >= form.NonNegative
		} else if f.Op == form.Bracket && f.Power != 1 && b.chance(freeBracketChance) ||
			f.Op != tree.Exp && b.chance(freeCallChance) {
			f.Free = true
		}
	}
	if !addAbsent {
		return
	}
	for _, index := range b.pool {
		tried := len(b.pool) <= fullPowerLaw || b.chance(sampledPowers/float64(len(b.pool)))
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
