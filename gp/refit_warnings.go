package gp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/internal/batch"
)

// addWarnings warns if the best fit that was found is still no answer.
func (c *globalFit) addWarnings(ctx context.Context) {
	r := c.best
	if ctx.Err() != nil {
		return
	}
	if names := c.runaways(ctx); names != nil {
		// A constant that has run off is why the others are stuck or redundant, so those warnings would mislead.
		r.Warnings = slices.DeleteFunc(r.Warnings, func(w Warning) bool {
			return w == notConverged || w.Code == "redundant" || w.Code == "no_derivative"
		})
		verb := "runs"
		if len(names) > 1 {
			verb = "run"
		}
		message := fmt.Sprintf("the fit did not converge: %s %s off without bound, so the values and standard errors "+
			"mean nothing; try a simpler formula, or give bounds as in --constant %s=:LOW:HIGH",
			joinNames(names), verb, names[0])
		r.Warnings = slices.Insert(r.Warnings, 0, Warning{notConverged.Code, message})
	}
	if c.hasPole(r) {
		r.Warnings = append(r.Warnings, Warning{"pole", "the fitted formula has a pole among the rows; if it should have " +
			"none, bound the constants in its divisor with --constant NAME=:LOW:HIGH, or try another formula"})
	}
	if c.isWorseThanMean() {
		r.Warnings = append(r.Warnings, Warning{"worse_than_mean", "the fit is worse than the target's mean; " +
			"check the formula and any bounds, add a constant term, or try other starting values"})
	}
}

func (c *globalFit) hasPole(r *Refitted) bool {
	for g, data := range c.dataByGroup() {
		t := c.marked().WithParameters(valuesIn(r.Constants, g))
		if len(data.Target) > 0 && multistart.HasPole(t, batch.Rows{Variables: data.Features, Target: data.Target}) {
			return true
		}
	}
	return false
}

func (c *globalFit) isWorseThanMean() bool {
	const beyondRounding = 1e-6
	m, mean := c.data.measure(), stat.Mean(c.data.Target, c.data.Weights)
	if m.IsPlain() {
		return c.best.R2 < -beyondRounding
	} else if m.Kind == loss.Logistic {
		mean = math.Log(mean / (1 - mean))
	}
	ofMean := m.Mean(slices.Repeat([]float64{mean}, len(c.data.Target)))
	return !c.isExact() && c.best.Loss > ofMean+beyondRounding*math.Abs(ofMean)
}

// runaways names the constants that run off without bound. A shared constant must do so in every group.
func (c *globalFit) runaways(ctx context.Context) (names []string) {
	counts, groups := make([]int, len(c.constants)), 0
	for g, data := range c.dataByGroup() {
		var free, own []int
		for j, constant := range c.best.Constants {
			if !constant.isHeldIn(g) {
				if free = append(free, j); constant.PerGroup != nil {
					own = append(own, j)
				}
			}
		}
		if len(data.Target) <= len(free) {
			continue
		}
		groups++
		t, rows := c.marked().WithParameters(valuesIn(c.best.Constants, g)), batch.Rows{Variables: data.Features}
		rows.Target, rows.Weights = data.measure().Linearise(data.Predict(Formula{Tree: t}))
		for _, k := range multistart.Runaways(ctx, multistart.Freeing(t, free), rows) {
			counts[free[k]]++
		}
		for _, k := range multistart.Runaways(ctx, multistart.Freeing(t, own), rows) {
			counts[own[k]] = math.MaxInt32
		}
	}
	for j, constant := range c.best.Constants {
		low, limit := constant.bounds()
		if slices.Min(append([]float64{constant.Value}, constant.PerGroup...)) < 0 {
			limit = low
		}
		if counts[j] >= max(groups, 1) && math.IsInf(limit, 0) {
			names = append(names, constant.Name)
		}
	}
	return names
}
