package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/olekukonko/tablewriter/tw"
	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/gp/bench"
)

type benchOptions struct {
	deviceFlags
	formatFlags
	settings bench.Options
}

func newBenchCommand(streams *streams) *cobra.Command {
	var options benchOptions
	var names []string
	long := "Measure speed in GPops/s: the nodes of the trees, times rows, per second.\nA guided search is measured in trees per second alone.\n\nWorkloads:"
	for _, workload := range bench.Workloads() {
		names = append(names, workload.Name)
		long += fmt.Sprintf("\n  %-7s %s", workload.Name, workload.Description)
	}
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure how fast a device scores formulas",
		Long:  long,
		Example: `  gpreg bench
  gpreg bench --device cpu --threads 1 --workload arith,trig --rows 1024,10240`,
		Args:              arguments(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, _ []string) error { return runBench(cmd.Context(), streams, &options) },
	}
	options.deviceFlags.register(cmd)
	options.formatFlags.register(cmd)
	cmd.Flags().StringSliceVar(&options.settings.Workloads, "workload", nil, "run the workloads of these `NAMES`, separated by commas")
	completeList(cmd, "workload", func([]string) []string { return names })
	cmd.Flags().Func("rows", "measure at these `COUNTS` of rows, separated by commas", options.addRows)
	complete(cmd, "rows")
	timeFlag(cmd, &options.settings.Time, "spend this `TIME` on each measurement (default 1s)")
	groupFlags(cmd, flagGroup{"Common flags", "device threads workload rows"})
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

type benchRecord struct {
	Workload           string `json:"workload" csv:"workload"`
	Rows               int    `json:"rows" csv:"rows"`
	Device             string `json:"device" csv:"device"`
	Math               string `json:"math" csv:"math"`
	Threads            int    `json:"threads" csv:"threads"`
	GPops              number `json:"gpops" csv:"gpops"`
	GPopsWithTransfers number `json:"gpops_with_transfers" csv:"gpops_with_transfers"`
	TreesPerSecond     number `json:"trees_per_second" csv:"trees_per_second"`
}

// rateCell is empty for a rate that does not apply.
func rateCell(rate float64) string {
	if math.IsNaN(rate) {
		return ""
	}
	return fmt.Sprintf("%.2e", rate)
}

func runBench(ctx context.Context, streams *streams, options *benchOptions) error {
	settings := options.settings
	settings.Device, settings.Math, settings.Threads = options.device, options.math, options.threads
	if err := settings.Validate(); err != nil {
		return usageError{err}
	}
	options.limitThreads()
	results, err := bench.Run(ctx, settings)
	if len(results) == 0 {
		return err
	}
	var records []benchRecord
	speeds := table{
		header: []string{"workload", "rows", "device", "math", "threads", "GPops/s", "with transfers", "trees/s"},
		align:  tw.Alignment{tw.AlignLeft, tw.AlignRight, tw.AlignLeft, tw.AlignLeft, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignRight},
	}
	for _, r := range results {
		records = append(records, benchRecord{r.Workload, r.Rows, r.Device, r.Math, r.Threads,
			number(r.GPops), number(r.GPopsWithTransfers), number(r.TreesPerSecond)})
		speeds.rows = append(speeds.rows, []string{r.Workload, fmt.Sprint(r.Rows), r.Device, r.Math, fmt.Sprint(r.Threads),
			rateCell(r.GPops), rateCell(r.GPopsWithTransfers), rateCell(r.TreesPerSecond)})
	}
	document := map[string]any{"version": version(), "results": records}
	return cmp.Or(err, options.print(streams, report{document: document, records: records, table: speeds}))
}
