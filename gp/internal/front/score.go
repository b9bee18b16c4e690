package front

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/diagnose"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/polish"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// scorer measures formulas on some rows, with one way of weighing them.
type scorer struct {
	*polish.Polisher
	pool    *run.Pool
	checker *diagnose.Checker
	table   *noise.Table // nil unless the noise is inferred
	misfit  *loss.Misfit // nil for plain least squares

	exactShare float64
	leading    noise.Fit // the noise that the leading formula shows, or zero
	nudged     func() [][]float64
}

func newScorer(p *problem.Problem, table *noise.Table, arithmetic run.Math, pool *run.Pool) *scorer {
	s := &scorer{
		Polisher: polish.New(p, arithmetic, pool), pool: pool, checker: diagnose.NewChecker(p), table: table,
		exactShare: p.ExactLoss(), nudged: sync.OnceValue(func() [][]float64 { return nudge(p) }),
	}
	if !p.Objective.IsPlain() && p.Observed.Deviation > 0 {
		s.misfit = loss.NewMisfit(p.Objective)
	}
	return s
}

// score measures a formula under the scorer's own noise model, and checks it.
func (s *scorer) score(f Formula) Formula { return s.check(s.measureFixed(f)) }

func (s *scorer) measureFixed(f Formula) Formula {
	return s.measure(f, func(values noise.Formula) noise.Fit { return s.table.Measure(s.Noise, values) })
}

// measure sets a formula's errors, and its length as if it were sound. fit is called only if the noise is inferred.
func (s *scorer) measure(f Formula, fit func(noise.Formula) noise.Fit) Formula {
	f.values, f.Length = s.Predict(f.Fitted), math.NaN()
	if s.setErrors(s.Problem, &f); !s.isValid(f) && f.Tree.Root().Op != tree.Const {
		return f
	}
	// Numbers that could pass through every row show nothing, however simple they come out.
	numbers := s.Criterion().Parameters(f.Measures) + f.Rounded
	if numbers >= s.DistinctRows && f.Size > 1 && !f.isGuess && s.Template == nil {
		return Formula{Length: math.NaN()}
	}
	if s.Observed.Deviation == 0 {
		f.Length = math.Log(max(f.RMSE, math.SmallestNonzeroFloat64))
		return f
	}
	if f.Share = math.Pow(f.RMSE/s.Target.Deviation, 2); s.misfit != nil {
		f.Share = s.misfit.Share(f.values)
	}
	if s.table != nil {
		f.Noise = fit(s.forNoise(f))
		f.evidence, f.Share = tempered(f.Noise, s.leading), f.Noise.Share
	} else {
		f.Share = max(f.Share, s.exactShare)
		f.evidence = criterion.Even(s.credited(f), s.DistinctRows)
	}
	if s.isExact(f) && !f.isGuess && s.MayBeExactByChance(f.Tree, f.Measures) {
		return Formula{Length: math.NaN()}
	}
	f.waveNats, f.tangle = s.WaveNats(f.Fitted), s.tangleOf(f)
	f.Length = s.Criterion().Length(f.priced(), f.evidence)
	return f
}

// tempered returns a formula's evidence, which counts for less if a few rows hold most of the leading formula's error.
// That is no reason to doubt the lead over a formula that misses on many rows.
func tempered(own, leading noise.Fit) criterion.Evidence {
	e := own.Evidence().Tempered(leading.Kurtosis)
	if lag := own.Nats - leading.Nats; lag > 0 && own.Kurtosis < leading.Kurtosis {
		e.Nats = leading.Evidence().Tempered(leading.Kurtosis).Nats + criterion.Evidence{Nats: lag}.Tempered(own.Kurtosis).Nats
	}
	return e
}

// tangleOf measures a formula as it is printed. A shape that the user or a standard curve gave counts as plain.
func (s *scorer) tangleOf(f Formula) int {
	if f.Size <= criterion.UsualLawSize || f.IsStandard || f.isGuess || s.Template != nil {
		return 0
	}
	arena := form.Arena{Signs: s.Signs()}
	s.Prepare(&arena)
	printed := arena.FromTree(f.InGroup(len(s.Features), 0))
	arena.Simplify(&printed)
	return form.Tangle(printed)
}

func (s *scorer) forNoise(f Formula) noise.Formula {
	parameters := float64(s.Criterion().Parameters(f.Measures))
	return noise.Formula{Values: f.values, Parameters: parameters, Rounding: s.roundingOf(f)}
}

// check finds the rules that a measured formula breaks, and whether it is sound.
func (s *scorer) check(f Formula) Formula {
	if math.IsNaN(f.Length) {
		return f
	}
	for group := 0; group == 0 || group < s.GroupCount && f.PerGroup != nil; group++ {
		f.Broken |= s.Rules.Broken(f.InGroup(len(s.Features), group), rules.All, true)
	}
	if s.Observed.Deviation > 0 && !s.checker.IsSound(f.Fitted, criterion.MayBeLaw(f.Size, f.Share)) {
		f.isUnsound = true
		f.Length = s.Criterion().Length(f.priced(), f.evidence)
	}
	return f
}

// credited returns the share that counts. Unless it is exact, a formula earns nothing for beating the data's rounding.
func (s *scorer) credited(f Formula) float64 {
	if f.Share <= s.exactShare {
		return f.Share
	}
	floor := s.DigitsLoss
	for row, size := range s.roundingOf(f) {
		floor += math.Pow(size/s.Target.Deviation, 2) / float64(s.Rows()) * loss.WeightAt(s.Weights, row)
	}
	return max(f.Share, min(floor, 1))
}

// nudge returns the features, each moved by its rounding error, or nil if none has such an error.
func nudge(p *problem.Problem) (columns [][]float64) {
	// Values with fewer digits are likelier settings than measurements, and those with more are as exact as float64.
	const coarsest, finest = 1e-3, 1e-13
	rng := rand.New(rand.NewPCG(3, 3))
	for _, j := range p.Held() {
		feature := &p.Features[j]
		if step := feature.Rounding(nil); step >= coarsest*feature.Deviation || step <= finest*feature.RMS() {
			continue
		} else if columns == nil {
			columns = p.Columns()
		}
		columns[j] = feature.RoundingErrors()
		for i, x := range feature.Values {
			columns[j][i] = x + columns[j][i]*float64(2*rng.IntN(2)-1)
		}
	}
	return columns
}

// roundingOf returns the errors that rounded features would leave if a formula were the law, or nil. They gather on
// the steepest rows, where a spare term could fit them. Far smaller residuals show that the features are exact.
func (s *scorer) roundingOf(f Formula) []float64 {
	const (
		allowance = math.Sqrt2 // for a sum that a few rows dominate
		disproof  = 5
	)
	if f.RMSE > math.Sqrt(criterion.LawShare)*s.Observed.Deviation && s.Noise.Strays == nil || s.nudged() == nil {
		return nil
	}
	expanded := problem.Fitted{Tree: s.Definitions.Expand(f.Tree), PerGroup: f.PerGroup}
	errors, closer := expanded.Values(s.nudged(), s.Groups, s.Rows()), 0
	for row, moved := range errors {
		if errors[row] = allowance * math.Abs(moved-f.values[row]); math.IsNaN(moved) {
			errors[row] = 0
		}
		if disproof*math.Abs(f.values[row]-s.Observed.Values[row]) < errors[row] {
			closer++
		}
	}
	if 2*closer > len(errors) {
		return nil
	}
	return errors
}

// isValid is true of a formula that has a loss, and the right size and operators.
func (s *scorer) isValid(f Formula) bool {
	allowed := s.Ops | tree.NewOpSet(tree.Const, tree.Var, tree.Neg)
	for i := 0; s.Template != nil && i < len(s.Template.Body); i++ {
		allowed |= tree.NewOpSet(s.Template.Body[i].Op)
	}
	return f.Tree != nil && f.RMSE < math.Inf(1) && f.Loss < math.Inf(1) && f.Tree.Size() <= s.MaxSize &&
		!slices.ContainsFunc(f.Tree, func(n tree.Node) bool { return !allowed.Has(n.Op) })
}
