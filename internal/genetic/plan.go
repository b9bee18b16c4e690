package genetic

type Selection int32

const (
	Tournament Selection = iota
	Roulette
	Pairs      // every parent breeds once, whatever its score
	Metropolis // each parent is a chain of simulated annealing
)

type Crossover int32

const (
	NoCrossover Crossover = iota
	OnePoint
	TwoPoint
	Uniform
	SBX
	Blend
	Arithmetic
	Order
	EdgeAssembly // on the host alone
	OwnCrossover // the user's
	Differential // each parent has one child, by differential evolution
)

type Mutation int32

const (
	NoMutation Mutation = iota
	BitFlip
	OneBit
	Polynomial
	Gaussian
	SelfAdaptive
	Swap
	Inversion
	OwnMutation // the user's
	Insert
)

// IsPerGene reports whether the rate of a mutation is for each gene, not each child.
func (m Mutation) IsPerGene() bool { return m == BitFlip || m == Polynomial || m == Gaussian }

const (
	// BlendAlpha is how far beyond its parents a blended gene may lie, as a share of their distance.
	BlendAlpha = 0.5
	// MostExtraItems is how many items a knapsack's repair may take out beyond those that it must.
	MostExtraItems = 3
	// LeastIntegerStep keeps the step size of an integer gene able to move it.
	LeastIntegerStep = 0.2
	// LeastStep keeps other step sizes far from the denormals.
	LeastStep = 1e-30
)

// Stage is one step of replacement. Of the Count individuals at position From, it
// moves Keep winners forward to position To. The individuals that they pass move back, and
// the losers follow. A tie goes to the later position, so children can drift on a plateau.
type Stage struct {
	From, Count, Keep, To int32
	// Groups is how many disjoint sets compete, each for an equal share of Keep:
	// 1 keeps the best, and more is DISPAR. With 0, tournaments without replacement decide.
	Groups         int32
	TournamentSize int32
}

// MaxStages allows for elites, parents, offspring, and those two together.
const MaxStages = 4

// Plan is how every deme of a search breeds. It holds no pointers, so a card can take a copy.
type Plan struct {
	Length             int32 // bits, variables or cities
	Integers           int32 // how many of the first variables are whole
	Parents, Offspring int32

	Selection      Selection
	TournamentSize int32
	UpsetChance    Chance // that the worse of two wins

	Crossover       Crossover
	CrossoverChance Chance
	CrossoverPower  float32 // of SBX: 1/(index+1)

	Mutation       Mutation
	MutationChance Chance  // for each child
	Gaps           Gaps    // for each gene
	MutationPower  float32 // of polynomial mutation: 1/(index+1)
	Sigma          float32 // a Gaussian's deviation or a first step size, as a share of the range
	// These are the learning rates of a child's step sizes: all together, and each alone.
	CommonRate, OwnRate float32

	// Local search applies to the first population, to children, or to both.
	ImprovesFirst, ImprovesChildren bool

	// Swaps is generational replacement, with no stages: the children become the parents. If they
	// are one fewer, a copy of the best parent joins them.
	Swaps      bool
	StageCount int32
	Stages     [MaxStages]Stage

	Islands, Migrants int32

	// Objectives is set if there are several. Scores then rank by NSGA-II, which only the host does.
	Objectives int32
	// Resolution is the relative difference within which differential evolution restarts, or 0 if it never does.
	// Annealing takes a change within it for none.
	Resolution float32

	Layout
}

// Slots returns how many genomes a deme holds besides its best.
func (p *Plan) Slots() int {
	if p.Swaps {
		return 2 * int(p.Parents)
	}
	return int(p.Parents) + int(p.Offspring)
}
