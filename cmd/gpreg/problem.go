package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/problem"
	"github.com/gpreg/gpreg/ga/problems"
)

// listProblems is the value of --problem that describes the others.
const listProblems = "list"

// registerProblem adds the flags that choose a built-in problem or a C file, and shape it.
func registerProblem(cmd *cobra.Command, spec *problem.Spec) {
	cmd.Flags().StringVar(&spec.Name, "problem", "",
		"optimise the built-in problem of this `NAME`, which list describes, or that of a FILE.c")
	names := cobra.FixedCompletions(append([]string{listProblems}, spec.Names()...), cobra.ShellCompDirectiveDefault)
	must(cmd.RegisterFlagCompletionFunc("problem", names))

	setInput := func(path string) error {
		if path == "" {
			return errors.New("name a file, or - for standard input")
		}
		spec.Input = path
		return nil
	}
	shape, genomes := &spec.Options, problems.Genomes()
	if spec.NumbersOnly {
		genomes = slices.DeleteFunc(genomes, func(name string) bool { return name == "binary" || name == "gray" })
		countFlag(cmd, &shape.Size, "size", "give the problem `N` variables")
		cmd.Flags().Func("input", "give a C file the data of `FILE`, or - for standard input", setInput)
	} else {
		countFlag(cmd, &shape.Size, "size", "give the problem `N` bits or variables")
		cmd.Flags().Func("input", "read a knapsack, a tsp or the data of a C file from `FILE`, or - for standard input", setInput)
		countFlag(cmd, &shape.Bits, "bits", "code each variable of a binary or gray genome in `N` bits")
		countFlag(cmd, &shape.BlockSize, "block-size", "make trap of blocks of `N` bits")
	}
	choiceFlag(cmd, &shape.Genome, "genome", "hold a function's variables in this `KIND` of genome: %s", genomes...)
	valueFlag(cmd, "bounds", "keep every variable within `LOW:HIGH`", func(text string) error {
		lowText, highText, _ := strings.Cut(text, ":")
		low, lowOK := parseFinite(lowText)
		high, highOK := parseFinite(highText)
		if !lowOK || !highOK {
			return errors.New("write two finite numbers as LOW:HIGH, such as -5:5")
		}
		shape.Bounds = &[2]float64{low, high}
		return nil
	})
	cmd.Flags().BoolVar(&shape.Shift, "shift", false, "move a function's optimum to a fixed, irregular point")
	countFlag(cmd, &shape.Integers, "integers", "make the first `N` variables of a mixed genome whole")
	countFlag(cmd, &shape.Iterations, "iterations", "sum `N` terms in weierstrass")
	countFlag(cmd, &shape.Objectives, "objectives", "give dtlz2 `N` objectives")
	numberFlag(cmd, &shape.Holder, "holder", "use the exponent `H` in weierstrass")
}

// registerOwnProblem adds the flags that define a problem by expressions, models and a command.
func registerOwnProblem(cmd *cobra.Command, spec *problem.Spec) {
	appending := func(list *[]string) func(string) error {
		return func(text string) error { *list = append(*list, text); return nil }
	}
	objective := func(maximize bool) func(string) error {
		return func(text string) error {
			spec.Objectives = append(spec.Objectives, problems.Objective{Expression: text, Maximize: maximize})
			return nil
		}
	}
	textFlag(cmd, "minimize", "find the least of this `EXPRESSION`; with several objectives, find their front", objective(false))
	textFlag(cmd, "maximize", "find the greatest of this `EXPRESSION`", objective(true))
	textFlag(cmd, "var", "choose a `VARIABLE`: x=-5:5, n=1:9:int, k=1e-6:1:log, d=8,10,12, metal=steel,brass, b=binary, "+
		"or a vector 'x[20]=-5:5'; can be repeated", func(text string) error {
		spec.Variables = append(spec.Variables, text)
		_, err := problems.ParseVariable(text)
		return err
	})
	textFlag(cmd, "constraint", "require a `COMPARISON`, such as 'x + y <= 4'; can be repeated", appending(&spec.Constraints))
	positiveFlag(cmd, &spec.Tolerance, "tolerance", "let the sides of an equality differ by this `AMOUNT` (default 1e-4)")
	addModel := func(text string) error {
		name, path, _ := strings.Cut(text, "=")
		if path == "" {
			return errors.New("give the model a name, as in yield=model.json")
		}
		spec.Models = append(spec.Models, problem.ModelFile{Name: strings.TrimSpace(name), Path: path})
		return nil
	}
	textFlag(cmd, "model", "let expressions use a fitted model, as `NAME=FILE`; its inputs become variables", addModel)
	textFlag(cmd, "set", "fix a model's input or a constant, as `NAME=VALUE`", appending(&spec.Set))
	textFlag(cmd, "guess", "start from this `NAME=VALUE`; repeat it for each variable", appending(&spec.Guess))
	textFlag(cmd, "exec", "score points with a shell `COMMAND`, which reads and writes one JSON object a line",
		func(text string) error { spec.Exec = text; return nil })
	countFlag(cmd, &spec.Jobs, "jobs", "run `N` copies of the command at once (default 1)")
	timeFlag(cmd, &spec.Timeout, "exec-timeout", "give up on a point of a command or a C file after this `TIME`")
	pathFlag(cmd, &spec.Log, "log", "add each evaluation of the command to `FILE`, as a line of JSON")
}
