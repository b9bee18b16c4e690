package guided

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// axis is a variable or a small sum along which places are scanned.
type axis struct {
	sum    form.Packed
	sorted []float64 // its values on the island's rows
}

// at returns a quantile of the axis. A grid of quantiles suits any spacing of the rows.
func (a *axis) at(share float64) float64 {
	position := share * float64(len(a.sorted)-1)
	below := int(position)
	above := min(below+1, len(a.sorted)-1)
	return a.sorted[below] + (position-float64(below))*(a.sorted[above]-a.sorted[below])
}

func (is *island) axisOf(s form.Sum) axis {
	values := is.valuesOf(s, is.sample.rows.Variables)
	slices.Sort(values)
	return axis{form.Pack(nil, s), values}
}

// drawAxes returns the axes of some variables of the pool. Given the best form so far, it adds a few such as log(x),
// x - y and x/y, and one of that form's innermost functions, such as a wave that may be clipped.
func (is *island) drawAxes(best *member) (axes []axis) {
	is.pool = thin(&is.random, is.pool, mostAxes)
	for _, j := range is.pool {
		axes = append(axes, is.axisOf(form.SumOf(is.variableTerm(j))))
	}
	if best == nil {
		return axes
	}
	add := func(inner form.Sum) {
		if a := is.axisOf(inner); a.at(1)-a.at(0) < math.Inf(1) {
			axes = append(axes, a)
		}
	}
	for range min(innerAxes, len(is.pool)) {
		switch i, j := is.randomVariable(), is.randomVariable(); {
		case i == j:
			add(form.SumOf(is.apply(tree.Log, is.variableTerm(i))))
		case is.coin():
			add(is.difference(i, j, is.sign(subtractChance)))
		default:
			add(form.SumOf(is.plainMonomial(2, 0)))
		}
	}
	if calls := is.innermostCalls(is.Unpack(best.Form)); calls != nil {
		add(form.SumOf(is.TermOf(is.CloneFactor(pick(&is.random, calls...)).To(1, false))))
	}
	return axes
}

// innermostCalls returns the functions of a form whose arguments hold only variables.
func (is *island) innermostCalls(s form.Sum) (calls []*form.Factor) {
	is.listSites(s)
	for _, site := range is.sites.Factors {
		f := site.Factor
		isNested := func(inner form.Site) bool { return inner.Owner == f && !inner.Factor.IsVariable() }
		if !f.IsVariable() && f.Op != form.Bracket && !slices.ContainsFunc(is.sites.Factors, isNested) {
			calls = append(calls, f)
		}
	}
	return calls
}

// fillGrid fills a library with the parts of each axis.
func (is *island) fillGrid(l *library, axes []axis, parts grid) {
	is.stock(l, is.sample.len(), 0, func(_ *library, _ int, offer func(*form.Term)) {
		for i := range axes {
			parts(&is.breeder, &axes[i], len(axes), func(f *form.Factor) { offer(is.TermOf(f)) })
		}
	})
}
