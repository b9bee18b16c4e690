package anova

import "slices"

const (
	codeBits = 10
	binCount = 1 << codeBits

	// A word holds the codes of several rows, so that one shift and one mask serve them all.
	wordRows, laneBits = 4, 16
	everyLane          = 0x0001_0001_0001_0001
)

// Codes holds the bin of each row in one variable. The leading bits of a code number the bins of a coarser division.
type Codes []uint64

// Bins divides the range of a variable at its quantiles.
type Bins struct {
	tops  [binCount]float64 // the greatest value in each bin
	codes [binCount]uint64
}

// NewBins takes a sample of a variable.
func NewBins(sample []float64) *Bins {
	b, sorted := &Bins{}, slices.Sorted(slices.Values(sample))
	for i := range b.tops {
		b.tops[i] = sorted[i*(len(sorted)-1)/(binCount-1)]
	}
	// A value that fills many bins takes the middle one, so that even coarse divisions part it from a rare neighbour.
	for first, end := 0, 1; first < binCount; end++ {
		if end == binCount || b.tops[end] != b.tops[first] {
			b.codes[first], first = uint64(first+end-1)/2, end
		}
	}
	return b
}

// Encode returns the codes of some values. It gives slices of the rows to all, which may share them among threads.
func (b *Bins) Encode(values []float64, all func(int, func(int))) Codes {
	codes := make(Codes, words(len(values)))
	all(sliceCount(len(values)), func(slice int) {
		first, end := bounds(slice, len(values))
		for row := first; row < end; row += wordRows {
			var word [wordRows]float64
			copy(word[:], values[row:end])
			codes[row/wordRows] = b.encode(&word)
		}
	})
	return codes
}

// encode runs four binary searches side by side. They have no branches, which could not be predicted.
func (b *Bins) encode(x *[wordRows]float64) uint64 {
	var i, j, k, l uint
	for step := uint(binCount / 2); step > 0; step /= 2 {
		i += step & b.isBelow(i+step-1, x[0])
		j += step & b.isBelow(j+step-1, x[1])
		k += step & b.isBelow(k+step-1, x[2])
		l += step & b.isBelow(l+step-1, x[3])
	}
	return b.codes[i] | b.codes[j]<<laneBits | b.codes[k]<<(2*laneBits) | b.codes[l]<<(3*laneBits)
}

// isBelow returns all ones if a bin lies below x, and otherwise 0.
func (b *Bins) isBelow(bin uint, x float64) uint {
	var below uint
	if b.tops[bin%binCount] < x {
		below = 1
	}
	return -below
}

// sliceRows is the most rows in a unit of work. Slices are summed in order, so the threads change no result.
const sliceRows = 1 << 16

func words(rows int) int      { return (rows + wordRows - 1) / wordRows }
func sliceCount(rows int) int { return (rows + sliceRows - 1) / sliceRows }

func bounds(slice, rows int) (first, end int) {
	return slice * sliceRows, min((slice+1)*sliceRows, rows)
}
