package gp

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/front"
	"github.com/gpreg/gpreg/gp/internal/interval"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/run"
)

// Stop is why a search ended: "solved", "time", "generations", "evaluations",
// "stagnation" or "interrupt".
type Stop = run.Stop

// Warning is something about a result that its user should know.
type Warning struct{ Code, Message string }

// Rival is a formula with its posterior probability, among the best formula and its rivals.
type Rival struct {
	Formula
	Weight float64
}

// Result is the outcome of a search.
type Result struct {
	Front []Formula // by size; each has less loss than the one before, on the rows that are not strays
	Best  Formula   // the one with the shortest description
	// Short is the shortest formula of the front that gives most of Best's accuracy, if Best is a long approximation.
	Short *Formula

	// Rivals are the formulas that the data can hardly tell from Best, the likeliest first. Weight is Best's own.
	Rivals []Rival
	Weight float64
	// NextSetting has the value of each feature at which one more measurement would best tell those apart.
	// It is NaN for a feature that none of them uses, and nil if there are no rivals.
	NextSetting []float64

	// System is the same in the result for each table. It is nil without Options.Series, or if there was no time for one.
	System *System

	// Broken is empty unless no formula obeyed the rules. Then the front is the one that came nearest, and
	// this has the flags of the rules that it breaks, led by the one that the search found hardest.
	// It is --template if nothing that was tried in the holes gave every row a loss.
	Broken []string
	// Loss is that of the data, with any number that the search chose for it.
	Loss string

	// Settings has the defaults filled in, but for those that the guided engine takes from the device.
	Settings Options
	DataHash string
	Trace    []Generation // if Journal.Trace asked for it

	Generations int
	Evaluations int64
	Stopped     Stop
	Warnings    []Warning
}

func (r *Result) setFront(p *problem.Problem, found *front.Front) {
	for _, f := range found.Formulas {
		r.Front = append(r.Front, newFormula(p, f))
	}
	for i, f := range found.Rivals {
		r.Rivals = append(r.Rivals, Rival{newFormula(p, f), found.Weights[i+1]})
	}
	r.Weight, r.NextSetting = found.Weights[0], found.NextSetting
	if best := found.Formulas[found.Best]; p.InfersNoise && best.Noise.Rows > 0 {
		r.Front[found.Best].Noise = newNoise(best.Noise, cmp.Or(best.FittedRows, p.Rows()))
	}
	r.Best, r.Short, r.Loss = r.Front[found.Best], nil, p.Objective.Loss.String()
	if short := found.Short(); short >= 0 {
		r.Short = new(r.Front[short])
	}
}

func newFormula(p *problem.Problem, found front.Formula) Formula {
	f := Formula{
		Tree: p.Definitions.Expand(found.Tree), PerGroup: found.PerGroup, Written: found.Tree, Holes: found.Holes,
		Symbolic: found.Symbolic, Cost: p.Rules.Cost(found.InGroup(len(p.Features), 0)),
		RMSE: found.RMSE, R2: found.R2, Loss: found.Loss,
	}
	if found.Curve != nil {
		f.Curve, f.Parameters = found.Curve.Name, found.Curve.Parameters
	}
	if p.Objective.IsPlain() || p.Observed.Deviation == 0 {
		f.Loss = f.RMSE * f.RMSE
	}
	if p.Objective.Sigmas != nil || p.Objective.Kind == loss.Logistic {
		f.addFigures(p.Objective, p.Predict(found.Fitted))
	}
	return f
}

// explain adds the warnings that the result calls for. unusedCard is why a card
// that the machine has was not used.
func (r *Result) explain(p *problem.Problem, names []string, found *front.Front, refusals []int64, unusedCard error) {
	all, best := found.Formulas, found.Best
	warn := func(code, message string) { r.Warnings = append(r.Warnings, Warning{code, message}) }
	if unusedCard != nil {
		warn("gpu_unused", "the search ran on the CPU: "+unusedCard.Error())
	}
	if r.Generations == 0 && r.Stopped != run.Solved {
		warn("no_search", "the run ended before its first generation, so no formula was searched for; give it more time")
	}
	if r.Broken = flagsOf(all[best].Broken, refusals); p.Template != nil && math.IsNaN(all[best].Loss) {
		r.Broken = []string{"--template"}
	}
	if r.Broken != nil {
		return
	}
	for _, guess := range p.Guesses {
		t, _ := p.Rules.Price(guess.InGroup(len(p.Features), 0))
		if flags := flagsOf(p.Rules.Broken(t, rules.All, true), refusals); flags != nil {
			warn("guess_breaks_rules",
				"a guess breaks "+joinNames(flags)+", so it served only as a start, and the result may be worse")
			break
		}
	}
	if p.Rules.IsStrict() && all[best].Share >= 1 {
		warn("units_too_strict", "no formula with dimensionless constants beats the mean; check the units, "+
			"and if the law needs a constant of nature, add it as a column or leave out --dimensionless-constants")
	}
	for _, j := range found.Idle {
		warn("required_has_no_effect", names[j]+" has no effect in the best formula beyond the noise or rounding of "+
			"the data, and is there only to obey --require; check its column, or do not require it")
	}
	if found.Singularity != nil {
		warn("pole", describeSingularity(*found.Singularity, names))
	}
	last := all[len(all)-1]
	if r.Stopped == run.Solved && p.Objective.IsQuadratic() && !p.IsExact(last.Share) && !last.Noise.IsRounding {
		r.Stopped = run.Stagnation
		warn("exact_fit_dropped", "an exact fit was found, but it has too many numbers for so few rows, does not hold "+
			"on every row or to every digit, or is too large in the data's units; add rows or raise --max-size")
	}
}

func describeSingularity(s interval.Singularity, names []string) string {
	var place []string
	for j, name := range names {
		if s.Part.Uses(j) > 0 {
			place = append(place, fmt.Sprintf("%s = %.6g", name, s.At[j]))
		}
	}
	fault := "is 0"
	if s.Kind == interval.Hole {
		fault = "is out of range"
	}
	return fmt.Sprintf("the best formula has a %v inside the ranges of its variables: %.100s %s at %s. It fits far "+
		"better than any formula without one, but a new row near there may get a wild value or none",
		s.Kind, formulas.FormatRounded(s.Part, names, 6), fault, strings.Join(place, ", "))
}

// flagsOf names some rules, those that refused most formulas first.
func flagsOf(broken rules.Kinds, refusals []int64) (flags []string) {
	refused := map[string]int64{}
	for i, flag := range rules.Flags {
		if broken>>i&1 != 0 {
			if flags = append(flags, flag); i < len(refusals) {
				refused[flag] = refusals[i]
			}
		}
	}
	slices.SortStableFunc(flags, func(a, b string) int { return cmp.Compare(refused[b], refused[a]) })
	return flags
}

// Noise is how the errors of a table's rows behave around a formula.
type Noise struct {
	// Errors are of one size if Power is 0. Otherwise their variance follows |value|^(2*Power) + Floor^(2*Power).
	Power, Floor float64
	// Strays are the rows that were left out of the fit, from 0 and in rising order.
	Strays []int
	// Drift is the correlation of each row's error with that of the row before, and Shared is the correlation between
	// rows with the same features. At most one of them is above 0.
	Drift, Shared float64
	// FittedRows is how many rows the formula's numbers were fitted to. In a long table, that is not all of them.
	FittedRows int
	// IsRounding is true if the residuals are no more than the rounding of the data, or of float64.
	IsRounding bool
}

func newNoise(fit noise.Fit, fittedRows int) *Noise {
	return &Noise{
		Power: fit.Power, Floor: fit.Floor, Strays: fit.Strays, Drift: fit.Drift, Shared: fit.Shared,
		FittedRows: fittedRows, IsRounding: fit.IsRounding,
	}
}
