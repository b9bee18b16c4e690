package main

import (
	"context"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
)

type predictOptions struct {
	fileFlags
	model, data      string
	pick             int
	keep             []string
	noHeader, strict bool
}

func newPredictCommand(streams *streams) *cobra.Command {
	var options predictOptions
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Apply a saved model to a table",
		Long: `Apply a model saved by fit or eval, and print CSV with a prediction per row.
DATA needs the columns that the formula uses, by name and in any order. A row
that cannot be predicted, as when a value is missing, gives an empty cell.

MODEL or DATA may be - for standard input.`,
		Example: `  gpreg predict model.json new.csv > predictions.csv
  gpreg predict model.json new.xlsx --keep timestamp --strict`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.model, options.data = args[0], args[1]
			return runPredict(cmd.Context(), streams, &options)
		},
	}
	countFlag(cmd, &options.pick, "pick", "use the formula of this `SIZE` in place of the best")
	cmd.Flags().StringSliceVar(&options.keep, "keep", nil, "copy these `COLUMNS` before the prediction, separated by commas")
	cmd.Flags().BoolVar(&options.strict, "strict", false, "fail at a row that cannot be predicted")
	cmd.Flags().BoolVar(&options.noHeader, "no-header", false, "leave out the names of the columns")
	completeList(cmd, "keep", columnsToComplete(1))
	options.fileFlags.register(cmd)
	groupFlags(cmd, flagGroup{"Common flags", "keep strict pick no-header"}, flagGroup{"Columns", "missing names"}, fileGroup)
	return cmd
}

func runPredict(ctx context.Context, streams *streams, options *predictOptions) error {
	if options.model == "-" && options.data == "-" {
		return usagef("MODEL and DATA cannot both be standard input; name a file for one")
	}
	saved, formula, err := loadModel(ctx, streams, options.model, options.pick)
	if err != nil {
		return err
	}
	reader, closeData, err := options.openFor(ctx, streams, options.data, saved)
	if err != nil {
		return err
	}
	defer closeData()
	out := predictionWriter{out: streams.out, wantsHeader: !options.noHeader}
	var keep []int
	for _, name := range options.keep {
		column, err := recipe.Find(reader, name)
		if err != nil {
			return fmt.Errorf("--keep: %w", err)
		}
		keep = append(keep, column)
	}

	rows, empty, excluded, firstEmpty := 0, 0, 0, ""
	for batch, err := range saved.Predict(ctx, formula, reader, keep...) {
		if err != nil {
			return err
		}
		for row, value := range batch.Values {
			if !math.IsNaN(value) {
				continue
			}
			if empty++; empty == 1 {
				line, reason := batch.Explain(row)
				firstEmpty = fmt.Sprintf("line %d: %s", line, reason)
			}
			if options.strict {
				return fmt.Errorf("%s: %s; correct the row, or leave out --strict to get an empty cell", reader.Name(), firstEmpty)
			}
		}
		if err := out.write(batch); err != nil {
			return err
		}
		rows, excluded = rows+len(batch.Values), excluded+batch.Excluded
	}
	for _, note := range recipe.Skipped(reader) {
		streams.notef("%s", note)
	}
	if excluded > 0 {
		streams.notef("The model was fitted only where %s, which is not so in %d of %s.", saved.Reading.Where, excluded, plural(rows, "row"))
	}
	if empty > 0 {
		streams.notef("There is no prediction for %d of %s, and those cells are empty. The first is %s.", empty, plural(rows, "row"), firstEmpty)
	}
	return nil
}

// loadModel returns a model with its formula of that size, or its best for size 0.
func loadModel(ctx context.Context, streams *streams, path string, size int) (*model.Model, model.Formula, error) {
	file, err := streams.open(ctx, path)
	if err != nil {
		return nil, model.Formula{}, err
	}
	defer file.Close()
	saved, err := model.Read(file.name, file)
	if err != nil {
		return nil, model.Formula{}, err
	}
	if size == 0 {
		return saved, saved.Best, nil
	}
	formula, err := saved.Pick(size)
	if err != nil {
		err = fmt.Errorf("--pick: %s: %w", file.name, err)
	}
	return saved, formula, err
}
