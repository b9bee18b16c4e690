package noise

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

const (
	// MostStrays is the greatest share of the rows of a long table that can be strays.
	MostStrays = 0.15
	// A stray lies at least this many robust deviations out.
	strayDeviations = 4
	// falseAlarm is the chance that an exponential tail passes the cut, and that scattered strays look like a cluster.
	falseAlarm = 0.02
	// skewShare is the share of the rows beyond which plausible values that all miss on one side are a skewed tail.
	skewShare = 0.05
)

// strays returns the rows whose removal shortens the description most, or nil.
func (r *residuals) strays() []int {
	if r.isSparse {
		return nil
	}
	centre := quantile(sample(r.errors, func(e float64) float64 { return e }), 0.5)
	size := func(row int) float64 { return math.Abs(r.errors[row] - centre) }
	deviation, cut := tail(sample(r.errors, func(e float64) float64 { return math.Abs(e - centre) }), len(r.errors))
	var suspects []int
	for row := range r.errors {
		if size(row) > max(cut, strayDeviations*r.rounded[row]) {
			suspects = append(suspects, row)
		}
	}
	if suspects == nil {
		return nil
	}
	suspects = r.isolated(suspects, centre, deviation, cut)
	slices.SortStableFunc(suspects, func(a, b int) int { return cmp.Compare(size(b), size(a)) })
	suspects = suspects[:min(len(suspects), mostStrays(len(r.errors)))]

	// The squares are added up from the inside, since a wild row would round all the others away.
	var squares, rounding float64
	eachKept(len(r.errors), slices.Sorted(slices.Values(suspects)), func(i int) {
		squares, rounding = squares+r.errors[i]*r.errors[i], rounding+r.rounded[i]*r.rounded[i]
	})
	best, least, saved := 0, math.Inf(1), 0.0
	for count := len(suspects); count > 0; count-- {
		kept := float64(len(r.errors) - count)
		nats := kept/2*math.Log(max(squares, rounding, math.SmallestNonzeroFloat32)/kept) +
			logChoose(len(r.errors), count) + saved
		if nats < least {
			best, least = count, nats
		}
		row := suspects[count-1]
		squares, saved = squares+r.errors[row]*r.errors[row], saved+r.logScales[row]-r.strayCost(row)
	}
	strays := slices.Sorted(slices.Values(suspects[:best]))
	if r.isSkew(strays, centre, strayDeviations*deviation) {
		return nil
	}
	return strays
}

// Trimmed returns the rows that a formula misses most, as many as could be strays. A fit without
// them is a concentration step of Rousseeuw's least trimmed squares.
func (t *Table) Trimmed(g Growth, f Formula) []int {
	r, rows := t.residuals(t.scaleOf(g), f), make([]int, len(t.target))
	for i := range rows {
		rows[i] = i
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(math.Abs(r.errors[b]), math.Abs(r.errors[a])) })
	return slices.Sorted(slices.Values(rows[:mostStrays(len(rows))]))
}

// StrayTest returns a test for strays among other rows of the same kind: those that miss by as much as a stray
// of this table, or by clearly more than any row that it keeps.
func (t *Table) StrayTest(m Model, f Formula) func(target, value float64) bool {
	const clearly = 1.5
	r, g, cut := t.residuals(t.scaleOf(m.Growth), f), t.inUnits(m.Growth), 0.0
	eachKept(len(t.target), m.Strays, func(i int) {
		cut = max(cut, clearly*math.Abs(r.errors[i]), strayDeviations*r.rounded[i])
	})
	for _, row := range t.StraysLeft(m, f) {
		cut = min(cut, math.Abs(r.errors[row]))
	}
	return func(target, value float64) bool {
		return math.Abs(g.residual(target/t.unit, value/t.unit)) >= cut
	}
}

// StraysLeft returns the strays of a model that a formula still misses. They were found around a rougher formula, which
// may have had them on the wrong side of a step.
func (t *Table) StraysLeft(m Model, f Formula) (rows []int) {
	const usualMedians = 5 // All but a thousandth of normal errors are within so many times their median size.
	sizes := t.residuals(t.scaleOf(m.Growth), f).errors
	for i, size := range sizes {
		sizes[i] = math.Abs(size)
	}
	usual := usualMedians * quantile(slices.Clone(sizes), 0.5)
	for _, row := range m.Strays {
		if sizes[row] > usual {
			rows = append(rows, row)
		}
	}
	return rows
}

// mostStrays allows a fifth of a short table, where chance can put more than their usual share.
func mostStrays(rows int) int { return max(int(MostStrays*float64(rows)+0.25), min(rows/5, 5)) }

// tail returns a robust deviation of some sizes, and the size beyond which a row is suspect. The cut extrapolates
// the bulk of the sizes along an exponential tail, so errors with heavy tails of their own have few suspects.
func tail(sizes []float64, rows int) (deviation, cut float64) {
	const (
		normalMedian = 0.6745 // of the size of a normal error, in deviations
		ratio        = 3      // between the shares of the rows beyond two quantiles
	)
	deviation = quantile(sizes, 0.5) / normalMedian
	inner, outer := quantile(sizes, 1-ratio*MostStrays), nthSmallest(sizes, len(sizes)-1-mostStrays(len(sizes)))
	decay := max(outer-inner, 0) / math.Log(ratio)
	return deviation, max(strayDeviations*deviation, outer+decay*math.Log(MostStrays*float64(rows)/falseAlarm))
}

// isSkew is true if many rows with ordinary targets miss by more than a bar on one side. Leaving
// out the worst of those would bias the formula.
func (r *residuals) isSkew(strays []int, centre, bar float64) bool {
	low, high := math.Inf(1), math.Inf(-1)
	eachKept(len(r.target), strays, func(i int) { low, high = min(low, r.target[i]), max(high, r.target[i]) })
	balance := 0.0
	for row, y := range r.target {
		if miss := r.errors[row] - centre; math.Abs(miss) > bar && y >= low && y <= high {
			balance += math.Copysign(1, miss)
		}
	}
	return math.Abs(balance) > skewShare*float64(len(r.target))+2
}

func (t *Table) strayCosts(strays []int) float64 {
	if len(strays) == 0 {
		return 0
	}
	nats := strayNats + logChoose(len(t.target), len(strays))
	for _, row := range strays {
		nats += t.strayCost(row)
	}
	return nats
}

func logChoose(n, k int) float64 { return combin.LogGeneralizedBinomial(float64(n), float64(k)) }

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
