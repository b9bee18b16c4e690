package guided

import (
	"math"
	"math/bits"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// refusals are the forms that the rules kept out of the archive.
type refusals struct {
	Counts [len(rules.Flags)]int64

	// Nearest broke the fewest rules, and of such forms had the shortest description.
	Nearest archive.Finalist
	Faults  int
	Length  float64
}

func (r *refusals) isBeatenBy(faults int, length float64) bool {
	return r.Nearest.Form == nil || faults < r.Faults || faults == r.Faults && length < r.Length
}

func (r *refusals) merge(other *refusals) {
	for i, count := range other.Counts {
		r.Counts[i] += count
	}
	if other.Nearest.Form != nil && r.isBeatenBy(other.Faults, other.Length) {
		r.Nearest, r.Faults, r.Length = other.Nearest, other.Faults, other.Length
	}
}

// Refusals counts the formulas that broke each of rules.Flags.
func (s *Search) Refusals() []int64 { return s.refused.Counts[:] }

// Nearest returns the refused formula that broke fewest rules, if there is one.
func (s *Search) Nearest() []archive.Finalist {
	if s.refused.Nearest.Form == nil {
		return nil
	}
	return []archive.Finalist{s.refused.Nearest}
}

// written returns a form as it would be reported.
func (is *island) written(s form.Sum) tree.Tree {
	if is.isRescaled {
		defer is.Release(is.Mark())
		is.unscaled = is.Clone(s)
		is.problem.UnscaleForm(&is.Arena, &is.sites, &is.unscaled)
		s = is.unscaled
	}
	return is.problem.Style(false).Tree(s)
}

// obeys applies the rules that the island enforces to a fitted form, and adds their price to its measures.
func (is *island) obeys(s form.Sum, m *form.Measures, loss float64) bool {
	set := is.problem.Rules
	if is.enforced == 0 || set.Kinds&is.enforced == 0 && !set.IsPriced() {
		return true
	}
	if !set.HasCosts() && !is.population.wants(is.population.cellOf(*m), m.Size, loss) {
		return false
	}
	t, extra := set.Price(is.written(s))
	broken := set.Broken(t, is.enforced, false)
	m.Extra = extra
	if broken == 0 || !is.sample.isArchival {
		return broken == 0
	}
	for i := range is.refused.Counts {
		is.refused.Counts[i] += int64(broken >> i & 1)
	}
	length := is.problem.Length(*m, loss, is.sample.count)
	if faults := bits.OnesCount16(uint16(broken)); is.refused.isBeatenBy(faults, length) {
		is.refused.Nearest = archive.Finalist{Form: form.Pack(nil, s), Loss: loss}
		is.refused.Faults, is.refused.Length = faults, length
	}
	return false
}

// repair brings a new form for the archive nearer to the rules, before it is fitted.
func (is *island) repair(s *form.Sum) {
	if is.problem.Rules.IsStrict() {
		is.fixPowers(*s)
	}
	for _, required := range is.problem.Rules.Required {
		if !s.IsFramed() && occurrences(*s, required) == 0 {
			s.Add(is.Free(faintCoef).Times(is.Variable(required)))
		}
	}
}

// breaksUnits is checked before a fit, to save the cost of fitting a child that would be refused.
func (is *island) breaksUnits(s form.Sum) bool {
	return is.isPure && s.First != nil && is.problem.Rules.Broken(is.written(s), rules.Units, false) != 0
}

// isSizeTight reports whether the user's limit leaves so little room that a coefficient may be what breaks it.
func (is *island) isSizeTight() bool {
	hasCostLimit := is.enforced&is.problem.Rules.Kinds&rules.Cost != 0
	return hasCostLimit || is.population.MaxSize == is.problem.MaxSize && is.problem.MaxSize < tightSize
}

// admitBare tries a form without the outer coefficients that are near 1, which a fit always frees.
// In an empty population it drops them all.
func (is *island) admitBare(s form.Sum) {
	if s.IsFramed() || is.sample.others != nil {
		return
	}
	bare, isChanged := is.Clone(s), false
	for t := bare.First; t != nil; t = t.Next {
		if !t.IsConstant() && (math.Abs(math.Abs(t.Coef)-1) < nearUnit || len(is.population.Members) == 0) {
			t.Coef, t.Free, isChanged = math.Copysign(1, t.Coef), false, true
		}
	}
	if !isChanged {
		return
	}
	rows, squares := &is.sample.rows, 0.0
	for i, value := range is.valuesOf(bare, rows.Variables) {
		squares += (value - rows.Target[i]) * (value - rows.Target[i]) * loss.WeightAt(rows.Weights, i)
	}
	is.admit(bare, is.problem.Measure(bare), max(squares/is.sample.squares, is.sample.exact))
}
