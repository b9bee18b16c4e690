// Package problems has the built-in problems of package ga, and makes users' own: see [Define].
package problems

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// Options shape a problem. Any that is zero or nil has its default, and one that
// the problem has no use for is an error.
type Options struct {
	Size int // bits or variables

	// Input is the instance of a knapsack or a tsp, which errors call InputName.
	Input     io.Reader
	InputName string

	// For functions of real variables.
	Genome   string      // one of Genomes
	Bounds   *[2]float64 // of every variable, inclusive
	Shift    bool        // moves the optimum to a fixed, irregular point within the bounds
	Bits     int         // for each variable of a binary or gray genome
	Integers int         // how many of the first variables of a mixed genome are whole

	BlockSize  int      // of trap
	Iterations int      // of weierstrass
	Holder     *float64 // weierstrass's exponent h
	Objectives int      // of dtlz2
}

// Genomes lists the ways to encode real variables, the default first.
func Genomes() []string { return []string{"real", "integer", "mixed", "binary", "gray"} }

// Instance is a problem that is ready to be optimised.
type Instance struct {
	Problem ga.Problem
	Options Options   // with every default that applies filled in, and no Input
	Size    int       // bits, variables, items or cities
	Shift   []float64 // if set, the function is applied to the variables less these

	// Places is set for a tsp. It returns where to draw each city, by its number, or nil if the file does not say.
	Places func() map[int][2]float64

	// The rest are set for a problem that is written as expressions.
	Variables   []Variable // Solution.Values is in this order, with vectors flat
	Objectives  []Objective
	Constraints []string // a label for each of Solution.Slacks
	Outputs     []string // a name for each of Solution.Outputs
	Warnings    []ga.Warning
	// WarningsOf, if set, tells of any variable with no bound that a solution has taken as far as it can go.
	WarningsOf func(ga.Solution) []ga.Warning
}

// Description is what a user needs to choose a problem.
type Description struct {
	Name     string
	Genome   string // bits, real or permutation
	Maximize bool
	Size     int // the default, or 0 where the instance decides
	Summary  string

	Objectives int // how many it has by default
}

// entry is a built-in problem.
type entry struct {
	Description
	flags string // the options that it takes, by their flags
	// complete, if set, fills in defaults and finds faults. A size that it leaves at 0 becomes that of the description.
	complete func(*Options) error
	build    func(Options) (*Instance, error)
}

var entries = slices.Concat([]entry{oneMax, trap}, realFunctions(), []entry{rotatedEllipsoid, knapsack, tsp}, tradeOffs())

// List describes the built-in problems.
func List() []Description {
	var list []Description
	for _, e := range entries {
		e.Objectives = max(e.Objectives, 1)
		list = append(list, e.Description)
	}
	return list
}

// Validate returns the first fault in a problem's name or options, in terms of
// gpreg's flags. It does not read Input, and looks only at InputName.
func Validate(name string, options Options) error {
	_, err := find(name, &options)
	return err
}

// New makes a built-in problem, and reads its instance if it has one.
func New(name string, options Options) (*Instance, error) {
	e, err := find(name, &options)
	if err != nil {
		return nil, err
	}
	if e.Size == 0 && options.Input == nil {
		return nil, fmt.Errorf("%s has no Input to read", options.InputName)
	}
	hash := sha256.New()
	if options.Input != nil {
		options.Input = io.TeeReader(options.Input, hash)
	}
	instance, err := e.build(options)
	if err != nil {
		return nil, err
	}
	if options.Input != nil {
		// How much of its end a reader takes depends on the pipe.
		if _, err := io.Copy(io.Discard, options.Input); err != nil {
			return nil, fmt.Errorf("%s: %w", options.InputName, err)
		}
	}
	options.Input = nil
	instance.Options = options
	// Checkpoints keep this hash, so a later option must add to it only when it is set.
	fmt.Fprintln(hash, name, options.Size, options.Genome, *cmp.Or(options.Bounds, new([2]float64)), options.Shift,
		options.Bits, options.Integers, options.BlockSize, options.Iterations, *cmp.Or(options.Holder, new(float64)))
	if options.Objectives != 0 {
		fmt.Fprintln(hash, "objectives", options.Objectives)
	}
	instance.Problem = genetic.WithHash(instance.Problem, fmt.Sprintf("sha256:%x", hash.Sum(nil)))
	return instance, nil
}

// find checks the options, and fills in their defaults.
func find(name string, o *Options) (entry, error) {
	var names []string
	for _, e := range entries {
		if e.Name == name {
			return e, e.accept(o)
		}
		names = append(names, e.Name)
	}
	return entry{}, fmt.Errorf("unknown --problem %q; choose from %s", name, strings.Join(names, ", "))
}

func (e entry) accept(o *Options) error {
	for _, option := range []struct {
		flag  string
		isSet bool
	}{
		{"size", o.Size != 0}, {"input", o.InputName != ""}, {"genome", o.Genome != ""}, {"bounds", o.Bounds != nil},
		{"shift", o.Shift}, {"bits", o.Bits != 0}, {"integers", o.Integers != 0}, {"block-size", o.BlockSize != 0},
		{"iterations", o.Iterations != 0}, {"holder", o.Holder != nil}, {"objectives", o.Objectives != 0},
	} {
		if flags := strings.Fields(e.flags); option.isSet && !slices.Contains(flags, option.flag) {
			return fmt.Errorf("--%s does not apply to %s, which takes --%s",
				option.flag, e.Name, strings.Join(flags, ", --"))
		}
	}
	if e.Size == 0 && o.InputName == "" {
		return fmt.Errorf("%s needs an instance; name its file with --input", e.Name)
	}
	most := genetic.MostBits
	if e.Genome == "real" {
		most = genetic.MostVariables
	}
	if o.Size < 0 || o.Size > most {
		return fmt.Errorf("--size must be from 1 to %d", most)
	}
	if e.complete != nil {
		if err := e.complete(o); err != nil {
			return err
		}
	}
	o.Size = cmp.Or(o.Size, e.Size)
	return nil
}

// fixed returns an instance whose scores do not depend on the arithmetic.
func fixed(p genetic.Problem) *Instance {
	build := func(math run.Math) (*genetic.Problem, error) {
		built := p
		built.Math = math
		return &built, nil
	}
	return &Instance{Size: p.Length, Problem: genetic.NewHandle(run.Fast, build)}
}

// eachGenome makes a scorer that needs no memory of its own.
func eachGenome(score func(genetic.Genome) genetic.Score) func() genetic.Scorer {
	return func() genetic.Scorer {
		return func(genomes []genetic.Genome, scores []genetic.Score) {
			for i, genome := range genomes {
				scores[i] = score(genome)
			}
		}
	}
}
