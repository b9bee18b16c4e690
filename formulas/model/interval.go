package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Interval says how far a new measurement may lie from its prediction, if errors are normal and
// of one size. It allows for the noise and for the constants' uncertainty, but not for a wrong form.
type Interval struct {
	noise, quantile float64
	variables       []string
	moved           [][2]tree.Tree // the formula with its constants a step each way along each axis
}

// step is the share of an axis over which the formula is as good as straight.
const step = 1e-4

// NewInterval returns the intervals that should hold a share of new measurements.
func (m *Model) NewInterval(formula Formula, share float64) (*Interval, error) {
	if m.Targets != nil || m.Loss != "" || m.Duties != (Duties{}) {
		return nil, errors.New("it takes errors to be normal and of one size, so it serves only a plain least-squares fit of one target; for other bounds, fit with --loss quantile:0.025 and quantile:0.975")
	}
	t := m.Best.Tuning
	if formula.Text != m.Best.Text || t == nil || t.Symbolic == "" {
		return nil, errors.New("the model does not say how well this formula's constants are known; save one that does with gpreg eval MODEL DATA --refit -o FILE, and any --pick")
	}
	freedom := float64(m.Rows - len(t.Constants))
	if freedom < 1 || math.IsNaN(float64(formula.RMSE)) {
		return nil, fmt.Errorf("%d rows cannot show the noise around %d constants; fit more rows", m.Rows, len(t.Constants))
	}
	iv := &Interval{
		noise:     float64(formula.RMSE) * math.Sqrt(float64(m.Rows)/freedom),
		quantile:  distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile((1 + share) / 2),
		variables: recipe.Names(m.Variables),
	}
	// Held-out rows show what a search has overfitted.
	if test := m.Best.Test; test != nil && float64(test.RMSE) > iv.noise {
		iv.noise = float64(test.RMSE)
	}
	parsed, err := m.Tree(formula)
	for _, axis := range t.CovarianceRoot {
		var pair [2]tree.Tree
		for side := 0; side < len(pair) && err == nil; side++ {
			pair[side], err = iv.treeAt(m, axis, step*float64(2*side-1))
		}
		// Only the formula's own columns are read.
		if slices.ContainsFunc(pair[0], func(n tree.Node) bool { return n.Op == tree.Var && !slices.Contains(parsed, n) }) {
			err = errors.New("best.symbolic has a variable that best.formula lacks")
		}
		iv.moved = append(iv.moved, pair)
	}
	if err != nil {
		return nil, damaged(err)
	}
	return iv, nil
}

func (iv *Interval) treeAt(m *Model, axis []float64, distance float64) (tree.Tree, error) {
	t, names := m.Best.Tuning, slices.Clone(iv.variables)
	for _, c := range t.Constants {
		names = append(names, c.Name)
	}
	definitions, _ := formulas.Define(m.Definitions) // which the best formula has needed already
	parsed, err := formulas.Vocabulary{Variables: names, Definitions: definitions}.Parse(t.Symbolic)
	if err != nil || len(axis) != len(t.Constants) {
		return nil, errors.New("best.symbolic or best.covariance_root does not match best.constants")
	}
	for i, node := range parsed {
		if j := int(node.Index) - len(iv.variables); node.Op == tree.Var && j >= 0 {
			parsed[i] = tree.Constant(t.Constants[j].Value + distance*axis[j]).Root()
		}
	}
	return definitions.Expand(parsed), nil
}

// Margins returns half the width of each row's interval, which is NaN where there is none.
func (iv *Interval) Margins(p *Predictions) []float64 {
	columns := make([][]float64, len(iv.variables))
	for j, v := range p.variables {
		columns[slices.Index(iv.variables, v.Name)] = p.batch.Values[j]
	}
	margins, below, above := slices.Repeat([]float64{iv.noise}, len(p.Values)), make([]float64, len(p.Values)), make([]float64, len(p.Values))
	for _, pair := range iv.moved {
		rpn.Values(pair[0], columns, below)
		rpn.Values(pair[1], columns, above)
		for row, margin := range margins {
			margins[row] = math.Hypot(margin, (above[row]-below[row])/(2*step))
		}
	}
	for row := range margins {
		margins[row] *= iv.quantile
	}
	return margins
}
