package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/tw"
	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/gabench"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/progress"
	"github.com/gpreg/gpreg/gp/bench"
)

type benchOptions struct {
	deviceFlags
	formatFlags
	settings bench.Options
	laws     lawFlags

	formulaNames, geneticNames  []string // of every workload
	optionalNames               []string // of those that run only when named
	sweepNames, experimentNames []string // of the papers' experiments on formulas, and of the others
}

func newBenchCommand(streams *streams) *cobra.Command {
	var options benchOptions
	long := "Measure speed in GPops/s: the nodes of the trees, times rows, per second.\nA guided search is measured in trees per second alone, and a genetic algorithm\nin evaluations per second.\n\nWorkloads:"
	for _, workload := range bench.Workloads() {
		options.formulaNames = append(options.formulaNames, workload.Name)
		if workload.IsOptional() {
			options.optionalNames, options.sweepNames = append(options.optionalNames, workload.Name), append(options.sweepNames, workload.Name)
		}
		long += fmt.Sprintf("\n  %-10s %s", workload.Name, workload.Description)
	}
	for _, workload := range gabench.Workloads() {
		options.geneticNames = append(options.geneticNames, workload.Name)
		if workload.IsExperiment {
			options.experimentNames = append(options.experimentNames, workload.Name)
		}
		if workload.IsOptional {
			options.optionalNames = append(options.optionalNames, workload.Name)
		}
		long += fmt.Sprintf("\n  %-10s %s", workload.Name, workload.Description)
	}
	long += fmt.Sprintf("\n  %-10s %s", lawsWorkload, "if named, and alone: how many known laws a fit gives back")
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure how fast a device scores formulas and breeds",
		Long:  long,
		Example: `  gpreg bench
  gpreg bench --device cpu --threads 1 --workload arith,trig --rows 1024,10240
  gpreg bench --workload solve --time 1m
  gpreg bench --workload papers
  gpreg bench --workload laws --noise 0.01 --time 3s`,
		Args:              arguments(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if wantsLaws, err := options.wantsLaws(cmd); err != nil {
				return err
			} else if wantsLaws {
				return runLaws(cmd.Context(), streams, &options)
			}
			return runBench(cmd.Context(), streams, &options)
		},
	}
	options.deviceFlags.register(cmd)
	options.formatFlags.register(cmd)
	cmd.Flags().StringSliceVar(&options.settings.Workloads, "workload", nil, "run the workloads of these `NAMES`, separated by commas")
	completeList(cmd, "workload", func([]string) []string { return options.names() })
	cmd.Flags().Func("rows", "measure formulas at these `COUNTS` of rows, separated by commas", options.addRows)
	complete(cmd, "rows")
	timeFlag(cmd, &options.settings.Time, "time", "spend this `TIME` on each measurement (default 1s, but 0.2s to 0.5s in the papers' experiments and 10s for a law)")
	options.laws.register(cmd)
	groupFlags(cmd, flagGroup{"Common flags", "device threads workload rows"}, lawsGroup)
	return cmd
}

func (o *benchOptions) addRows(list string) error {
	for text := range strings.SplitSeq(list, ",") {
		rows, err := parseCount[int](strings.TrimSpace(text))
		if err != nil {
			return err
		}
		o.settings.Rows = append(o.settings.Rows, rows)
	}
	return nil
}

func (o *benchOptions) names() []string {
	return slices.Concat(o.formulaNames, o.geneticNames, []string{lawsWorkload})
}

// chosen returns those of some workloads that are to be run.
func (o *benchOptions) chosen(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return (len(o.settings.Workloads) > 0 || slices.Contains(o.optionalNames, name)) && !slices.Contains(o.settings.Workloads, name)
	})
}

// benchRecord has nil or NaN where a field does not apply.
type benchRecord struct {
	Workload             string  `json:"workload" csv:"workload"`
	Rows                 *int    `json:"rows" csv:"rows"`
	Device               string  `json:"device" csv:"device"`
	Math                 string  `json:"math" csv:"math"`
	Threads              int     `json:"threads" csv:"threads"`
	GPops                number  `json:"gpops" csv:"gpops"`
	GPopsWithTransfers   number  `json:"gpops_with_transfers" csv:"gpops_with_transfers"`
	TreesPerSecond       number  `json:"trees_per_second" csv:"trees_per_second"`
	Population           *int    `json:"population" csv:"population"`
	EvaluationsPerSecond number  `json:"evaluations_per_second" csv:"evaluations_per_second"`
	SecondsToSolve       number  `json:"seconds_to_solve" csv:"seconds_to_solve"`
	BestFitness          number  `json:"best_fitness" csv:"best_fitness"`
	Baseline             *string `json:"baseline" csv:"baseline"`
	SpeedUp              number  `json:"speed_up" csv:"speed_up"`
}

// figureCell is empty for a figure that does not apply.
func figureCell(format string, figure number) string {
	if math.IsNaN(float64(figure)) {
		return ""
	}
	return fmt.Sprintf(format, float64(figure))
}

func runBench(ctx context.Context, streams *streams, options *benchOptions) error {
	for _, name := range options.settings.Workloads {
		if !slices.Contains(options.names(), name) {
			return usagef("unknown --workload %q; choose from %s", name, strings.Join(options.names(), ", "))
		}
	}
	settings := options.settings
	settings.Device, settings.Math, settings.Threads = options.device, options.math, options.threads
	if slices.Contains(options.settings.Workloads, gabench.Papers) {
		options.settings.Workloads = append(options.settings.Workloads, slices.Concat(options.sweepNames, options.experimentNames)...)
	}
	settings.Workloads = options.chosen(options.formulaNames)
	if err := settings.Validate(); err != nil {
		return usageError{err}
	}
	takesRows := func(name string) bool { return !slices.Contains(options.sweepNames, name) }
	if len(settings.Rows) > 0 && !slices.ContainsFunc(settings.Workloads, takesRows) {
		return usagef("these workloads set their own sizes; leave out --rows")
	}
	options.limitThreads()
	line := newProgressLine(streams, true)
	records, err := measure(ctx, settings, options.chosen(options.geneticNames), line)
	line.Clear()
	if len(records) == 0 {
		return err
	}
	document := map[string]any{"version": version(), "results": records}
	return cmp.Or(err, options.print(streams, report{document: document, records: records, table: benchTables(records)}))
}

// measure runs the workloads that are named. With an error, it returns the records so far.
func measure(ctx context.Context, settings bench.Options, genetic []string, line *progress.Line) (records []benchRecord, err error) {
	begun, total := 0, len(settings.Workloads)+len(genetic)
	settings.OnWorkload = func(name string) {
		line.ShowText(min(float64(begun)/float64(total), 1), "measuring "+name)
		begun++
	}
	none := number(math.NaN())
	if len(settings.Workloads) > 0 {
		var results []bench.Result
		results, err = bench.Run(ctx, settings)
		for _, r := range results {
			record := benchRecord{r.Workload, &r.Rows, r.Device, r.Math, r.Threads,
				number(r.GPops), number(r.GPopsWithTransfers), number(r.TreesPerSecond), nil, none, none, none, nil, none}
			if r.Baseline != "" {
				record.Population, record.Baseline, record.SpeedUp = &r.Population, &r.Baseline, number(r.SpeedUp)
			}
			records = append(records, record)
		}
	}
	if err != nil || len(genetic) == 0 {
		return records, err
	}
	results, err := gabench.Run(ctx, gabench.Options{
		Workloads: genetic, Device: settings.Device, Math: settings.Math, Threads: settings.Threads, Time: settings.Time, OnWorkload: settings.OnWorkload})
	for _, r := range results {
		var baseline *string
		if r.Baseline != "" {
			baseline = &r.Baseline
		}
		records = append(records, benchRecord{r.Workload, nil, r.Device, r.Math, r.Threads,
			none, none, none, &r.Population, number(r.EvaluationsPerSecond), number(r.SecondsToSolve), number(r.BestFitness), baseline, number(r.SpeedUp)})
	}
	if err != nil {
		err = quotingError{err} // It has a line for each search that failed.
	}
	return records, err
}

// benchTables keeps the kinds of workload apart, since they share few figures.
func benchTables(records []benchRecord) table {
	const rate = "%.2e"
	align := tw.Alignment{tw.AlignLeft, tw.AlignRight, tw.AlignLeft, tw.AlignLeft, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignRight}
	formulas := table{header: []string{"workload", "rows", "device", "math", "threads", "GPops/s", "with transfers", "trees/s"}, align: align}
	genetic := table{header: []string{"workload", "population", "device", "math", "threads", "evaluations/s", "solved in"}, align: align[:7]}
	experiments := table{header: []string{"workload", "population", "device", "math", "threads", "evaluations/s", "best", "speed-up"}, align: align,
		footer: "Each speed-up is over the nearest baseline above it."}
	sweeps := table{header: []string{"workload", "trees", "device", "math", "rows", "GPops/s", "with transfers", "speed-up"}, align: align, footer: experiments.footer}
	for _, r := range records {
		if r.Baseline != nil && r.Rows != nil {
			sweeps.rows = append(sweeps.rows, []string{r.Workload, fmt.Sprint(*r.Population), r.Device, r.Math, fmt.Sprint(*r.Rows),
				figureCell(rate, r.GPops), figureCell(rate, r.GPopsWithTransfers), r.speedUpCell()})
		} else if r.Baseline != nil {
			experiments.rows = append(experiments.rows, []string{r.Workload, fmt.Sprint(*r.Population), r.Device, r.Math, fmt.Sprint(r.Threads),
				cmp.Or(figureCell(rate, r.EvaluationsPerSecond), "failed"), figureCell("%.5g", r.BestFitness), r.speedUpCell()})
		} else if r.Rows != nil {
			formulas.rows = append(formulas.rows, []string{r.Workload, fmt.Sprint(*r.Rows), r.Device, r.Math, fmt.Sprint(r.Threads),
				figureCell(rate, r.GPops), figureCell(rate, r.GPopsWithTransfers), figureCell(rate, r.TreesPerSecond)})
		} else {
			genetic.rows = append(genetic.rows, []string{r.Workload, fmt.Sprint(*r.Population), r.Device, r.Math, fmt.Sprint(r.Threads),
				figureCell(rate, r.EvaluationsPerSecond), figureCell("%.3f s", r.SecondsToSolve)})
		}
	}
	var top *table
	for _, t := range []*table{&experiments, &genetic, &sweeps, &formulas} {
		if len(t.rows) > 0 {
			t.below, top = top, t
		}
	}
	return *top
}

func (r benchRecord) speedUpCell() string {
	if *r.Baseline == r.Workload {
		return "baseline"
	}
	return figureCell("%.2fx", r.SpeedUp)
}
