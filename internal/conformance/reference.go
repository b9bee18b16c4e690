// Package conformance is the test suite that every evaluator must pass: the
// assembly, its Go twin and the card. Only tests import it.
package conformance

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// Accuracy is the error that a back end may make in one operator. Its result
// lies within Units rounding units of the true function at arguments that are
// themselves within Units rounding units of those given.
type Accuracy struct {
	Units    float64
	Unit     float64             // the relative rounding error of the number type
	Largest  float64             // beyond this, or its reciprocal, nothing is promised
	Absolute map[tree.Op]float64 // further error, for approximate hardware
}

// The accuracy of each kind of arithmetic, as docs/numerics.md states it.
var (
	Float32  = Accuracy{Units: 8, Unit: 0x1p-24, Largest: 1e36}
	Float64  = Accuracy{Units: 32, Unit: 0x1p-53, Largest: 1e300}
	CardFast = Accuracy{Units: 8, Unit: 0x1p-24, Largest: 1e36, Absolute: map[tree.Op]float64{
		tree.Sin: 0x1p-20, tree.Cos: 0x1p-20, tree.Tan: 0x1p-19, tree.Log: 0x1p-20, tree.Log10: 0x1p-20,
	}}
)

// estimate is a true value with a bound on a back end's error in it. The bound
// is infinite where the value is ill-conditioned or out of range. A value of NaN
// with a finite bound is one that no back end may compute as finite.
type estimate struct{ value, bound float64 }

var unknown = estimate{bound: math.Inf(1)}

// conditionLimit is the relative error beyond which an argument is not trusted.
const conditionLimit = 1e-3

// reference computes t in float64, and carries the error bound up the tree.
func (a Accuracy) reference(t tree.Tree, row []float64) estimate {
	op := t.Root().Op
	if op.Arity() == 0 {
		return estimate{value: t.Eval(row)}
	}
	first, second := t.Args()
	x, y := a.reference(first, row), estimate{}
	if second != nil {
		y = a.reference(second, row)
	}
	if math.IsNaN(x.value) || math.IsNaN(y.value) {
		return estimate{value: math.NaN()}
	}
	slack := a.Units * a.Unit
	dx, dy := x.bound+slack*math.Abs(x.value), y.bound+slack*math.Abs(y.value)
	isWave := op == tree.Sin || op == tree.Cos || op == tree.Tan
	if dx > conditionLimit*math.Abs(x.value) || dy > conditionLimit*math.Abs(y.value) || isWave && dx > 0.01 {
		return unknown
	}

	value, bound := op.Apply(x.value, y.value), 0.0
	for _, corner := range [][2]float64{{dx, dy}, {dx, -dy}, {-dx, dy}, {-dx, -dy}} {
		moved := op.Apply(x.value+corner[0], y.value+corner[1])
		if math.IsNaN(moved) != math.IsNaN(value) {
			return unknown
		}
		bound = max(bound, math.Abs(moved-value))
	}
	if math.IsNaN(value) {
		// Rounding makes every large exponent whole, and a small error may too.
		if op == tree.Pow && math.Abs(y.value-math.Round(y.value)) <= dy {
			return unknown
		}
		return estimate{value: value}
	}
	if op == tree.Tan && bound > 1 {
		return unknown // a pole may lie between the corners
	}
	if size := math.Abs(value); size > a.Largest || size < 1/a.Largest && (value != 0 || bound > 0) {
		return unknown
	}
	return estimate{value, bound + slack*math.Abs(value) + a.Absolute[op]}
}

func (e estimate) isKnown() bool { return e.bound < math.Inf(1) }

// admits reports whether a back end may compute the value as got.
func (e estimate) admits(got float64) bool {
	if math.IsNaN(e.value) {
		return !isFinite(got)
	}
	return !e.isKnown() || math.Abs(got-e.value) <= e.bound
}

func isFinite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }
