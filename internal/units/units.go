// Package units reads physical units, and multiplies them.
package units

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Dimension has the powers of the SI base units, in the order of bases.
type Dimension [len(bases)]float64

var bases = [...]string{"kg", "m", "s", "A", "K", "mol", "cd"}

// Unit is a product of powers of symbols. The zero value is a pure number.
type Unit struct {
	Dimension
	decades float64 // the logarithm of its size in SI units
	powers  []power // its symbols, as the user spelt them
}

type power struct {
	symbol   string
	exponent float64
}

// negligible allows for exponents, such as a third, that do not add up exactly.
const negligible = 1e-9

// Times returns u times other to a power.
func (u Unit) Times(other Unit, exponent float64) Unit {
	for i, p := range other.Dimension {
		u.Dimension[i] += p * exponent
	}
	u.decades += other.decades * exponent
	if other.powers != nil {
		u.powers = slices.Clone(u.powers)
	}
	for _, p := range other.powers {
		at := slices.IndexFunc(u.powers, func(mine power) bool { return mine.symbol == p.symbol })
		if at < 0 {
			at, u.powers = len(u.powers), append(u.powers, power{symbol: p.symbol})
		}
		u.powers[at].exponent += p.exponent * exponent
	}
	return u
}

// To returns u to a power.
func (u Unit) To(exponent float64) Unit { return Unit{}.Times(u, exponent) }

// Matches reports whether two units measure one kind of quantity, as km and m do.
func (u Unit) Matches(other Unit) bool {
	for i, p := range u.Dimension {
		if math.Abs(p-other.Dimension[i]) > negligible {
			return false
		}
	}
	return true
}

// IsPure reports whether u has no dimension.
func (u Unit) IsPure() bool { return u.Matches(Unit{}) }

// SI returns u in base units, and how many of those it is.
func (u Unit) SI() (si Unit, size float64) {
	si.Dimension = u.Dimension
	for i, exponent := range u.Dimension {
		si.powers = append(si.powers, power{bases[i], exponent})
	}
	return si, math.Pow(10, u.decades)
}

// String spells u as Parse reads it.
func (u Unit) String() string {
	var above, below []string
	for _, p := range u.powers {
		text, size := p.symbol, math.Abs(p.exponent)
		if math.Abs(size-1) > negligible {
			text += "^" + strconv.FormatFloat(size, 'g', 10, 64)
		}
		if p.exponent > negligible {
			above = append(above, text)
		} else if p.exponent < -negligible {
			below = append(below, text)
		}
	}
	if above == nil {
		above = []string{"1"}
	}
	switch top := strings.Join(above, "*"); len(below) {
	case 0:
		return top
	case 1:
		return top + "/" + below[0]
	default:
		return top + "/(" + strings.Join(below, "*") + ")"
	}
}
