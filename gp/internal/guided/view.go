package guided

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
)

// view is the features that a task may use, with their values on the rows that all tasks share.
type view struct {
	columns  columns
	archival sample // scores the archive
	precise  sample // confirms exact fits in float64
	probes   batch.Rows
}

func (s *Search) isWide() bool { return len(s.problem.Features) > problem.WideTable }

// drawSharedRows picks the rows that every view has.
func (s *Search) drawSharedRows() {
	p, r := s.problem, random{run.NewStream(s.rowSeed, -1, 0)}
	s.archivePicks, s.precisePicks = drawRows(p, &r, s.groups, archiveRows), drawRows(p, &r, s.groups, preciseRows)
	if s.groups == nil {
		s.archivePicks[0], s.precisePicks[0] = p.Cover(s.archivePicks[0], p.All()), p.Cover(s.precisePicks[0], p.All())
	}
}

func (s *Search) loadRows(v *view) error {
	v.archival.isArchival, v.precise.isArchival = true, true
	v.archival.fill(s.problem, &v.columns, s.archivePicks)
	v.precise.fill(s.problem, &v.columns, s.precisePicks)
	if err := v.precise.load(rpn.NewEvaluator(run.Double, s.backend.Pool), true); err != nil {
		return err
	}
	return v.archival.load(s.backend, s.isDouble())
}

// narrow gives a worker a view of its own for a task on a wide table: the features in use, some that screening
// picks, and some at random, since a feature may matter only together with another.
func (s *Search) narrow(w *worker, t *task) error {
	random := problem.Draw(len(s.problem.Features), screenedFeatures, w.below)
	w.view, w.own.columns = &w.own, s.columns
	w.own.columns.hold(slices.Concat(t.features, s.archive.variables(), s.problem.Named(), s.promising(), random))
	w.probes.Load(drawProbes(s.problem, &w.own.columns))
	return s.loadRows(&w.own)
}

// screen returns the features that correlate most with the residual of the best form. Done in each generation, this is
// Fan and Lv's iterative sure independence screening.
func (s *Search) screen() []int {
	p, rows := s.problem, slices.Concat(s.archivePicks...)
	residuals, weights := loss.Gather(p.Target.Values, rows), loss.Gather(p.Weights, rows)
	if best, _ := s.shortest(); best != nil {
		var arena form.Arena
		p.Prepare(&arena)
		values := p.Predict(problem.Fitted{Tree: p.Unscale(p.Style(false).Tree(arena.Unpack(best.Form)))})
		for i, row := range rows {
			residuals[i] -= values[row]
		}
	}
	strengths, order, x := make([]float64, len(p.Features)), make([]int, len(p.Features)), make([]float64, len(rows))
	for j := range order {
		p.Gather(x, j, rows)
		order[j], strengths[j] = j, math.Abs(stat.Correlation(x, residuals, weights))
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(strengths[b], strengths[a]) }) // NaN comes last.
	return order[:screenedFeatures]
}
