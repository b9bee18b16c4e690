package regression

import (
	"context"
	"fmt"
	"math"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
)

// holdOut sets aside the rows to test on, if any are asked for.
func (p *Problem) holdOut(ctx context.Context) (err error) {
	switch o := p.options; {
	case o.Holdout != 0:
		p.held, err = p.rows.HoldOut(o.Holdout, o.HoldsOutLast, o.Search.Seed)
	case o.Test != nil:
		if err = p.readTest(ctx, o.Test); err != nil {
			err = fmt.Errorf("--test: %w", err)
		}
	}
	return err
}

// readTest reads a file as predict would, since it need not be laid out as the training file is.
func (p *Problem) readTest(ctx context.Context, test *Source) error {
	like := &model.Model{Target: p.rows.TargetName, Variables: p.readVariables(), Reading: *p.rows.Recipe}
	reader, closeAll, err := test.NewReader(like, datasets.Options{}, nil)
	if err != nil {
		return err
	}
	defer closeAll()
	p.held, err = recipe.ReadWithGaps(ctx, p.rows.Recipe, reader, p.readTargets(), p.readVariables(), p.spec.Auxiliary)
	if err != nil {
		return err
	}
	p.held.WarnOfPercents(p.ranges())
	err = p.transform(p.held, test.label())
	p.rows.Warnings = append(p.rows.Warnings, aboutTest(test, p.held.Warnings)...)
	return err
}

// aboutTest marks warnings as those of the test file.
func aboutTest(test *Source, warnings []model.Warning) (marked []model.Warning) {
	for _, w := range warnings {
		marked = append(marked, model.Warning{Code: "test_" + w.Code, Message: "in " + test.label() + ", " + w.Message})
	}
	return marked
}

// checkSplit runs a check on the training rows, and then on any held-out ones.
func (p *Problem) checkSplit(s *split, check func(rows *recipe.Data, fileName string) error) error {
	if err := check(s.rows, p.source.label()); err != nil || s.held == nil || len(s.held.Target) == 0 {
		return err
	}
	if p.options.Test == nil {
		return check(s.held, p.source.label())
	}
	if err := check(s.held, p.options.Test.label()); err != nil {
		return fmt.Errorf("--test: %w", err)
	}
	return nil
}

// noRowsOf is the error for a group or a class whose rows were all left out or held out.
func (p *Problem) noRowsOf(noun, name string) error {
	return p.errorf("no row of the %s %.40q is left to be fitted; add rows, hold out fewer, or leave it out with --where",
		noun, name)
}

// checkOverfit warns of a best formula that does much worse on the held-out rows.
func checkOverfit(m *model.Model) []model.Warning {
	const nearlyExact = 1 - 1e-9 // as R2, beyond which errors are only rounding
	best, test := m.Best, m.Best.Test
	switch {
	case test == nil:
		return nil
	case test.Rows == 0:
		return warningf("undefined_test_rows",
			"every held-out row lacks a variable of the best formula, so it has no test error; test on more rows")
	case math.IsNaN(float64(test.RMSE)):
		return warningf("undefined_test_rows", "the best formula has no value on some held-out rows, so it has no test error; "+
			"take a smaller one of the front, or fit rows that cover them")
	case best.Loss != nil || best.ReducedChi2 != nil || test.R2 > nearlyExact:
		// The RMSE is not what was fitted, and an outlier may lie on either side.
		return nil
	}
	fitted, tested, rows := float64(best.RMSE), float64(test.RMSE), float64(min(test.Rows, m.Rows))
	if n := m.Noise; n != nil && n.IsInferred && n.Scatter != nil {
		// Outliers and errors that grow with the value would decide the RMSE by where they happen to fall.
		fitted, tested = n.Deviation, n.TestDeviation
		if n.Drift > 0 || n.Shared > 0 {
			rows *= n.Freedom / float64(m.Rows)
		}
	}
	// A few independent rows can differ this much by chance.
	if allowed := 1.3 + 3/math.Sqrt(rows); !(tested > allowed*fitted) {
		return nil
	}
	comparison := fmt.Sprintf("rmse %.3g against %.3g", test.RMSE, best.RMSE)
	if fitted > 0 && fitted != float64(best.RMSE) {
		comparison = fmt.Sprintf("its errors there are %s times as large", roughly(tested/fitted))
	}
	return warningf("overfit", "the best formula does much worse on the held-out rows (%s), "+
		"so it has fitted noise or they differ in kind; try a smaller formula, or more rows", comparison)
}
