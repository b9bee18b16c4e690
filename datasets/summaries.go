package datasets

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

const (
	// mostChecked is how many columns of numbers are checked, half from each end of the table. They are the same
	// whichever columns are asked for, so that every command finds the same rows.
	mostChecked = 6
	// mostGroups bounds the runs of rows that are remembered, for the totals of subtotals.
	mostGroups = 64
	// closingRows at the end of a table are checked whatever their labels.
	closingRows = 10
)

// group has the moments of each checked column over a run of rows.
type group [mostChecked]moments

func (g group) plus(other group) group {
	for i := range g {
		g[i] = g[i].plus(other[i])
	}
	return g
}

// summaryFinder finds totals, subtotals, means and the like in one block after another. A label is not enough, since SD
// is also a state and Max a name: every row with that label must hold that statistic of the rows above it.
type summaryFinder struct {
	checked    []int           // the indexes of the checked columns, among those of a block
	categories map[string]bool // the labels that rows of data have
	// support counts the labels of a family whose numbers agreed, less those whose numbers did not. Among many wells
	// named MW-1, MW-2 and so on, some are near the mean by chance.
	support map[family]int
	rowsAbove
}

// rowsAbove sums up the rows of data that have been seen so far.
type rowsAbove struct {
	groups       []group // one for each run of rows between summaries
	afterSummary bool
	amidStats    bool // the last summary was not a total, so a quartile or a range may follow
}

// find returns the rows of a block that are summaries, and any last row that is labelled as a total but is not one.
func (s *summaryFinder) find(b *block) (summaries []int, doubted *labelled) {
	candidates, closing := b.candidates()
	for before := s.rowsAbove; ; s.rowsAbove = before {
		s.groups = slices.Clone(s.groups)
		known := len(s.categories)
		found, unmatched := s.walk(b, candidates, closing)
		doubted = cmp.Or(doubted, unmatched)
		agreed := map[family]int{}
		for _, l := range found {
			agreed[l.family()]++
		}
		for _, l := range found {
			if family := l.family(); l.stats != 0 && s.support[family]+agreed[family] < 0 {
				s.categories[l.label] = true
			}
		}
		// A later row may have shown that a label is a category, and then the sums change.
		if found == nil || len(s.categories) == known {
			for _, l := range found {
				summaries = append(summaries, l.row)
				s.support[l.family()]++
			}
			return summaries, doubted
		}
	}
}

// isData reports whether a label, or most of those like it, has been seen on a row of data.
func (s *summaryFinder) isData(l labelled) bool {
	return s.categories[l.label] || s.support[l.family()] < 0
}

// candidates returns the rows that may be summaries: the labelled ones and, from the index closing on, the last rows of
// the table whatever their labels.
func (b *block) candidates() (all []labelled, closing int) {
	var last []labelled
	all = b.labelled
	for row := b.lines.rows - 1; b.chunk.isLast && row >= 0 && len(last) < closingRows; row-- {
		if end := len(all) - 1; end >= 0 && all[end].row == row {
			all, last = all[:end], append(last, all[end])
		} else if !b.isFiller(row) {
			last = append(last, labelled{row: row})
		}
	}
	slices.Reverse(last)
	return slices.Concat(all, last), len(all)
}

// walk tests each candidate against the rows of data above it, and adds the other rows to those.
func (s *summaryFinder) walk(b *block, candidates []labelled, closing int) (found []labelled, doubted *labelled) {
	entered := 0
	for i, l := range candidates {
		if i < closing && s.categories[l.label] {
			continue
		}
		s.addRows(b, entered, l.row)
		entered = l.row
		if i >= closing && s.closes(b, candidates[i:]) {
			for _, rest := range candidates[i:] {
				found = append(found, labelled{row: rest.row})
			}
			return found, nil
		}
		if l.stats == 0 || s.categories[l.label] {
			continue
		}
		below := candidates[i+1:]
		isLast := i >= closing && len(below) == 0
		hasNeighbour := len(below) > 0 && below[0].row == l.row+1 && below[0].label != "" && !s.isData(below[0])
		if s.isSummary(s.numbers(b, l.row), l, hasNeighbour || s.afterSummary, isLast) {
			found, entered = append(found, l), l.row+1
			s.afterSummary, s.amidStats = true, l.stats&sum == 0
			continue
		}
		if isLast && l.label != "" && l.stats&(sum|mean) != 0 && !s.isData(l) {
			doubted = &l
		}
		s.categories[l.label] = true
		s.support[l.family()]--
	}
	s.addRows(b, entered, b.lines.rows)
	return found, doubted
}

// addRows adds some rows of data to the moments of the rows above.
func (s *summaryFinder) addRows(b *block, from, to int) {
	var rows group
	for i, column := range s.checked {
		rows[i] = momentsOf(b.columns[column].values[from:to])
	}
	switch last := len(s.groups) - 1; {
	case !slices.ContainsFunc(rows[:], func(m moments) bool { return m.n > 0 }):
		return
	case last >= 0 && !s.afterSummary:
		s.groups[last] = s.groups[last].plus(rows)
	case len(s.groups) == mostGroups:
		s.groups = append(slices.Replace(s.groups, 0, 2, s.groups[0].plus(s.groups[1])), rows)
	default:
		s.groups = append(s.groups, rows)
	}
	s.afterSummary = false
}

func (s *summaryFinder) numbers(b *block, row int) []float64 {
	numbers := make([]float64, len(s.checked))
	for i, column := range s.checked {
		numbers[i] = b.columns[column].values[row]
	}
	return numbers
}

// isSummary compares a row with the rows since the last summary, and then with ever more of the earlier ones. The
// statistics that its label and place make likely are matched loosely.
func (s *summaryFinder) isSummary(numbers []float64, l labelled, hasCompany, isLast bool) bool {
	if l.stats&certain != 0 || l.stats&unchecked != 0 && s.afterSummary && s.amidStats && !s.isData(l) {
		return true
	}
	likely := l.stats
	switch {
	case l.label == "":
		likely = 0
	case hasCompany:
	case isLast && !strings.Contains(l.label, " "):
		likely &= sum | mean | median
	case isLast:
		likely &= sum | mean
	default:
		// A row of data is often the largest so far, so only sums and means may stand alone among the data.
		l.stats, likely = l.stats&(sum|mean), sum
	}
	var above group
	for _, g := range slices.Backward(s.groups) {
		if above = above.plus(g); above.confirms(numbers, l, likely) {
			return true
		}
	}
	return false
}

// confirms reports whether the numbers of a row are the statistics of the group that its label names.
func (g *group) confirms(numbers []float64, l labelled, likely statistics) bool {
	const manyRows = 4 // With fewer, a match may be chance, as in 1, 2, 3.
	agree, differ, rows, hasTotal := 0, 0, 0.0, false
	for i, x := range numbers {
		m := g[i]
		switch found := m.match(x, l.stats, likely); {
		case math.IsNaN(x), m.n > 1 && m.min == x && m.max == x: // A constant column is the group's key, such as its year.
		case found != 0:
			agree, rows, hasTotal = agree+1, max(rows, m.n), hasTotal || found&sum != 0 && !m.spans(x)
		default:
			differ++
		}
	}
	if l.label == "" {
		return hasTotal && differ == 0 && rows >= manyRows-1
	}
	// Some columns may hold a ratio or a row's number instead.
	return agree > 0 && differ == 0 || rows >= manyRows && (hasTotal || agree > differ && l.stats&(mean|deviation) != 0)
}

// closes reports whether the last rows all summarise the table, though their labels may be unknown or missing.
func (s *summaryFinder) closes(b *block, last []labelled) bool {
	const leastRows, coincidence = 5, 1e-4
	var whole group
	for _, g := range s.groups {
		whole = whole.plus(g)
	}
	chance, stats := 1.0, statistics(0)
	for _, l := range last {
		numbers := s.numbers(b, l.row)
		stat, rowChance := whole.explain(numbers)
		if stat == 0 && (l.label == "" || s.isData(l) || l.row == last[0].row && !s.afterSummary) {
			return false
		}
		if stat &= sum | mean | deviation; stat&^stats != 0 {
			chance, stats = chance*rowChance, stats|stat
		}
	}
	// The centre of a design is its mean, and a repeated row may be its maximum, so only a sum or a spread is proof.
	hasRows := slices.ContainsFunc(whole[:], func(m moments) bool { return m.n >= leastRows })
	return s.afterSummary || hasRows && stats&(sum|deviation) != 0 && chance < coincidence
}

// explain returns the statistics that match all of a row's numbers, and about how often data would do so by chance.
func (g *group) explain(numbers []float64) (stats statistics, chance float64) {
	stats, chance = ^statistics(0), 1
	for i, x := range numbers {
		if !math.IsNaN(x) {
			stats, chance = g[i].match(x, stats, 0), min(chance, lastPlace(x)/(g[i].max-g[i].min))
		}
	}
	if stats == 0 || stats == ^statistics(0) || len(numbers) < 2 {
		return 0, 1
	}
	for i, x := range numbers {
		if stats&sum != 0 && !math.IsNaN(x) && !g[i].spans(x) {
			chance = 0
		}
	}
	return stats, chance
}

// newSummaryFinder also returns the requests, extended by the columns that the finder checks.
func (r *Reader) newSummaryFinder(requests []Request, keepsPlaces bool) ([]Request, *summaryFinder) {
	s := &summaryFinder{categories: map[string]bool{}, support: map[family]int{}}
	// If the head shows no labels, batches are spared the cost of reading numbers only to look for summaries.
	hasLabels := slices.ContainsFunc(r.labelColumns, func(column int) bool { return r.formats[column].hasWords })
	if r.options.Footer != nil || keepsPlaces && !hasLabels {
		return requests, s
	}
	var columns []int
	for column, format := range r.formats {
		if format.kind == Number && r.shape.isValued[column] {
			columns = append(columns, column)
		}
	}
	if len(columns) > mostChecked {
		columns = slices.Delete(columns, mostChecked/2, len(columns)-mostChecked/2)
	}
	for _, column := range columns {
		isColumn := func(q Request) bool { return q == Request{column, ""} || q == Request{column, Number} }
		at := slices.IndexFunc(requests, isColumn)
		if at < 0 {
			at, requests = len(requests), append(slices.Clip(requests), Request{column, Number})
		}
		s.checked = append(s.checked, at)
	}
	return requests, s
}
