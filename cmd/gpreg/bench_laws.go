package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/laws"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/bench"
)

const lawsWorkload, lawTime = "laws", 10 * time.Second

// lawFlags belong to the workload that recovers laws. It counts formulas and not a rate, so it runs alone.
type lawFlags struct {
	file          string
	only, without []string
	evaluations   int64
	noise         *float64
	seed          uint64
	soonest       bool
	operators     operatorFlags
}

var lawsGroup = flagGroup{"Finding laws", "laws only noise seed evaluations soonest without ops add-ops drop-ops scan-ops"}

func (f *lawFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "laws", "",
		"take the laws from this `FILE`: CSV with the columns name, formula and variables, as in area,pi*r^2,r:1:5")
	listFlag(cmd, &f.only, "only", "try only the laws of these `NAMES`, separated by commas")
	numberFlag(cmd, &f.noise, "noise",
		"add normal noise to the target, whose standard deviation is this `SHARE` of the target's")
	seedFlag(cmd, &f.seed, "draw the rows and seed the searches with `N` (default 1)")
	f.seed = 1 // A benchmark repeats by default.
	countFlag(cmd, &f.evaluations, "evaluations", "end each search at the first generation that reaches `N` formulas")
	cmd.Flags().BoolVar(&f.soonest, "soonest", false,
		"repeat each fit that finds its law, and report the one that does so in the fewest generations")
	listFlag(cmd, &f.without, "without", "switch off the moves and tasks of these `NAMES`, separated by commas")
	f.operators.register(cmd)
}

// lawTrial refuses flags that would be ignored.
func (o *benchOptions) lawTrial(cmd *cobra.Command) (trial laws.Trial, err error) {
	trial.Noise, trial.Rows = *cmp.Or(o.laws.noise, new(0.0)), cmp.Or(o.settings.Rows...)
	trial.Soonest = o.laws.soonest
	switch {
	case slices.ContainsFunc(o.settings.Workloads, func(name string) bool { return name != lawsWorkload }):
		return trial, errors.New("laws share no figure with the other workloads; run them with a command of their own")
	case cmd.Flags().Changed("laws") && o.laws.file == "":
		return trial, errors.New("--laws needs the name of a file; leave it out for the built-in laws")
	case len(o.settings.Rows) > 1:
		return trial, errors.New("laws are fitted at one count of rows; give --rows one")
	case trial.Noise < 0:
		return trial, errors.New("--noise cannot be negative")
	}
	limits := gp.Limits{Time: cmp.Or(o.settings.Time, lawTime), Evaluations: o.laws.evaluations}
	trial.Settings = gp.Options{Device: o.device, Math: o.math, Threads: o.threads, Seed: o.laws.seed, Limits: limits}
	err = o.laws.operators.apply(&trial.Settings)
	sizes := bench.Options{Rows: o.settings.Rows, Time: o.settings.Time}
	return trial, cmp.Or(err, sizes.Validate(), trial.Settings.Validate())
}

func (f *lawFlags) read(ctx context.Context, streams *streams) ([]laws.Law, error) {
	if f.file == "" {
		return laws.Select(strings.NewReader(laws.Textbook), "the built-in table", f.only)
	}
	file, err := streams.open(ctx, f.file)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return laws.Select(file, file.Name, f.only)
}

func runLaws(cmd *cobra.Command, streams *streams, options *benchOptions) error {
	trial, err := options.lawTrial(cmd)
	if err != nil {
		return exit.Usage(err)
	}
	ctx, moves, err := bench.Without(cmd.Context(), options.laws.without)
	if err != nil {
		return exit.Usagef("--without: %v", err)
	}
	all, err := options.laws.read(ctx, streams)
	if err != nil {
		return err
	}
	options.limitThreads()
	openCardsEarly(options.device)

	line := newProgressLine(streams, true)
	results, err := trial.RunAll(ctx, all, line.ShowText)
	line.Clear()
	if len(results.Records) == 0 {
		return err
	}
	results.Moves, results.Version = moves(), version()
	shown := display.Result{Document: results, Records: results.Records, Table: results.Table(streams.tableWidth())}
	if options.printsRecords(streams) {
		defer streams.notef("%s", shown.Table.Footer)
	}
	return cmp.Or(err, options.printResult(streams, shown))
}
