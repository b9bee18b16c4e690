package polish

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// straighten replaces each function or power of a bracket that acts as a straight line on the data by
// that line, where the fit allows.
func (w *worker) straighten(d draft) draft {
	for index := 0; ; index++ {
		s := w.Clone(d.sum)
		w.sites.Collect(&s)
		if index >= len(w.sites.Factors) {
			return d
		}
		f := w.sites.Factors[index].Factor
		if f.IsVariable() || f.IsChoice() || f.Op == form.Bracket && (f.Power == 1 || f.IsOffset()) {
			continue
		}
		bent := f.Arg.Tree()
		if f.Op == form.Bracket {
			bent = tree.Call(tree.Pow, bent, tree.Constant(f.Power))
			f.To(1, false)
		} else {
			bent = tree.Call(f.Op, bent)
		}
		if !w.makeLine(f, bent) {
			continue
		}
		f.Op = form.Bracket
		line := w.fit(s)
		if line.isUnfit() {
			continue
		}
		// Any of several functions could bend so slightly, so one that is longer than the line needs clear odds.
		line = w.tryPruning(line)
		if line.length < d.length || line.isWithin(clearNats, d) && w.Measure(line.sum).Size < w.Measure(d.sum).Size {
			d = line
		}
	}
}

// makeLine gives a factor's argument the slope and the offset that bring it nearest to some values, if those lie on
// a straight line. It reports whether they do.
func (w *worker) makeLine(f *form.Factor, values tree.Tree) bool {
	const leastCorrelation = 0.999
	x, y := w.valuesOf(f.Arg), w.preview(values)
	if !(math.Abs(stat.Correlation(x, y, nil)) > leastCorrelation) {
		return false
	}
	offset, slope := stat.LinearRegression(x, y, nil, false)
	f.Arg.Scale(slope, true)
	f.Arg.Add(w.Free(offset))
	return true
}
