package describe

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/export"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/spell"
	"github.com/gpreg/gpreg/tree"
)

// Rounding says what rounding costs each formula of an export: on the reader's rows, or by an estimate if that is nil.
func Rounding(ctx context.Context, saved *model.Model, formula model.Formula, o export.Options, reader *datasets.Reader) (
	notes []string, err error) {
	if saved.Targets != nil || saved.Classes != nil || saved.Time != "" || formula.PerGroup != nil {
		return []string{"The cost of rounding is not measured for several targets, classes, rates or groups."}, nil
	}
	written := []model.Formula{formula}
	if o.Front && len(saved.Front) > 0 {
		written = saved.Front
	}
	var columns [][]float64
	var target []float64
	if reader != nil {
		if columns, target, err = readVariables(ctx, saved, written, reader); err != nil {
			return nil, err
		}
	}
	for _, formula := range written {
		subject := "Rounding to " + spell.Plural(o.Digits, "digit")
		if len(written) > 1 {
			subject = fmt.Sprintf("Size %d: rounding", formula.Size)
		}
		cost, err := export.RoundingCost(saved, formula, o.Digits, columns, target)
		if errors.Is(err, export.ErrNoRanges) {
			return []string{fmt.Sprintf("The cost of rounding is unknown, since %v; measure it with --data FILE.", err)}, nil
		} else if err != nil {
			return nil, err
		}
		notes = append(notes, subject+" "+describeCost(cost, formula, reader, target != nil)+".")
	}
	return notes, nil
}

func describeCost(cost export.Cost, formula model.Formula, reader *datasets.Reader, hasTarget bool) (text string) {
	place := "the training ranges"
	if reader != nil {
		place = spell.Plural(cost.Rows, "row") + " of " + reader.Name()
	}
	change := fmt.Sprintf("moves predictions by %.2g (RMS), and by %.2g at most", cost.Typical, cost.Largest)
	switch rmse := float64(formula.RMSE); {
	case cost.IsExact:
		return "changes no constant"
	case cost.Rows == 0:
		return "has an unknown cost, since the formula had no value where it was tried"
	case cost.Lost == cost.Rows:
		return "leaves the formula with no value on " + place + "; keep more digits"
	case hasTarget:
		text = fmt.Sprintf("takes the RMSE from %.6g to %.6g on %s; it %s", cost.RMSEBefore, cost.RMSEAfter, place, change)
	case reader != nil:
		text = change + ", on " + place
	case math.IsNaN(rmse):
		text = change + ", as estimated over " + place
	default:
		text = fmt.Sprintf("%s, as estimated over %s; the RMSE was %.3g", change, place, rmse)
	}
	if cost.Lost > 0 {
		text += fmt.Sprintf(". Besides, %.2g%% of the predictions lose their value", 100*float64(cost.Lost)/float64(cost.Rows))
	}
	return text
}

// readVariables returns the variables that some formulas use, indexed as the model's, and the target if the file has it.
func readVariables(ctx context.Context, saved *model.Model, written []model.Formula, reader *datasets.Reader) (
	columns [][]float64, target []float64, err error) {
	var trees []tree.Tree
	for _, formula := range written {
		parsed, err := saved.Tree(formula)
		if err != nil {
			return nil, nil, err
		}
		trees = append(trees, parsed)
	}
	used := recipe.DropUnused(saved.Variables, trees...)
	columns = make([][]float64, len(saved.Variables))
	gather := func(values [][]float64) {
		for j, v := range used {
			at := slices.Index(saved.Variables, v)
			columns[at] = append(columns[at], values[j]...)
		}
	}
	_, lacksTarget := reader.Find(saved.Target)
	if lacksTarget == nil || recipe.IsDerived(&saved.Reading, saved.Target) {
		data, err := recipe.Read(ctx, &saved.Reading, reader, saved.Target, used)
		if err != nil {
			return nil, nil, err
		}
		gather(data.Features)
		return columns, data.Target, nil
	}
	for batch, err := range recipe.Stream(ctx, &saved.Reading, reader, used, nil) {
		if err != nil {
			return nil, nil, err
		}
		gather(batch.Values)
	}
	return columns, nil, nil
}
