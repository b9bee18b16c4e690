package regression

import (
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/recipe"
)

// labelColumn holds the labels of dynamics.Untangle, so that they stay with their rows. No file has such a name.
const labelColumn = "\x00label"

// untangle labels the rows that share a time and yet belong to different runs.
func (p *Problem) untangle(rows *recipe.Data, fileName string) error {
	times, groups := p.timesOf(rows), p.groupsOf(rows)
	if _, repeated := dynamics.Split(times, groups); repeated < 0 {
		return nil
	}
	var states, inputs, words [][]float64
	for _, state := range p.readTargets() {
		states = append(states, rows.Column(state))
	}
	for j, v := range rows.Variables {
		if v.Level != "" {
			words = append(words, rows.Features[j])
		} else if !slices.Contains(p.targets(), v.Column) {
			inputs = append(inputs, rows.Features[j])
		}
	}
	labels, mixed := dynamics.Untangle(times, groups, states, inputs, words)
	if mixed != nil {
		cause := "such rows differ in the same way at most times, so they are not replicates; name the column of " +
			"experiments with --group, or put the runs one after another"
		for j, v := range rows.Variables {
			if v.Level != "" && rows.Features[j][mixed[0]] != rows.Features[j][mixed[1]] {
				cause = fmt.Sprintf("%.60q differs; if that column names the runs, pass it to --group, and otherwise "+
					"leave it out", v.Column)
			}
		}
		return fmt.Errorf("%s: line %d: the time is that of the row before, and %s", fileName, rows.Line(mixed[1]), cause)
	}
	column := make([]float64, len(labels))
	for row, label := range labels {
		column[row] = float64(label)
	}
	rows.SetColumn(labelColumn, column)
	return nil
}

// labelsOf returns numbers that differ between rows that cannot be in one run, or nil if there are none such.
func (p *Problem) labelsOf(rows *recipe.Data) (labels []int) {
	if rows.Others[labelColumn] == nil {
		return p.groupsOf(rows)
	}
	for _, label := range rows.Others[labelColumn] {
		labels = append(labels, int(label))
	}
	return labels
}
