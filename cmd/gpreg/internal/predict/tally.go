package predict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/spell"
)

// tally counts the rows that deserve a remark.
type tally struct {
	rows, empty, excluded, extrapolated int
	firstEmpty                          string
	outside                             map[string]int
	warnings                            []model.Warning
}

func (t *tally) add(batch *model.Predictions) {
	for row, value := range batch.Values {
		if value == value {
			continue
		}
		t.empty++
		if t.empty == 1 {
			line, reason := batch.Explain(row)
			t.firstEmpty = fmt.Sprintf("line %d: %s", line, reason)
		}
	}
	const mostWarnings = 10 // Each batch may have other words to name.
	for _, warning := range batch.Warnings {
		if !slices.Contains(t.warnings, warning) && len(t.warnings) < mostWarnings {
			t.warnings = append(t.warnings, warning)
		}
	}
	for name, count := range batch.Outside {
		t.outside[name] += count
	}
	t.rows += len(batch.Values)
	t.excluded += batch.Excluded
	t.extrapolated += batch.Extrapolated
}

func (t *tally) notes(m *model.Model) (notes []string) {
	const mostListed = 4
	rows := spell.Plural(t.rows, "row")
	if t.excluded > 0 {
		notes = append(notes, fmt.Sprintf("The model was fitted only where %s, which is not so in %d of %s.",
			m.Reading.Where, t.excluded, rows))
	}
	var places []string
	for _, v := range m.Variables {
		if ends, count := m.Ranges[v.Name], t.outside[v.Name]; count > 0 {
			low, high := spell.Number(ends[0]).Rounded(), spell.Number(ends[1]).Rounded()
			places = append(places, fmt.Sprintf("%d outside %s to %s in %s", count, low, high, v.Name))
		}
	}
	if more := len(places) - mostListed; more > 0 {
		places = append(places[:mostListed], "and some in "+spell.Plural(more, "more variable"))
	}
	if t.extrapolated > 0 {
		notes = append(notes, fmt.Sprintf("The model is outside its training ranges in %d of %s, "+
			"where it may be far off: %s.", t.extrapolated, rows, strings.Join(places, ", ")))
	}
	return notes
}
