package export

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// ErrNoRanges is the error of RoundingCost when it has neither rows nor the ranges to draw them from.
var ErrNoRanges = errors.New("the model does not record the ranges of its variables")

// Cost is what rounding a formula's constants does to its predictions.
type Cost struct {
	IsExact bool // no constant changes, and the other fields are not set

	Rows int // the rows on which the formula had a value
	Lost int // how many of those rows have none after the rounding

	// These are over the other rows: the change in the prediction, and the RMSE if there is a target.
	Typical, Largest      float64 // Typical is the root mean square
	RMSEBefore, RMSEAfter float64
}

// RoundingCost compares a formula with what Options.Digits makes of it. The columns are indexed as
// m.Variables, and those that the formula does not use may be nil, as may the target. With no
// columns at all it estimates, from points drawn evenly within m.Ranges.
func RoundingCost(m *model.Model, formula model.Formula, digits int, columns [][]float64, target []float64) (Cost, error) {
	exact, err := m.Tree(formula)
	if err != nil {
		return Cost{}, err
	}
	short, err := round(exact, recipe.Names(m.Variables), digits)
	if err != nil {
		return Cost{}, err
	}
	if slices.Equal(magnitudes(exact), magnitudes(short)) {
		return Cost{IsExact: true}, nil
	}
	if columns == nil {
		if columns, err = drawPoints(m, exact); err != nil {
			return Cost{}, err
		}
	}
	rows := len(target)
	if at := slices.IndexFunc(exact, func(node tree.Node) bool { return node.Op == tree.Var }); at >= 0 {
		rows = len(columns[exact[at].Index])
	} else if target == nil {
		rows = 1
	}
	before, after := make([]float64, rows), make([]float64, rows)
	rpn.Values(exact, columns, before)
	rpn.Values(short, columns, after)
	return compare(before, after, target), nil
}

func magnitudes(t tree.Tree) (constants []float64) {
	for _, node := range t {
		if node.Op == tree.Const {
			constants = append(constants, math.Abs(node.Value))
		}
	}
	return constants
}

func compare(before, after, target []float64) (cost Cost) {
	for row := range before {
		if math.IsNaN(before[row]) {
			continue
		}
		cost.Rows++
		if math.IsNaN(after[row]) {
			cost.Lost++
			continue
		}
		change := math.Abs(after[row] - before[row])
		cost.Typical, cost.Largest = math.Hypot(cost.Typical, change), max(cost.Largest, change)
		if target != nil {
			cost.RMSEBefore = math.Hypot(cost.RMSEBefore, before[row]-target[row])
			cost.RMSEAfter = math.Hypot(cost.RMSEAfter, after[row]-target[row])
		}
	}
	root := math.Sqrt(float64(max(cost.Rows-cost.Lost, 1)))
	cost.Typical, cost.RMSEBefore, cost.RMSEAfter = cost.Typical/root, cost.RMSEBefore/root, cost.RMSEAfter/root
	return cost
}

// drawPoints gives each variable of a tree values of its own, except that a category has one level at a time.
func drawPoints(m *model.Model, t tree.Tree) ([][]float64, error) {
	const points = 10_000
	random, columns, drawn := rand.New(rand.NewPCG(1, 1)), make([][]float64, len(m.Variables)), map[string][]float64{}
	for _, node := range t {
		if node.Op != tree.Var || columns[node.Index] != nil {
			continue
		}
		v := m.Variables[node.Index]
		bounds, hasRange := m.Ranges[v.Name]
		if !hasRange && v.Level == "" {
			return nil, ErrNoRanges
		}
		for len(drawn[v.Column]) < points {
			drawn[v.Column] = append(drawn[v.Column], random.Float64())
		}
		levels, column := m.Reading.Levels[v.Column], make([]float64, points)
		for i, share := range drawn[v.Column] {
			if v.Level == "" {
				column[i] = (1-share)*bounds[0] + share*bounds[1]
			} else if levels[int(share*float64(len(levels)))] == v.Level {
				column[i] = 1
			}
		}
		columns[node.Index] = column
	}
	return columns, nil
}
