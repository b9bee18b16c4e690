package form

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"sync"
)

// Exact is a number that a person writes with no decimals: Num/Den * pi^Pi, or
// the square root of that.
type Exact struct {
	Value    float64
	Nats     float64 // how unlikely a law is to hold it
	Num, Den int
	Pi       int
	Root     bool
}

var exactNumbers = sync.OnceValue(func() []Exact {
	var all []Exact
	// Each family has fractions of small terms, and longer runs of n and 1/n.
	for _, family := range []struct {
		pi, terms, run int
		root           bool
		nats           float64
	}{
		{0, 12, 100, false, 0}, {1, 20, 24, false, 2}, {2, 4, 32, false, 4}, {3, 2, 16, false, 6},
		{0, 5, 10, true, 3.5}, {1, 2, 8, true, 4.5},
	} {
		for num := 1; num <= family.run; num++ {
			for den := 1; den <= family.run; den++ {
				if min(num, den) > 1 && max(num, den) > family.terms || gcd(num, den) > 1 {
					continue
				}
				nats := family.nats + 1.3*math.Log(float64(num*den))
				for _, pi := range []int{family.pi, -family.pi} {
					value := float64(num) / float64(den) * math.Pow(math.Pi, float64(pi))
					if family.root {
						value = math.Sqrt(value)
					}
					all = append(all, Exact{value, nats, num, den, pi, family.root})
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b Exact) int {
		if near(a.Value, b.Value) {
			return cmp.Compare(a.Nats, b.Nats)
		}
		return cmp.Compare(a.Value, b.Value)
	})
	return slices.CompactFunc(all, func(a, b Exact) bool { return near(a.Value, b.Value) })
})

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-13*a }

// ExactBetween returns the exact numbers from low to high, all of them positive.
func ExactBetween(low, high float64) []Exact {
	all := exactNumbers()
	search := func(x float64) int {
		at, _ := slices.BinarySearchFunc(all, x, func(e Exact, x float64) int { return cmp.Compare(e.Value, x) })
		return at
	}
	return all[search(low):max(search(low), search(high))]
}

// exactly returns the exact number that x is, but for rounding.
func exactly(x float64) (Exact, bool) {
	if found := ExactBetween(x*(1-1e-13), x*(1+1e-13)); len(found) > 0 {
		return found[0], true
	}
	return Exact{}, false
}

// Shortest returns the number with the fewest significant digits that is within
// reach of x, and how many it has.
func Shortest(x, reach float64) (rounded float64, digits int) {
	const allDigits = 17
	for digits = 1; digits < allDigits; digits++ {
		if rounded := RoundTo(x, digits); !math.IsInf(rounded, 0) && math.Abs(rounded-x) <= reach {
			return rounded, digits
		}
	}
	return x, allDigits
}

// ShortestEqual is Shortest within the last bits that arithmetic leaves.
func ShortestEqual(x float64) (rounded float64, digits int) { return Shortest(x, 1e-15*math.Abs(x)) }

// RoundTo rounds x to so many significant digits. The result is infinite if it overflows.
func RoundTo(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

// cleaned removes the last bits that arithmetic leaves on a short decimal.
func cleaned(x float64) float64 {
	if short, digits := Shortest(x, 1e-15*x); digits <= 12 {
		return short
	}
	return x
}
