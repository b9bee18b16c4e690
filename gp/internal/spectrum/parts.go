package spectrum

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// An Atom is a quantity from which the parts of a phase are multiplied, such as x, 1/x or log(x).
type Atom struct {
	Values   []float64
	Variable int     // Two atoms of one variable never share a part.
	Nats     float64 // the price of naming it
	IsPlain  bool    // A phase is likely to be linear in it, and a part may hold its square or its cube.
}

// PlainAtom returns the atom of one of so many variables.
func PlainAtom(values []float64, variable, variables int) Atom {
	return Atom{Values: values, Variable: variable, Nats: 1 + math.Log(float64(variables)), IsPlain: true}
}

// A Part is a product of atoms, by their indexes in ascending order.
type Part []int

const (
	mostAtoms = 3    // in a part
	mostParts = 1024 // that a finder keeps
	tieNats   = 0.1
	powerNats = 1 // for an atom that a part holds already
)

// listParts returns the products of atoms, cheapest first.
func (f *Finder) listParts() (parts []Part) {
	type priced struct {
		Part
		nats float64
	}
	var all []priced
	var extend func(part Part, first int)
	extend = func(part Part, first int) {
		for next := first; next < len(f.atoms); next++ {
			clashes := func(held int) bool {
				return f.atoms[held].Variable == f.atoms[next].Variable && (held != next || !f.atoms[next].IsPlain)
			}
			if !slices.ContainsFunc(part, clashes) {
				longer := append(slices.Clip(part), next)
				// Ties are broken at random, so that any part may be among those that are kept.
				if all = append(all, priced{longer, f.priceOf(longer) + tieNats*f.random.Float64()}); len(longer) < mostAtoms {
					extend(longer, next)
				}
			}
		}
	}
	extend(nil, 0)
	slices.SortFunc(all, func(a, b priced) int { return cmp.Compare(a.nats, b.nats) })
	for _, p := range all[:min(len(all), mostParts)] {
		parts = append(parts, p.Part)
	}
	return parts
}

func (f *Finder) priceOf(part Part) (nats float64) {
	for k, atom := range part {
		if k > 0 && atom == part[k-1] {
			nats += powerNats
		} else {
			nats += f.atoms[atom].Nats
		}
	}
	return nats
}

// drawParts returns some distinct parts. Their ranks are log-uniform, so a cheap part is often tried and any part may be.
func (f *Finder) drawParts(count int) (drawn []Part) {
	if count == 0 {
		return nil
	}
	rest := slices.Clone(f.parts()[len(f.plain):])
	for len(drawn) < count && len(rest) > 0 {
		first := float64(len(f.plain))
		rank := int(first*math.Pow(1+float64(len(rest))/first, f.random.Float64()) - first)
		drawn, rest = append(drawn, rest[rank]), slices.Delete(rest, rank, rank+1)
	}
	return drawn
}

// column returns a part's values on the first rows, in dst if that is long enough.
func (f *Finder) column(dst []float64, part Part, rows int) []float64 {
	dst = append(dst[:0], f.atoms[part[0]].Values[:rows]...)
	for _, atom := range part[1:] {
		floats.Mul(dst, f.atoms[atom].Values[:rows])
	}
	return dst
}

// gather returns a part's values on some rows, in dst if that is long enough.
func (f *Finder) gather(dst []float64, part Part, rows []int) []float64 {
	dst = slices.Grow(dst[:0], len(rows))[:len(rows)]
	for k, atom := range part {
		values := f.atoms[atom].Values
		for i, row := range rows {
			if k == 0 {
				dst[i] = values[row]
			} else {
				dst[i] *= values[row]
			}
		}
	}
	return dst
}

// ascending returns the indexes of some values, from the least value to the greatest.
func ascending(values []float64) []int {
	// Each index rides in the last bits of a whole number that sorts as its value does, which is twice as fast.
	const indexMask = 1<<20 - 1
	order := make([]int, len(values))
	for i, x := range values {
		key := int64(math.Float64bits(x))
		order[i] = int(key^key>>63&math.MaxInt64)&^indexMask | i
	}
	slices.Sort(order)
	for i := range order {
		order[i] &= indexMask
	}
	return order
}

// densest returns the run of so many rows, out of some in ascending order, over which a column varies least.
func densest(column []float64, order []int, count int) (rows []int, span float64) {
	span = math.Inf(1)
	for first := 0; first+count <= len(order); first++ {
		if width := column[order[first+count-1]] - column[order[first]]; width < span {
			rows, span = order[first:first+count], width
		}
	}
	return rows, span
}
