package portfolio

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// mostPairs is how many steps the curvature remembers.
const mostPairs = 60

// curvature is the inverse Hessian of limited-memory BFGS.
type curvature struct {
	Pairs []pair  // the oldest first
	Scale float64 // of the identity that the pairs correct
}

// pair is a step, and the change in the gradient over it.
type pair struct {
	Step, Change []float64
	Product      float64
}

// learn adds a pair, unless it shows no positive curvature.
func (c *curvature) learn(step, change []float64) {
	product, squares := floats.Dot(step, change), floats.Dot(change, change)
	if scale := product / squares; !(product > 1e-10*math.Sqrt(squares)*floats.Norm(step, 2)) || !(scale < math.Inf(1)) {
		return
	}
	if len(c.Pairs) >= min(2*len(step)+4, mostPairs) {
		c.Pairs = slices.Delete(c.Pairs, 0, 1)
	}
	c.Pairs, c.Scale = append(c.Pairs, pair{step, change, product}), product/squares
}

// without returns the curvature among the variables that are not held.
func (c *curvature) without(held []int) *curvature {
	if len(held) == 0 {
		return c
	}
	rest := &curvature{Scale: c.Scale}
	for _, p := range c.Pairs {
		rest.learn(zeroed(p.Step, held), zeroed(p.Change, held))
	}
	return rest
}

func zeroed(v []float64, places []int) []float64 {
	v = slices.Clone(v)
	for _, i := range places {
		v[i] = 0
	}
	return v
}

// times returns the product with a vector, by the two-loop recursion.
func (c *curvature) times(v []float64) []float64 {
	product, shares := slices.Clone(v), make([]float64, len(c.Pairs))
	for k, p := range slices.Backward(c.Pairs) {
		shares[k] = floats.Dot(p.Step, product) / p.Product
		floats.AddScaled(product, -shares[k], p.Change)
	}
	floats.Scale(c.Scale, product)
	for k, p := range c.Pairs {
		floats.AddScaled(product, shares[k]-floats.Dot(p.Change, product)/p.Product, p.Step)
	}
	return product
}

// flops is the arithmetic of one product.
func (c *curvature) flops(n int) float64 { return float64((4*len(c.Pairs) + 2) * (n + 20)) }
