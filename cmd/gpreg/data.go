package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/tw"
	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/synth"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

const defaultDataRows = 1000

type dataOptions struct {
	formatFlags
	quietFlag
	variables []synth.Variable
	target    string
	rows      int
	noise     *float64
	noiseKind string
	seed      uint64
}

func newDataCommand(streams *streams) *cobra.Command {
	options := dataOptions{seed: rand.Uint64N(1 << 53)}
	cmd := &cobra.Command{
		Use:   "data FORMULA|NAME",
		Short: "Make a table from a formula or a named benchmark",
		Long: `Print CSV with a column for each --var, drawn at random, and then the formula's
value. A row where it has none is drawn again. gpreg data list names the
benchmarks, which bring their own variables.`,
		Example: `  gpreg data 'm*g*h' --var m=1:5 --var g=9.8 --var h=1e-3:10:log --target E
  gpreg data list
  gpreg data nguyen-7 --rows 500 --noise 0.01 --seed 1 | gpreg fit -`,
		Args: arguments("FORMULA|NAME"),
		ValidArgsFunction: func(_ *cobra.Command, args []string, _ string) (names []string, _ cobra.ShellCompDirective) {
			if len(args) == 0 {
				names = []string{"list"}
				for _, benchmark := range synth.Benchmarks() {
					names = append(names, benchmark.Name)
				}
			}
			return names, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if args[0] == "list" {
				return options.print(streams, listBenchmarks(streams.tableWidth()))
			}
			return runData(cmd.Context(), streams, &options, args[0])
		},
	}
	cmd.SetFlagErrorFunc(explainLeadingSign)
	flags := cmd.Flags()
	flags.Func("var", "add a column by `NAME=VALUES`: x=-5:5, n=1:9:int, k=1e-6:1:log, d=8,10,12 or g=9.8; can be repeated", options.addVariable)
	flags.StringVar(&options.target, "target", "", "give the last column this `NAME` (default y)")
	countFlag(cmd, &options.rows, "rows", fmt.Sprintf("print `N` rows (default %d)", defaultDataRows))
	numberFlag(cmd, &options.noise, "noise", "add normal noise to the target, whose standard deviation is this `SHARE` of the target's")
	choiceFlag(cmd, &options.noiseKind, "noise-kind", "the `KIND` of noise: %s; that is, a share of the target's spread (the default), of each value, or of 1",
		synth.Spread, synth.Relative, synth.Absolute)
	flags.Func("seed", "draw with the seed `N`, to repeat a table (default random)", func(text string) error { return parseSeed(&options.seed, text) })
	choiceFlag(cmd, &options.format, "format", "print in this `FORMAT`: %s; the last two are for list (default csv for rows)", "csv", "tsv", "table", "json")
	flags.BoolVar(&options.noHeader, "no-header", false, "leave out the names of the columns")
	options.quietFlag.register(cmd)
	for _, name := range []string{"var", "target", "seed"} {
		complete(cmd, name)
	}
	groupFlags(cmd, flagGroup{"Common flags", "var target rows noise seed"})
	return cmd
}

func variableIndex(variables []synth.Variable, name string) int {
	return slices.IndexFunc(variables, func(v synth.Variable) bool { return v.Name == name })
}

func (o *dataOptions) addVariable(text string) error {
	v, err := synth.ParseVariable(text)
	if err == nil && variableIndex(o.variables, v.Name) >= 0 {
		return errors.New(v.Name + " is given twice; keep one")
	}
	o.variables = append(o.variables, v)
	return err
}

// adopt puts a benchmark's variables first, with any range that the user has changed.
func (o *dataOptions) adopt(benchmark synth.Benchmark) {
	var variables []synth.Variable
	for text := range strings.FieldsSeq(benchmark.Variables) {
		v, _ := synth.ParseVariable(text) // A test parses them all.
		if at := variableIndex(o.variables, v.Name); at >= 0 {
			v = o.variables[at]
			o.variables = slices.Delete(o.variables, at, at+1)
		}
		variables = append(variables, v)
	}
	o.variables, o.target = append(variables, o.variables...), cmp.Or(o.target, benchmark.Target)
}

// table also returns the names of its columns.
func (o *dataOptions) table(text string) (*synth.Table, []string, error) {
	for _, benchmark := range synth.Benchmarks() {
		if strings.EqualFold(text, benchmark.Name) && variableIndex(o.variables, text) < 0 {
			o.adopt(benchmark)
			text = benchmark.Formula
			break
		}
	}
	t := &synth.Table{Variables: o.variables, Seed: o.seed, Noise: *cmp.Or(o.noise, new(float64)), NoiseKind: cmp.Or(o.noiseKind, synth.Spread)}
	if o.target = recipe.Unquote(o.target); o.target == "" && variableIndex(o.variables, "y") >= 0 {
		o.target = "target"
	}
	switch o.target = cmp.Or(o.target, "y"); {
	case len(o.variables) == 0:
		return nil, nil, fmt.Errorf("%.60q is no benchmark of gpreg data list; if it is a formula, give each variable a range, as in --var x=-5:5", text)
	case variableIndex(o.variables, o.target) >= 0:
		return nil, nil, fmt.Errorf("%s is both a variable and the target; give --target another name", o.target)
	case t.Noise < 0:
		return nil, nil, errors.New("--noise cannot be negative; use a share such as 0.01")
	case o.noise == nil && o.noiseKind != "":
		return nil, nil, errors.New("--noise-kind would have no effect; add --noise 0.01")
	case o.format == "table" || o.format == "json":
		return nil, nil, fmt.Errorf("--format %s is only for gpreg data list; use csv or tsv", o.format)
	}
	var names []string
	for _, v := range o.variables {
		names = append(names, v.Name)
	}
	var err error
	if t.Formula, err = formulas.Parse(text, names); errors.Is(err, formulas.ErrUnknownName) {
		err = fmt.Errorf("%w (each variable needs a --var)", err)
	}
	return t, append(names, o.target), err
}

func runData(ctx context.Context, streams *streams, options *dataOptions, text string) error {
	table, columns, err := options.table(text)
	if err != nil {
		return usageError{err}
	}
	if err := table.Prepare(); err != nil {
		return err
	}
	if !options.quiet {
		noteTable(streams, table, columns)
	}
	if err := options.writeRows(ctx, streams, table, columns); err != nil {
		return err
	}
	if table.Skipped > 0 {
		streams.notef("Warning: the formula had no value on %d of %d draws; those rows were drawn again, so the table covers only part of the ranges", table.Skipped, table.Draws)
	}
	return nil
}

func noteTable(streams *streams, t *synth.Table, columns []string) {
	noise := ""
	if t.Noise > 0 && t.NoiseKind == synth.Relative {
		noise = fmt.Sprintf(" noise of %.4g%% of each value and", 100*t.Deviation)
	} else if t.Noise > 0 {
		noise = fmt.Sprintf(" noise of standard deviation %.4g and", t.Deviation)
	}
	streams.notef("Making %s = %s, with%s seed %d.", columns[len(t.Variables)], formulas.Format(t.Formula, columns), noise, t.Seed)
	var unused []string
	for j, v := range t.Variables {
		if !slices.ContainsFunc(t.Formula, func(node tree.Node) bool { return node.Op == tree.Var && int(node.Index) == j }) {
			unused = append(unused, v.Name)
		}
	}
	if unused != nil {
		streams.notef("The formula does not use %s.", strings.Join(unused, ", "))
	}
}

func (o *dataOptions) writeRows(ctx context.Context, streams *streams, table *synth.Table, columns []string) error {
	out, separator := bufio.NewWriterSize(streams.out, 64<<10), byte(',')
	if o.format == "tsv" {
		separator = '\t'
	}
	var line []byte
	endLine := func() error {
		line[len(line)-1] = '\n'
		_, err := out.Write(line)
		line = line[:0]
		return err
	}
	if !o.noHeader {
		for _, name := range columns {
			line = append(appendCell(line, name), separator)
		}
		if err := endLine(); err != nil {
			return err
		}
	}
	for table.Draws-table.Skipped < cmp.Or(o.rows, defaultDataRows) && ctx.Err() == nil {
		if row := table.Next(); row != nil {
			for _, value := range row {
				line = append(number(value).appendTo(line), separator)
			}
			if err := endLine(); err != nil {
				return err
			}
		}
	}
	return cmp.Or(out.Flush(), ctx.Err())
}

func listBenchmarks(width int) report {
	benchmarks := synth.Benchmarks()
	list := table{
		header: []string{"name", "source", "formula"}, align: tw.Alignment{tw.AlignLeft, tw.AlignLeft, tw.AlignLeft}, wrapAt: width,
		footer: "--format tsv gives the ranges too.",
	}
	for _, b := range benchmarks {
		list.rows = append(list.rows, []string{b.Name, b.Source, b.Formula})
	}
	return report{document: map[string]any{"benchmarks": benchmarks}, records: benchmarks, table: list}
}
