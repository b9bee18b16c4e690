package datasets

import (
	"cmp"
	"strings"
)

// spelling is how a column writes its values, as far as the head of the file shows.
type spelling struct {
	kind  Kind   // Number, Date or Category
	mark  byte   // the decimal one, or 0 if each cell must show its own
	dates string // the order, or empty if each cell must show its own
}

// evidence counts the ways in which a column's cells can be read.
type evidence struct {
	numbers, points, commas int // the last two can be read only with that mark
	words                   int
	firstWords              [3]string // that differ

	dated        []string
	undated      int
	dayDates     int
	monthDates   int
	needsAnOrder bool
}

func (e *evidence) add(cell string) {
	_, isPointed := readNumber(cell, '.')
	hasComma := isPointed
	if strings.ContainsAny(cell, ".,") {
		_, hasComma = readNumber(cell, ',')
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
	const patience = 50 // words that are no dates, after which a column is not tried
	e.words++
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
	}
}

// findSpellings looks at every row of text.
func (r *Reader) findSpellings(text string) {
	all, rows := make([]evidence, r.shape.width), newRecords(text, 0, r.shape.separator)
	for {
		cells, err := rows.Read()
		if err != nil {
			break // and is met again when the rows are read
		}
		if !r.shape.fits(rows.record) || r.shape.isComment(rows.record) {
			continue
		}
		for column, cell := range cells[:r.shape.width] {
			if !r.isMissing(cell) {
				all[column].add(cell)
			}
		}
	}

	points, commas := false, false
	for _, e := range all {
		if e.numbers >= e.words {
			points, commas = points || e.points > e.commas, commas || e.commas > e.points
		}
	}
	if points != commas {
		r.layout.Decimal = map[bool]string{true: ".", false: ","}[points]
	}
	r.layout.Decimal = cmp.Or(r.options.Decimal, r.layout.Decimal)
	byDay, byMonth := newCalendar(DayFirst), newCalendar(MonthFirst)
	for column := range all {
		all[column].readDates(byDay, byMonth)
		r.spellings = append(r.spellings, r.spellingOf(&all[column]))
	}
}

func (r *Reader) spellingOf(e *evidence) spelling {
	s := spelling{kind: Number, dates: r.options.Dates}
	switch {
	case r.options.Decimal == "" && e.points > e.commas:
		s.mark = '.'
	case r.options.Decimal == "" && e.commas > e.points:
		s.mark = ','
	case r.layout.Decimal != "":
		s.mark = r.layout.Decimal[0]
	}

	switch {
	case s.dates != "":
	case e.monthDates > e.dayDates:
		s.dates = MonthFirst
	case e.monthDates < e.dayDates:
		s.dates = DayFirst
	default:
		s.dates = r.options.UsualDates
	}

	// A word or two among many different numbers, such as "ND", does not make a category.
	const manyNumbers = 10
	if 2*max(e.dayDates, e.monthDates) > e.numbers+e.words {
		if s.kind = Date; s.dates != "" && (e.needsAnOrder || r.options.Dates != "") {
			r.layout.Dates = s.dates
		}
	} else if e.words > e.numbers && (e.firstWords[2] != "" || e.points+e.commas < manyNumbers) {
		s.kind = Category
	}
	return s
}
