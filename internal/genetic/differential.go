package genetic

// Controls are the settings of differential evolution that made an individual. They follow its genes,
// and the survivors' are the pattern for the next children.
type Controls struct {
	Scale float32 // of the differences
	Share float32 // the chance that a gene changes
}

// ControlsOf returns those of a genome.
func (l *Layout) ControlsOf(g Genome) *Controls { return &View[Controls](g[l.GeneBytes:])[0] }

const (
	// FirstControl is both controls of a first population.
	FirstControl = 0.5
	// ControlSamples is how many parents a child takes its controls from.
	ControlSamples = 4
	// ScaleSpread and ShareSpread are how far a child's controls may lie from its mentors'.
	ScaleSpread, ShareSpread = 0.2, 0.2
	// ScaleDrift is added to their scale.
	ScaleDrift = 0.03
	// LeastScale keeps a child apart from its parent.
	LeastScale = 0.05
	// One child in FreshOdds has controls at random, and in one of EdgeOdds a gene that passes a bound is put on it.
	FreshOdds, EdgeOdds = 10, 8

	// Every RestartInterval generations, a population starts afresh if its first ConvergenceSamples have converged.
	RestartInterval, ConvergenceSamples = 32, 8
)
