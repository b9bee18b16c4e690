package datasets

import (
	"cmp"
	"slices"
	"strings"
)

const (
	// usualFirstYear is that of POSIX and Go, by which 69 is 1969 and 68 is 2068.
	usualFirstYear = 1969
	// excelFirstYear leaves room for later dates as well as earlier ones.
	excelFirstYear = 1930
)

// isDoubtful reports whether the usual century would put a two-digit year where few tables reach.
func isDoubtful(year int) bool { return 50 <= year%100 && year%100 < usualFirstYear%100 }

// hasShortYear and hasDoubtfulYear speak of the date just read.
func (c *calendar) hasShortYear() bool {
	return strings.Contains(c.layouts[0], "06") && !strings.Contains(c.layouts[0], "2006")
}

func (c *calendar) hasDoubtfulYear() bool { return isDoubtful(c.last.Year()) && c.hasShortYear() }

func (l Layout) firstYear() int { return cmp.Or(l.FirstYear, usualFirstYear) }

// chooseFirstYear returns the start of the hundred years that keep each column's two-digit years closest together,
// so that 55 to 90 is not torn at 69. It is 0 if no year is in doubt.
func chooseFirstYear(columns [][]int) int {
	if !slices.ContainsFunc(slices.Concat(columns...), isDoubtful) {
		return 0
	}
	spans := func(first int) (total int) {
		for _, years := range columns {
			earliest, latest := 99, 0
			for _, year := range years {
				place := (year - first%100) % 100
				earliest, latest = min(earliest, place), max(latest, place)
			}
			total += latest - earliest
		}
		return total
	}
	best, least := usualFirstYear, spans(usualFirstYear)
	for distance := range usualFirstYear - excelFirstYear {
		for _, first := range [...]int{max(excelFirstYear-distance, 1901), excelFirstYear + distance} {
			if total := spans(first); total < least {
				best, least = first, total
			}
		}
	}
	return best
}
