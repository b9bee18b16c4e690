package recipe

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/internal/repeats"
)

// HoldOut moves a share of the rows out of d, and returns them: the last ones, or else random
// ones. If the choice named a column of groups, each group goes or stays whole. Otherwise random repeats do.
func (d *Data) HoldOut(share float64, isLast bool, seed uint64) (*Data, error) {
	rows := len(d.Target)
	unitOf, sizes, noun := d.units(isLast)
	order := make([]int, len(sizes))
	for i := range order {
		order[i] = len(order) - 1 - i
	}
	if !isLast {
		rand.New(rand.NewPCG(seed, 0)).Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	}
	isHeld, count, wanted := make([]bool, len(sizes)), 0, math.Round(share*float64(rows))
	for _, unit := range order {
		if more := count + sizes[unit]; more < rows && math.Abs(float64(more)-wanted) < math.Abs(float64(count)-wanted) {
			isHeld[unit], count = true, more
		}
	}
	if count == 0 { // Each is far above the share, so the smallest is nearest.
		unit := slices.MinFunc(order, func(a, b int) int { return sizes[a] - sizes[b] })
		isHeld[unit], count = true, sizes[unit]
	}
	if rows-count < 2 {
		return nil, fmt.Errorf("--holdout %g of %d %s leaves too few to fit and to test; add %[3]s, or hold out none", share, len(sizes), noun)
	}

	return d.Part(func(row int) bool { return isHeld[unitOf[row]] }), nil
}

// units numbers the groups, or else the settings, or else the rows.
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
