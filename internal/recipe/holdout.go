package recipe

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/internal/repeats"
)

// HoldOut moves a share of the rows out of d, and returns them: the last ones, or else random
// ones. If the choice named a column of groups, each group goes or stays whole. Otherwise the repeats of a setting do.
// A random share is drawn from the complete rows and from the others in turn, so that a search keeps its share too.
func (d *Data) HoldOut(share float64, isLast bool, seed uint64) (*Data, error) {
	isFirst := slices.Repeat([]bool{true}, len(d.Target))
	for j := 0; j < len(d.Variables) && !isLast; j++ {
		if d.HasGaps(j) && (j == 0 || d.Variables[j].Column != d.Variables[j-1].Column) {
			dropMissing(isFirst, d.valuesOrCodes(j))
		}
	}
	first, isHeld := marked(isFirst), make([]bool, len(d.Target))
	if len(first) == 0 {
		return nil, d.Having(nil, func(int) bool { return true }).CheckRows()
	}
	unitOf, sizes, noun := d.pick(first).units(isLast)
	isDrawn, count, smallest := draw(sizes, math.Round(share*float64(len(first))), isLast, seed)
	if count == 0 { // Every unit is far above the share, so the smallest is nearest.
		isDrawn[smallest], count = true, sizes[smallest]
	}
	if len(first)-count < 2 {
		return nil, fmt.Errorf("--holdout %g of %d %s leaves too few to fit and to test; add %[3]s, or hold out none",
			share, len(sizes), noun)
	}
	ofGroup := map[float64]bool{}
	for i, row := range first {
		isHeld[row] = isDrawn[unitOf[i]]
		if d.groups != nil {
			ofGroup[d.groups[row]] = isHeld[row]
		}
	}

	var rest []int
	for row, isSettled := range isFirst {
		if d.groups != nil {
			isHeld[row], isSettled = ofGroup[d.groups[row]]
		}
		if !isSettled {
			rest = append(rest, row)
		}
	}
	if rest != nil {
		unitOf, sizes, _ = d.pick(rest).units(isLast)
		isDrawn, _, _ = draw(sizes, math.Round(share*float64(len(isHeld)))-float64(countMarked(isHeld)), isLast, seed)
		for i, row := range rest {
			isHeld[row] = isDrawn[unitOf[i]]
		}
	}
	return d.Part(func(row int) bool { return isHeld[row] }), nil
}

// draw chooses units of some sizes that come near to the rows that are wanted. It also returns their rows, and the
// smallest unit.
func draw(sizes []int, wanted float64, isLast bool, seed uint64) (isDrawn []bool, count, smallest int) {
	order, rows := make([]int, len(sizes)), 0
	for i := range order {
		order[i], rows = len(order)-1-i, rows+sizes[i]
	}
	if !isLast {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	isDrawn = make([]bool, len(sizes))
	for _, unit := range order {
		if more := count + sizes[unit]; more < rows && math.Abs(float64(more)-wanted) < math.Abs(float64(count)-wanted) {
			isDrawn[unit], count = true, more
		}
	}
	return isDrawn, count, slices.MinFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
}

// units numbers what is held out whole: the groups, or else the settings of the features, or else the rows.
func (d *Data) units(isLast bool) (unitOf, sizes []int, noun string) {
	unitOf = make([]int, len(d.Target))
	if d.groups == nil && !isLast {
		if settings, counts := repeats.Settings(d.Table().Compact(), len(d.Target)); canSpareSettings(counts, len(d.Target)) {
			sizes = make([]int, len(counts))
			for row, setting := range settings {
				unitOf[row] = int(setting)
				sizes[setting]++
			}
			return unitOf, sizes, "settings"
		}
	}
	if d.groups == nil {
		for row := range unitOf {
			unitOf[row] = row
		}
		return unitOf, slices.Repeat([]int{1}, len(unitOf)), "rows"
	}
	numbers := map[float64]int{}
	for row, group := range d.groups {
		if _, isKnown := numbers[group]; !isKnown {
			numbers[group], sizes = len(sizes), append(sizes, 0)
		}
		unitOf[row] = numbers[group]
		sizes[unitOf[row]]++
	}
	return unitOf, sizes, "groups"
}

// canSpareSettings reports whether whole settings can be held out, so that no row is tested against its own repeats.
// Where settings are few, or each has a crowd of rows, they are the design itself, and a fit needs them all.
func canSpareSettings(counts []int32, rows int) bool {
	const leastSettings, crowd = 10, 20
	return len(counts) >= leastSettings && rows <= crowd*len(counts) && int(slices.Max(counts)) <= rows/4
}
