package datasets

import "sort"

// lineJump is a row that is not on the line after the row before it, because of
// a blank line or a cell of several lines. Most files have only their first row's.
type lineJump struct{ row, line int }

// Line returns the line of the file, from 1, on which a row starts. Rows count
// from 0, as in the columns that Read has returned.
func (r *Reader) Line(row int) int {
	jump := r.jumps[sort.Search(len(r.jumps), func(i int) bool { return r.jumps[i].row > row })-1]
	return jump.line + row - jump.row
}

func (r *Reader) noteLine(row int) {
	line, _ := r.csv.FieldPos(0)
	if last := len(r.jumps) - 1; last < 0 || line-r.jumps[last].line != row-r.jumps[last].row {
		r.jumps = append(r.jumps, lineJump{row, line})
	}
}
