package ode

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// Rate is the right side of one equation. Its variables are those of the series, and then PerGroup.
type Rate struct {
	Written  tree.Tree
	Cost     int         // the size, by the user's own costs
	Symbolic tree.Tree   // Written with the numbers that the groups share as parameters
	PerGroup [][]float64 // the other numbers: by number, and then by group
	// CovarianceRoot has rows of changes to the parameters, and then to each value of PerGroup. Row i of all the rates
	// together is one axis of the system's covariance.
	CovarianceRoot [][]float64
}

// write spells a candidate with some numbers, which have a list for each group. Those of the exact magnitudes are no
// longer parameters.
func (w *worker) write(c *Candidate, numbers [][]float64, exact []float64) (rates []Rate) {
	l := layOut(w.unpack(c.Rates))
	l.set(numbers[0])
	for k := range l.system {
		var parameters form.Parameters
		rate := w.factored(w.Clone(l.system[k]))
		parameters.Collect(rate)
		for _, p := range parameters.List {
			if slices.Contains(exact, math.Abs(*p.Value())) {
				fix(p)
			}
		}
		rates = append(rates, w.writeRate(c, numbers, rate, form.Style{Ops: w.Ops, Symbols: exact != nil}))
		if w.Rules != nil && w.Rules[k].HasCosts() {
			rates[k].Cost = w.Rules[k].Cost(rates[k].Written)
		}
	}
	return rates
}

func (w *worker) writeRate(c *Candidate, numbers [][]float64, s form.Sum, style form.Style) (r Rate) {
	var parameters form.Parameters
	form.Orient(s)
	parameters.Collect(s)
	style.Marks = true
	r.Symbolic = style.Tree(s)

	// A written number is one of the system's, but for its sign or, in a phase, some turns.
	type source struct {
		number int
		sign   float64
	}
	sourceOf := func(node tree.Node) source {
		distance := func(x float64) float64 {
			if gap := math.Abs(node.Value) - math.Abs(x); !parameters.List[node.Param-1].IsPhase {
				return math.Abs(gap)
			}
			return min(math.Abs(math.Remainder(node.Value-x, math.Pi/2)), math.Abs(math.Remainder(node.Value+x, math.Pi/2)))
		}
		best := 0
		for j, x := range numbers[0] {
			if distance(x) < distance(numbers[0][best]) {
				best = j
			}
		}
		if !parameters.List[node.Param-1].IsPhase {
			return source{best, math.Copysign(1, node.Value*numbers[0][best])}
		} else if math.Abs(math.Remainder(node.Value-numbers[0][best], math.Pi/2)) < 1e-9 {
			return source{best, 1}
		}
		return source{best, -1}
	}
	var shared, own []source
	for i, node := range r.Symbolic {
		if node.Param == 0 {
			continue
		}
		from := sourceOf(node)
		if len(numbers) == 1 || c.IsShared[from.number] {
			shared = append(shared, from)
			r.Symbolic[i].Param = uint16(len(shared))
			continue
		}
		if !slices.Contains(own, from) {
			var values []float64
			for _, group := range numbers {
				values = append(values, node.Value+from.sign*(group[from.number]-numbers[0][from.number]))
			}
			own, r.PerGroup = append(own, from), append(r.PerGroup, values)
		}
		r.Symbolic[i] = tree.Variable(w.Usable + slices.Index(own, from)).Root()
	}
	for _, axis := range c.Axes {
		var row []float64
		for _, from := range shared {
			row = append(row, from.sign*axis[0][from.number])
		}
		for _, from := range own {
			for _, group := range axis {
				row = append(row, from.sign*group[from.number])
			}
		}
		r.CovarianceRoot = append(r.CovarianceRoot, row)
	}
	if r.Written = r.Symbolic.Unmarked(); r.PerGroup == nil {
		style.Marks = false
		r.Written = style.Tree(s)
	}
	r.Written, r.Symbolic = w.withOrigin(r.Written, -1), w.withOrigin(r.Symbolic, -1)
	return r
}

// withOrigin adds the origin of the time to it, times a sign, wherever a tree has it.
func (s *Search) withOrigin(t tree.Tree, sign float64) tree.Tree {
	if s.origin == 0 {
		return t
	}
	op := tree.Add
	if sign*s.origin < 0 {
		op = tree.Sub
	}
	return t.Substitute(s.Time, []tree.Tree{tree.Call(op, tree.Variable(s.Time), tree.Constant(math.Abs(s.origin)))})
}
