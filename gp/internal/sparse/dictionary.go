package sparse

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/vec"
	"github.com/gpreg/gpreg/tree"
)

// MostAtoms is the most atoms in a table.
const MostAtoms = 128

// A Product has the power of each atom, counted in halves.
type Product [MostAtoms]int8

// times returns p * q^power.
func (p Product) times(q *Product, power int8) Product {
	for j := range p {
		p[j] += power * q[j]
	}
	return p
}

// atom is an Atom with the powers that it can be raised to.
type atom struct {
	Atom
	inverse, root []float64 // nil if there is none
	logs          []float64 // of its size
}

// dictionary holds the steps that lead from one product to its neighbours. They are all the small products, and a
// scan ranks them as multipliers of a term, so that terms of any degree come within reach.
type dictionary struct {
	atoms        []atom
	rows, stride int

	steps                 []Product
	values, costs, scores []float32 // of the steps, as vec's Scan takes them
}

func (d *dictionary) load(t *Table, random *rand.Rand) {
	d.rows, d.stride, d.atoms = len(t.Target), batch.RoundUp(len(t.Target), vec.Block), d.atoms[:0]
	for _, given := range t.Atoms {
		a := atom{Atom: given, logs: mapped(given.Values, logSize)}
		if !slices.Contains(a.Values, 0) && !a.MayBeZero && t.Ops.Has(tree.Div) {
			a.inverse = mapped(a.Values, func(x float64) float64 { return 1 / x })
		}
		if a.IsNonNegative && (t.Ops.Has(tree.Sqrt) || t.Ops.Has(tree.Pow)) {
			a.root = mapped(a.Values, math.Sqrt)
		}
		d.atoms = append(d.atoms, a)
	}
	d.listSteps(random)
	count := batch.RoundUp(len(d.steps), vec.ScanWidth)
	d.values, d.costs, d.scores = zeroed(d.values, count*d.stride), zeroed(d.costs, count), zeroed(d.scores, count)
	column := make([]float64, d.rows)
	for k := range d.steps {
		d.evaluate(column, &d.steps[k])
		unit := 1 / math.Sqrt(floats.Dot(column, column))
		values := d.values[k/vec.ScanWidth*vec.ScanWidth*d.stride+k%vec.ScanWidth:]
		for i, x := range column {
			values[i*vec.ScanWidth] = float32(x * unit)
		}
		d.costs[k] = float32(d.cost(&d.steps[k]))
	}
}

// listSteps lists the products in order of cost, with a random share of the first cost that has too many.
// Each atom is a step by itself, whatever it costs.
func (d *dictionary) listSteps(random *rand.Rand) {
	d.steps = d.steps[:0]
	var p Product
	var extend func(first, left int)
	extend = func(first, left int) {
		if left == 0 {
			d.steps = append(d.steps, p)
			return
		}
		for j := first; j < len(d.atoms); j++ {
			a := &d.atoms[j]
			for halves := int8(2 * (a.Surcharge - left)); halves <= int8(2*(left-a.Surcharge)); halves++ {
				if halves != 0 && a.allows(halves) && a.cost(halves) <= left {
					p[j] = halves
					extend(j+1, left-a.cost(halves))
				}
			}
			p[j] = 0
		}
	}
	for cost := 0; cost <= longestStep && len(d.steps) < mostSteps; cost++ {
		before := len(d.steps)
		extend(0, cost)
		last := d.steps[before:]
		random.Shuffle(len(last), func(i, j int) { last[i], last[j] = last[j], last[i] })
	}
	d.steps = d.steps[:min(len(d.steps), mostSteps)]
	for j := range d.atoms {
		if p[j] = 2; d.atoms[j].Surcharge > 1 && !slices.Contains(d.steps, p) {
			d.steps = append(d.steps, p)
		}
		p[j] = 0
	}
}

func (a *atom) allows(halves int8) bool {
	return (halves >= 0 || a.inverse != nil) && (halves%2 == 0 || a.root != nil) && max(halves, -halves) <= 2*highestPower
}

// cost is the degree of a power, rounded up, with the atom's surcharge.
func (a *atom) cost(halves int8) int { return int(max(halves, -halves)+1)/2 + a.Surcharge }

func (d *dictionary) allows(p *Product) bool {
	for j := range d.atoms {
		if p[j] != 0 && !d.atoms[j].allows(p[j]) {
			return false
		}
	}
	return true
}

func (d *dictionary) cost(p *Product) (cost int) {
	for j := range d.atoms {
		if p[j] != 0 {
			cost += d.atoms[j].cost(p[j])
		}
	}
	return cost
}

// evaluate writes a product's values to dst, and returns dst.
func (d *dictionary) evaluate(dst []float64, p *Product) []float64 {
	fill(dst, 1)
	for j, halves := range p[:len(d.atoms)] {
		if a := &d.atoms[j]; halves != 0 {
			if halves%2 != 0 {
				floats.Mul(dst, a.root)
				halves--
			}
			for ; halves > 0; halves -= 2 {
				floats.Mul(dst, a.Values)
			}
			for ; halves < 0; halves += 2 {
				floats.Mul(dst, a.inverse)
			}
		}
	}
	return dst
}

func (d *dictionary) newTerm(p Product, inDivisor bool) Term {
	return Term{Product: p, InDivisor: inDivisor, values: d.evaluate(make([]float64, d.rows), &p)}
}
