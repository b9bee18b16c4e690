package guided

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/changepoint"
	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

const (
	farProbeCount = 512
	leaningPower  = 4 // Leaving a row out repeats the fit but not the search, which leaned on that row too.

	// These shares of the loss only have to decide between forms that fit about equally. A pole is too narrow for
	// the probes to find, so it has a penalty of its own.
	wildnessPenalty, farPolePenalty = 0.06, 0.03
)

// drawProbes returns the problem's probes, the near ones first, with the columns of a sample.
func drawProbes(p *problem.Problem, c *columns) batch.Rows {
	newColumn := func() []float64 { return make([]float64, probeCount+farProbeCount) }
	variables := append(p.Probes(probeCount, c.held), make([][]float64, len(c.logged))...)
	for j, far := range p.FarProbes(farProbeCount, c.held) {
		variables[j] = append(variables[j], far...)
	}
	c.rescale(p, variables, newColumn)
	return batch.Rows{Variables: variables, Target: newColumn()}
}

// domains are the boxes in which a form must be finite and had better be, as the search sees them.
type domains struct{ surroundings, outskirts interval.Box }

func domainsOf(p *problem.Problem) domains {
	scaled := func(box interval.Box) interval.Box {
		for j, r := range box {
			box[j].Low, box[j].High = p.Features[j].Scale.Apply(r.Low), p.Features[j].Scale.Apply(r.High)
		}
		return box
	}
	return domains{scaled(problem.Surroundings(p.Box())), scaled(problem.Outskirts(p.Box()))}
}

// penalisedLoss returns the loss under which a form competes for a cell, which is infinite if it deserves none.
// In the archive, a form that is not close to a law must stay defined and in bounds near the rows. Otherwise it
// would be refused in the end, and its offspring with it.
func (is *island) penalisedLoss(s form.Sum, m form.Measures, loss float64) float64 {
	if is.problem.SpareRows(m) < 1 || is.sample.isArchival && loss > is.population.front(m.Complexity()-hopelessLag) {
		return math.Inf(1)
	}
	if is.sample.isArchival && changepoint.IsDoubtful(is.problem, &is.Arena, s, is.sample.rows, loss) {
		return math.Inf(1)
	}
	if p := is.problem; is.sample.isArchival && loss <= nearlyExact {
		if p.MayBeExactByChance(p.Unscale(p.Style(false).Tree(s)), m) {
			return math.Inf(1)
		}
	}
	if loss > is.sample.exact && loss < doubleToSingle && loss <= doubleToSingle*is.angleRounding(s) {
		return is.sample.exact // Even float64 rounds a large angle.
	}
	if !is.sample.isArchival || is.problem.Groups != nil || criterion.MayBeLaw(m.Size, is.problem.Share(loss)) {
		return loss
	}
	priced := is.pricedLoss(s, m, loss)
	if !is.population.wants(is.population.cellOf(m), m.Size, priced) {
		return priced
	}
	return priced * is.distrust(s, m, loss)
}

// pricedLoss raises the loss of an approximation for its huge powers, and by what its tangle costs in the criterion.
func (is *island) pricedLoss(s form.Sum, m form.Measures, loss float64) float64 {
	if m.Size > criterion.UsualLawSize && !s.IsFramed() {
		c, e := is.problem.Criterion(), criterion.Even(is.problem.Share(loss), min(is.sample.count, is.problem.DistinctRows))
		nats := c.Length(criterion.Formula{Measures: m, Tangle: form.Tangle(s)}, e) - c.Length(criterion.Formula{Measures: m}, e)
		loss *= math.Exp(2 * nats / float64(e.Rows))
	}
	return loss * (1 + hugePowerPenalty*float64(hugePowers(s)))
}

// distrust returns the factor on the loss of an approximation that may fail on new rows. It may have a pole or a hole
// near the rows or, if it is longer than most laws, run wild beyond them or lean on a few of them.
func (is *island) distrust(s form.Sum, m form.Measures, loss float64) float64 {
	var values [probeCount + farProbeCount]float32
	p, near, far := is.problem, values[:probeCount], values[probeCount:]
	is.programs.Reset()
	is.compiler.AppendSum(&is.programs, s)
	if is.probes.Values(&is.programs, len(values), values[:]); problem.Explodes(p, near, p.Target.Scale) {
		return math.Inf(1)
	}
	if p.Template == nil && p.Definitions == nil {
		is.proved = form.AppendTree(is.proved[:0], s)
	} else {
		is.proved = p.Definitions.Expand(p.Style(false).Tree(s))
	}
	isFiniteIn := func(box interval.Box, budget int) bool {
		verdict, _ := interval.Finite(is.proved, box, budget)
		return verdict == interval.Proven
	}
	isFiniteFar := m.Size > criterion.UsualLawSize && isFiniteIn(is.outskirts, farProofBoxes)
	if !isFiniteFar && !isFiniteIn(is.surroundings, proofBoxes) {
		return criterion.UnsoundFactor
	} else if s.IsFramed() {
		return 1
	} else if m.Size <= criterion.UsualLawSize {
		return is.recheck(s, m, loss)
	}
	wild := 1 + wildnessPenalty*float64(len(is.held))*problem.Wildness(p, far, p.Target.Scale) // summed over the variables
	if !isFiniteFar {
		wild += farPolePenalty
	}
	squares, leaning := is.crossValidate(s)
	// A term that is nearly constant, such as a limit that few rows are under, can make a fit in float32 claim too much.
	overclaim := max(squares/is.sample.squares/loss, 1)
	return overclaim * min(wild*math.Pow(leaning, leaningPower), criterion.UnsoundFactor)
}

// recheck returns the factor by which a fit in float32 has understated a short form's loss, if that is more than
// rounding. One false loss would hide every longer form of the front, so only a form that joins the front is checked.
func (is *island) recheck(s form.Sum, m form.Measures, loss float64) float64 {
	const rounding = 1.01
	if is.sample.ridge == singleRidge && loss < is.population.front(m.Complexity()) {
		if squares, _ := is.crossValidate(s); squares > rounding*loss*is.sample.squares {
			return squares / is.sample.squares / loss
		}
	}
	return 1
}

// crossValidate returns a form's squared error, and how much it leans on a few rows. That is the error of leave-one-out
// cross-validation, over what it would be if all rows had the same leverage, for which the criterion already allows.
func (is *island) crossValidate(s form.Sum) (squares, leaning float64) {
	is.programs.Reset()
	is.parameters.Collect(s)
	free := len(is.parameters.List)
	if free == 0 || free > batch.MaxFree {
		return 0, 1
	}
	is.compiler.AppendModel(&is.programs, s, &is.parameters)
	squares, press := is.table.LeaveOneOut(&is.programs, free)
	if even := squares / math.Pow(1-float64(free)/float64(is.sample.count), 2); press > even {
		return squares, press / even
	}
	return squares, 1
}

// hugePowers counts the powers that are so large that they can gain a little on almost any data.
func hugePowers(s form.Sum) (count int) {
	for t := s.First; t != nil; t = t.Next {
		for f := t.First; f != nil; f = f.Next {
			if count += hugePowers(f.Arg); math.Abs(f.Power) > hugePower {
				count++
			}
		}
	}
	return count
}
