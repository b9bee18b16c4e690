package unpack

import (
	"fmt"
	"math"
)

// A small file that swells without end could exhaust memory. A regular grid may pack thousands of times, though,
// so the ratio counts only for what is held in memory at once, and only beyond a size that any machine can hold.
const (
	freeBytes   = 1 << 30
	maxRatio    = 300
	numberBytes = 8
)

// ErrTooLarge is the fault of a packed file that would take more memory than its Allowance.
var ErrTooLarge error = refusal(fmt.Sprintf("the file unpacks to over %d times its size, and could exhaust memory; "+
	"if that is expected, unpack it or convert it to CSV first", maxRatio))

// Allowance returns how many bytes of memory the content that has been read so far may take.
func (s *Source) Allowance() int64 {
	if s.packed == nil {
		return math.MaxInt64
	}
	return max(freeBytes, maxRatio*s.packed.count)
}

// tightLimitFor is the allowance for content that packs less well, such as a workbook's styles or Parquet inside gzip.
func tightLimitFor(packed int64) int64 { return max(16<<20, maxRatio*packed) }
