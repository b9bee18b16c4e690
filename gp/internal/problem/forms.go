package problem

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Prepare tells an arena what it must know of the problem.
func (p *Problem) Prepare(a *form.Arena) {
	a.Definitions, a.KeepsGroups = p.Definitions, p.Rules.IsStrict()
}

// Signs returns what is known of the sign of each feature, in the user's units.
func (p *Problem) Signs() []form.Sign {
	signs := make([]form.Sign, len(p.Features))
	for j := range signs {
		signs[j] = form.SignOf(p.Features[j].Min)
	}
	return signs
}

// Measure is form.Measure with any template's own nodes.
func (p *Problem) Measure(s form.Sum) form.Measures {
	m := form.Measure(s, p.Ops)
	if p.Template != nil {
		m.Size += p.TemplateSize()
		for i, call := range p.Template.Calls {
			if slices.IndexFunc(p.Template.Calls, func(first tree.HoleCall) bool { return first.Hole == call.Hole }) < i {
				m.Size += form.Measure(*s.Hole(call.Hole), p.Ops).Size
			}
		}
	}
	return m
}

// TemplateSize returns the size of any template, without its holes.
func (p *Problem) TemplateSize() int {
	if p.Template == nil {
		return 0
	}
	return p.Template.Body.Size() - len(p.Template.Calls)
}

// Style is how the problem's forms are written.
func (p *Problem) Style(withSymbols bool) form.Style {
	return form.Style{Ops: p.Ops, Symbols: withSymbols, Signed: p.Rules.FavoursNegativeExponents(), Template: p.Template}
}

// IsRescaled reports whether the search sees any column other than as it is.
func (p *Problem) IsRescaled() bool {
	isRescaled := func(c Column) bool { return c.Scale != batch.Identity }
	return isRescaled(p.Target) || slices.ContainsFunc(p.Features, isRescaled)
}

// UnscaleForm rewrites a form over the rescaled columns in the user's units, and simplifies it.
func (p *Problem) UnscaleForm(a *form.Arena, sites *form.Sites, s *form.Sum) {
	sites.Collect(s)
	for _, site := range sites.Factors {
		f := site.Factor
		if !f.IsVariable() {
			continue
		}
		scale := p.Features[f.Var].Scale
		if scale.Factor != 1 {
			site.Term.Scale(math.Pow(scale.Factor, f.Power), true)
		}
		if scale.Shift != 0 {
			f.Become(a.Group(a.TermOf(a.Variable(int(f.Var))), a.Fixed(-scale.Shift)).To(f.Power, f.Free))
		}
	}
	s.Scale(1/p.Target.Scale.Factor, true)
	if p.Target.Scale.Shift != 0 {
		s.Add(a.Free(p.Target.Scale.Shift))
	}
	a.Simplify(s)
}

// Rescale is the inverse of Unscale. It returns nil if the result is too long.
func (p *Problem) Rescale(t tree.Tree) tree.Tree {
	columns := make([]tree.Tree, len(p.Features))
	for j, feature := range p.Features {
		columns[j] = tree.Variable(j)
		if s := feature.Scale; s != batch.Identity {
			columns[j] = columns[j].PushConst(s.Factor).Push(tree.Div).PushConst(s.Shift).Push(tree.Add)
		}
	}
	scale := p.Target.Scale
	t = slices.Clone(t).PushConst(scale.Shift).Push(tree.Sub).PushConst(scale.Factor).Push(tree.Mul)
	return t.Substitute(0, columns)
}

// Fitted is a formula in the user's units. Its variables are the features, and then the
// constants that each group has for itself.
type Fitted struct {
	Tree     tree.Tree
	PerGroup [][]float64 // by constant, and then by group
}

// InGroup returns the formula of one group.
func (f Fitted) InGroup(features, group int) tree.Tree {
	var numbers []tree.Tree
	for _, values := range f.PerGroup {
		numbers = append(numbers, tree.Constant(values[group]))
	}
	return f.Tree.Substitute(features, numbers)
}

// Values computes a formula, which has no own operator, on some rows.
func (f Fitted) Values(features [][]float64, groups []int, rows int) []float64 {
	columns, values := slices.Clip(features), make([]float64, rows)
	for _, byGroup := range f.PerGroup {
		column := make([]float64, rows)
		for i, group := range groups {
			column[i] = byGroup[group]
		}
		columns = append(columns, column)
	}
	rpn.Values(f.Tree, columns, values)
	return values
}

// Predict computes a formula on every row.
func (p *Problem) Predict(f Fitted) []float64 {
	f.Tree = p.Definitions.Expand(f.Tree)
	return f.Values(p.table.ColumnsFor(f.Tree), p.Groups, p.Rows())
}
