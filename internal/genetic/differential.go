package genetic

// Traits are the settings of differential evolution that made an individual. They follow its genes,
// and the survivors' are the pattern for the next children.
type Traits struct {
	Scale float32 // of the differences
	Share float32 // the chance that a gene changes
}

// TraitsOf returns those of a genome.
func (l *Layout) TraitsOf(g Genome) *Traits { return &View[Traits](g[l.GeneBytes:])[0] }

const (
	// FirstTrait is both traits of a first population.
	FirstTrait = 0.5
	// Mentors is how many parents a child takes its traits from.
	Mentors = 4
	// ScaleSpread and ShareSpread are how far a child's traits may lie from its mentors'.
	ScaleSpread, ShareSpread = 0.2, 0.2
	// ScaleDrift is added to their scale.
	ScaleDrift = 0.03
	// LeastScale keeps a child apart from its parent.
	LeastScale = 0.05
	// One child in FreshOdds has traits at random, and in one of EdgeOdds a gene that passes a bound is put on it.
	FreshOdds, EdgeOdds = 10, 8

	// Every RestartInterval generations, a population starts afresh if its first Witnesses have converged.
	RestartInterval, Witnesses = 32, 8
)
