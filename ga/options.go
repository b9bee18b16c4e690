package ga

import (
	"time"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// Problem is something to optimise. Package problems makes them.
type Problem = genetic.Handle

// Limits end a search; the first one reached wins. Counts are for each run. With
// none set, a search ends when it stops improving, or after 30 seconds.
type Limits = run.Limits

// Options are the settings of a search. Any that is zero or nil suits the problem,
// and Choices lists the names that the others take.
type Options struct {
	// Strategy makes the search an evolution strategy, not a genetic algorithm.
	Strategy string
	Engine   string

	// Population and Offspring, the children of a generation, are for each island.
	Population, Offspring int

	Selection      string
	TournamentSize int
	TournamentRate *float64 // the chance that the better of two wins

	Crossover      string
	CrossoverRate  *float64 // for each pair
	CrossoverIndex *float64 // of sbx

	Mutation      string
	MutationRate  *float64 // for each gene in bit-flip, polynomial and gaussian, and otherwise each child
	MutationIndex *float64 // of polynomial
	Sigma         float64  // of gaussian, or the first step of self-adaptive, as a share of the range

	NoLocalSearch bool // leaves tours unimproved and knapsacks unrepaired

	Replacement   string
	Reduction     string
	ReductionSize int // of a tournament, or of a DISPAR set
	// If set, parents or offspring are first reduced to this many among themselves.
	SurvivingParents, SurvivingOffspring int
	Elites                               *int
	Elitism                              string

	Islands, MigrationInterval int
	Migrants                   *int

	// Runs repeats the search, with the seeds Seed, Seed+1 and so on.
	Runs   int
	Target *float64 // the fitness that counts as solved; the default is a known optimum

	Device  string // auto (the default), cpu, cuda or cuda:N
	Math    string // fast (the default), ieee or double
	Threads int    // the result does not depend on it

	Seed   uint64
	Limits Limits
	Start  time.Time // when the time limit began to run; zero is now

	// OnProgress, if set, is called between generations, ten times a second at most.
	OnProgress func(Progress)
	// OnMember, if set, is given each member of each final population, best first.
	OnMember func(Member) error
}

// Choices lists the names that an option takes: "strategy", "engine", "selection",
// "crossover", "mutation", "replacement", "reduction" or "elitism".
func Choices(option string) []string {
	return map[string][]string{
		"strategy":    {selfAdaptive},
		"engine":      {generational, dispar, masterSlave, islands},
		"selection":   {tournament, roulette, random, pairs},
		"crossover":   crossoverNames[:],
		"mutation":    mutationNames[:],
		"replacement": {plus, comma},
		"reduction":   {best, dispar, tournament},
		"elitism":     {strong, weak},
	}[option]
}

const (
	selfAdaptive = "self-adaptive"

	generational, dispar, masterSlave, islands = "generational", "dispar", "master-slave", "islands"
	tournament, roulette, random, pairs        = "tournament", "roulette", "random", "pairs"

	plus, comma  = "plus", "comma"
	best         = "best"
	strong, weak = "strong", "weak"
)

var crossoverNames = [...]string{
	genetic.NoCrossover: "none", genetic.OnePoint: "one-point", genetic.TwoPoint: "two-point", genetic.Uniform: "uniform",
	genetic.SBX: "sbx", genetic.Blend: "blend", genetic.Arithmetic: "arithmetic",
	genetic.Order: "order", genetic.EdgeAssembly: "edge-assembly",
}

var mutationNames = [...]string{
	genetic.NoMutation: "none", genetic.BitFlip: "bit-flip", genetic.OneBit: "one-bit",
	genetic.Polynomial: "polynomial", genetic.Gaussian: "gaussian", genetic.SelfAdaptive: selfAdaptive,
	genetic.Swap: "swap", genetic.Inversion: "inversion",
}
