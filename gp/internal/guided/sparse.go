package guided

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/sparse"
	"github.com/gpreg/gpreg/internal/form"
)

// Sparse regression.
const (
	sparseRows, leastSparseRows = 128, 16
	tasksPerSparse              = 8    // so many tasks have one sparse regression among them, while a law is likely
	normalTails                 = 0.55 // the median size of normal errors is 0.67 of their root mean square

	// A long series can pass for exact in float64, and would end the search for the law that it imitates.
	sparseOffers, mostOfferedTerms, shortSeries = 3, 12, 4
)

var sparseTries = span{8, 32}

// solvers are large, and few tasks need one.
var solvers = sync.Pool{New: func() any { return new(sparse.Solver) }}

func (s *Search) triesSparse(t *task) bool {
	p := s.problem
	return t.index%tasksPerSparse == 0 && s.status.Generations >= scoutsFirst && p.CanScale() && p.Rows() >= leastSparseRows
}

// regressSparsely offers the archive sums and ratios of products, inside a few outer functions, that linear solves find.
func (s *Search) regressSparsely(ctx context.Context, w *worker, t *task) error {
	picks := drawRows(s.problem, &w.random, s.someGroup(&w.random), sparseRows)
	w.rows.fill(s.problem, &w.view.columns, picks)
	// Noisy data may follow a ratio too, so it gets a turn each time that the generations have doubled.
	isRareTurn := t.index == 0 && bits.OnesCount(uint(s.status.Generations)) == 1
	if len(t.found.Members) == 0 || !isRareTurn && !s.mayHideLaw(w) {
		return nil
	}
	w.selector.begin(t.found, &fewRowsPolicy)
	w.moveTo(&w.view.archival, t.found) // for the sizes of new atoms
	atoms := s.chooseAtoms(w)
	solver := solvers.Get().(*sparse.Solver)
	defer solvers.Put(solver)
	table := sparse.Table{Atoms: atoms.columns, Target: w.rows.rows.Target, Weights: w.rows.rows.Weights, Ops: w.ops, Start: atoms.start}
	found := solver.Search(ctx, table, int(w.logUniform(sparseTries)), rand.New(&w.stream))
	if err := ctx.Err(); err != nil {
		return err
	}

	// Near a pole, float32 could not tell a law from a poor fit, so a law goes straight to float64.
	var laws, others []form.Packed
	for _, f := range found[:min(len(found), sparseOffers)] {
		packed := form.Pack(nil, w.writeFormula(atoms.factors, &f))
		if f.IsExact && (f.IsSharp || f.Len() <= shortSeries) {
			laws = append(laws, packed)
		} else if !f.IsExact && f.Len() <= mostOfferedTerms {
			others = append(others, packed)
		}
	}
	w.moveTo(&w.view.precise, t.found)
	for _, law := range laws {
		w.offer(w.Unpack(law))
	}
	if err := w.fitQueue(ctx); err != nil {
		return err
	}
	w.moveTo(&w.view.archival, t.found)
	for _, other := range others {
		w.offer(w.Unpack(other))
	}
	return s.fitAndConfirm(ctx, w, t)
}

// mayHideLaw reports whether an exact law may be left to find. That is unlikely if the target has few digits, or if
// the front is flat and the errors of its best form look normal on the worker's rows.
func (s *Search) mayHideLaw(w *worker) bool {
	if s.problem.RoundingLoss() == 0 {
		return false
	}
	best, _ := s.shortest()
	if best == nil || !s.isAtNoise() {
		return true
	}
	rows, squares := &w.rows.rows, 0.0
	errors := w.valuesOf(w.Unpack(best.Form), rows.Variables)
	for i, y := range rows.Target {
		errors[i] = math.Abs(errors[i]-y) * math.Sqrt(loss.WeightAt(rows.Weights, i))
		squares += errors[i] * errors[i]
	}
	slices.Sort(errors)
	return errors[len(errors)/2] < normalTails*math.Sqrt(squares/float64(len(errors)))
}

// writeFormula returns a formula of a sparse regression as a form.
func (b *breeder) writeFormula(atoms []*form.Factor, f *sparse.Formula) form.Sum {
	var above, below []sparse.Term
	for _, t := range f.Terms {
		if t.InDivisor {
			below = append(below, t)
		} else {
			above = append(above, t)
		}
	}
	inner := b.writeSum(atoms, above)
	if below != nil {
		inner = form.SumOf(b.writeFactored(atoms, above).Times(b.Group(b.writeFactored(atoms, below)).To(-1, false)))
	} else if n := len(f.Layers); n > 0 && f.Layers[n-1].Op == form.Bracket && f.Layers[n-1].Power != 1 {
		inner = form.SumOf(b.writeFactored(atoms, above))
	}
	return b.wrapInLayers(atoms, f.Layers, inner)
}

func (b *breeder) wrapInLayers(atoms []*form.Factor, layers []sparse.Layer, inner form.Sum) form.Sum {
	for _, layer := range slices.Backward(layers) {
		outer := b.writeSum(atoms, layer.Terms)
		outer.First.Times(b.Call(layer.Op, inner).To(layer.Power, false))
		inner = outer
	}
	return inner
}

// writeSum returns a sum whose first term is the last of those given.
func (b *breeder) writeSum(atoms []*form.Factor, terms []sparse.Term) (s form.Sum) {
	for _, t := range terms {
		term := b.Free(t.Coef)
		for j, halves := range t.Product {
			if halves != 0 {
				term.Times(b.Group(b.TermOf(b.CloneFactor(atoms[j]))).To(float64(halves)/2, false))
			}
		}
		s.Add(term)
	}
	return s
}

// writeFactored returns a sum as a product times a polynomial.
func (b *breeder) writeFactored(atoms []*form.Factor, terms []sparse.Term) *form.Term {
	if len(terms) == 0 {
		return b.Fixed(0)
	}
	common := sparse.Term{Product: terms[0].Product, Coef: 1}
	for _, t := range terms {
		for j, halves := range t.Product {
			common.Product[j] = min(common.Product[j], halves)
		}
	}
	terms = slices.Clone(terms)
	for k := range terms {
		for j, halves := range common.Product {
			terms[k].Product[j] -= halves
		}
	}
	return b.writeSum(atoms, []sparse.Term{common}).First.Times(b.bracket(b.writeSum(atoms, terms)))
}
