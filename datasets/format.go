package datasets

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

// columnFormat is how a column writes its values, as far as the head of the file shows.
type columnFormat struct {
	kind     Kind   // Number, Date or Category
	mark     byte   // the decimal mark, or 0 if each cell must show its own
	dates    string // the order, or empty if each cell must show its own
	hasWords bool   // whether any cell is a word, even in a column of numbers
	unit     string // the unit after each number, as in 2.5 kg
	// wholes is empty unless the column may separate its thousands with points.
	wholes wholeRange
}

// evidence counts the ways in which a column's cells can be read.
type evidence struct {
	numbers, points, commas int // points and commas count the numbers that need that decimal mark
	words                   int
	firstWords              [3]string // the first different words
	quantities              *quantities

	wholes      wholeRange
	isUngrouped bool // whether some number shows that points do not part thousands here

	fractions, moments, clocks int // counts of typed cells
	hasElapsed                 bool

	dated        []string
	undated      int
	dayDates     int
	monthDates   int
	needsAnOrder bool
	shortYears   []int
}

func (e *evidence) addTyped(value unpack.Value) {
	switch value.Type {
	case unpack.Number:
		e.numbers++
		e.wholes.add(value.Number)
		if value.Number != math.Floor(value.Number) {
			e.fractions, e.isUngrouped = e.fractions+1, true
		}
	case unpack.Date:
		e.moments++
	case unpack.Clock, unpack.Elapsed:
		e.clocks, e.hasElapsed = e.clocks+1, e.hasElapsed || value.Type == unpack.Elapsed
	}
}

func (e *evidence) add(cell string) {
	value, isPointed := readNumber(cell, '.')
	hasComma := isPointed
	if strings.ContainsAny(cell, ".,") {
		_, hasComma = readNumber(cell, ',')
	} else if isPointed {
		e.wholes.add(value)
		e.isUngrouped = e.isUngrouped || value >= 1000
	}
	switch {
	case isPointed && hasComma:
		e.numbers++
	case isPointed:
		e.numbers, e.points = e.numbers+1, e.points+1
	case hasComma:
		e.numbers, e.commas = e.numbers+1, e.commas+1
	default:
		e.addWord(cell)
	}
}

func (e *evidence) addWord(cell string) {
	const patience = 50 // After this many words that are not dates, a column's words are no longer tried.
	e.words++
	if e.words == 1 {
		e.quantities = newQuantities(cell)
	}
	if e.quantities != nil && !e.quantities.add(cell) {
		e.quantities = nil
	}
	for i, word := range e.firstWords {
		if word == "" || word == cell {
			e.firstWords[i] = cell
			break
		}
	}
	if e.undated < patience+len(e.dated) && looksLikeDate(cell) {
		e.dated = append(e.dated, cell)
	} else {
		e.undated++
	}
}

// readDates tries both orders on cells spread over the head, since a layout that fails is slow.
func (e *evidence) readDates(byDay, byMonth *calendar) {
	const mostTried = 200
	step := len(e.dated)/mostTried + 1
	for i := 0; i < len(e.dated); i += step {
		day, isDayFirst := byDay.read(e.dated[i])
		month, isMonthFirst := byMonth.read(e.dated[i])
		if isDayFirst {
			e.dayDates += step
		}
		if isMonthFirst {
			e.monthDates += step
		}
		e.needsAnOrder = e.needsAnOrder || isDayFirst != isMonthFirst || day != month
		if isDayFirst && byDay.hasShortYear() {
			e.shortYears = append(e.shortYears, byDay.last.Year())
		} else if isMonthFirst && byMonth.hasShortYear() {
			e.shortYears = append(e.shortYears, byMonth.last.Year())
		}
	}
}

// findFormats works out the format of each column from every row of the head.
func (r *Reader) findFormats(head chunk) {
	all := make([]evidence, r.shape.width)
	for row, err := range head.records() {
		if err != nil {
			break // The error is met again, and reported, when the rows are read.
		}
		if !r.shape.fits(*row) || r.shape.isComment(*row) {
			continue
		}
		for column, cell := range row.Cells[:r.shape.width] {
			if r.shape.isMissing(cell) {
				continue
			} else if value := row.valueAt(column); value.Type != unpack.Text {
				all[column].addTyped(value)
			} else {
				all[column].add(cell)
			}
		}
	}

	points, commas := false, false
	for column := range all {
		e := &all[column]
		// A few doses such as 5 mg stay a category.
		if q := e.quantities; q != nil && e.words > e.numbers && KindOfWords(len(q.words), e.words) == Text {
			*e, e.quantities = q.numbers, q
		}
		if e.numbers >= e.words {
			points, commas = points || e.points > e.commas, commas || e.commas > e.points
		}
	}
	if points != commas {
		r.layout.Decimal = map[bool]string{true: ".", false: ","}[points]
	}
	r.layout.Decimal = cmp.Or(r.options.Decimal, r.layout.Decimal)
	byDay, byMonth := newCalendar(DayFirst, 0), newCalendar(MonthFirst, 0)
	var shortYears [][]int
	for column := range all {
		e := &all[column]
		e.readDates(byDay, byMonth)
		if e.shortYears != nil {
			slices.Sort(e.shortYears)
			shortYears = append(shortYears, slices.Compact(e.shortYears))
		}
		r.formats = append(r.formats, r.formatOf(e))
	}
	r.layout.FirstYear = cmp.Or(r.options.FirstYear, chooseFirstYear(shortYears))
}

func (r *Reader) formatOf(e *evidence) columnFormat {
	s := columnFormat{kind: Number, dates: r.options.Dates, hasWords: e.words > len(e.dated)}
	if e.quantities != nil {
		s.unit = e.quantities.unit
	}
	switch {
	case r.options.Decimal != "":
		s.mark = r.options.Decimal[0]
	case e.points > e.commas:
		s.mark = '.'
	case e.commas > e.points:
		s.mark = ','
	case !e.isUngrouped:
		s.wholes = e.wholes
	}

	switch {
	case s.dates != "":
	case e.monthDates > e.dayDates:
		s.dates = MonthFirst
	case e.monthDates < e.dayDates:
		s.dates = DayFirst
	}

	// A word or two among many different numbers, such as "ND", does not make a category.
	const manyNumbers = 10
	dates := max(e.dayDates, e.monthDates) + e.moments
	// One time that passes 24 hours makes lengths of time of them all.
	if e.hasElapsed {
		e.numbers += e.clocks
	} else {
		dates, e.moments = dates+e.clocks, e.moments+e.clocks
	}
	if order := cmp.Or(s.dates, r.options.UsualDates); 2*dates > e.numbers+e.words+e.moments {
		s.kind = Date
		if order != "" && (e.needsAnOrder || r.options.Dates != "") {
			r.layout.Dates = order
		}
	} else if e.words > e.numbers && (e.firstWords[2] != "" || e.points+e.commas+e.fractions < manyNumbers) {
		s.kind = Category
	}
	return s
}
