package predict

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/spell"
)

func (p *Predictor) appendHeader(text []byte, kept []datasets.Column) []byte {
	var names []string
	for _, column := range kept {
		names = append(names, column.Name)
	}
	if p.classes != nil {
		names = append(names, "prediction")
	}
	names = append(names, p.names...)
	for _, output := range p.names {
		for _, b := range p.bounds {
			names = append(names, boundNames(output, len(p.names), b.prefix)...)
		}
	}
	for _, name := range names {
		text = append(spell.AppendCell(text, name), ',')
	}
	text[len(text)-1] = '\n'
	return text
}

// boundNames names a pair of bounds after their output, if there are several outputs.
func boundNames(output string, outputs int, prefix string) []string {
	if outputs > 1 {
		prefix = output + "_" + prefix
	}
	return []string{prefix + "lower", prefix + "upper"}
}

// appendRows uses no CSV writer, which would give a lone empty cell as a blank line.
// Readers skip blank lines, and every later row would move up.
func (p *Predictor) appendRows(text []byte, batch *model.Predictions) []byte {
	later := slices.Clone(batch.Outputs[1:])
	for output := range batch.Outputs {
		for _, b := range p.bounds {
			lower, upper := b.Bounds(batch, output)
			later = append(later, lower, upper)
		}
	}
	for row, value := range batch.Values {
		for _, column := range batch.Kept {
			if word := column.Values[row]; !math.IsNaN(word) {
				text = spell.AppendCell(text, column.Levels[int(word)])
			}
			text = append(text, ',')
		}
		if p.classes != nil {
			text = append(spell.AppendCell(text, p.likeliest(batch, row)), ',')
		} else if math.IsNaN(value) && len(batch.Kept) == 0 && len(later) == 0 {
			text = append(text, `""`...)
		}
		text = spell.Number(batch.Outputs[0][row]).AppendTo(text)
		for _, values := range later {
			text = spell.Number(values[row]).AppendTo(append(text, ','))
		}
		text = append(text, '\n')
	}
	return text
}

// likeliest names a class, and is empty for a row that has no prediction.
func (p *Predictor) likeliest(batch *model.Predictions, row int) string {
	if math.IsNaN(batch.Values[row]) {
		return ""
	} else if len(batch.Outputs) == 1 {
		return p.classes[int(math.Ceil(batch.Values[row]-0.5))]
	}
	best := 0
	for i, probabilities := range batch.Outputs {
		if probabilities[row] > batch.Outputs[best][row] {
			best = i
		}
	}
	return p.classes[best]
}
