package datasets

import (
	"cmp"
	"errors"
	"math"
	"strings"
)

// ErrAmbiguous matches the fault of a column whose cells can be read in two ways.
var ErrAmbiguous = errors.New("is ambiguous")

// These are the two ways to read a column of numbers, and the two for a column of dates. A "way" is an index of them.
var (
	decimalMarks = [2]byte{'.', ','}
	dateOrders   = [2]string{DayFirst, MonthFirst}
)

// findings are the cells that put a whole column in doubt, in whichever block they lie. Each is the first of its sort.
type findings struct {
	// These are for a column whose decimal mark or order of dates the head of the file did not show.
	guessed [2]*cellAt // a cell that can be read in both ways, indexed by the way that was taken
	shown   [2]*cellAt // a cell that can be read only in this way
	doubted *cellAt    // a cell that was read in the first way, with no reason to prefer it

	shortYear *cellAt // a date whose century is in doubt
	unsaved   *cellAt // a formula with no saved value
}

func (f *findings) extend(next findings) {
	for way := range 2 {
		f.guessed[way] = cmp.Or(f.guessed[way], next.guessed[way])
		f.shown[way] = cmp.Or(f.shown[way], next.shown[way])
	}
	f.doubted = cmp.Or(f.doubted, next.doubted)
	f.shortYear, f.unsaved = cmp.Or(f.shortYear, next.shortYear), cmp.Or(f.unsaved, next.unsaved)
}

// unsettled returns a cell that may have been misread, and any other that speaks against its reading.
func (f *findings) unsettled() (cell, against *cellAt) {
	for way, guessed := range f.guessed {
		if guessed != nil && f.shown[1-way] != nil {
			return guessed, f.shown[1-way]
		}
	}
	if f.shown[0] != nil {
		return nil, nil
	}
	return f.doubted, nil
}

func (c *columnBuilder) readNumber(cell string, line int) (float64, bool) {
	if c.mark != 0 {
		return readNumber(cell, c.mark)
	}
	if whole, end := addDigits(0, cell, 0); end == len(cell) && 0 < end && end < len(powersOfTen) {
		return float64(whole), true
	}
	hasComma := strings.Contains(cell, ",")
	if !hasComma && !strings.Contains(cell, ".") {
		return readNumber(cell, '.')
	}
	way, isSure := c.reader.likelyMark(hasComma)
	value, isLikely := readNumber(cell, decimalMarks[way])
	if isLikely && isSure && c.guessed[way] != nil {
		return value, true // Trying the other mark is slow, and could tell nothing new.
	}
	switch other, isOther := readNumber(cell, decimalMarks[1-way]); {
	case isLikely && isOther && !c.reader.isSentinel(cell, value):
		keepFirst(&c.guessed[way], cell, line)
		if !isSure && (hasComma || c.reader.shape.separator == ';' || c.wholes.looksGrouped(cell, value)) {
			keepFirst(&c.doubted, cell, line)
		}
	case isLikely && !isOther:
		keepFirst(&c.shown[way], cell, line)
	case isOther && !isLikely:
		keepFirst(&c.shown[1-way], cell, line)
		return other, true
	}
	return value, isLikely
}

// likelyMark is the way to read a cell such as 1.234 or 1,234 in a column that has not shown its own.
func (r *Reader) likelyMark(hasComma bool) (way int, isSure bool) {
	switch separator, usual := r.shape.separator, r.options.UsualDecimal; {
	case r.layout.Decimal == ",":
		return 1, true
	case r.layout.Decimal == ".", separator == ',' && !hasComma:
		return 0, true
	case usual == ",":
		return 1, true
	default:
		// Semicolons go with decimal commas, so there a comma is in doubt even if points are usual.
		return 0, usual == "." && !(separator == ';' && hasComma)
	}
}

// wholeRange is the range of a column's positive whole numbers.
type wholeRange struct{ least, most float64 }

func (w *wholeRange) add(x float64) {
	if x > 0 {
		w.least, w.most = min(cmp.Or(w.least, x), x), max(w.most, x)
	}
}

// looksGrouped reports whether a cell such as 1.342 more likely means 1342. That is so if it ends in a zero, if as a
// decimal it lies well below all the whole numbers, or if it is further from the largest than 1342 would be.
func (w wholeRange) looksGrouped(cell string, value float64) bool {
	size := math.Abs(value)
	isFarBelow := 10*size <= w.most && size < w.least || w.most/size > 1000*size/w.most
	return w.most > 0 && (isFarBelow || strings.HasSuffix(cell, "0"))
}

func (c *columnBuilder) readDate(cell string, line int) (float64, bool) {
	way, usual := 0, c.reader.options.UsualDates
	if cmp.Or(c.dates, usual) == MonthFirst {
		way = 1
	}
	days, ok := c.calendar(way).read(cell)
	if !ok && c.dates == "" && looksLikeDate(cell) {
		way = 1 - way
		days, ok = c.calendar(way).read(cell)
	}
	if !ok {
		return 0, false
	}
	calendar := c.calendars[way]
	if calendar.hasDoubtfulYear() {
		keepFirst(&c.shortYear, cell, line)
	}
	if c.dates != "" || !calendar.needsOrder() {
		return days, true
	}
	if _, month, day := calendar.last.Date(); day > 12 {
		keepFirst(&c.shown[way], cell, line)
	} else if day != int(month) {
		keepFirst(&c.guessed[way], cell, line)
		if usual == "" {
			keepFirst(&c.doubted, cell, line)
		}
	}
	return days, true
}

func (c *columnBuilder) calendar(way int) *calendar {
	if c.calendars[way] == nil {
		c.calendars[way] = newCalendar(dateOrders[way], c.reader.layout.FirstYear)
	}
	return c.calendars[way]
}
