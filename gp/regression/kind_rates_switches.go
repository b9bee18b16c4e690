package regression

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
)

// holdSwitches gives a zero-order hold to each input that moves in jumps. A fit leads inputs straight from row to row, so
// a row with the old value and no state is added just before each jump. It has the line of the row that follows it.
func (p *Problem) holdSwitches(rows *recipe.Data) {
	const lead = 1e-7 // of the step
	times := p.timesOf(rows)
	runs, _ := dynamics.Split(times, p.labelsOf(rows))
	isHeld, before := make([]bool, len(rows.Variables)), map[int]int{} // before has the row before each jump
	var names []string
	for j, v := range rows.Variables {
		if slices.Contains(p.targets(), v.Column) {
			continue
		}
		var changes [][]int // A replicate does not show that the input stays level.
		for _, own := range runs {
			changes = append(changes, dynamics.Changes(times, rows.Features[j], own))
		}
		if isHeld[j] = dynamics.IsSwitched(rows.Features[j], changes); !isHeld[j] {
			continue
		}
		values := dynamics.Held(rows.Features[j], runs)
		for _, own := range runs {
			for i, row := range own[1:] {
				if values[row] != values[own[i]] && !math.IsNaN(values[own[i]]) && times[row] > times[own[i]] {
					before[row] = own[i]
				}
			}
		}
		if rows.Features[j] = values; !recipe.IsDerived(rows.Recipe, v.Column) {
			names = append(names, fmt.Sprintf("%.60q", v.Column))
		}
	}
	if len(before) == 0 {
		return
	}
	var all []int
	for row := range rows.Target {
		if _, isJump := before[row]; isJump {
			all = append(all, row)
		}
		all = append(all, row)
	}
	added := rows.Repeating(all)
	for at, row := range all[:len(all)-1] {
		if all[at+1] != row {
			continue
		}
		justBefore := func(values []float64) float64 { return values[row] - lead*(values[row]-values[before[row]]) }
		written := rows.Others[p.spec.Time]
		added.Others[p.spec.Time][at] = min(justBefore(written), math.Nextafter(written[row], math.Inf(-1)))
		for j, values := range rows.Features {
			if added.Features[j][at] = justBefore(values); isHeld[j] {
				added.Features[j][at] = values[before[row]]
			}
		}
		for _, state := range p.readTargets() {
			added.Column(state)[at] = math.NaN()
		}
	}
	if *rows = *added; names != nil && rows == p.rows {
		p.notef("Taken to jump on the row that shows a new value: %s.", strings.Join(slices.Compact(names), ", "))
	}
}

// isAdded reports whether holdSwitches made a row.
func isAdded(rows *recipe.Data, row int) bool {
	return row+1 < len(rows.Target) && rows.Line(row) == rows.Line(row+1)
}
