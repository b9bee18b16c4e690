package plot

import (
	"cmp"
	"math"
)

// layer draws the marks of one layer, but not its texts. The more dots the whole plot has, the smaller they are.
func (d *drawing) layer(f *frame, l *Layer, dots int) {
	switch l.Kind {
	case Dots, Rings:
		if dots > MostDots && len(l.X) > MostDots/10 {
			d.density(f, l)
		} else {
			d.dots(f, l, cmp.Or(l.Size, min(max(7/math.Pow(float64(dots), 0.18), 1.8), 3.6)))
		}
	case Crosses:
		d.crosses(f, l)
	case Line:
		d.stroke(thin(f.lines(l)), cmp.Or(l.Size, 2), solid(l.Ink))
	case Dashes:
		d.stroke(dashed(f.lines(l)), cmp.Or(l.Size, 1.25), solid(l.Ink))
	case Area:
		d.fill(f.polygons(l), solid(l.Ink))
	case Shade:
		d.fill(f.polygons(l), paint{ink: l.Ink, opacity: 0.16})
	}
}

// outlines has the corners of each shape, for a radius of 1. A circle has none.
var outlines = [...][]point{
	nil,
	{{-0.9, -0.9}, {0.9, -0.9}, {0.9, 0.9}, {-0.9, 0.9}},
	{{0, -1.4}, {1.25, 0.8}, {-1.25, 0.8}},
	{{0, -1.3}, {1.3, 0}, {0, 1.3}, {-1.3, 0}},
}

// outline returns the corners of a shape, of which a circle gets enough to look round.
func (s Shape) outline(centre point, radius float64) (corners []point) {
	const sides = 12
	for _, corner := range outlines[s] {
		corners = append(corners, centre.plus(radius*corner.x, radius*corner.y))
	}
	for i := 0; i < sides && outlines[s] == nil; i++ {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / sides)
		corners = append(corners, centre.plus(radius*cos, radius*sin))
	}
	return corners
}

func (d *drawing) dots(f *frame, l *Layer, radius float64) {
	var marks [][]point
	flush := func(paint paint) {
		switch {
		case l.Kind == Rings:
			d.stroke(marks, 1.1, paint)
		case l.Shape == 0:
			d.stroke(marks, 2*radius, paint)
		default:
			d.fill(marks, paint)
		}
		marks = nil
	}
	f.eachPoint(l, func(i int, p point) {
		mark := []point{p}
		if l.Kind == Rings || l.Shape != 0 {
			mark = l.Shape.outline(p, radius)
			mark = append(mark, mark[0])
		}
		if marks = append(marks, mark); l.Texts != nil {
			flush(paint{l.Ink, 1, l.Texts[i]})
		}
	})
	flush(paint{ink: l.Ink, opacity: 0.8})
}

// density counts the points into cells, and shades each by the logarithm of its count.
func (d *drawing) density(f *frame, l *Layer) {
	const cell, levels = 3, 5
	columns, rows := int((f.right-f.left)/cell)+3, int((f.bottom-f.top)/cell)+2
	counts, fullest := make([]int, columns*rows), 1
	f.eachPoint(l, func(_ int, p point) {
		at := int((p.y-f.top)/cell+0.5)*columns + int((p.x-f.left)/cell+0.5)
		counts[at]++
		fullest = max(fullest, counts[at])
	})
	centre := func(at int) point {
		return point{math.Round(f.left) + float64(at%columns*cell), math.Round(f.top) + float64(at/columns*cell)}
	}
	for level := range levels {
		// Each shade is painted over the lighter shades, which makes long strokes and few of them.
		least, strokes := math.Pow(float64(fullest), float64(level)/levels), [][]point(nil)
		for at := 0; at < len(counts); at++ {
			first := at
			for float64(counts[at]) >= least {
				at++ // The last column is empty, so a stroke ends with its row.
			}
			if at > first {
				strokes = append(strokes, []point{centre(first), centre(at - 1)})
			}
		}
		opacity := 0.3
		if level == 0 {
			opacity = 0.45 // A lone outlier must show.
		}
		d.stroke(strokes, cell+1, paint{ink: l.Ink, opacity: opacity})
	}
}

// crosses draws a crowd of them only once on each spot, which keeps the file small.
func (d *drawing) crosses(f *frame, l *Layer) {
	const arm = 4
	isMarked, strokes := map[[2]int]bool{}, [][]point(nil)
	f.eachPoint(l, func(_ int, p point) {
		if spot := [2]int{int(p.x / 2 / arm), int(p.y / 2 / arm)}; !isMarked[spot] || len(l.X) <= MostDots/10 {
			isMarked[spot] = true
			strokes = append(strokes, []point{p.plus(-arm, -arm), p.plus(arm, arm)})
			strokes = append(strokes, []point{p.plus(-arm, arm), p.plus(arm, -arm)})
		}
	})
	d.stroke(strokes, 1.75, solid(l.Ink))
}
