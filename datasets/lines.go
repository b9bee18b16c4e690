package datasets

import "sort"

// lines numbers the rows of a table. It holds only the rows that do not follow on from the line before.
type lines struct {
	rows  int
	jumps []jump
}

type jump struct{ row, skipped int }

func (l *lines) add(line int) {
	l.skipAt(l.rows, line-l.rows)
	l.rows++
}

func (l *lines) skipAt(row, skipped int) {
	if len(l.jumps) == 0 || l.jumps[len(l.jumps)-1].skipped != skipped {
		l.jumps = append(l.jumps, jump{row, skipped})
	}
}

func (l *lines) extend(next lines) {
	for _, j := range next.jumps {
		l.skipAt(l.rows+j.row, j.skipped-l.rows)
	}
	l.rows += next.rows
}

func (l *lines) of(row int) int {
	after := sort.Search(len(l.jumps), func(i int) bool { return l.jumps[i].row > row })
	return row + l.jumps[after-1].skipped
}
