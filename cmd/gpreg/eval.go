package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/outfile"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/tree"
)

type evalOptions struct {
	resultFlags
	columns       columnFlags
	constants     constantFlags
	aim           aimFlags
	refit         bool
	pick          int
	formula, data string
	report        string
}

func newEvalCommand(streams *streams) *cobra.Command {
	var options evalOptions
	cmd := &cobra.Command{
		Use:   "eval FORMULA DATA",
		Short: "Score a formula or a saved model, and tune its constants",
		Long: `Score a formula on a table. FORMULA is text that names the columns as fit
does, or the file of a saved model. DATA or a model may be - for standard input.

--refit tunes the constants to the loss, and gives their standard errors. It
needs no starting values. It tunes those that --constant names or else the
names that are not columns. If there are none, it tunes the formula's own
numbers, except pi and whole or half exponents.`,
		Example: `  gpreg eval '2*pi*sqrt(length_m/9.81)' data.csv --target period
  gpreg eval 'Vmax*S/(Km+S)' rates.csv --refit --report fit.html
  gpreg eval 'A*exp(-k*t)' decay.csv --refit --constant A --constant k=:0:
  gpreg eval model.json new.csv --refit -o tuned.json`,
		Args: arguments("FORMULA", "DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.formula, options.data = args[0], args[1]
			return runEval(cmd.Context(), streams, &options)
		},
	}
	cmd.SetFlagErrorFunc(explainLeadingSign)
	options.resultFlags.register(cmd)
	options.columns.registerRows(cmd, ", or one of a model's several targets or classes", "a model's own, or the last numeric column", 1)
	options.constants.register(cmd)
	options.aim.register(cmd, &options.columns.Duties, 1)
	cmd.Flags().BoolVar(&options.refit, "refit", false, "tune the constants")
	reportFlag(cmd, &options.report)
	countFlag(cmd, &options.pick, "pick", "use a model's formula of this `SIZE` in place of its best")
	groupFlags(cmd, flagGroup{"Common flags", "target refit constant set output report format"}, aimGroup,
		flagGroup{"Formulas", "pick shared define units dimensionless-constants"}, flagGroup{"Columns", "where derive missing categories names"}, fileGroup)
	return cmd
}

func runEval(ctx context.Context, streams *streams, options *evalOptions) error {
	if options.formula == "-" && options.data == "-" {
		return usagef("a model and DATA cannot both be standard input; name a file for one")
	}
	if err := options.aim.check(); err != nil {
		return err
	}
	for _, c := range options.constants.tuned {
		if !options.refit && math.IsNaN(c.Value) {
			return usagef("the constant %s has no value; add --refit to find one, or write --constant %[1]s=VALUE", c.Name)
		}
	}
	files, err := outfile.NewSet(streams.process(), options.output, options.report)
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
	for _, note := range append(s.notes(verb), s.remarks...) {
		options.notef(streams, "%s", note)
	}
	if !options.refit && len(options.constants.tuned) > 0 {
		options.notef(streams, "The constants are at their starting values; add --refit to tune them.")
	}
	parts, best := make([]*model.Model, len(s.claims)), make([]gp.Formula, len(s.claims))
	for i := range s.claims {
		if parts[i], best[i], err = s.evaluate(ctx, i, options); err != nil {
			return err
		}
	}
	result := newEvaluation(s.join(ctx, parts, best))
	options.noteNoise(streams, result.Model)
	streams.warn(result.Warnings)
	page := func() ([]byte, error) { return evalPage(streams.command, &s.training, result.Model, options) }
	return files.Finish(result, page, func() error { return options.print(streams, result.report(streams.outWidth)) })
}

// evaluate scores or refits the formula for equation i.
func (s *subject) evaluate(ctx context.Context, i int, options *evalOptions) (*model.Model, gp.Formula, error) {
	s = s.of(i)
	c, data := s.claims[i], s.table(s.Data, i)
	data.Loss = cmp.Or(c.loss, data.Loss)
	symbolic, _ := withValues(c.formula, len(s.Variables), s.fixed)
	tuned, err := &gp.Refitted{Constants: c.tuned}, error(nil)
	if options.refit {
		if symbolic, tuned, err = s.refit(ctx, data, c, options.constants.shared); err != nil {
			return nil, gp.Formula{}, err
		}
	}
	written, groupNames := withValues(symbolic, len(s.Variables), tuned.Constants)
	f := gp.Formula{Tree: s.vocabulary().Definitions.Expand(written), Written: written, Curve: c.curve}
	for _, constant := range tuned.Constants {
		if constant.PerGroup != nil {
			f.PerGroup = append(f.PerGroup, constant.PerGroup)
		}
	}
	warnings := tuned.Warnings
	f, err = gp.Evaluate(data, f)
	if undefined, ok := errors.AsType[*gp.UndefinedError](err); ok {
		warnings = append(warnings, gp.Warning{Code: "undefined_rows", Message: "the formula has " + s.describe(undefined) + ", so it has no rmse or r2"})
	} else if err != nil {
		return nil, f, err
	}
	if carriers, _, isConsistent := s.quantities(data, f, groupNames); !isConsistent || carriers != nil && options.aim.dimensionlessConstants {
		warnings = append(warnings, gp.Warning{Code: "inconsistent_units", Message: "the formula is not consistent with the columns' units; check them, its powers, and any factor between units such as m and km"})
	}
	m := s.newPart(i, warnings)
	m.Loss, m.DataHash, m.Best = data.Loss, data.Hash(), s.savedFormula(i, f, groupNames, data.Loss)
	m.Best.KeptRMSE = keptRMSE(data, f, straysOf(tuned.Noise))
	if m.Template = ""; c.filling != nil {
		m.Template, m.Best.Parts = c.filling.template, c.filling.parts(tuned.Constants)
	}
	if m.Front = []model.Formula{m.Best}; options.refit {
		s.addTuning(i, m, tuned, symbolic)
	}
	return m, f, nil
}

// refit also returns the formula with the tuned constants as its last variables.
func (s *subject) refit(ctx context.Context, data gp.Data, c claim, shared []string) (tree.Tree, *gp.Refitted, error) {
	formula, constants := c.formula, c.tuned
	if c.filling == nil && c.curve == "" && (len(constants) == 0 || c.isSaved) {
		// The numbers are named while the fixed constants are still variables, and go after them.
		named, numbers := nameNumbers(formula, len(s.Variables)+len(s.fixed)+len(constants), slices.Concat(s.taken, s.takenNames(), constantNames(s.fixed), constantNames(constants)), c.isSaved)
		if !c.isSaved {
			numbers = s.spreadOverGroups(numbers, shared)
		}
		if formula, constants = named, append(constants, numbers...); len(constants) == 0 && len(s.claims) > 1 {
			scored, _ := gp.Evaluate(data, gp.Formula{Tree: s.vocabulary().Definitions.Expand(formula)})
			tuned, err := gp.Assess(data, scored.Tree, nil, scored) // dx/dt = v must not keep the others from being tuned
			return formula, tuned, err
		} else if len(constants) == 0 {
			return nil, nil, errors.New("the formula has no number for --refit to tune; add one, as in 1*x, or name one with --constant")
		}
	}
	for _, name := range shared {
		if !slices.Contains(constantNames(constants), name) {
			return nil, nil, usagef("--shared %.60q is not a constant to tune; %s", name, suggest.Name(name, constantNames(constants)))
		}
	}
	formula, _ = withValues(formula, len(s.Variables), s.fixed)
	refit := gp.Refit
	if c.infersNoise {
		refit = gp.RefitWithNoise
	}
	tuned, err := refit(ctx, data, s.vocabulary().Definitions.Expand(formula), constants)
	if undefined, ok := errors.AsType[*gp.UndefinedError](err); ok {
		return nil, nil, fmt.Errorf("no constants were found that give the formula a value on every row: at its starting values it has %s; "+
			"check the formula and any bounds, or leave those rows out with --where", s.describe(undefined))
	}
	return formula, tuned, err
}

// spreadOverGroups gives each group its own start for the constants that are not shared.
func (s *subject) spreadOverGroups(constants []gp.Constant, shared []string) []gp.Constant {
	constants = slices.Clone(constants)
	for j, c := range constants {
		if s.aim.Group != "" && !slices.Contains(shared, c.Name) {
			constants[j].PerGroup = slices.Repeat([]float64{c.Value}, len(s.indicators))
		}
	}
	return constants
}
