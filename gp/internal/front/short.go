package front

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/criterion"
)

const (
	shortGain   = 0.85 // the share of the best formula's gain that a short one must have
	shortSize   = 0.7  // the share of its size that a short one may have
	tangleNodes = 3    // Each unit of tangle is as hard to read as so many nodes.
)

// Short returns the index of the shortest formula that gives most of the accuracy of the best, or -1. There is one only
// if the best is a long approximation. A formula's gain is the fall in the size of the errors from that of a constant.
func (f *Front) Short() int {
	best, constant := f.Formulas[f.Best], f.Formulas[0]
	if best.Size <= criterion.UsualLawSize || criterion.MayBeLaw(best.Size, best.Share) || constant.Tree.Size() > 1 {
		return -1
	}
	gain := func(f Formula) float64 { return math.Sqrt(constant.Share) - math.Sqrt(f.Share) }
	short, least := -1, math.MaxInt
	for i, other := range f.Formulas[:f.Best] {
		size := other.Tree.Size()
		isEnough := gain(other) >= shortGain*gain(best) && float64(size) <= shortSize*float64(best.Tree.Size())
		if size += tangleNodes * other.tangle; isEnough && size < least {
			short, least = i, size
		}
	}
	return short
}
