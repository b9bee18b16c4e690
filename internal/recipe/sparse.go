package recipe

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// dropSparseColumns leaves out features with gaps until enough rows are complete for a search. A column that is mostly
// missing always goes. Of the others, those that say least about the target go first.
func (s *Survey) dropSparseColumns() {
	// The result is fitted to more rows afterwards, so a search needs only enough to find its form.
	const enoughRows, enoughShare = 100, 10
	var sparse []*Field
	complete, missing := slices.Clone(s.kept), map[*Field]int{}
	for _, f := range s.features() {
		if missing[f] = countMissing(f.Values, s.kept); missing[f] == 0 || f.isTarget {
			continue
		} else if !f.isListed && f.Formula == "" {
			sparse = append(sparse, f)
		} else {
			dropMissing(complete, f.Values)
		}
	}
	rows := countMarked(complete)
	least := min((rows+1)/2, max(enoughRows, rows/enoughShare))
	// admit returns the columns that would leave too few rows, or lose a class, once those before them are in.
	admit := func() (refused []*Field) {
		kept, count, trial := slices.Clone(complete), rows, make([]bool, len(complete))
		classes := s.countClasses(kept, 5)
		for _, f := range sparse {
			copy(trial, kept)
			left := count - dropMissing(trial, f.Values)
			if left < least || 2*missing[f] > s.count || s.countClasses(trial, 1) < classes {
				refused = append(refused, f)
			} else {
				kept, trial, count = trial, kept, left
			}
		}
		return refused
	}
	if sparse == nil || admit() == nil {
		return
	}
	scores := s.relevance()
	slices.SortStableFunc(sparse, func(a, b *Field) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), missing[a]-missing[b])
	})
	var dropped []string
	for _, f := range admit() {
		f.Role, f.Reason = Unused, gappy
		dropped = append(dropped, fmt.Sprintf("%.60q (%d of %d rows)", f.Name, missing[f], s.count))
	}
	if dropped != nil {
		s.warnf("columns_dropped", "too many rows would be lost to missing values, so these columns are left out: %s; "+
			"to use one, list it in --features", list(dropped))
	}
}

// countClasses counts the target's words that have at least so many of some rows.
func (s *Survey) countClasses(kept []bool, least int) (classes int) {
	rows := make([]int, len(s.Target.Levels))
	for row := 0; row < len(kept) && len(rows) > 0; row++ {
		if level := s.Target.Values[row]; kept[row] && level < float64(len(rows)) {
			if rows[int(level)]++; rows[int(level)] == least {
				classes++
			}
		}
	}
	return classes
}

const bins = 10

// relevance scores each feature by forward stagewise screening: the one whose bins best explain a target is taken
// out of it, so that weaker ones show in the rest. Each feature is scored on the rows that have it.
func (s *Survey) relevance() map[*Field]float64 {
	const mostRows, mostStages, significant = 4096, 8, 4
	var rows []int
	all := marked(s.kept)
	for i := 0; i < len(all); i += len(all)/mostRows + 1 {
		rows = append(rows, all[i])
	}
	features, scores := s.features(), map[*Field]float64{}
	binned := make([][]int8, len(features))
	for j, f := range features {
		binned[j], scores[f] = quantileBins(Gather(f.Values, rows)), math.Inf(-1)
	}
	for _, target := range s.targets {
		residuals := Pick(target.Values, rows)
		for range mostStages {
			mean, squares := Describe(residuals, nil).Mean, make([]float64, len(rows))
			for i, r := range residuals {
				squares[i] = (r - mean) * (r - mean)
			}
			var lead int
			var leadScore float64
			var leadMeans [bins]float64
			for j, f := range features {
				score, means := explained(binned[j], residuals)
				ofSpread, _ := explained(binned[j], squares) // A factor of a product may leave the mean as it is.
				scores[f] = max(scores[f], score, ofSpread)
				if score > leadScore {
					lead, leadScore, leadMeans = j, score, means
				}
			}
			if leadScore < significant {
				break
			}
			for i, bin := range binned[lead] {
				if bin < 0 {
					residuals[i] = math.NaN()
				} else {
					residuals[i] -= leadMeans[bin]
				}
			}
		}
	}
	return scores
}

// quantileBins gives each value its decile, or -1 if it is missing.
func quantileBins(values []float64) []int8 {
	sorted, binned := slices.DeleteFunc(slices.Clone(values), math.IsNaN), make([]int8, len(values))
	slices.Sort(sorted)
	for i, value := range values {
		if rank, isFound := slices.BinarySearch(sorted, value); isFound {
			binned[i] = int8(rank * bins / len(sorted))
		} else {
			binned[i] = -1
		}
	}
	return binned
}

// explained is a one-way analysis of variance. It returns by how many standard deviations the means of the bins
// differ more than they would by chance, and those means.
func explained(binned []int8, values []float64) (score float64, means [bins]float64) {
	var counts [bins]float64
	var rows, mean, total float64
	for i, bin := range binned {
		if value := values[i]; bin >= 0 && value == value {
			counts[bin], rows = counts[bin]+1, rows+1
			means[bin] += (value - means[bin]) / counts[bin]
			step := value - mean
			mean += step / rows
			total += step * (value - mean)
		}
	}
	between, freedom := 0.0, -1.0
	for bin, count := range counts {
		between, freedom = between+count*(means[bin]-mean)*(means[bin]-mean), freedom+min(count, 1)
	}
	if score = ((rows-1)*between/total - freedom) / math.Sqrt(2*freedom); score-score != 0 {
		return 0, means
	}
	return score, means
}
