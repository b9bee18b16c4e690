package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
)

type predictOptions struct {
	fileFlags
	quietFlag
	model, data, target         string
	pick                        int
	interval, band              *float64
	keep                        []string
	noHeader, strict, integrate bool
}

func newPredictCommand(streams *streams) *cobra.Command {
	var options predictOptions
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Apply a saved model to a table",
		Long: `Apply a model saved by fit or eval, and print CSV with a prediction per row.
DATA needs the columns that the formula uses, by name and in any order. A row
that cannot be predicted, as when a value is missing, gives an empty cell.
A model of several targets gives a column for each, and one of classes gives
the likeliest class and then the probabilities.

--interval bounds a new measurement, by the noise that the fit found and any
weight or error bar in DATA. --band bounds the true curve, or a probability.

MODEL or DATA may be - for standard input.`,
		Example: `  gpreg predict model.json new.csv > predictions.csv
  gpreg predict model.json new.xlsx --keep timestamp --strict
  gpreg predict model.json new.csv --interval 0.95 --band 0.95
  gpreg predict rates.json start.csv --integrate`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.model, options.data = args[0], args[1]
			return runPredict(cmd.Context(), streams, &options)
		},
	}
	countFlag(cmd, &options.pick, "pick", "use the formula of this `SIZE` in place of the best")
	partFlag(cmd, &options.target)
	cmd.Flags().BoolVar(&options.integrate, "integrate", false, "for a model of rates, print the states that follow from the first row")
	cmd.Flags().StringSliceVar(&options.keep, "keep", nil, "copy these `COLUMNS` before the prediction, separated by commas")
	numberFlag(cmd, &options.interval, "interval", "add the bounds that should hold this `SHARE` of new measurements, such as 0.95")
	numberFlag(cmd, &options.band, "band", "add the bounds that should hold the true curve in this `SHARE` of fits, such as 0.95")
	cmd.Flags().BoolVar(&options.strict, "strict", false, "fail at a row that cannot be predicted")
	cmd.Flags().BoolVar(&options.noHeader, "no-header", false, "leave out the names of the columns")
	completeList(cmd, "keep", columnsToComplete(1))
	options.quietFlag.register(cmd)
	options.fileFlags.register(cmd)
	groupFlags(cmd, flagGroup{"Common flags", "keep interval band strict pick target integrate no-header quiet"},
		flagGroup{"Columns", "missing names"}, fileGroup)
	return cmd
}

func runPredict(ctx context.Context, streams *streams, options *predictOptions) error {
	if options.model == "-" && options.data == "-" {
		return usagef("MODEL and DATA cannot both be standard input; name a file for one")
	}
	saved, formula, err := loadModel(ctx, streams, options.model, options.target, options.pick)
	if err != nil {
		return err
	}
	if options.integrate && saved.Time == "" {
		return usagef("--integrate is for a model from gpreg fit --ode; leave it out")
	} else if options.integrate && (options.keep != nil || options.interval != nil || options.band != nil || options.strict) {
		return usagef("--integrate takes no --keep, --interval, --band or --strict; leave those out")
	}
	out := predictionWriter{out: streams.out, wantsHeader: !options.noHeader}
	if err := out.nameColumns(saved, formula); err != nil {
		return err
	}
	if out.bounds, err = options.bounds(saved, formula); err != nil {
		return err
	}
	reader, closeData, err := options.openFor(ctx, streams, options.data, saved)
	if err != nil {
		return err
	}
	defer closeData()
	if options.integrate {
		return integrate(ctx, streams, saved, formula, reader, !options.noHeader)
	}
	var keep []int
	for _, name := range options.keep {
		column, err := recipe.Find(reader, name)
		if err != nil {
			return fmt.Errorf("--keep: %w", err)
		}
		keep = append(keep, column)
	}

	count := tally{outside: map[string]int{}}
	batches := saved.Predict(ctx, formula, reader, keep...)
	if options.interval != nil {
		batches = out.bounds[0].Predict(ctx, reader, keep...)
	}
	for batch, err := range batches {
		if err != nil {
			return err
		}
		if count.add(batch); options.strict && count.empty > 0 {
			return fmt.Errorf("%s: %s; correct the row, or leave out --strict to get an empty cell", reader.Name(), count.firstEmpty)
		}
		if err := out.write(batch); err != nil {
			return err
		}
	}
	for _, note := range append(recipe.Skipped(reader), count.notes(saved)...) {
		options.notef(streams, "%s", note)
	}
	if streams.warn(append(recipe.Doubts(reader), count.warnings...)); count.empty > 0 { // Part of the result is missing, which --quiet does not hide.
		streams.notef("There is no prediction for %d of %s, and those cells are empty. The first is %s.", count.empty, plural(count.rows, "row"), count.firstEmpty)
	}
	return nil
}

// bounds returns the interval and then the band, as far as they were asked for.
func (o *predictOptions) bounds(saved *model.Model, formula model.Formula) (all []bounds, err error) {
	for _, kind := range []struct {
		flag, prefix string
		share        *float64
		make         func(model.Formula, float64) (*model.Interval, error)
	}{{"--interval", "", o.interval, saved.NewInterval}, {"--band", "band_", o.band, saved.NewBand}} {
		if kind.share == nil {
			continue
		} else if !(*kind.share > 0 && *kind.share < 1) {
			return nil, usagef("%s must be between 0 and 1; for 95%%, write 0.95", kind.flag)
		}
		interval, err := kind.make(formula, *kind.share)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", kind.flag, err)
		}
		all = append(all, bounds{interval, kind.prefix})
	}
	return all, nil
}

func partFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVar(target, "target", "", "of a model's several targets or classes, use only the one of this `NAME`")
	complete(cmd, "target")
}

// loadModel returns a model, or its part for one target, with its formula of that size, or its best for size 0.
func loadModel(ctx context.Context, streams *streams, path, target string, size int) (*model.Model, model.Formula, error) {
	file, err := streams.open(ctx, path)
	if err != nil {
		return nil, model.Formula{}, err
	}
	defer file.Close()
	saved, err := model.Read(file.Name, file)
	if err != nil {
		return nil, model.Formula{}, err
	}
	return choose(saved, file.Name, target, size)
}

func choose(saved *model.Model, name, target string, size int) (_ *model.Model, formula model.Formula, err error) {
	if target != "" {
		if saved, err = partOf(saved, target); err != nil {
			return nil, formula, fmt.Errorf("--target: %s: %w", name, err)
		}
	}
	if size == 0 {
		return saved, saved.Best, nil
	}
	if formula, err = saved.Pick(size); err != nil {
		err = fmt.Errorf("--pick: %s: %w", name, err)
	}
	return saved, formula, err
}

// partOf is Model.Part for a name that may be in quotes.
func partOf(saved *model.Model, name string) (*model.Model, error) {
	if part, err := saved.Part(name); err == nil {
		return part, nil
	}
	return saved.Part(recipe.Unquote(name))
}
