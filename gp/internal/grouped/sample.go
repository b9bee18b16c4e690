// Package grouped fits one form to several experiments, each with constants of its own.
package grouped

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
)

// Sample holds the rows of several groups. It acts as the first group's sample, except that Fit tunes each
// model on every group separately, and gives the total error and the first group's constants.
type Sample struct {
	batch.Sample
	others []batch.Sample
	share  float64 // of the rows, that the first has
}

// Load puts each group's rows on a device.
func Load(evaluator batch.Evaluator, groups []batch.Rows) (batch.Sample, error) {
	first, err := evaluator.Load(groups[0])
	if err != nil || len(groups) == 1 {
		return first, err
	}
	s, rows := &Sample{Sample: first}, groups[0].Len()
	for _, group := range groups[1:] {
		other, err := evaluator.Load(group)
		if err != nil {
			s.Release()
			return nil, err
		}
		s.others, rows = append(s.others, other), rows+group.Len()
	}
	s.share = float64(groups[0].Len()) / float64(rows)
	return s, nil
}

// Fit starts each other group from the constants of the first.
func (s *Sample) Fit(ctx context.Context, fits *batch.Fits) error {
	floor := fits.Floor
	fits.Floor /= float64(1 + len(s.others))
	defer func() { fits.Floor = floor }()
	if err := s.Sample.Fit(ctx, fits); err != nil {
		return err
	}
	apart := *fits
	apart.Constants, apart.Errors = slices.Clone(fits.Constants), slices.Clone(fits.Errors)
	apart.Normals = slices.Clone(fits.Normals)
	// A request of no steps only measures the first group, and the others must still be tuned.
	const leastSteps, leastTries = 8, 4
	apart.Steps, apart.Tries = max(apart.Steps, leastSteps), max(apart.Tries, leastTries)
	for _, other := range s.others {
		copy(apart.Constants, fits.Constants)
		if err := other.Fit(ctx, &apart); err != nil {
			return err
		}
		for i, more := range apart.Errors {
			fits.Errors[i] += more
		}
	}
	// Fixing a number costs about as much in every group.
	for i := range fits.Normals {
		fits.Normals[i] /= s.share
	}
	return nil
}

func (s *Sample) Release() {
	s.Sample.Release()
	for _, other := range s.others {
		other.Release()
	}
}

// Split returns the rows of each group, by its number.
func Split(groups []int) (rows [][]int) {
	rows = make([][]int, slices.Max(groups)+1)
	for row, group := range groups {
		rows[group] = append(rows[group], row)
	}
	return rows
}

// Draw picks about so many rows in all from some groups, in random order. The largest group comes
// first, and of many groups only a dozen are drawn from.
func Draw(groups [][]int, count int, below func(int) int) (picks [][]int) {
	const mostGroups = 12
	order := problem.Draw(len(groups), len(groups), below)
	largest := slices.MaxFunc(order, func(a, b int) int { return len(groups[a]) - len(groups[b]) })
	order[slices.Index(order, largest)], order[0] = order[0], largest
	order = order[:min(len(order), mostGroups)]
	for _, g := range order {
		picks = append(picks, loss.Gather(groups[g], problem.Draw(len(groups[g]), max(count/len(order), 32), below)))
	}
	return picks
}
