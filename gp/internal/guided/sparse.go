package guided

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/sparse"
	"github.com/gpreg/gpreg/internal/form"
)

// Sparse regression.
const (
	sparseRows, leastSparseRows = 128, 16
	triesPerGeneration          = 4 // the first regressions are short, since their generation waits for them
	// While a law is likely, so many tasks have one sparse regression among them, or two if it seems to have poles.
	tasksPerSparse = 8
	// The median size of normal errors is 0.67 of their root mean square, and that of errors around poles far less.
	normalTails, poleTails = 0.55, 0.25

	sparseOffers, mostOfferedTerms = 3, 12
	// A series of more terms and more digits can pass for exact, and would end the search for the law that it imitates.
	shortSeries, seriesDigits = 4, 4
)

var sparseTries = span{8, 24}

// solvers are large, and few tasks need one.
var solvers = sync.Pool{New: func() any { return new(sparse.Solver) }}

func (s *Search) triesSparse(t *task) bool {
	return t.index%(tasksPerSparse/2) == 0 && s.status.Generations >= scoutsFirst && s.problem.CanScale()
}

// regressSparsely offers the archive sums and ratios of products, inside a few outer functions, that linear solves find.
func (s *Search) regressSparsely(ctx context.Context, w *worker, t *task) error {
	s.drawOwnRows(w, sparseRows)
	// Noisy data may follow a ratio too, so it gets a turn each time that the generations have doubled.
	isRareTurn := t.index == 0 && s.isAtDoubling()
	if w.rows.len() < leastSparseRows || len(t.found.Members) == 0 || !isRareTurn && !s.mayHideLaw(w, t) {
		return nil
	}
	w.selector.begin(t.found, &fewRowsPolicy)
	s.chooseSparsePool(w)
	atoms := w.chooseAtoms(t)
	solver := solvers.Get().(*sparse.Solver)
	defer solvers.Put(solver)
	rows := &w.rows.rows
	table := sparse.Table{Atoms: atoms.columns, Target: rows.Target, Weights: rows.Weights, Ops: w.ops, Start: atoms.start}
	tries := min(int(w.logUniform(sparseTries)), triesPerGeneration*s.status.Generations)
	found := solver.Search(ctx, table, tries, rand.New(&w.stream))
	if err := ctx.Err(); err != nil {
		return err
	}

	// Near a pole, float32 could not tell a law from a poor fit, so a law goes straight to float64.
	var laws, others []form.Packed
	for _, f := range found[:min(len(found), sparseOffers)] {
		if !f.IsSharp && f.Len() > shortSeries && (f.IsExact || f.Digits > seriesDigits) {
			continue
		}
		packed := form.Pack(nil, w.writeFormula(atoms.factors, &f))
		if f.IsExact {
			laws = append(laws, packed)
			if factors, isShorter := w.completePowers(atoms.factors, &f); isShorter {
				laws = append(laws, form.Pack(nil, w.writeFormula(factors, &f)))
			}
		} else if f.Len() <= mostOfferedTerms {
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

// mayHideLaw reports whether an exact law may be left for a task to find. That is unlikely if the target has few digits,
// or if the front is flat and the errors of its best form look normal on the worker's rows.
func (s *Search) mayHideLaw(w *worker, t *task) bool {
	best, _ := s.shortest()
	tails := normalTails
	switch isSecond := t.index%tasksPerSparse != 0; {
	case best == nil || s.problem.RoundingLoss() == 0 || isSecond && s.IsExact():
		return false
	case isSecond:
		tails = poleTails
	case !s.isAtNoise():
		return true
	}
	w.moveTo(&w.rows, t.found)
	errors := sizesOf(w.residualOf(w.Unpack(best.Form), sparseRows).errors)
	return errors.quantile(0.5) < tails*floats.Norm(errors, 2)/math.Sqrt(float64(len(errors)))
}
