package shooting

import (
	"slices"

	"github.com/gpreg/gpreg/internal/dynamics"
)

// splitGroups gives each group a table of its own.
func (t *Table) splitGroups() {
	for group := 0; group < t.Groups() && t.Groups() > 1; group++ {
		first, end := t.rowsOf(group)
		var runs []dynamics.Run
		for _, r := range t.Runs {
			if r.Group == group {
				runs = append(runs, dynamics.Run{First: r.First - first, End: r.End - first})
			}
		}
		own := t.Map(func(values []float64) []float64 { return values[first:end] })
		own.Runs = runs
		t.groups = append(t.groups, NewTable(own, end-first, 1))
	}
}

func (t *Table) rowsOf(group int) (first, end int) {
	for _, r := range t.Runs {
		if r.Group < group {
			first = r.End
		} else if r.Group == group {
			end = r.End
		}
	}
	return first, end
}

// InGroup returns the table of one group, and its part of an estimate.
func (t *Table) InGroup(group int, e Estimate) (*Table, Estimate) {
	if t.groups == nil {
		return t, e
	}
	first, end := t.rowsOf(group)
	from, _ := slices.BinarySearch(e.Path.Rows, int32(first))
	to, _ := slices.BinarySearch(e.Path.Rows, int32(end))
	own := Estimate{Numbers: e.Numbers[group:][:1], Path: Path{Times: e.Path.Times[from:to]}}
	for _, row := range e.Path.Rows[from:to] {
		own.Path.Rows = append(own.Path.Rows, row-int32(first))
	}
	for k, n := range e.Noise {
		before, _ := slices.BinarySearch(t.states[k].rows, first)
		strays := n.Strays
		n.Strays = nil
		for _, i := range strays {
			if row := t.states[k].rows[i]; row >= first && row < end {
				n.Strays = append(n.Strays, i-before)
			}
		}
		own.Noise, own.Path.States = append(own.Noise, n), append(own.Path.States, e.Path.States[k][2*from:2*to])
	}
	return t.groups[group], own
}
