package ga

import (
	"github.com/gpreg/gpreg/ga/internal/host"
	"github.com/gpreg/gpreg/internal/genetic"
)

// samplingStrategy is an ask-and-tell strategy for one objective. It proposes points on the host and keeps its own
// state, so it has no parents, and takes no migrants. A card may still score its points.
type samplingStrategy interface {
	strategy
	// newSampler begins one run, whose random draws must all follow from the seed.
	newSampler(j *job, seed uint64) host.Sampler
	// samplerBytes returns the most memory that the sampler of one run takes.
	samplerBytes(j *job) float64
}

// sampling is embedded in a samplingStrategy, and gives it a plan that only stores the latest generation's points.
type sampling struct{}

func (sampling) newPlan(j *job) (*genetic.Plan, error) {
	plan := j.basicPlan()
	plan.Offspring, plan.Swaps = plan.Parents, true
	return plan, nil
}

// samples reports whether the strategy proposes its own points on the host.
func (j *job) samples() bool {
	_, ok := j.strategy.(samplingStrategy)
	return ok || j.isModelled()
}
