package datasets

import (
	"fmt"
	"math"
	"slices"
)

// cityMatrix is where a square of distances lies in a table. A row has the distances from one place.
type cityMatrix struct {
	*cityTable
	top     int      // the first row: 1 if the reader took names that are numbers for data
	columns []int    // for each place
	names   []string // or nil
}

// namesRowsInHeader reports whether the header ends with the names in the first column, in any order.
func (t *cityTable) namesRowsInHeader() bool {
	return len(t.header) == t.Rows+1 && orderOf(t.texts[0], t.header[1:]) != nil
}

// orderOf returns where each name is among the others, or nil unless they are the same names, each once.
func orderOf(names, others []string) (order []int) {
	places := map[string]int{}
	for i, name := range others {
		places[singleSpaced(name)] = i
	}
	for _, name := range names {
		place, isThere := places[name]
		if !isThere {
			return nil
		}
		order = append(order, place)
		delete(places, name)
	}
	return order
}

func (t *cityTable) row(row int) (cells []string) {
	for _, column := range t.texts {
		cells = append(cells, column[row])
	}
	return cells
}

func (t *cityTable) findMatrix() (*cityMatrix, error) {
	m, width, header := &cityMatrix{cityTable: t}, len(t.Columns), t.header
	if header == nil && t.Rows > 1 {
		first, corner := t.row(0), t.Columns[0].Values[0]
		hasCorner := t.Rows == width && corner != corner && orderOf(t.texts[0][1:], first[1:]) != nil
		// A symmetric matrix with no names also begins with a row that is the same as its first column.
		if start, step := progression(first[1:]); hasCorner && first[0] == t.texts[1][1] {
			if hasCorner = false; step == 1 && start <= 1 {
				return nil, t.errorAt(0, 0, "this row may number the places, or hold distances; write 0 on the diagonal")
			}
		}
		if hasCorner || t.Rows == width+1 && orderOf(first, first) != nil {
			m.top, header = 1, first
		}
	}
	count := t.Rows - m.top
	left := width - count
	if left != 0 && left != 1 {
		return nil, fmt.Errorf("%s has no columns of coordinates, and its %d by %d cells are not a square; %s",
			t.name, t.Rows, width, cityTableForms)
	}
	var order []int
	if left == 1 {
		m.names = t.texts[0][m.top:]
		if header != nil {
			order = orderOf(m.names, header[1:])
		}
	} else if header != nil {
		m.names = slices.Clone(header)
	}
	// If the header has other names, such as short ones, only the diagonal shows that it is in the order of the rows.
	for i := range count {
		if m.columns = append(m.columns, left+i); order != nil {
			m.columns[i] = left + order[i]
		}
	}
	return m, nil
}

func (m *cityMatrix) text(from, to int) string { return m.texts[m.columns[to]][m.top+from] }

// checkDiagonal allows 0, or else any one mark or large number.
func (m *cityMatrix) checkDiagonal() error {
	mark := ""
	for i, column := range m.columns {
		if text := m.text(i, i); m.Columns[column].Values[m.top+i] == 0 || text == "" {
			continue
		} else if i == 0 && len(m.columns) > 1 {
			mark = text
		} else if text != mark {
			return m.errorAt(m.top+i, column, "as a matrix, this puts a place %.40q from itself; write 0 there, or else %s",
				text, cityTableForms)
		}
	}
	return nil
}

// isBlank reports whether the cells above the diagonal, or else those below it, are all missing or 0.
func (m *cityMatrix) isBlank(above bool) bool {
	for from := range m.columns {
		for to := range m.columns {
			isZero := m.Columns[m.columns[to]].Values[m.top+from] == 0
			if from != to && from < to == above && !isZero && !isMissing(m.text(from, to)) {
				return false
			}
		}
	}
	return true
}

func (t *cityTable) asMatrix() (*Cities, error) {
	m, err := t.findMatrix()
	if err != nil {
		return nil, err
	}
	if err := m.checkDiagonal(); err != nil {
		return nil, err
	}
	n := len(m.columns)
	c, distances := &Cities{Count: n}, make([]float64, n*n)
	isLower, isUpper := m.isBlank(true), m.isBlank(false)
	for i := range distances {
		from, to := i/n, i%n
		if from == to {
			continue
		} else if isLower && from < to || isUpper && from > to {
			from, to = to, from
		}
		row, column := m.top+from, m.columns[to]
		if distances[i], err = t.number(row, column, "a distance"); err != nil {
			return nil, fmt.Errorf("%w, with a large one where there is no way", err)
		} else if distances[i] < 0 {
			return nil, t.errorAt(row, column, "a distance is %.40q; write 0 or more", m.text(from, to))
		}
		c.IsDirected = c.IsDirected || i/n > i%n && distances[i] != distances[i%n*n+i/n]
	}
	if m.names != nil {
		c.Names = distinctPlaces(m.names)
	}
	c.exact = func(from, to int) float64 { return distances[from*n+to] }
	c.scaleMatrix(distances)
	return c, nil
}

// scaleMatrix leaves whole distances as they are. Of others, it lowers a huge one that stands for no way, to where any
// tour that takes it is still longer than any that does not, so that the rest keep their digits.
func (c *Cities) scaleMatrix(distances []float64) {
	longest, next := slices.Max(distances), 0.0
	if longest <= math.MaxInt32 && !slices.ContainsFunc(distances, func(d float64) bool { return d != math.Floor(d) }) {
		c.ceiling, c.scale = math.Inf(1), 1
		return
	}
	for _, d := range distances {
		if d < longest {
			next = max(next, d)
		}
	}
	if next > 0 {
		longest = min(longest, float64(c.Count+1)*next)
	}
	c.scaleWithin(longest)
}
