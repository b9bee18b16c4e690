package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/tw"
	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/ga/problems"
)

// listProblems is the value of --problem that describes the others.
const listProblems = "list"

// problemFlags choose a built-in problem and shape it, or else give the user's own.
type problemFlags struct {
	name, input string
	options     problems.Options
	own         ownFlags
	numbersOnly bool // an evolution strategy cannot step through bits or tours
}

func (f *problemFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "problem", "", "optimise the built-in problem of this `NAME`, which list describes, or that of a FILE.c")
	must(cmd.RegisterFlagCompletionFunc("problem", cobra.FixedCompletions(append([]string{listProblems}, f.names()...), cobra.ShellCompDirectiveDefault)))
	f.own.register(cmd)

	genomes := problems.Genomes()
	if f.numbersOnly {
		genomes = slices.DeleteFunc(genomes, func(name string) bool { return name == "binary" || name == "gray" })
		countFlag(cmd, &f.options.Size, "size", "give the problem `N` variables")
		cmd.Flags().Func("input", "give a C file the data of `FILE`, or - for standard input", f.setInput)
	} else {
		countFlag(cmd, &f.options.Size, "size", "give the problem `N` bits or variables")
		cmd.Flags().Func("input", "read a knapsack, a tsp or the data of a C file from `FILE`, or - for standard input", f.setInput)
		countFlag(cmd, &f.options.Bits, "bits", "code each variable of a binary or gray genome in `N` bits")
		countFlag(cmd, &f.options.BlockSize, "block-size", "make trap of blocks of `N` bits")
	}
	choiceFlag(cmd, &f.options.Genome, "genome", "hold a function's variables in this `KIND` of genome: %s", genomes...)
	cmd.Flags().Func("bounds", "keep every variable within `LOW:HIGH`", f.setBounds)
	complete(cmd, "bounds")
	cmd.Flags().BoolVar(&f.options.Shift, "shift", false, "move a function's optimum to a fixed, irregular point")
	countFlag(cmd, &f.options.Integers, "integers", "make the first `N` variables of a mixed genome whole")
	countFlag(cmd, &f.options.Iterations, "iterations", "sum `N` terms in weierstrass")
	countFlag(cmd, &f.options.Objectives, "objectives", "give dtlz2 `N` objectives")
	numberFlag(cmd, &f.options.Holder, "holder", "use the exponent `H` in weierstrass")
}

func (f *problemFlags) setInput(path string) error {
	if f.input = path; path == "" {
		return errors.New("name a file, or - for standard input")
	}
	return nil
}

func (f *problemFlags) setBounds(text string) error {
	lowText, highText, _ := strings.Cut(text, ":")
	low, lowOK := parseFinite(lowText)
	high, highOK := parseFinite(highText)
	if !lowOK || !highOK {
		return errors.New("write two finite numbers as LOW:HIGH, such as -5:5")
	}
	f.options.Bounds = &[2]float64{low, high}
	return nil
}

func (f *problemFlags) suits(problem problems.Description) bool {
	return !f.numbersOnly || problem.Genome == "real"
}

func (f *problemFlags) choices() []problems.Description {
	return slices.DeleteFunc(problems.List(), func(problem problems.Description) bool { return !f.suits(problem) })
}

func (f *problemFlags) names() (names []string) {
	for _, problem := range f.choices() {
		names = append(names, problem.Name)
	}
	return names
}

// description is zero for a name that is unknown.
func (f *problemFlags) description() problems.Description {
	for _, problem := range problems.List() {
		if problem.Name == f.name {
			return problem
		}
	}
	return problems.Description{}
}

// check finds the faults that show before any file is read.
func (f *problemFlags) check() error {
	shape, ownFlag := f.options, f.own.firstFlag()
	shape.Size = 0
	switch err := f.own.checkCommand(isCFile(f.name)); {
	case f.name == "" && ownFlag == "":
		return errors.New("give an objective with --minimize and --var, or name a problem with --problem; try --problem list")
	case f.name != "" && ownFlag != "":
		return fmt.Errorf("--problem is a whole problem, and --%s is part of another; leave one of them out", ownFlag)
	case err != nil:
		return err
	case f.name == "" && (f.options != problems.Options{} || f.input != ""):
		return errors.New("--size, --input, --bounds and their like shape a --problem; leave them out, and give sizes and bounds with --var, as in 'x[20]=-5:5'")
	case isCFile(f.name) && shape != problems.Options{}:
		return errors.New("a C file states its own genome and bounds; of the flags that shape a problem, use only --size and --input")
	case f.name == "" || isCFile(f.name):
		return nil
	}
	if problem := f.description(); problem.Name == "" {
		return fmt.Errorf("unknown --problem %q; name a FILE.c, or choose from %s", f.name, strings.Join(f.names(), ", "))
	} else if !f.suits(problem) {
		return fmt.Errorf("an evolution strategy needs a function of numbers, and %s is not one; use gpreg ga, or try --problem list", f.name)
	}
	options := f.options
	options.InputName = inputName(f.input)
	return problems.Validate(f.name, options)
}

// title is how results name the problem.
func (f *problemFlags) title() string {
	if f.own.command.Line != "" {
		return "exec"
	}
	return cmp.Or(f.name, "expression")
}

func (f *problemFlags) load(ctx context.Context, streams *streams, notes io.Writer) (*problems.Instance, error) {
	if f.name == "" {
		return f.own.load(ctx, streams, notes)
	} else if isCFile(f.name) {
		return f.compile(ctx, streams, notes)
	}
	options := f.options
	if f.input != "" {
		file, err := streams.open(ctx, f.input)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		options.Input, options.InputName = file, file.name
	}
	return problems.New(f.name, options)
}

type problemRecord struct {
	Name       string `json:"name" csv:"name"`
	Genome     string `json:"genome" csv:"genome"`
	Maximize   bool   `json:"maximize" csv:"maximize"`
	Size       *int   `json:"size" csv:"size"` // the default, or nil where the instance decides
	Summary    string `json:"summary" csv:"summary"`
	Objectives int    `json:"objectives" csv:"objectives"`
}

func (f *problemFlags) list(width int) report {
	var records []problemRecord
	list := table{
		header: []string{"name", "genome", "goal", "size", "summary"},
		align:  tw.Alignment{tw.AlignLeft, tw.AlignLeft, tw.AlignLeft, tw.AlignRight, tw.AlignLeft},
		wrapAt: width, prose: true,
	}
	for _, problem := range f.choices() {
		record := problemRecord{Name: problem.Name, Genome: problem.Genome, Maximize: problem.Maximize, Summary: problem.Summary, Objectives: problem.Objectives}
		goal, size := "min", "-"
		if problem.Maximize {
			goal = "max"
		}
		if problem.Size > 0 {
			record.Size, size = &problem.Size, strconv.Itoa(problem.Size)
		}
		records = append(records, record)
		list.rows = append(list.rows, []string{problem.Name, problem.Genome, goal, size, problem.Summary})
	}
	return report{document: map[string]any{"problems": records}, records: records, table: list}
}
