package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/formulas/model"
)

// validationFlags name rows that test a fit, and have no part in it.
type validationFlags struct {
	share           float64
	split, testFile string
}

func (f *validationFlags) register(cmd *cobra.Command, group *string) {
	cmd.Flags().Func("holdout", "test on this `SHARE` of the rows, such as 0.2, and fit the rest", func(text string) error {
		if f.share = numberOr(text, math.NaN()); !(f.share > 0 && f.share < 1) {
			return errors.New("use a share between 0 and 1, such as 0.2")
		}
		return nil
	})
	cmd.Flags().Func("split", "hold out `ROWS` that are random (the default), last, or whole groups, as in group:COLUMN", func(text string) error {
		column, isGroup := strings.CutPrefix(text, "group:")
		if f.split, *group = text, ""; isGroup && column != "" {
			*group = column
		} else if text != "random" && text != "last" {
			return errors.New("use random, last or group:COLUMN")
		}
		return nil
	})
	cmd.Flags().StringVar(&f.testFile, "test", "", "test on the rows of this `FILE`")
	complete(cmd, "holdout")
	complete(cmd, "split", "random", "last", "group:")
}

func (f *validationFlags) check(data string) error {
	switch {
	case f.share != 0 && f.testFile != "":
		return errors.New("--holdout and --test both give rows to test on; use one")
	case f.share == 0 && f.split != "":
		return errors.New("--split would have no effect; add --holdout 0.2")
	case f.testFile == "-" && data == "-":
		return errors.New("DATA and --test cannot both be standard input; name a file for one")
	}
	return nil
}

// holdOut gives t its rows to test on, if any are asked for.
func (f *validationFlags) holdOut(ctx context.Context, streams *streams, t *training, seed uint64) (err error) {
	switch {
	case f.share != 0:
		t.held, err = t.HoldOut(f.share, f.split == "last", seed)
	case f.testFile != "":
		err = f.readTest(ctx, streams, t)
	}
	return err
}

func (f *validationFlags) readTest(ctx context.Context, streams *streams, t *training) error {
	// It is read as predict would read it, since it need not be laid out as the first file is.
	var files fileFlags
	reader, closeData, err := files.openFor(ctx, streams, f.testFile, &model.Model{Target: t.TargetName, Variables: t.Variables, Reading: *t.Recipe})
	if err != nil {
		return fmt.Errorf("--test: %w", err)
	}
	defer closeData()
	if t.held, err = t.read(ctx, t.Recipe, reader, t.Variables); err != nil {
		return fmt.Errorf("--test: %w", err)
	}
	t.testFile = reader.Name()
	t.held.DoubtPercents(t.ranges())
	if t.dropWeightless(t.held); t.aim.Time != "" {
		if _, _, err = t.takeRates(t.held, t.testFile); err != nil {
			return fmt.Errorf("--test: %w", err)
		}
	}
	t.Warnings = append(t.Warnings, t.aboutTest(t.held.Warnings)...)
	return nil
}

// aboutTest marks warnings as those of the file of --test.
func (t *training) aboutTest(warnings []model.Warning) (marked []model.Warning) {
	for _, warning := range warnings {
		marked = append(marked, model.Warning{Code: "test_" + warning.Code, Message: "in " + t.testFile + ", " + warning.Message})
	}
	return marked
}

// doubtTest warns of a best formula that does much worse on the held-out rows.
func doubtTest(m *model.Model) []model.Warning {
	const nearlyExact = 1 - 1e-9 // as R2, beyond which errors are only rounding
	best, test := m.Best, m.Best.Test
	switch {
	case test == nil:
		return nil
	case test.Rows == 0:
		return []model.Warning{{Code: "undefined_test_rows", Message: "every held-out row lacks a variable of the best formula, so it has no test error; test on more rows"}}
	case math.IsNaN(float64(test.RMSE)):
		return []model.Warning{{Code: "undefined_test_rows", Message: "the best formula has no value on some held-out rows, so it has no test error; take a smaller one of the front, or fit rows that cover them"}}
	case best.Loss != nil || best.ReducedChi2 != nil || test.R2 > nearlyExact:
		// The RMSE is not what was fitted, and an outlier may lie on either side.
		return nil
	}
	fitted, tested, rows := float64(best.RMSE), float64(test.RMSE), float64(min(test.Rows, m.Rows))
	if n := m.Noise; n != nil && n.IsInferred && n.Scatter != nil {
		// Strays and growth would decide the RMSE by where they happen to fall.
		if fitted, tested = n.Deviation, n.TestDeviation; n.Drift > 0 || n.Shared > 0 {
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
	return []model.Warning{{Code: "overfit", Message: "the best formula does much worse on the held-out rows (" + comparison +
		"), so it has fitted noise or they differ in kind; try a smaller formula, or more rows"}}
}
