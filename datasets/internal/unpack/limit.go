package unpack

import "fmt"

// Ordinary data shrinks 3 to 30 times. A small file that swells far beyond that could exhaust memory.
const (
	freeBytes = 16 << 20
	maxRatio  = 300
)

var errTooLarge = refusal(fmt.Sprintf(
	"the file unpacks to over %d times its size; if that is expected, unpack it or convert it to CSV first", maxRatio))

// limitFor returns how many bytes may come of so many packed ones.
func limitFor(packed int64) int64 {
	return max(freeBytes, maxRatio*packed)
}
