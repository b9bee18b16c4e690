package dynamics

import (
	"context"
	"slices"
)

// Path is one integrated state.
type Path struct {
	AtRows        []float64
	Times, Values []float64 // at the rows and between them, close enough to be drawn
}

// Trace integrates along all the rows.
func (s *System) Trace(ctx context.Context) []Path {
	const leastPoints = 400
	parts := 1 + leastPoints/len(s.Times)
	divide := func(v Variable) (finer []float64) {
		for i := range (len(s.Times)-1)*parts + 1 {
			row := i / parts
			finer = append(finer, v.At(row, float64(i%parts)/float64(parts), s.Times[min(row+1, len(s.Times)-1)]-s.Times[row]))
		}
		return finer
	}
	fine := System{Rates: s.Rates, States: s.States, Times: divide(Variable{Values: s.Times}), IsResolved: s.IsResolved}
	fine.Slopes = make([][]float64, len(s.Columns))
	for j, column := range s.Columns {
		v := Variable{Values: column}
		if s.Slopes != nil && s.Slopes[j] != nil && !slices.Contains(s.States, j) {
			v.Slopes, fine.Slopes[j] = s.Slopes[j], divide(Variable{Values: s.Slopes[j]})
		}
		fine.Columns = append(fine.Columns, divide(v))
	}
	rows := make([]int, len(fine.Times))
	for i := range rows {
		rows[i] = i
	}
	var paths []Path
	for _, values := range fine.Integrate(ctx, rows) {
		path := Path{Times: fine.Times, Values: values}
		for i := 0; i < len(values); i += parts {
			path.AtRows = append(path.AtRows, values[i])
		}
		paths = append(paths, path)
	}
	return paths
}
