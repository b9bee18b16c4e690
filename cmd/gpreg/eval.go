package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/gp"
)

type evalOptions struct {
	resultFlags
	columns       columnFlags
	constants     constantFlags
	refit         bool
	pick          int
	formula, data string
}

func newEvalCommand(streams *streams) *cobra.Command {
	var options evalOptions
	cmd := &cobra.Command{
		Use:   "eval FORMULA DATA",
		Short: "Score a formula or a saved model, and tune its constants",
		Long: `Score a formula on a table. FORMULA is text that names the columns as fit
does, or the file of a saved model. DATA or a model may be - for standard input.

--refit tunes the constants by least squares, and gives their standard errors.
It tunes those that --constant names or, if there are none, the formula's own
numbers, except pi and whole or half exponents.`,
		Example: `  gpreg eval '2*pi*sqrt(length_m/9.81)' data.csv --target period
  gpreg eval 'Vmax*S/(Km+S)' rates.csv --refit --constant Vmax=1 --constant Km=1
  gpreg eval model.json new.csv --refit -o tuned.json`,
		Args: arguments("FORMULA", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.formula, options.data = args[0], args[1]
			return runEval(cmd.Context(), streams, &options)
		},
	}
	cmd.SetFlagErrorFunc(explainLeadingSign)
	options.resultFlags.register(cmd)
	options.columns.registerRows(cmd, "a model's own, or the last numeric column", 1)
	options.constants.register(cmd)
	cmd.Flags().BoolVar(&options.refit, "refit", false, "tune the constants")
	countFlag(cmd, &options.pick, "pick", "use a model's formula of this `SIZE` in place of its best")
	groupFlags(cmd, flagGroup{"Common flags", "target refit constant set output format"}, flagGroup{"Columns", "where derive missing categories names"}, fileGroup)
	return cmd
}

func runEval(ctx context.Context, streams *streams, options *evalOptions) error {
	if options.formula == "-" && options.data == "-" {
		return usagef("a model and DATA cannot both be standard input; name a file for one")
	}
	// The result holds one formula, so saving it over a model would lose that model's front.
	file, err := options.destination(streams.stat(options.data), streams.stat(options.formula))
	if err != nil {
		return err
	}
	s, err := options.load(ctx, streams)
	if err != nil {
		return err
	}
	verb := "Predicting"
	if options.refit {
		verb = "Fitting"
	}
	for _, note := range s.notes(verb) {
		options.notef(streams, "%s", note)
	}
	var result *evaluation
	if options.refit {
		result, err = refit(ctx, s)
	} else {
		if len(options.constants.tuned) > 0 {
			options.notef(streams, "The constants are at their starting values; add --refit to tune them.")
		}
		result, err = score(s)
	}
	if err != nil {
		return err
	}
	streams.warn(result.Warnings)
	return saveAndPrint(file, result, func() error { return options.print(streams, result.report()) })
}

func score(s *subject) (*evaluation, error) {
	scored, err := gp.Evaluate(s.numbers(), withValues(s.formula, len(s.Variables), slices.Concat(s.fixed, s.tuned)))
	if undefined, ok := errors.AsType[*gp.UndefinedError](err); ok {
		message := "the formula has " + s.describe(undefined) + ", so it has no rmse or r2"
		return newEvaluation(s, scored, nil, gp.Warning{Code: "undefined_rows", Message: message}), nil
	} else if err != nil {
		return nil, err
	}
	return newEvaluation(s, scored, nil), nil
}

func refit(ctx context.Context, s *subject) (*evaluation, error) {
	formula, constants, remedy := s.formula, s.tuned, "give --constant a start where it has one"
	if len(constants) == 0 {
		// The numbers are named while the fixed constants are still variables, and go after them.
		first := len(s.Variables) + len(s.fixed)
		taken := slices.Concat(s.taken, constantNames(s.fixed))
		if formula, constants = nameNumbers(formula, first, taken); len(constants) == 0 {
			return nil, errors.New("the formula has no number for --refit to tune; add one, as in 1*x, or name one with --constant")
		}
		remedy = "change its numbers so that it has one"
	}
	formula = withValues(formula, len(s.Variables), s.fixed)
	tuned, err := gp.Refit(ctx, s.numbers(), formula, constants)
	if undefined, ok := errors.AsType[*gp.UndefinedError](err); ok {
		return nil, fmt.Errorf("at its starting values the formula has %s; %s, or leave those rows out with --where", s.describe(undefined), remedy)
	} else if err != nil {
		return nil, err
	}
	return newEvaluation(s, tuned.Formula, s.newTuning(tuned, formula), tuned.Warnings...), nil
}
