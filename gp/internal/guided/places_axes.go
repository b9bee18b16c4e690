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

// drawAxes returns the axes of some variables of the pool. withInner adds a few such as log(x), x - y and x/y.
func (is *island) drawAxes(withInner bool) (axes []axis) {
	is.pool = thin(&is.random, is.pool, mostAxes)
	for _, j := range is.pool {
		axes = append(axes, is.axisOf(form.SumOf(is.variableTerm(j))))
	}
	for k := 0; withInner && k < min(innerAxes, len(is.pool)); k++ {
		var inner form.Sum
		switch i, j := is.randomVariable(), is.randomVariable(); {
		case i == j:
			inner = form.SumOf(is.apply(tree.Log, is.variableTerm(i)))
		case is.coin():
			inner = is.difference(i, j, is.sign(subtractChance))
		default:
			inner = form.SumOf(is.plainMonomial(2, 0))
		}
		if a := is.axisOf(inner); a.at(1)-a.at(0) < math.Inf(1) {
			axes = append(axes, a)
		}
	}
	return axes
}

// fillGrid fills a library with the parts of each axis.
func (is *island) fillGrid(l *library, axes []axis, parts grid) {
	is.stock(l, is.sample.len(), 0, func(_ *library, _ int, offer func(*form.Term)) {
		for i := range axes {
			parts(&is.breeder, &axes[i], len(axes), func(f *form.Factor) { offer(is.TermOf(f)) })
		}
	})
}
