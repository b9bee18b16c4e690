package datasets

// matrixFormat says which parts of a matrix a file lists, row by row.
type matrixFormat struct{ lower, diagonal, upper bool }

// The columns of one triangle are the rows of the other.
var matrixFormats = map[string]matrixFormat{
	"FULL_MATRIX":    {lower: true, diagonal: true, upper: true},
	"LOWER_ROW":      {lower: true},
	"UPPER_COL":      {lower: true},
	"UPPER_ROW":      {upper: true},
	"LOWER_COL":      {upper: true},
	"LOWER_DIAG_ROW": {lower: true, diagonal: true},
	"UPPER_DIAG_COL": {lower: true, diagonal: true},
	"UPPER_DIAG_ROW": {upper: true, diagonal: true},
	"LOWER_DIAG_COL": {upper: true, diagonal: true},
}

// matrix keeps distances in the file's order, so that it grows only as they are read.
type matrix struct {
	matrixFormat
	size    int
	weights []int32
}

// rowStart returns how many weights come before a row.
func (m *matrix) rowStart(row int) int {
	start, triangle := 0, row*(row-1)/2
	if m.lower {
		start += triangle
	}
	if m.diagonal {
		start += row
	}
	if m.upper {
		start += row*(m.size-1) - triangle
	}
	return start
}

// at returns the distance between two cities, where low < high.
func (m *matrix) at(low, high int) int32 {
	if m.upper {
		return m.weights[m.rowStart(low+1)-(m.size-high)]
	}
	return m.weights[m.rowStart(high)+low]
}

func (p *tsplibParser) readMatrix() {
	name := p.header[weightFormatKey]
	format, known := matrixFormats[name]
	if !known {
		p.failf("no %s above says how the matrix is laid out; add one of %s", weightFormatKey, listKeys(matrixFormats))
	}
	p.matrix = matrix{matrixFormat: format, size: p.Count}
	m, row := &p.matrix, 0
	needed := m.rowStart(p.Count)
	for p.advanceInSection() {
		for _, word := range p.words {
			if len(m.weights) == needed {
				p.failf("there are more than the %d distances of a %s of %d cities; correct DIMENSION or %s",
					needed, name, p.Count, weightFormatKey)
			}
			for len(m.weights) == m.rowStart(row+1) {
				row++
			}
			p.readWeight(word, row)
		}
	}
	if len(m.weights) < needed {
		p.failf("the section ends after %d of the %d distances of a %s of %d cities; "+
			"add the rest, or correct DIMENSION or %s",
			len(m.weights), needed, name, p.Count, weightFormatKey)
	}
	for city := range p.Count {
		p.Labels = append(p.Labels, city+1)
	}
}

func (p *tsplibParser) readWeight(word string, row int) {
	p.number(word) // This explains a comma better than wholeNumber would.
	m, weight := &p.matrix, p.wholeNumber(word, "a distance", 0)
	column := len(m.weights) - m.rowStart(row)
	if !m.lower {
		column += m.size - (m.rowStart(row+1) - m.rowStart(row))
	}
	m.weights = append(m.weights, int32(weight))
	switch full := m.lower && m.upper; {
	case full && column < row && int32(weight) != m.at(column, row):
		if p.IsDirected = true; p.header["TYPE"] != "ATSP" {
			p.failf("city %d is %d from city %d, but %d the other way; make the matrix symmetric, or write TYPE: ATSP",
				row+1, weight, column+1, m.at(column, row))
		}
	case !full && column == row && int32(weight) != m.weights[0]:
		// A diagonal may hold a large number in place of 0, but one that varies betrays the wrong triangle.
		p.failf("city %d is %d from itself; write 0 there, or correct %s", row+1, weight, weightFormatKey)
	}
}
