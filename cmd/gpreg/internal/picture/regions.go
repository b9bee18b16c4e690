package picture

import (
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/gp"
)

// regions draws the rows in the plane of two variables, which is shaded by the likeliest class.
func (c *classifier) regions(across, up int) *plot.Plot {
	const cells = 160
	features := c.fits[0].Training.Features
	p := &plot.Plot{
		Title: "Predicted class of " + c.whole.Target, X: c.axis(across), Y: c.axis(up),
		Caption: "A point has the colour of its actual class, and the ground has that of the predicted one." +
			RowsRemark(len(c.actual), 0),
	}
	grid := gp.Data{Features: make([][]float64, len(features)), Target: make([]float64, cells*cells)}
	for at := range grid.Target {
		grid.Features[across] = append(grid.Features[across], p.X.At((float64(at%cells)+0.5)/cells))
		grid.Features[up] = append(grid.Features[up], p.Y.At((float64(at/cells)+0.5)/cells))
	}
	chances := c.chances(func(f *fit) []float64 { return grid.Predict(f.formula) })
	classes := make([]int, len(grid.Target))
	for at := range classes {
		classes[at] = likeliest(chances, at)
	}
	shades, rows := make([]plot.Layer, len(c.names)), make([]plot.Layer, len(c.names))
	for first, end := 0, 1; first < len(classes); end++ {
		if end%cells != 0 && classes[end] == classes[first] {
			continue
		} else if line, left := float64(first/cells), float64(first%cells); classes[first] >= 0 {
			right := left + float64(end-first)
			shades[classes[first]].AppendBox(p.X.At(left/cells), p.Y.At(line/cells), p.X.At(right/cells), p.Y.At((line+1)/cells))
		}
		first = end
	}
	for row, class := range c.actual {
		rows[class].Append(features[across][row], features[up][row])
	}
	for k, name := range c.names {
		shades[k].Kind, rows[k].Label = plot.Shade, c.whole.Target+" = "+name
		shades[k], rows[k] = shades[k].InSeries(k), rows[k].InSeries(k)
	}
	border := boundary(grid.Features[across], grid.Features[up], cells, chances, classes)
	return p.Add(shades...).Add(border).Add(rows...)
}

// boundary traces where the likeliest class changes on a square grid, by marching squares.
func boundary(xs, ys []float64, cells int, chances [][]float64, classes []int) plot.Layer {
	line := plot.Layer{Kind: plot.Line, Ink: plot.Grey, Size: 1.25, Label: "boundary"}
	for at := range len(classes) - cells {
		if (at+1)%cells == 0 {
			continue
		}
		corners, ends := [5]int{at, at + 1, at + 1 + cells, at + cells, at}, len(line.X)
		for i, b := range corners[1:] {
			a := corners[i]
			if own, other := classes[a], classes[b]; own != other && min(own, other) >= 0 {
				before, after := chances[own][a]-chances[other][a], chances[other][b]-chances[own][b]
				share := before / (before + after)
				line.Append(xs[a]+share*(xs[b]-xs[a]), ys[a]+share*(ys[b]-ys[a]))
			}
		}
		if len(line.X) > ends {
			line.Break()
		}
	}
	return line
}
