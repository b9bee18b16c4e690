package formula

import (
	"math"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/tree"
)

// span is what interval arithmetic knows of a value's elements. It proves that an index stays within its vector.
type span struct {
	low, high float64
	isWhole   bool
}

var anySpan = span{low: math.Inf(-1), high: math.Inf(1)}

func spanOf(numbers []float64) span {
	s := span{numbers[0], numbers[0], true}
	for _, x := range numbers {
		s = s.join(span{x, x, x == math.Trunc(x)})
	}
	return s
}

func (s span) join(t span) span {
	return span{min(s.low, t.low), max(s.high, t.high), s.isWhole && t.isWhole}
}

func (s span) apply(op tree.Op, t span) span {
	out, isWhole := anySpan, s.isWhole && t.isWhole
	switch op {
	case tree.Add:
		out = span{s.low + t.low, s.high + t.high, isWhole}
	case tree.Sub:
		out = span{s.low - t.high, s.high - t.low, isWhole}
	case tree.Mul:
		out = spanOf([]float64{s.low * t.low, s.low * t.high, s.high * t.low, s.high * t.high})
		out.isWhole = isWhole
	case tree.Div:
		if t.low > 0 || t.high < 0 {
			out = spanOf([]float64{s.low / t.low, s.low / t.high, s.high / t.low, s.high / t.high})
			out.isWhole = false
		}
	case tree.Min:
		out = span{min(s.low, t.low), min(s.high, t.high), isWhole}
	case tree.Max:
		out = span{max(s.low, t.low), max(s.high, t.high), isWhole}
	case tree.Neg:
		out = span{-s.high, -s.low, isWhole}
	case tree.Abs:
		out = span{max(s.low, -s.high, 0), max(-s.low, s.high), isWhole}
	case tree.Floor:
		out = span{math.Floor(s.low), math.Floor(s.high), true}
	case tree.Step:
		out = span{0, 1, true}
	}
	if !(out.low <= out.high) {
		out.low, out.high = anySpan.low, anySpan.high
	}
	return out
}

func (s span) fold(how genetic.Fold, count int) span {
	switch how {
	case genetic.FoldSum:
		return span{s.low * float64(count), s.high * float64(count), s.isWhole}
	case genetic.FoldProduct:
		return span{anySpan.low, anySpan.high, s.isWhole}
	}
	return s
}
