package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/progress"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/remote"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/shell"
	"github.com/gpreg/gpreg/tree"
)

type fitOptions struct {
	searchFlags
	columns    columnFlags
	operators  operatorFlags
	validation validationFlags
	aim        aimFlags
	rules      gp.Options
	guesses    []string
	bootstrap  int
	engine     string
	maxSize    int
	data       string
}

func newFitCommand(streams *streams) *cobra.Command {
	var options fitOptions
	cmd := &cobra.Command{
		Use:   "fit DATA",
		Short: "Find formulas for a column of a table",
		Long: fmt.Sprintf(`Find formulas that predict one column from the others, and print a front of
them, each larger and more accurate than the last. DATA is CSV or other text,
xlsx or Parquet, or - for standard input. gpreg inspect shows how it is read.
For a target of a few words, or of 0 and 1, the formulas are log-odds.

It infers the noise along with the formula: whether errors grow with the value,
drift, or are shared by repeats, and which rows are strays to leave out.
--loss, --weights and --sigma override that.

With no limit given, the run ends when it stops improving, or after %s.
Ctrl-C ends it early, and still prints and saves the result. If no formula
obeys the rules given, the nearest is printed, and the exit code is 3.`, run.DefaultTime),
		Example: `  gpreg fit data.csv
  gpreg fit data.csv --target period --ignore id --time 1m -o model.json
  gpreg fit data.csv --ops "+,-,*,/" --max-size 15 --format formula
  gpreg fit data.csv --loss huber --units "m=kg,v=m/s,E=J" --rising v
  gpreg fit rates.csv --group batch --sigma rate_err
  gpreg fit data.csv --template 'm*f(v) + c()*h'
  gpreg fit orbit.csv --ode t`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.data = args[0]
			if err := checkLists(cmd); err != nil {
				return err
			}
			return runFit(cmd.Context(), streams, &options)
		},
	}
	options.searchFlags.register(cmd, "formula")
	options.registerPopulation(cmd,
		"breed `N` children at a time: on each island for the guided engine, and in all for classic (default suits the device and data)",
		"evolve `N` islands in each generation")
	options.columns.register(cmd)
	options.operators.register(cmd)
	options.validation.register(cmd, &options.columns.HeldGroup)
	options.aim.register(cmd, &options.columns.Duties, 0)
	registerRules(cmd, &options.rules)
	cmd.Flags().StringArrayVar(&options.guesses, "guess", nil, "start from this `FORMULA` or saved model, and do no worse; can be repeated")
	countFlag(cmd, &options.bootstrap, "bootstrap", "fit `N` resamples of the rows too, and show how often each form is best; they take half of any --time")
	choiceFlag(cmd, &options.engine, "engine", "search with the engine of this `NAME`: %s (default "+gp.Engines()[0]+", or classic if the operators lack *)", gp.Engines()...)
	countFlag(cmd, &options.maxSize, "max-size",
		fmt.Sprintf("allow `N` variables, constants and operators in a formula (default %d)", gp.DefaultMaxSize))
	groupFlags(cmd,
		flagGroup{"Common flags", "target time output report format"},
		columnsGroup,
		fileGroup,
		aimGroup,
		flagGroup{"Formulas", "ops add-ops drop-ops define max-size"},
		flagGroup{"What you know", "units dimensionless-constants template guess"},
		rulesGroup,
		flagGroup{"Checks", "holdout split test bootstrap"},
		limitsGroup,
		journalGroup,
		flagGroup{"Search", "seed engine population islands device threads math"},
		clusterGroup,
	)
	return cmd
}

func runFit(ctx context.Context, streams *streams, options *fitOptions) error {
	settings, err := options.settings()
	if err != nil {
		return usageError{err}
	}
	files, err := options.claimFiles(streams)
	if err != nil {
		return err
	}
	defer files.Close()
	line := newProgressLine(streams, !options.quiet)
	workers, err := options.connect(ctx, streams, line)
	if err != nil {
		return err
	}
	defer workers.Close()
	options.limitThreads()
	openCardsEarly(options.device)
	training, err := options.load(ctx, streams)
	if err != nil {
		return err
	}
	training.nameVariables(&settings)
	if err := training.checkSlopes(&settings); err != nil {
		return err
	}
	if len(training.Target)*len(training.Table().Compact()) > manyCells {
		defer collectSooner()()
	}
	for _, note := range training.notes("Fitting") {
		options.notef(streams, "%s", note)
	}
	options.noteGPUBuild(streams)

	names, tables := recipe.Names(training.Variables), training.tables()
	searching, err := workers.Enter(ctx, remote.Order{Tables: tables}, &settings.Start)
	if err != nil {
		return err
	}
	final := training
	describe := func(results []*gp.Result) *model.Model {
		m := newModel(ctx, final, results)
		for _, part := range m.Targets {
			workers.Describe(&part.Device, &part.Workers, new([]model.Warning))
		}
		workers.Describe(&m.Device, &m.Workers, &m.Warnings)
		return m
	}
	settings.Journal, settings.Reserve = files.Journal(line), training.timeAfterSearch(run.Threads(settings.Threads))
	settings.OnProgress = func(p gp.Progress) {
		formula := ""
		if p.Tree != nil {
			formula = formulas.FormatRounded(p.Tree, names, 3)
		}
		if len(training.equations) > 1 {
			formula = shell.Printable(training.label(p.Table)) + " = " + formula
		}
		line.Show(progress.Status{
			Generations: p.Generations, Evaluations: p.Evaluations, Elapsed: p.Elapsed, Left: p.Left, Share: p.Share,
			Best: fmt.Sprintf("rmse %.4g", p.RMSE), Formula: formula, Workers: workers.Working(),
		})
	}
	if files.Result != nil {
		settings.OnInterim = func(soFar []*gp.Result) { files.Refresh(describe(soFar)) }
	}
	results, err := gp.FitAll(searching, tables, settings)
	workers.Close()
	line.Clear()
	if err != nil {
		return files.Explain(training.locate(err))
	}

	final, results = training.extend(ctx, results)
	saved := describe(results)
	for _, note := range final.Notes {
		if !slices.Contains(training.Notes, note) {
			options.notef(streams, "%s", note)
		}
	}
	page := func() ([]byte, error) {
		return fitPage(streams.command, files.IsResumed, final, saved, results[0].Trace)
	}
	options.noteEnd(streams, run.Stop(saved.Stopped), saved.Generations, saved.Seconds, remote.Place(saved.Device, saved.Workers), saved.Seed)
	if options.bootstrap > 0 {
		if files.Result != nil { // so that a kill during the resamples loses only them
			files.Refresh(saved)
		}
		err = options.addBootstrap(ctx, streams, training, results, saved)
	}
	options.noteNoise(streams, saved)
	streams.warn(saved.Warnings)
	return cmp.Or(files.Finish(saved, page, func() error { return printFit(streams, &options.formatFlags, saved) }), err, workers.Failure(), unmetRules(saved))
}

func (o *fitOptions) load(ctx context.Context, streams *streams) (*training, error) {
	operators, _ := o.operators.set() // which settings has checked
	o.aim.ignoresHeader = o.engine == "classic" || operators != 0 && !operators.Has(tree.Mul)
	t, err := o.columns.load(ctx, streams, o.data, &o.aim)
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(t.equations, func(e equation) bool { return e.class != "" }); at >= 0 && (o.rules.Positive || o.rules.Bounds != "") {
		return nil, usagef("--positive and --bounds would bind the log-odds of %.60q, and its probabilities are from 0 to 1 already; leave them out", t.equations[at].target)
	}
	if err := o.validation.holdOut(ctx, streams, t, o.seed); err != nil {
		return nil, err
	}
	if err := cmp.Or(t.checkGroups(), t.narrow(func(_, _ int) bool { return true })); err != nil {
		return nil, err
	}
	return t, cmp.Or(t.checkCoverage(), t.addGuesses(ctx, streams, o.guesses))
}

// manyCells make a table whose memory should not be doubled by garbage.
const manyCells = 1 << 20

// openCardsEarly hides the start-up of any cards that --device names behind other work, and keeps them open between searches.
func openCardsEarly(name string) {
	if device, _ := run.ParseDevice(name); device.Kind == run.CUDA {
		gpukernels.OpenEarly(device.AsCards().Cards...)
	}
}

func (o *fitOptions) settings() (gp.Options, error) {
	operators, err := o.operators.set()
	if err != nil {
		return gp.Options{}, err
	}
	settings := o.rules
	settings.Engine, settings.Operators, settings.MaxSize = o.engine, operators, o.maxSize
	settings.Define, settings.DimensionlessConstants = o.aim.define, o.aim.dimensionlessConstants
	settings.Population, settings.Islands, settings.Threads = o.population, o.islands, o.threads
	settings.Device, settings.Math, settings.Seed, settings.Limits, settings.Start = o.device, o.math, o.seed, o.limits, time.Now()
	if o.bootstrap > 0 {
		settings.Limits.Time -= settings.Limits.Time / 2
	}
	return settings, cmp.Or(settings.Validate(), o.validation.check(o.data))
}
