package ga

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
)

// strategies lists every way to search. To add one, write a file like strategy_cma.go, and add a row here.
var strategies = []strategy{
	surrogateSearch{},
	geneticAlgorithm{},
	adaptivePortfolio{},
	differentialEvolution{},
	covarianceAdaptation{},
	selfAdaptiveES{},
}

// AutoStrategy is the Options.Strategy that takes whichever strategy suits the problem best.
const AutoStrategy = "auto"

// strategy is one way to search. Limits, runs, islands, checkpoints and devices are handled for it.
// One that proposes its own points on the host also implements samplingStrategy.
type strategy interface {
	traits() traits
	// suitability rates the strategy for AutoStrategy. Of equally suitable ones, the first in the table is taken.
	suitability(o *Options, p *genetic.Problem) suitability
	// setDefaults fills in the options that the strategy uses and the user left open, the population among them.
	setDefaults(o *Options, p *genetic.Problem)
	// newPlan returns how a generation is made, from options that have been checked against the traits.
	newPlan(j *job) (*genetic.Plan, error)
}

// traits are the fixed facts about a strategy.
type traits struct {
	name   string // as in Options.Strategy
	phrase string // what notes and errors call it

	// A composed strategy is made of the selection, operators and replacement that the options name.
	// Any other refuses all the flags of refusedFlag but those in flags.
	isComposed bool
	flags      []string

	leastPopulation   int
	takesOneObjective bool
	restarts          bool // it begins afresh once it has converged, so it is given longer to improve
}

type suitability int

const (
	unsuited suitability = iota
	lastResort
	wellSuited
	bestSuited
)

// strategyNamed returns nil for a name that is not in the table.
func strategyNamed(name string) strategy {
	for _, s := range strategies {
		if s.traits().name == name {
			return s
		}
	}
	return nil
}

// chooseStrategy replaces AutoStrategy by the name of the most suitable strategy.
func (o *Options) chooseStrategy(p *genetic.Problem) strategy {
	if o.anneals(p) {
		return simulatedAnnealing{}
	}
	if o.Strategy == AutoStrategy {
		bySuitability := func(a, b strategy) int { return cmp.Compare(a.suitability(o, p), b.suitability(o, p)) }
		o.Strategy = slices.MaxFunc(strategies, bySuitability).traits().name
	}
	return strategyNamed(o.Strategy)
}

// StrategiesTaking lists the strategies that have a use for a flag, such as "sigma". The empty flag lists them all.
func StrategiesTaking(flag string) (names []string) {
	for _, s := range strategies {
		if t := s.traits(); t.name != "" && (flag == "" || t.isComposed || slices.Contains(t.flags, flag)) {
			names = append(names, t.name)
		}
	}
	return names
}

// Method returns what a sentence calls the search that Optimize would run, such as "CMA-ES".
func (o Options) Method(ctx context.Context, problem Problem) string {
	_, _ = o.newRecorder(ctx, problem) // Optimize reports any fault in a checkpoint, or in the options.
	switch j, err := o.prepare(problem); {
	case err != nil:
		return "a search"
	case j.problem.Maximized != nil && j.strategy.traits().isComposed:
		return "NSGA-II"
	default:
		return j.strategy.traits().phrase
	}
}

// refusedFlag returns a flag that is set and that a strategy which is not composed has no use for, or else "".
func (t traits) refusedFlag(o *Options) string {
	for _, option := range []struct {
		flag  string
		isSet bool
	}{
		{"engine " + o.Engine, o.Engine == dispar || o.Engine == islands},
		{"offspring", o.Offspring != 0}, {"selection", o.Selection != ""},
		{"tournament-size", o.TournamentSize != 0}, {"tournament-rate", o.TournamentRate != nil},
		{"crossover", o.Crossover != ""}, {"crossover-rate", o.CrossoverRate != nil},
		{"crossover-index", o.CrossoverIndex != nil},
		{"mutation", o.Mutation != ""}, {"mutation-rate", o.MutationRate != nil}, {"mutation-index", o.MutationIndex != nil},
		{"sigma", o.Sigma != 0}, {"no-local-search", o.NoLocalSearch},
		{"replacement", o.Replacement != ""}, {"reduction", o.Reduction != ""}, {"reduction-size", o.ReductionSize != 0},
		{"surviving-parents", o.SurvivingParents != 0}, {"surviving-offspring", o.SurvivingOffspring != 0},
		{"elites", o.Elites != nil}, {"elitism", o.Elitism != ""},
		{"islands", o.Islands > 1}, {"migrants", o.Migrants != nil}, {"migration-interval", o.MigrationInterval != 0},
	} {
		if option.isSet && !slices.Contains(t.flags, option.flag) {
			return option.flag
		}
	}
	return ""
}

// checkTraits checks the options of a strategy that is not composed.
func (j *job) checkTraits() error {
	if j.Engine == annealing {
		return simulatedAnnealing{}.check(j)
	}
	t := j.strategy.traits()
	switch flag := t.refusedFlag(&j.Options); {
	case flag != "":
		return fmt.Errorf("--strategy %s has no use for --%s; leave one of them out", t.name, flag)
	case t.takesOneObjective && j.problem.Maximized != nil:
		other := differentialEvolution{}.traits().name
		return fmt.Errorf("%s takes one objective; leave out --strategy, or use %s", t.phrase, other)
	case j.Population < t.leastPopulation:
		return fmt.Errorf("%s needs a --population of %d or more", t.phrase, t.leastPopulation)
	case j.Islands == 1 && (j.Migrants != nil || j.MigrationInterval != 0):
		return errors.New("one island has no migrants; leave out --migrants and --migration-interval, " +
			"or use --islands of 2 or more")
	}
	return cmp.Or(j.checkEngine(), j.checkMigrants())
}

// patience returns how many generations without an improvement end a run that has no limits.
func (j *job) patience() int {
	switch {
	case j.Engine == annealing:
		return simulatedAnnealing{}.patience(j)
	case j.problem.IsCostly():
		return 40
	case j.problem.Maximized != nil:
		return 200
	case j.isPortfolio():
		return 2000 + 200*j.problem.Length
	case j.strategy.traits().restarts: // A restart needs this long to overtake the best so far.
		return 2000 + 400*j.problem.Length
	}
	return cmp.Or(j.problem.Advice.Patience, 1000)
}

// warnOfUnusedOperators tells of a C file's operators that the strategy does not call.
func (j *job) warnOfUnusedOperators(result *Result) {
	own := j.problem.Own
	hasUnused := own.Cross != nil || own.Mutate != nil || own.Initialise != nil && j.samples()
	if hasUnused && j.Engine == annealing {
		result.warn("own_operators_unused", "--engine %s has its own moves, and does not call the operators of the file; "+
			"to use them, leave out --engine", annealing)
	} else if hasUnused && !j.strategy.traits().isComposed {
		result.warn("own_operators_unused", "--strategy %s has its own operators, and does not call those of the file; "+
			"to use them, leave out --strategy, or use gpreg ga", j.Strategy)
	}
}
