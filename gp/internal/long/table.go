// Package long lets a search on a few rows profit from all the rows of a long table. A Table ranks formulas by their
// fit to many rows, and condenses those rows into a short table that holds the same evidence. Throughout, "many" is the
// long table or a large sample of it, and "few" is the rows of the short one.
package long

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/anova"
	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/diagnose"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// Table is many rows on a device. It serves one goroutine, and what it returns depends on the arguments alone.
type Table struct {
	many, few *problem.Problem
	backend   *backend.Backend
	checker   *diagnose.Checker

	sample   batch.Sample
	features []int // that the sample holds
	compiler form.Compiler
	arena    form.Arena

	// The bins of each column of many and of few, once Condense has needed them.
	manyCodes, fewCodes []anova.Codes
}

// New takes two problems with the same columns and scales. Those of few are the rows of the condensed table.
func New(many, few *problem.Problem, b *backend.Backend) *Table {
	t := &Table{many: many, few: few, backend: b, checker: diagnose.NewChecker(few)}
	t.compiler.Macros = many.Macros
	many.Prepare(&t.arena)
	return t
}

// Close frees the rows on the device.
func (t *Table) Close() {
	if t.sample != nil {
		t.sample.Release()
	}
	t.sample, t.features = nil, nil
}

// hold makes sure that the device has some features. It gets all those of a narrow table at once.
func (t *Table) hold(features []int) (err error) {
	const narrowTable = 16
	if t.sample != nil && !slices.ContainsFunc(features, func(j int) bool { return !slices.Contains(t.features, j) }) {
		return nil
	} else if len(t.many.Features) <= narrowTable {
		features = t.many.All()
	}
	features = slices.Concat(features, t.features, t.many.Named())
	t.Close()
	p := t.many.Only(features)
	rows := p.HeldRows()
	for _, column := range append(slices.Clip(p.Features), p.Target) {
		rows.Scales = append(rows.Scales, column.Scale)
	}
	if t.sample, err = t.backend.Load(rows); err == nil {
		t.features, t.compiler.Slots = features, rows.Slots()
	}
	return err
}

// Leader is a formula that has been fitted to a table's many rows. Checkpoints store its fields by name.
type Leader struct {
	archive.Finalist
	Length float64 // of its description
}

// Fit fits some finalists to the many rows. It returns those that have a value on each, the shortest description first.
func (t *Table) Fit(ctx context.Context, finalists []archive.Finalist) (leaders []Leader, err error) {
	const steps, tries, toleranceNats = 8, 3, 0.25
	var features []int
	for _, f := range finalists {
		features = f.AppendVariables(features)
	}
	if err := t.hold(features); err != nil {
		return nil, err
	}
	t.arena.Release(form.Mark{})
	p, fitter := t.many, tune.Fitter{Compiler: t.compiler}
	fitter.Effort = batch.Effort{Steps: steps, Tries: tries, Tolerance: 2 * toleranceNats / float64(p.DistinctRows)}
	var sums []form.Sum
	for _, f := range finalists {
		// A form must not lead by saving a number that it will have to pay for in the end.
		s := t.arena.Unpack(f.Form)
		if polish.Loosen(p, &s, f.Loss); fitter.Add(s, math.Inf(1)) {
			sums = append(sums, s)
		}
	}
	if err := t.sample.Fit(ctx, &fitter.Fits); err != nil {
		return nil, err
	}
	squares := float64(p.Rows()) * math.Pow(p.Target.Deviation*p.Target.Scale.Factor, 2)
	for i, s := range sums {
		if loss := fitter.Apply(i) / squares; loss < math.Inf(1) {
			leaders = append(leaders, Leader{archive.Finalist{Form: form.Pack(nil, s), Loss: loss}, t.length(s, loss)})
		}
	}
	slices.SortStableFunc(leaders, ByLength)
	return leaders, nil
}

// ByLength orders leaders, the best first.
func ByLength(a, b Leader) int { return cmp.Compare(a.Length, b.Length) }

// length prices a form as the final choice will, which asks more of an approximation than of a law.
func (t *Table) length(s form.Sum, loss float64) float64 {
	p, written := t.many, t.written(s)
	f, share := criterion.Formula{Measures: p.Measure(s), WaveNats: t.few.WaveNats(written)}, p.Share(loss)
	_, f.Extra = p.Rules.Price(p.Style(false).Tree(s))
	if p.Template == nil {
		f.Tangle = form.Tangle(s)
	}
	checker := t.checker
	if few := t.few.Narrowed(written.Tree.AppendVariables(nil, len(p.Features))); few != t.few {
		checker = diagnose.NewChecker(few)
	}
	f.IsUnsound = !checker.IsSound(written, criterion.MayBeLaw(f.Size, share))
	return p.Criterion().Length(f, criterion.Even(share, p.DistinctRows))
}

// written returns a form in the user's units.
func (t *Table) written(s form.Sum) problem.Fitted {
	return problem.Fitted{Tree: t.many.Unscale(t.many.Style(false).Tree(s))}
}
