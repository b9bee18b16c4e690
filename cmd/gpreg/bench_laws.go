package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/olekukonko/tablewriter/tw"
	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/laws"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/bench"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/shell"
	"github.com/gpreg/gpreg/internal/suggest"
)

const (
	lawsWorkload = "laws"
	lawTime      = 10 * time.Second
)

// lawFlags belong to the workload that recovers laws. It counts formulas and not a rate, so it runs alone.
type lawFlags struct {
	file        string
	only        []string
	without     []string
	evaluations int64
	noise       *float64
	seed        uint64
	operators   operatorFlags
}

var lawsGroup = flagGroup{"Finding laws", "laws only noise seed evaluations without ops add-ops drop-ops"}

func (f *lawFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.file, "laws", "", "take the laws from this `FILE`: CSV with the columns name, formula and variables, as in area,pi*r^2,r:1:5")
	cmd.Flags().StringSliceVar(&f.only, "only", nil, "try only the laws of these `NAMES`, separated by commas")
	numberFlag(cmd, &f.noise, "noise", "add normal noise to the target, whose standard deviation is this `SHARE` of the target's")
	f.seed = 1
	cmd.Flags().Func("seed", "draw the rows and seed the searches with `N` (default 1)", func(text string) error { return parseSeed(&f.seed, text) })
	cmd.Flags().Func("evaluations", "end each search at the first generation that reaches `N` formulas", func(text string) (err error) {
		f.evaluations, err = parseCount[int64](text)
		return err
	})
	cmd.Flags().StringSliceVar(&f.without, "without", nil, "switch off the moves and tasks of these `NAMES`, separated by commas")
	f.operators.register(cmd)
	complete(cmd, "only")
	complete(cmd, "seed")
	complete(cmd, "evaluations")
	complete(cmd, "without")
}

// wantsLaws refuses flags that would be ignored.
func (o *benchOptions) wantsLaws(cmd *cobra.Command) (bool, error) {
	named := o.settings.Workloads
	if !slices.Contains(named, lawsWorkload) && !cmd.Flags().Changed("laws") {
		for name := range strings.FieldsSeq(lawsGroup.names) {
			if cmd.Flags().Changed(name) {
				return false, usagef("--%s is for finding laws; add --workload laws, or leave it out", name)
			}
		}
		return false, nil
	}
	switch {
	case slices.ContainsFunc(named, func(name string) bool { return name != lawsWorkload }):
		return false, usagef("laws share no figure with the other workloads; run them with a command of their own")
	case cmd.Flags().Changed("laws") && o.laws.file == "":
		return false, usagef("--laws needs the name of a file; leave it out for the built-in laws")
	case len(o.settings.Rows) > 1:
		return false, usagef("laws are fitted at one count of rows; give --rows one")
	case o.laws.noise != nil && *o.laws.noise < 0:
		return false, usagef("--noise cannot be negative")
	}
	return true, nil
}

func (o *benchOptions) lawTrial() (trial laws.Trial, err error) {
	trial.Noise = *cmp.Or(o.laws.noise, new(0.0))
	if len(o.settings.Rows) > 0 {
		trial.Rows = o.settings.Rows[0]
	}
	trial.Settings = gp.Options{Device: o.device, Math: o.math, Threads: o.threads, Seed: o.laws.seed, Limits: gp.Limits{Time: cmp.Or(o.settings.Time, lawTime), Evaluations: o.laws.evaluations}}
	trial.Settings.Operators, err = o.laws.operators.set()
	sizes := o.settings
	sizes.Workloads = nil
	return trial, cmp.Or(err, sizes.Validate(), trial.Settings.Validate())
}

func (f *lawFlags) read(ctx context.Context, streams *streams) ([]laws.Law, error) {
	source, name := io.Reader(strings.NewReader(laws.Textbook)), "the built-in table"
	if f.file != "" {
		file, err := streams.open(ctx, f.file)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source, name = file, file.Name
	}
	all, err := laws.Read(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var names []string
	for _, law := range all {
		names = append(names, law.Name)
	}
	for _, wanted := range f.only {
		if !slices.Contains(names, wanted) {
			return nil, usagef("%s has no law %.60q; %s", name, wanted, suggest.Name(wanted, names))
		}
	}
	return slices.DeleteFunc(all, func(law laws.Law) bool { return len(f.only) > 0 && !slices.Contains(f.only, law.Name) }), nil
}

type lawRecord struct {
	Law     string `json:"law" csv:"law"`
	Found   bool   `json:"found" csv:"found"`
	Seconds number `json:"seconds" csv:"seconds"`
	Error   number `json:"error" csv:"error"`
	Size    int    `json:"size" csv:"size"`
	LawSize int    `json:"law_size" csv:"law_size"`
	Device  string `json:"device" csv:"device"`
	Math    string `json:"math" csv:"math"`
	Threads int    `json:"threads" csv:"threads"`
	Formula string `json:"formula" csv:"formula"`

	Rounded string `json:"-" csv:"-"`
}

type lawTotal struct {
	Laws    int    `json:"laws"`
	Found   int    `json:"found"`
	Seconds number `json:"seconds"`
}

func runLaws(ctx context.Context, streams *streams, options *benchOptions) error {
	trial, err := options.lawTrial()
	if err != nil {
		return usageError{err}
	}
	ctx, moves, err := bench.Without(ctx, options.laws.without)
	if err != nil {
		return usagef("--without: %v", err)
	}
	all, err := options.laws.read(ctx, streams)
	if err != nil {
		return err
	}
	options.limitThreads()
	openCardsEarly(options.device)

	line := newProgressLine(streams, true)
	var records []lawRecord
	var total lawTotal
	var spent time.Duration
	for i, law := range all {
		line.ShowText(float64(i)/float64(len(all)), fmt.Sprintf("found %d of %d, and trying %s", total.Found, i, shell.Printable(law.Name)))
		var outcome laws.Outcome
		if outcome, err = trial.Run(ctx, law); err != nil {
			err = fmt.Errorf("law %.60q: %w", law.Name, err)
			break
		}
		records = append(records, lawRecord{
			Law: law.Name, Found: outcome.IsFound, Seconds: inSeconds(outcome.Time), Error: number(outcome.Error),
			Size: outcome.Formula.Size(), LawSize: law.Formula.Size(), Device: outcome.Device, Math: outcome.Math, Threads: run.Threads(options.threads),
			Formula: formulas.Format(outcome.Formula, law.Names()), Rounded: formulas.FormatRounded(outcome.Formula, law.Names(), 4),
		})
		spent += outcome.Time
		if total.Laws, total.Seconds = len(records), inSeconds(spent); outcome.IsFound {
			total.Found++
		}
	}
	if line.Clear(); len(records) == 0 {
		return err
	}
	shown := lawTable(records, total, streams.tableWidth())
	shown.below = moveTable(moves())
	if format := options.chosenFormat(streams); format == "tsv" || format == "csv" {
		defer streams.notef("%s", shown.footer)
	}
	document := map[string]any{"version": version(), "results": records, "total": total, "moves": moves()}
	return cmp.Or(err, options.print(streams, report{document: document, records: records, table: shown}))
}

func moveTable(counts []bench.MoveCount) *table {
	t := &table{header: []string{"move", "tries", "wins"}, align: tw.Alignment{tw.AlignLeft, tw.AlignRight, tw.AlignRight}}
	for _, c := range counts {
		t.rows = append(t.rows, []string{c.Move, fmt.Sprint(c.Tries), fmt.Sprint(c.Wins)})
	}
	return t
}

func inSeconds(d time.Duration) number { return number(d.Milliseconds()) / 1000 }

func lawTable(records []lawRecord, total lawTotal, width int) table {
	t := table{
		header: []string{"law", "found", "seconds", "error", "formula"},
		align:  tw.Alignment{tw.AlignLeft, tw.AlignLeft, tw.AlignRight, tw.AlignRight, tw.AlignLeft},
		footer: fmt.Sprintf("Found %d of %s in %.1f s on %s.", total.Found, plural(total.Laws, "law"), float64(total.Seconds), records[0].Device),
		wrapAt: width,
	}
	for _, r := range records {
		verdict := map[bool]string{true: "yes", false: "no"}[r.Found]
		t.rows = append(t.rows, []string{shell.Printable(r.Law), verdict, figureCell("%.2f", r.Seconds), figureCell("%.1e", r.Error), shell.Printable(r.Rounded)})
	}
	return t
}
