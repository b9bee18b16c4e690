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
	atoms := s.chooseAtoms(w, t)
	solver := solvers.Get().(*sparse.Solver)
	defer solvers.Put(solver)
	rows := &w.rows.rows
	table := sparse.Table{Atoms: atoms.columns, Target: rows.Target, Weights: rows.Weights, Ops: w.ops, Start: atoms.start}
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
			if factors, isShorter := w.completePowers(atoms.factors, &f); isShorter {
				laws = append(laws, form.Pack(nil, w.writeFormula(factors, &f)))
			}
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
