package noise

import (
	"cmp"
	"math"
	"slices"
)

// isolated leaves out the suspects that miss together with a neighbour, which is a feature of the curve. It does so
// only in an order of the rows where the misses are more clustered than chance would make them. Two sizes
// of miss are tried, since a feature may be a tall peak on low shoulders, or stand alone above errors with heavy tails.
func (r *residuals) isolated(suspects []int, centre, deviation, cut float64) []int {
	const missDeviations = 2.5
	orders, isFeature := r.orders(), map[int]bool{}
	for _, side := range []float64{-1, 1} {
		miss := func(row int32) float64 { return side * (r.errors[row] - centre) }
		if !slices.ContainsFunc(suspects, func(row int) bool { return miss(int32(row)) > 0 }) {
			continue
		}
		for _, order := range orders {
			for _, bar := range []float64{missDeviations * deviation, cut} {
				if paired, chance := r.pairs(order, miss, bar); chance < falseAlarm/float64(2*len(orders)) {
					for _, row := range paired {
						isFeature[int(row)] = true
					}
				}
			}
		}
	}
	return slices.DeleteFunc(suspects, func(row int) bool { return isFeature[row] })
}

// pairs returns the neighbouring rows that both miss by more than a bar, and the chance of so few runs of misses.
// The very same target at different settings is a sentinel or a stuck sensor, and makes no pair.
func (r *residuals) pairs(by ordering, miss func(row int32) float64, bar float64) (paired []int32, chance float64) {
	const likeShare = 0.25 // of a row's miss, that its neighbour must have
	var misses, runs int
	order := by.rows
	for i, row := range order {
		if !(miss(row) > bar) {
			continue
		}
		if misses++; i == 0 || !(miss(order[i-1]) > bar) {
			runs++
			continue
		}
		before := order[i-1]
		if r.target[row] == r.target[before] && (by.column == nil || by.column[row] != by.column[before]) {
			continue
		}
		for _, pair := range [][2]int32{{row, before}, {before, row}} {
			if miss(pair[1]) > likeShare*miss(pair[0]) {
				paired = append(paired, pair[0])
			}
		}
	}
	if paired == nil {
		return nil, 1
	}
	return paired, chanceOfRuns(len(order), misses, runs)
}

// chanceOfRuns is Wald and Wolfowitz's test: the chance that some misses among the rows form no more than so many runs.
func chanceOfRuns(rows, misses, runs int) (chance float64) {
	all := logChoose(rows, misses)
	for count := min(runs, rows-misses+1); count > 0; count-- {
		term := math.Exp(logChoose(misses-1, count-1) + logChoose(rows-misses+1, count) - all)
		if chance += term; chance > falseAlarm || term <= 1e-6*chance && 2*count < misses {
			break
		}
	}
	return chance
}

// ordering is the rows in the order of a column, or of all columns if that is nil.
type ordering struct {
	rows   []int32
	column []float64
}

// neighbourOrders returns orders of the rows in which neighbours are near each other: that of a k-d tree over
// all the columns, and that of each column alone, unless the table is too large to sort so often.
func neighbourOrders(columns [][]float64, rows int) (orders []ordering) {
	const mostCells = 1 << 17
	newOrder := func(column []float64) []int32 {
		order := make([]int32, rows)
		for i := range order {
			order[i] = int32(i)
		}
		orders = append(orders, ordering{order, column})
		return order
	}
	columns = slices.DeleteFunc(slices.Clone(columns), func(c []float64) bool { return slices.Min(c) == slices.Max(c) })
	if len(columns) > 1 {
		splitByMedians(newOrder(nil), columns, 0)
	}
	for j := 0; j < len(columns) && (len(columns) == 1 || rows*len(columns) <= mostCells); j++ {
		sortBy(newOrder(columns[j]), columns[j])
	}
	return orders
}

func sortBy(order []int32, column []float64) {
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(column[a], column[b]), cmp.Compare(a, b)) })
}

func splitByMedians(order []int32, columns [][]float64, depth int) {
	const slabs = 4 // Cutting more than once at each level saves most of the sorting.
	if len(order) <= 2 {
		return
	}
	sortBy(order, columns[depth%len(columns)])
	for slab := range slices.Chunk(order, (len(order)+slabs-1)/slabs) {
		splitByMedians(slab, columns, depth+1)
	}
}
