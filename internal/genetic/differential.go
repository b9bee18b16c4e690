package genetic

// Controls are the control parameters of differential evolution, F and CR, that made an individual. They are stored
// after its genes. A child's are drawn near the parents', so the values that survive spread, as in JADE.
type Controls struct {
	Scale float32 // F, which multiplies the differences
	Share float32 // CR, the chance that a gene changes
}

func (l *Layout) ControlsOf(g Genome) *Controls { return &View[Controls](g[l.GeneBytes:])[0] }

const (
	// FirstControl is F and CR in a first population.
	FirstControl = 0.5
	// ControlSamples is how many parents a child takes its controls from.
	ControlSamples = 4
	// ScaleSpread and ShareSpread are how far a child's controls may lie from those parents'.
	ScaleSpread, ShareSpread = 0.2, 0.2
	// ScaleDrift is added to the parents' mean F.
	ScaleDrift = 0.03
	// LeastScale keeps a child apart from its parent.
	LeastScale = 0.05
	// One child in FreshOdds has random controls. In one of EdgeOdds, a gene that passes a bound is put on it.
	FreshOdds, EdgeOdds = 10, 8

	// Every RestartInterval generations, a population starts afresh if its first ConvergenceSamples agree.
	RestartInterval, ConvergenceSamples = 32, 8
)
