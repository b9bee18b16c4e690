package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/describe"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/outfile"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/regression"
)

type evalOptions struct {
	resultFlags
	asked         regression.EvalOptions
	formula, data string
	views         viewFlags
}

func newEvalCommand(streams *streams) *cobra.Command {
	var options evalOptions
	cmd := &cobra.Command{
		Use:   "eval FORMULA DATA",
		Short: "Score a formula or a saved model, and fit its constants",
		Long: `Score a formula on a table. FORMULA is text that names the columns as fit
does, or the file of a saved model. DATA or a model may be - for standard input.

--refit fits the constants, and gives their standard errors. It needs no
starting values. The constants are those that --constant declares or, without
that flag, the names that are not columns. If there are no such names, it fits
the formula's numbers, except pi, whole or half exponents, and the 0 of a hinge.

With --ode, FORMULA may be differential equations, separated by ;. Each is
written x' = ..., dx/dt = ... or x'' = ..., and they are fitted together to the
trajectory. A state need not have been measured. Initial values are fitted too,
unless you give them, as in x(0) = 1.`,
		Example: `  gpreg eval '2*pi*sqrt(length_m/9.81)' data.csv --target period
  gpreg eval 'Vmax*S/(Km+S)' rates.csv --refit --plot fit.svg
  gpreg eval 'A*exp(-k*t)' decay.csv --refit --constant A --constant k=:0:
  gpreg eval "S' = -b*S*I; I' = b*S*I - g*I" cases.csv --ode day --refit
  gpreg eval model.json new.csv --refit -o tuned.json`,
		Args: arguments("FORMULA", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.formula, options.data = args[0], args[1]
			return runEval(cmd.Context(), streams, &options)
		},
	}
	cmd.SetFlagErrorFunc(explainLeadingSign)
	options.resultFlags.register(cmd)
	registerRows(cmd, &options.asked.Columns, ", or one of a model's several targets or classes",
		"a model's own, or the last numeric column", 1)
	constantFlags{&options.asked}.register(cmd)
	registerSpecification(cmd, &options.asked.Options, 1)
	cmd.Flag("ode").Usage = "take FORMULA for differential equations, with the time in this `COLUMN`"
	cmd.Flags().BoolVar(&options.asked.Refit, "refit", false, "fit the constants to the data")
	options.views.register(cmd)
	countFlag(cmd, &options.asked.Pick, "pick", "use a model's formula of this `SIZE` in place of its best")
	groupFlags(cmd, flagGroup{"Common flags", "target refit constant set output plot report format"}, specificationGroup(),
		flagGroup{"Formulas", "pick shared define units dimensionless-constants"},
		flagGroup{"Columns", "where derive missing categories names"}, fileGroup)
	return cmd
}

func runEval(ctx context.Context, streams *streams, options *evalOptions) error {
	if options.formula == "-" && options.data == "-" {
		return exit.Usagef("a model and DATA cannot both be standard input; name a file for one")
	}
	options.asked.Version = version()
	if err := options.asked.Validate(); err != nil {
		return err
	}
	files, err := outfile.NewSet(streams.process(), options.output, options.views.Views)
	if err != nil {
		return err
	}
	evaluation, err := options.load(ctx, streams)
	if err != nil {
		return err
	}
	options.noteAll(streams, evaluation.Notes())
	m, err := evaluation.Run(ctx)
	if err != nil {
		return err
	}
	options.noteModel(streams, m)
	result := describe.Evaluation(m, streams.outWidth)
	page := func() ([]byte, error) {
		return describe.EvalPage(ctx, streams.command, &evaluation.Problem, m, options.data == "-" || options.formula == "-")
	}
	picture := func(isForTerminal bool) (*plot.Picture, error) {
		return describe.Picture(ctx, &evaluation.Problem, m, isForTerminal)
	}
	return files.Finish(result.Document, options.views.renderers(page, picture), func() error {
		return options.printWithPicture(streams, result, picture)
	})
}

var (
	// No formula has an extension, or starts as a path does.
	surelyPath = regexp.MustCompile(`^(-$|\.*/|~)|\.[A-Za-z]{2,}$`)
	maybePath  = regexp.MustCompile(`^[\w./-]+$`)
)

// load reads FORMULA as text or as a model's file, and refuses one that could be either.
func (o *evalOptions) load(ctx context.Context, streams *streams) (*regression.Evaluation, error) {
	defer collectSooner()()
	info, data := streams.stat(o.formula), streams.source(ctx, o.data)
	isFile := info != nil && !info.IsDir()
	if surelyPath.MatchString(o.formula) || isFile && !o.mayBeFormula() {
		saved, _, err := loadModel(ctx, streams, o.formula, "", 0)
		if err != nil {
			return nil, err
		}
		return regression.PrepareModel(ctx, saved, infile.Name(o.formula), data, o.asked)
	}
	if isFile {
		return nil, exit.Usagef("%s is both a file and a formula; write ./%[1]s for the file, or '(%[1]s)' for the formula",
			o.formula)
	}
	evaluation, err := regression.PrepareFormula(ctx, o.formula, data, o.asked)
	switch {
	case errors.Is(err, formulas.ErrUnknownName) && maybePath.MatchString(o.formula) && strings.HasPrefix(err.Error(), "formula"):
		return nil, fmt.Errorf("no file is named %s, so it was read as the %w", o.formula, err)
	case err == nil && o.asked.Pick > 0:
		return nil, exit.Usagef("--pick chooses among the formulas of a saved model; leave it out")
	}
	return evaluation, err
}

// mayBeFormula reports whether FORMULA is one over the columns of DATA, as far as can be told without using up a pipe.
func (o *evalOptions) mayBeFormula() bool {
	names := slices.Concat(formulas.VariableNames(peekColumns(o.data, o.asked.Columns.Options)), o.asked.ConstantNames())
	definitions, _ := formulas.Define(o.asked.Search.Define)
	_, err := formulas.Vocabulary{Variables: names, Definitions: definitions}.Parse(o.formula)
	return err == nil
}
