package problems

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/gpreg/gpreg/ga/internal/formula"
	"github.com/gpreg/gpreg/internal/genetic"
)

// outputLengths returns the declared length of each output, which is 0 for a number.
func (o *own) outputLengths() []int {
	lengths := make([]int, len(o.outputs))
	for i, sym := range o.outputs {
		lengths[i] = sym.Length
	}
	return lengths
}

func flatSize(lengths []int) (size int) {
	for _, length := range lengths {
		size += max(length, 1)
	}
	return size
}

// newEvaluator scores points by their outputs. lengths gives the outputs' shapes, or nil until some point has them.
func (o *own) newEvaluator(p *genetic.Problem, evaluate outputSource, lengths func() []int) genetic.Evaluator {
	machines := sync.Pool{New: func() any { return o.program.NewExact() }}
	several := len(p.Maximized)
	width := o.length + len(o.outputs) + several
	return func(ctx context.Context, genomes []genetic.Genome, scores []genetic.Score) error {
		memory, values := make([]float64, len(genomes)*width), make([]float64, len(genomes)*o.values)
		rows, points := make([]genetic.Genome, len(genomes)), make([][]float64, len(genomes))
		for i, g := range genomes {
			row := memory[i*width:][:width]
			widen(row, p, g)
			rows[i], points[i] = genetic.Bytes(row), o.decode(values[i*o.values:][:0:o.values], row)
		}
		outputs, err := evaluate(ctx, points)
		if slices.ContainsFunc(lengths(), func(length int) bool { return length > 0 }) {
			return fmt.Errorf("%w: a field of the reply is a list; make it a number", genetic.ErrFailing)
		}
		for i := range outputs {
			copy(memory[i*width+o.length:], outputs[i])
		}
		machine := machines.Get().(*formula.Machine[float64])
		defer machines.Put(machine)
		machine.Score(rows, scores)
		for i, g := range genomes {
			if i >= len(outputs) || outputs[i] == nil {
				scores[i] = genetic.Worst()
			} else {
				copy(genetic.ObjectivesOf(g, several), genetic.ObjectivesOf(rows[i], several))
			}
		}
		return err
	}
}
