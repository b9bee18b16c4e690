package datasets

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

var datePattern = regexp.MustCompile(`(?i)^(\d{4}-\d\d$|\d{1,2}:\d\d(:[\d.]+)?( [ap]m)?$|` +
	`(\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}|` +
	`(\d{1,2}[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- ](\d{1,2},? )?\d{2,4})` +
	`([T ]\d{1,2}:[\w:.,+ -]*)?$)`)

func looksLikeDate(cell string) bool { return len(cell) < 48 && datePattern.MatchString(cell) }

// calendar reads dates in one order of day and month. It serves one goroutine.
type calendar struct {
	layouts   []string // the layout that last worked comes first
	firstYear int      // the start of the hundred years in which two-digit years fall
	last      time.Time
}

var (
	clearDates = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2 Jan 2006", "2 January 2006", "2-Jan-2006", "2-Jan-06",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006",
	}
	// Nobody puts the month first between points.
	orderedDates = map[string][]string{
		DayFirst:   {"2/1/2006", "2/1/06", "2-1-2006", "2.1.2006", "02.01.06"},
		MonthFirst: {"1/2/2006", "1/2/06", "1-2-2006"},
	}
	clocks      = []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04:05 pm", "3:04 pm"}
	zonedClocks = []string{"15:04:05Z07:00", "15:04:05Z0700", "15:04:05Z07", "15:04Z07:00", "15:04:05 -0700", "15:04:05 UTC"}

	layoutsByOrder = map[string][]string{DayFirst: layoutsOf(DayFirst), MonthFirst: layoutsOf(MonthFirst)}
)

func layoutsOf(order string) []string {
	dates := slices.Concat(clearDates, orderedDates[order])
	layouts := slices.Concat(dates, []string{"2006-01", "Jan 2006", "January 2006"}, clocks)
	for _, clock := range slices.Concat(clocks, zonedClocks) {
		layouts = append(layouts, dates[0]+"T"+clock)
		for _, date := range dates {
			layouts = append(layouts, date+" "+clock)
		}
	}
	return layouts
}

// newCalendar takes a firstYear of 0 to mean usualFirstYear.
func newCalendar(order string, firstYear int) *calendar {
	return &calendar{layouts: slices.Clone(layoutsByOrder[order]), firstYear: cmp.Or(firstYear, usualFirstYear)}
}

// read returns days since 1970, in UTC if the cell has a zone. A time alone counts from midnight.
func (c *calendar) read(cell string) (days float64, ok bool) {
	for i, layout := range c.layouts {
		if moment, err := time.Parse(layout, cell); err == nil {
			c.layouts[0], c.layouts[i] = layout, c.layouts[0]
			if !strings.Contains(layout, "06") {
				moment = moment.AddDate(1970, 0, 0)
			} else if c.hasShortYear() && moment.Year() >= c.firstYear+100 {
				moment = moment.AddDate(-100, 0, 0)
			}
			c.last = moment
			return unpack.Days(moment), true
		}
		if i == 0 && !looksLikeDate(cell) {
			break
		}
	}
	return 0, false
}

// needsOrder reports whether the date just read is written in a way that may have its day or its month first.
func (c *calendar) needsOrder() bool {
	start := c.layouts[0][:4]
	return start == "2/1/" || start == "2-1-" || start == "1/2/" || start == "1-2-"
}

// ParseDate returns the value that a Date column has for a date whose order is clear, such as 2024-01-31.
func ParseDate(text string) (days float64, ok bool) {
	c := newCalendar(DayFirst, 0)
	days, ok = c.read(text)
	_, month, day := c.last.Date()
	return days, ok && (!c.needsOrder() || day > 12 || day == int(month))
}

const (
	// usualFirstYear is that of POSIX and Go, by which 69 is 1969 and 68 is 2068.
	usualFirstYear = 1969
	// excelFirstYear leaves room for later dates as well as earlier ones.
	excelFirstYear = 1930
)

// isDoubtful reports whether the usual century would put a two-digit year where few tables reach.
func isDoubtful(year int) bool { return 50 <= year%100 && year%100 < usualFirstYear%100 }

// hasShortYear reports whether the date just read has a two-digit year.
func (c *calendar) hasShortYear() bool {
	return strings.Contains(c.layouts[0], "06") && !strings.Contains(c.layouts[0], "2006")
}

func (c *calendar) hasDoubtfulYear() bool { return isDoubtful(c.last.Year()) && c.hasShortYear() }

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
