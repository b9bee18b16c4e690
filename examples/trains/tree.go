package main

import (
	"fmt"
	"io"
)

// row is a train as a table holds it. Its features are small whole numbers, from 0.
type row struct {
	features []int
	class    int // 1 if positive
}

// tree is a decision tree. A leaf has no branches.
type tree struct {
	feature, threshold int
	below, rest        *tree
	class              int
}

// tally counts rows by class.
type tally [2]float64

// impurity is Gini's, times the number of rows.
func (t tally) impurity() float64 { return 2 * t[0] * t[1] / max(t[0]+t[1], 1) }

// grow learns a tree of at most some depth, and reorders the rows.
func grow(rows []row, depth int) *tree {
	var all tally
	for _, r := range rows {
		all[r.class]++
	}
	t := new(tree)
	if all[1] > all[0] {
		t.class = 1
	}
	if depth == 0 || !t.chooseSplit(rows, all) {
		return t
	}
	below := 0
	for i, r := range rows {
		if r.features[t.feature] < t.threshold {
			rows[i], rows[below] = rows[below], r
			below++
		}
	}
	t.below, t.rest = grow(rows[:below], depth-1), grow(rows[below:], depth-1)
	if t.below.below == nil && t.rest.below == nil && t.below.class == t.rest.class {
		return t.below // the split changes no answer
	}
	return t
}

// chooseSplit finds the test that leaves the least impurity, and reports whether it is worth making.
func (t *tree) chooseSplit(rows []row, all tally) (isFound bool) {
	const leastGain = 2 // in rows, so that a stray one earns no branch
	least := all.impurity() - leastGain
	var byValue []tally
	for feature := 0; least > 0 && feature < len(rows[0].features); feature++ {
		byValue = byValue[:0]
		for _, r := range rows {
			value := r.features[feature]
			if value >= len(byValue) {
				byValue = append(byValue, make([]tally, value+1-len(byValue))...)
			}
			byValue[value][r.class]++
		}
		var below tally
		for value, here := range byValue {
			rest := tally{all[0] - below[0], all[1] - below[1]}
			if impurity := below.impurity() + rest.impurity(); impurity < least {
				least, t.feature, t.threshold, isFound = impurity, feature, value, true
			}
			below = tally{below[0] + here[0], below[1] + here[1]}
		}
	}
	return isFound
}

// mistakes returns how many rows the tree puts in the wrong class.
func (t *tree) mistakes(rows []row) (count int) {
	for _, r := range rows {
		at := t
		for at.below != nil {
			if r.features[at.feature] < at.threshold {
				at = at.below
			} else {
				at = at.rest
			}
		}
		count += at.class ^ r.class
	}
	return count
}

// crossValidate returns the mistakes on each fold of a tree that was grown on the others.
func crossValidate(rows []row, folds, depth int) (mistakes int) {
	others := make([]row, 0, len(rows))
	for fold := range folds {
		from, to := fold*len(rows)/folds, (fold+1)*len(rows)/folds
		others = append(append(others[:0], rows[:from]...), rows[to:]...)
		mistakes += grow(others, depth).mistakes(rows[from:to])
	}
	return mistakes
}

func (t *tree) print(w io.Writer, names []string, indent string) {
	if t.below == nil {
		fmt.Fprintln(w, indent+[]string{"negative", "positive"}[t.class])
		return
	}
	fmt.Fprintf(w, "%sif %s < %d\n", indent, names[t.feature], t.threshold)
	t.below.print(w, names, indent+"    ")
	fmt.Fprintln(w, indent+"else")
	t.rest.print(w, names, indent+"    ")
}
