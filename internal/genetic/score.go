// Package genetic is what the host and a card share in a genetic algorithm:
// scores, random draws, the plan of a generation and the layout of a population.
// gpukernels/cuda has a twin of each function here, and generates its structs from these.
package genetic

import (
	"math"
	"slices"
)

// Score is the result of an evaluation. Less is better in both fields, so a
// problem that maximises negates its objective.
type Score struct{ Objective, Violation float64 }

// Worst returns the score that beats no other.
func Worst() Score { return Score{math.Inf(1), math.Inf(1)} }

// Beats is the one comparison by which everything is ranked. These are Deb's feasibility rules.
// Both scores must have been through OrWorst.
func (s Score) Beats(other Score) bool {
	return s.Violation < other.Violation || s.Violation == other.Violation && s.Objective < other.Objective
}

// Compare is Beats for sorting: the better comes first.
func Compare(a, b Score) int {
	switch {
	case a.Beats(b):
		return -1
	case b.Beats(a):
		return 1
	}
	return 0
}

// OrWorst returns the score if it is finite, and otherwise Worst.
func (s Score) OrWorst() Score {
	if s.Objective-s.Objective != 0 || s.Violation-s.Violation != 0 {
		return Worst()
	}
	return s
}

func IsFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return x-x != 0 })
}

// Meets reports whether a score is feasible and reaches a goal.
func (s Score) Meets(goal float64) bool { return s.Violation == 0 && s.Objective <= goal }
