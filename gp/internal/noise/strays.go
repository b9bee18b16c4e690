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
	for _, row := range m.Strays {
		cut = min(cut, math.Abs(r.errors[row]))
	}
	return func(target, value float64) bool {
		return math.Abs(g.residual(target/t.unit, value/t.unit)) >= cut
	}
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
