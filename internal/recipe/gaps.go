package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

// gap counts the rows that were dropped for a missing value in one column.
type gap struct {
	column string
	rows   int
}

// losses records why rows of a file were left out.
type losses struct {
	fileName string
	gaps     []gap
	unseen   map[string]string // by column, a word that the recipe does not know
}

func (l *losses) add(column string, rows int) {
	if rows == 0 {
		return
	}
	if at := slices.IndexFunc(l.gaps, func(g gap) bool { return g.column == column }); at >= 0 {
		l.gaps[at].rows += rows
	} else {
		l.gaps = append(l.gaps, gap{column, rows})
	}
}

func (l *losses) describe() (lost int, why string) {
	var causes []string
	for _, g := range slices.SortedStableFunc(slices.Values(l.gaps), func(a, b gap) int { return cmp.Compare(b.rows, a.rows) }) {
		cause := fmt.Sprintf("%d in %.60q", g.rows, g.column)
		if word := l.unseen[g.column]; word != "" {
			cause += fmt.Sprintf(", where the model has not seen %.40q", word)
		}
		lost, causes = lost+g.rows, append(causes, cause)
	}
	return lost, list(causes)
}

func (l *losses) noRowsError() error {
	_, why := l.describe()
	return fmt.Errorf("%s: every row has a missing value (%s); fill them in, or use other columns", l.fileName, why)
}

// dropMissing unmarks the rows that have no value, and counts those that were marked.
func dropMissing(kept []bool, values []float64) (count int) {
	for row, value := range values {
		if value != value && kept[row] {
			kept[row], count = false, count+1
		}
	}
	return count
}

// HasGaps reports whether the variable at an index is missing in some row.
func (d *Data) HasGaps(variable int) bool {
	return d.gappy[d.Variables[variable].Column]
}

// findGaps looks at one variable of each column, since those of a category are missing together.
func (d *Data) findGaps() {
	d.gappy = map[string]bool{}
	for j, v := range d.Variables {
		if _, isSeen := d.gappy[v.Column]; !isSeen {
			d.gappy[v.Column] = slices.ContainsFunc(d.valuesOrCodes(j), math.IsNaN)
		}
	}
}

func (d *Data) valuesOrCodes(variable int) []float64 {
	if c := d.Table().Find(variable); c != nil {
		return c.Codes
	}
	return d.Features[variable]
}

// Having returns the rows that have some targets, and the variables that are used. There may be none.
// The result may share its columns with d.
func (d *Data) Having(targets []string, isUsed func(variable int) bool) *Data {
	lost, kept := d.losses, slices.Repeat([]bool{true}, len(d.Target))
	lost.gaps = slices.Clone(lost.gaps)
	for _, target := range targets {
		lost.add(target, dropMissing(kept, d.Column(target)))
	}
	isSeen := map[string]bool{}
	for j, v := range d.Variables {
		if d.HasGaps(j) && !isSeen[v.Column] && isUsed(j) {
			isSeen[v.Column] = true
			lost.add(v.Column, dropMissing(kept, d.valuesOrCodes(j)))
		}
	}
	return d.less(kept, lost)
}

// Keeping is like Having for the rows that are marked. The others count as lacking the target.
func (d *Data) Keeping(kept []bool) *Data {
	lost := d.losses
	lost.gaps = slices.Clone(lost.gaps)
	lost.add(d.TargetName, len(kept)-countMarked(kept))
	return d.less(kept, lost)
}

func (d *Data) less(kept []bool, lost losses) *Data {
	left := new(*d)
	if slices.Contains(kept, false) {
		left = d.pick(marked(kept))
	}
	left.losses = lost
	return left
}

func countMarked(marks []bool) (count int) {
	for _, isMarked := range marks {
		if isMarked {
			count++
		}
	}
	return count
}

func marked(marks []bool) []int {
	rows := make([]int, 0, countMarked(marks))
	for row, isMarked := range marks {
		if isMarked {
			rows = append(rows, row)
		}
	}
	return rows
}

// Gather returns the values at some rows, which rise. The result is values itself if that is nil, or if rows has them all.
func Gather[T any](values []T, rows []int) []T {
	if values == nil || len(rows) == len(values) {
		return values
	}
	return Pick(values, rows)
}

// Pick returns a copy of the values at some rows.
func Pick[T any](values []T, rows []int) []T {
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}

// WithLevels returns the rows in which a column of Others has one of some levels, with a recipe that knows only those.
func (d *Data) WithLevels(column string, levels []string) *Data {
	known := d.Recipe.Levels[column]
	if len(levels) == len(known) {
		return d
	}
	narrow, reading := *d, *d.Recipe
	narrow.Recipe, narrow.Others, reading.Levels = &reading, maps.Clone(d.Others), maps.Clone(reading.Levels)
	reading.Levels[column], narrow.Others[column] = levels, slices.Clone(d.Others[column])
	for row, place := range d.Others[column] {
		if narrow.Others[column][row] = float64(slices.Index(levels, known[int(place)])); narrow.Others[column][row] < 0 {
			narrow.Others[column][row] = math.NaN()
		}
	}
	return narrow.Having([]string{column}, func(int) bool { return false })
}

// CheckRows returns an error that names the gaps, if they have left no row.
func (d *Data) CheckRows() error {
	if len(d.Target) == 0 {
		return d.noRowsError()
	}
	return nil
}

// Dropped warns of the rows that gaps have cost, if any. held is nil, or the rows of the same file that were held out.
func (d *Data) Dropped(held *Data) []Warning {
	all := d.losses
	if held != nil {
		all.gaps = slices.Clone(all.gaps)
		for _, g := range held.gaps {
			all.add(g.column, g.rows)
		}
	}
	lost, why := all.describe()
	if lost == 0 {
		return nil
	}
	return []Warning{{"rows_dropped", fmt.Sprintf("%d of %d rows are left out for a missing value: %s", lost, d.offered, why)}}
}

// complete returns the rows that have the target and every variable, with a warning of the others.
func complete(d *Data, err error) (*Data, error) {
	if err != nil {
		return nil, err
	}
	d = d.Having([]string{d.TargetName}, func(int) bool { return true })
	d.Warnings = slices.Concat(d.Warnings, d.Dropped(nil))
	return d, d.CheckRows()
}
