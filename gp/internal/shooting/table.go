package shooting

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/noise"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Resolution is the share of a state's spread within which a trajectory is exact. Finer errors would be those of the
// integration, here or in the program that wrote the rows, so every measurement is given an error of at least this.
const Resolution = 1e-6

// Table is a series that systems are fitted to. It is safe for concurrent use.
type Table struct {
	*dynamics.Series
	origins   []int // the row of the whole series for each
	states    []state
	variables []int     // of the states
	runOf     []int32   // each row
	step      float64   // the mean time between rows
	instant   float64   // the step between replicates, since one of 0 ends a run
	paces     []float64 // of the rows, as from pacesOf
	groups    []*Table  // if there are several
}

// state is what the measurements of a state say, whatever the system.
type state struct {
	rows     []int // that have a measurement
	values   []float64
	spread   float64
	isSigned bool
	errors   *noise.Table // nil unless the values vary
}

// NewTable takes a series whose runs each have at least two rows. A long one is condensed to about so many rows, in so
// many windows.
func NewTable(whole *dynamics.Series, rows, windows int) *Table {
	const instantShare = 1e-9
	s, origins := whole.Condensed(rows, windows)
	t := &Table{Series: s, origins: origins, instant: instantShare * s.ShortestStep()}
	for i, r := range s.Runs {
		t.runOf = append(t.runOf, slices.Repeat([]int32{int32(i)}, r.End-r.First)...)
		t.step += (s.Times[r.End-1] - s.Times[r.First]) / float64(len(s.Times)-len(s.Runs))
	}
	t.paces = t.pacesOf()
	for _, given := range s.States {
		var own state
		var order []float64
		for row, value := range given.Measured {
			if !math.IsNaN(value) {
				own.rows, own.values, order = append(own.rows, row), append(own.values, value), append(order, float64(row))
			}
		}
		if own.values != nil {
			own.spread, own.isSigned = spreadOf(own.values), slices.Min(own.values) < 0 && slices.Max(own.values) > 0
			if column := (problem.Column{Values: own.values}); slices.Min(own.values) < slices.Max(own.values) {
				own.errors = noise.NewTable([][]float64{order}, own.values, column.RoundingErrors(), Resolution*Resolution)
			}
		}
		t.states, t.variables = append(t.states, own), append(t.variables, given.Variable)
	}
	t.splitGroups()
	return t
}

// pacesOf returns how much denser than usual the rows are around each. People sample faster where things happen faster,
// so an error of a rate is allowed as much time to tell in each such stretch.
func (t *Table) pacesOf() (paces []float64) {
	const reach = 8
	for _, r := range t.Runs {
		parts := dynamics.ByTime(t.Times, r.Rows())
		for i, part := range parts {
			first, last := parts[max(i-reach, 0)][0], parts[min(i+reach, len(parts)-1)][0]
			for range part {
				paces = append(paces, t.step*float64(last-first)/(t.Times[last]-t.Times[first]))
			}
		}
	}
	return paces
}

// spreadOf is the deviation of some values, or their size if they are level.
func spreadOf(values []float64) float64 {
	if slices.Min(values) == slices.Max(values) {
		return cmp.Or(math.Abs(values[0]), 1)
	}
	return stat.PopStdDev(values, nil)
}

// Measurements counts those of state k.
func (t *Table) Measurements(k int) int { return len(t.states[k].rows) }

// Spread is the deviation of state k's measurements, and 0 if it is hidden.
func (t *Table) Spread(k int) float64 { return t.states[k].spread }

// Origin returns the row of the whole series at which a row stands.
func (t *Table) Origin(row int) int { return t.origins[row] }

// Path is the states along all the runs. Every row is a node, and there are more wherever the steps must be shorter.
type Path struct {
	Times []float64 // of the nodes
	Rows  []int32   // the last row that is not after each node
	// States has each state at node i and then at the middle of its step, as entries 2*i and 2*i+1.
	States [][]float64
}

// IsRow reports whether a node is at the time of its row.
func (p *Path) IsRow(node int) bool { return node == 0 || p.Rows[node-1] != p.Rows[node] }

// FirstPath returns the series' own estimates of the states.
func (t *Table) FirstPath() Path {
	p := Path{Times: t.Times}
	for row := range t.Times {
		p.Rows = append(p.Rows, int32(row))
	}
	for _, j := range t.variables {
		p.States = append(p.States, t.along(&p, &t.Variables[j]))
	}
	return p
}

// PathThrough returns a path with a node at each row, from each state's values there. nil stands for those of FirstPath.
func (t *Table) PathThrough(states [][]float64) Path {
	p := t.FirstPath()
	for k, values := range states {
		if values != nil {
			p.States[k] = t.along(&p, &dynamics.Variable{Values: values})
		}
	}
	return p
}

// AtRows returns each state on each row.
func (p *Path) AtRows() [][]float64 {
	states := make([][]float64, len(p.States))
	for k, x := range p.States {
		for node := range p.Times {
			if p.IsRow(node) {
				states[k] = append(states[k], x[2*node])
			}
		}
	}
	return states
}

// stepAfter is 0 for the last node of a run.
func (t *Table) stepAfter(p *Path, node int) float64 {
	if row := int(p.Rows[node]); row+1 == t.Runs[t.runOf[row]].End {
		return 0
	}
	return cmp.Or(p.Times[node+1]-p.Times[node], t.instant)
}

// along interpolates a variable to the points of a path.
func (t *Table) along(p *Path, v *dynamics.Variable) []float64 {
	values := make([]float64, 2*len(p.Times))
	for node, time := range p.Times {
		row := int(p.Rows[node])
		values[2*node], values[2*node+1] = v.Values[row], v.Values[row]
		if step := t.stepAfter(p, node); step > 0 && t.Times[row+1] > t.Times[row] {
			whole, done := t.Times[row+1]-t.Times[row], time-t.Times[row]
			values[2*node], values[2*node+1] = v.At(row, done/whole, whole), v.At(row, (done+step/2)/whole, whole)
		}
	}
	return values
}

// Points returns every variable at the points of a path.
func (t *Table) Points(p *Path) [][]float64 {
	points := t.pointsOf(p, func(int) bool { return true })
	for j, v := range t.Variables {
		if v.Formula != nil {
			points[j] = make([]float64, 2*len(p.Times))
			rpn.Values(v.Formula, points, points[j])
		}
	}
	return points
}

// pointsOf has the states, and those inputs that are used.
func (t *Table) pointsOf(p *Path, isUsed func(variable int) bool) [][]float64 {
	points := make([][]float64, len(t.Variables))
	for j := range t.Variables {
		if k := slices.Index(t.variables, j); k >= 0 {
			points[j] = p.States[k]
		} else if v := &t.Variables[j]; v.Formula == nil && isUsed(j) {
			points[j] = t.along(p, v)
		}
	}
	return points
}

// Unfold writes out the variables that have a formula.
func (t *Table) Unfold(rates []tree.Tree) []tree.Tree {
	if !slices.ContainsFunc(t.Variables, func(v dynamics.Variable) bool { return v.Formula != nil }) {
		return rates
	}
	var formulas, unfolded []tree.Tree
	for _, v := range t.Variables {
		formulas = append(formulas, v.Formula)
	}
	for _, rate := range rates {
		if whole := rate.Substitute(0, formulas); whole != nil {
			unfolded = append(unfolded, whole)
		} else {
			unfolded = append(unfolded, tree.Constant(math.NaN()))
		}
	}
	return unfolded
}

// groupsOf returns the group of each node, or nil if there is only one.
func (t *Table) groupsOf(p *Path) (groups []int) {
	for i := 0; i < len(p.Rows) && t.Groups() > 1; i++ {
		groups = append(groups, t.Runs[t.runOf[p.Rows[i]]].Group)
	}
	return groups
}
