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
//
//	Time        time.Duration
//	Generations int
//	Evaluations int64
//	Stagnation  int // generations without an improvement
type Limits = run.Limits

// Journal asks for checkpoints and a history. It is the same type as [github.com/gpreg/gpreg/gp.Journal].
type Journal = run.Journal

// Generation is a line of that history: a [github.com/gpreg/gpreg/gp.Generation] whose figures are of fitness.
type Generation = run.Generation

// ErrCheckpoint matches every reason why Journal.Resume is refused.
var ErrCheckpoint = run.ErrCheckpoint

// ErrFailing matches the error of a user's own code that could not go on. Optimize returns it with the result so far.
var ErrFailing = genetic.ErrFailing

// Options are the settings of a search. Any that is zero or nil suits the problem,
// and Choices lists the names that the others take. A checkpoint keeps those that have a name in JSON.
type Options struct {
	// Strategy makes the search an evolution strategy, not a genetic algorithm. AutoStrategy suits it to the problem.
	Strategy string `json:"strategy"`
	Engine   string `json:"engine"`

	// Population and Offspring, the children of a generation, are for each island.
	Population int `json:"population"`
	Offspring  int `json:"offspring"`

	Selection      string   `json:"selection"`
	TournamentSize int      `json:"tournament-size"`
	TournamentRate *float64 `json:"tournament-rate"` // the chance that the better of two wins

	Crossover      string   `json:"crossover"`
	CrossoverRate  *float64 `json:"crossover-rate"`  // for each pair
	CrossoverIndex *float64 `json:"crossover-index"` // the distribution index of sbx

	Mutation      string   `json:"mutation"`
	MutationRate  *float64 `json:"mutation-rate"`  // for each gene in bit-flip, polynomial and gaussian, or else each child
	MutationIndex *float64 `json:"mutation-index"` // the distribution index of polynomial
	Sigma         float64  `json:"sigma"`          // the step of gaussian, or a strategy's first, as a share of the range

	NoLocalSearch bool `json:"no-local-search"` // leaves tours unimproved and knapsacks unrepaired

	Replacement   string `json:"replacement"`
	Reduction     string `json:"reduction"`
	ReductionSize int    `json:"reduction-size"` // of a tournament, or of a DISPAR set
	// If set, parents or offspring are first reduced to this many among themselves.
	SurvivingParents   int    `json:"surviving-parents"`
	SurvivingOffspring int    `json:"surviving-offspring"`
	Elites             *int   `json:"elites"`
	Elitism            string `json:"elitism"`

	Islands           int  `json:"islands"`
	MigrationInterval int  `json:"migration-interval"`
	Migrants          *int `json:"migrants"`

	// Runs repeats the search, with the seeds Seed, Seed+1 and so on.
	Runs   int      `json:"runs"`
	Target *float64 `json:"target-fitness"` // the fitness that counts as solved; the default is a known optimum
	// Reference bounds the hypervolume of several objectives. The default lies a tenth of the front's extent beyond it.
	Reference []float64 `json:"-"`

	Device  string `json:"-"`    // auto (the default), cpu, cuda or cuda:N
	Math    string `json:"math"` // fast, ieee or double, which is the default for a user's own problem
	Threads int    `json:"-"`    // the result does not depend on it

	Seed    uint64    `json:"-"`
	Limits  Limits    `json:"-"`
	Start   time.Time `json:"-"` // when the time limit began to run; zero is now
	Journal Journal   `json:"-"`

	// OnProgress, if set, is called between generations, ten times a second at most, and each second
	// while a user's code holds one up. Calls never overlap.
	OnProgress func(Progress) `json:"-"`
	// OnInterim, if set, is given the result so far after each checkpoint but the last.
	OnInterim func(*Result) `json:"-"`
	// OnMember, if set, is given each member of each final population, best first.
	OnMember func(Member) error `json:"-"`
}

// Choices lists the names that an option takes: "strategy", "engine", "selection",
// "crossover", "mutation", "replacement", "reduction" or "elitism".
func Choices(option string) []string {
	return map[string][]string{
		"strategy":    append([]string{AutoStrategy}, StrategiesTaking("")...),
		"engine":      {generational, dispar, masterSlave, islands, annealing},
		"selection":   {tournament, roulette, random, pairs},
		"crossover":   crossoverNames[:],
		"mutation":    mutationNames[:],
		"replacement": {plus, comma},
		"reduction":   {best, dispar, tournament, nsga2},
		"elitism":     {strong, weak},
	}[option]
}

const (
	generational, dispar, masterSlave, islands = "generational", "dispar", "master-slave", "islands"
	tournament, roulette, random, pairs        = "tournament", "roulette", "random", "pairs"

	annealing = "annealing"

	plus, comma  = "plus", "comma"
	best, nsga2  = "best", "nsga2"
	strong, weak = "strong", "weak"
)

var crossoverNames = [...]string{
	genetic.NoCrossover: "none", genetic.OnePoint: "one-point", genetic.TwoPoint: "two-point", genetic.Uniform: "uniform",
	genetic.SBX: "sbx", genetic.Blend: "blend", genetic.Arithmetic: "arithmetic",
	genetic.Order: "order", genetic.EdgeAssembly: "edge-assembly", genetic.OwnCrossover: "own",
}

var mutationNames = [...]string{
	genetic.NoMutation: "none", genetic.BitFlip: "bit-flip", genetic.OneBit: "one-bit",
	genetic.Polynomial: "polynomial", genetic.Gaussian: "gaussian", genetic.SelfAdaptive: "self-adaptive",
	genetic.Swap: "swap", genetic.Inversion: "inversion", genetic.Insert: "insert", genetic.OwnMutation: "own",
}
