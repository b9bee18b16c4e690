package genetic

import "github.com/gpreg/gpreg/internal/run"

// Kind is how a genome is stored.
type Kind int

// The kinds of genome.
const (
	Bits Kind = iota
	Reals
	Permutation
)

// Scorer fills in the scores of genomes. It serves one goroutine at a time.
type Scorer func(genomes []Genome, scores []Score)

// Problem is a genome's shape and the hooks that give it meaning, in one arithmetic.
type Problem struct {
	Kind   Kind
	Length int // bits, variables or cities
	Math   run.Math

	// Low and High bound each real, and are values that it can hold. The first Integers are whole.
	Low, High []float64
	Integers  int

	Maximize bool
	Goal     float64 // the objective at which it is solved, or minus infinity

	NewScorer func() Scorer
	// Improve, if set, is local search. A permutation's scratch is as long as its genome.
	Improve func(genome Genome, scratch []int32, dice Dice)
	// NewAssembler, if set, returns an edge assembly crossover for one goroutine.
	// If it improves, it may also bring in new tours by local search.
	NewAssembler func(improves bool) func(child, mother, father []int32, seed uint64)
	// Solution spells out a genome, and scores it again in float64. It serves one goroutine at a time.
	Solution func(Genome) Solution

	// The rough time in nanoseconds, on one core, to score a genome and to improve one.
	ScoreCost, ImproveCost int

	Advice Advice
	Card   Card
}

// GeneBytes returns the size of a genome without step sizes or padding.
func (p *Problem) GeneBytes() int64 {
	switch length := int64(p.Length); {
	case p.Kind == Bits:
		return (length + 7) / 8
	case p.Kind == Reals && p.Math == run.Double:
		return 8 * length
	default:
		return 4 * length
	}
}

// Advice is the settings that suit a problem, where they differ from those of its kind.
type Advice struct {
	Population  int
	Crossover   Crossover
	Replacement string
	Patience    int // generations with no improvement
}

// Solution is a genome in its problem's terms. One of Bits, Values and Tour is set.
type Solution struct {
	Fitness   float64 // the problem's own value, with its own sign
	Violation float64 // of its constraints; 0 if it is feasible

	Bits   string    // of 0 and 1
	Values []float64 // of the variables
	Tour   []int     // the cities' own numbers
}

// Function names a score that is compiled into the card's modules.
type Function int32

// The built-in scores.
const (
	OneMax Function = iota
	Trap
	Knapsack
	TourLength
	Linear
	Sphere
	Ellipsoid
	Rosenbrock
	RosenbrockPairs
	Rastrigin
	Griewank
	Ackley
	Schwefel
	Weierstrass
)

// Card is what a card needs to score a problem. The module's source says what the
// numbers and the tables hold.
type Card struct {
	Module   string // of PTX
	Function Function
	Numbers  [4]int64
	Tables   [4][]byte
	Refusal  error // why a card cannot score this instance
}

// Handle lets a public package pass a problem on without showing its parts.
type Handle struct {
	build func(run.Math) (*Problem, error)
	hash  string
}

// WithHash returns a handle with a hash of all that defines its problem.
func WithHash(h Handle, hash string) Handle { return Handle{h.build, hash} }

// HashOf returns what WithHash was given.
func HashOf(h Handle) string { return h.hash }

// NewHandle wraps the function that builds a problem.
func NewHandle(build func(run.Math) (*Problem, error)) Handle { return Handle{build: build} }

// Open builds the problem of a handle, or returns nil for the zero handle.
func Open(h Handle, math run.Math) (*Problem, error) {
	if h.build == nil {
		return nil, nil
	}
	return h.build(math)
}
