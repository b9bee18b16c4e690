package known

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// match is gradient matching: it fits the rates to the slopes of the smoothed rows. It returns the constants at a few
// minima, with NaN for any that only the equations with an unseen state have.
func (s *stage) match(ctx context.Context) (found [][][]float64) {
	const most, effort = 3, 4
	var equations []int
	for k, rate := range s.rates {
		isBlind := func(hidden int) bool { return rate.Uses(s.States[hidden].Variable) > 0 }
		if s.isSeen(k) && rate.Parameters() != nil && !slices.ContainsFunc(s.unseen(), isBlind) {
			equations = append(equations, k)
		}
	}
	if equations == nil || s.HoldsConstants || len(s.Constants) > batch.MaxFree {
		return nil
	}
	t, rows := s.stacked(equations, func(variable int) []float64 { return s.table.Variables[variable].Values })
	var used []int
	options := multistart.Options{Effort: effort}
	for j, c := range s.Constants {
		if slices.ContainsFunc(t, func(n tree.Node) bool { return int(n.Param) == j+1 }) {
			used, options.Bounds = append(used, j), append(options.Bounds, [2]float64{c.Low, c.High})
		}
	}
	for _, values := range multistart.Minima(ctx, multistart.Freeing(t, used), rows, options, most) {
		numbers := slices.Repeat([]float64{math.NaN()}, len(s.Constants))
		for i, j := range used {
			numbers[j] = values[i]
		}
		found = append(found, cloned(slices.Repeat([][]float64{numbers}, s.Groups())))
	}
	return found
}

// stacked makes one formula of some equations, with a copy of the rows and an indicator for each.
func (s *stage) stacked(equations []int, valuesOf func(variable int) []float64) (t tree.Tree, rows batch.Rows) {
	n := len(s.table.Times)
	for j := range s.Variables {
		rows.Variables = append(rows.Variables, slices.Repeat(valuesOf(j), len(equations)))
	}
	for i, k := range equations {
		slopes := s.table.Variables[s.States[k].Variable].Slopes
		indicator, size := make([]float64, n*len(equations)), floats.Norm(slopes, 2)
		if !(size > 0) {
			size = 1
		}
		floats.AddConst(1/size, indicator[i*n:][:n])
		if t = append(t, tree.Call(tree.Mul, s.rates[k], tree.Variable(len(rows.Variables)))...); i > 0 {
			t = t.Push(tree.Add)
		}
		rows.Variables = append(rows.Variables, indicator)
		rows.Target = append(rows.Target, floats.ScaleTo(make([]float64, n), 1/size, slopes)...)
	}
	return t, rows
}

// plainest returns the constants that give the same rates with the fewest minus signs, and with phases from -pi to pi.
func (s *stage) plainest(c *trial) [][]float64 {
	inStart := func(start tree.Tree) bool { return start.Parameters() != nil }
	if s.HoldsConstants || len(s.Constants) == 0 || len(s.Constants) > batch.MaxFree || slices.ContainsFunc(s.starts, inStart) {
		return c.numbers
	}
	var all []int
	for k := range s.rates {
		all = append(all, k)
	}
	t, rows := s.stacked(all, func(variable int) []float64 {
		if k := s.stateOf(variable); k >= 0 {
			return c.paths[k]
		}
		return s.table.Variables[variable].Values
	})
	numbers := slices.Clone(c.numbers)
	for g, own := range numbers {
		isAllowed := func(values []float64) bool {
			for j, constant := range s.Constants {
				if x := values[j]; x < constant.Low || x > constant.High || g > 0 && constant.isShared() && x != numbers[0][j] {
					return false
				}
			}
			return true
		}
		if numbers[g] = multistart.Plainest(t.WithParameters(own), rows, own, isAllowed); numbers[g] == nil {
			return c.numbers
		}
	}
	return numbers
}
