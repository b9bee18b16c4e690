package dynamics

import "context"

// Path is one integrated state.
type Path struct {
	AtRows        []float64
	Times, Values []float64 // at the rows and between them, close enough to be drawn
}

// Trace integrates along all the rows.
func (s *System) Trace(ctx context.Context) []Path {
	const leastPoints = 400
	parts := 1 + leastPoints/len(s.Times)
	divide := func(values []float64) (finer []float64) {
		for i := range (len(values)-1)*parts + 1 {
			v := Variable{Values: values}
			finer = append(finer, v.At(i/parts, float64(i%parts)/float64(parts), 0))
		}
		return finer
	}
	fine := System{Rates: s.Rates, States: s.States, Times: divide(s.Times), IsResolved: s.IsResolved}
	for _, column := range s.Columns {
		fine.Columns = append(fine.Columns, divide(column))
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
