package main

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
)

type predictOptions struct {
	model, data string
	pick        int
	noHeader    bool
}

func newPredictCommand(streams *streams) *cobra.Command {
	var options predictOptions
	cmd := &cobra.Command{
		Use:   "predict MODEL DATA",
		Short: "Apply a saved model to a CSV file",
		Long: `Apply a model saved by fit or eval, and print CSV with a prediction per row.
DATA needs the columns that the formula uses, by name and in any order. A row
where the formula has no value, as in log(-1), gives an empty cell.

MODEL or DATA may be - for standard input.`,
		Example: `  gpreg predict model.json new.csv > predictions.csv
  gpreg predict model.json new.csv --pick 7`,
		Args: arguments("MODEL", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.model, options.data = args[0], args[1]
			return runPredict(cmd.Context(), streams, &options)
		},
	}
	countFlag(cmd, &options.pick, "pick", "use the formula of this `SIZE` in place of the best")
	cmd.Flags().BoolVar(&options.noHeader, "no-header", false, "leave out the name of the column")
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
	file, err := streams.open(ctx, options.data)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := datasets.NewReader(file.name, file)
	if err != nil {
		return err
	}
	defer collectSooner()()
	predictions, err := saved.Predict(ctx, formula, reader)
	if err != nil {
		return err
	}
	empty, err := writePredictions(streams.out, predictions, !options.noHeader)
	if empty > 0 {
		streams.notef("The formula has no value on %d of %s; those cells are empty.", empty, plural(len(predictions), "row"))
	}
	return err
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

// writePredictions uses no CSV writer, which would give a lone empty cell as a
// blank line. Readers skip those, and every later row would move up.
func writePredictions(w io.Writer, predictions []float64, withHeader bool) (empty int, err error) {
	out := bufio.NewWriter(w)
	if withHeader {
		fmt.Fprintln(out, "prediction")
	}
	for _, prediction := range predictions {
		cell := number(prediction).String()
		if cell == "" {
			cell = `""`
			empty++
		}
		fmt.Fprintln(out, cell)
	}
	return empty, out.Flush()
}
