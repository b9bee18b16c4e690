package plot

import (
	"math"
	"slices"
)

// farValues says where the crosses at the edges really lie, wherever there is room.
func (d *drawing) farValues(f *frame, l *Layer) {
	const size, gap = 11, 8
	measure, taken := rulerFor(size), []frame(nil)
	f.eachPoint(l, func(i int, p point) {
		text := f.beyond(l.X[i], l.Y[i])
		if text == "" {
			return
		}
		width := measure(text)
		at := point{p.x + gap, min(max(p.y+4, f.top+gap), f.bottom-3)}
		if at.x+width > f.right {
			at.x = p.x - gap - width
		}
		box := frame{left: at.x - 2*gap, top: at.y - size, right: at.x + width + gap, bottom: at.y}
		if !slices.ContainsFunc(taken, box.overlaps) {
			taken = append(taken, box)
			d.text(label{text: text, at: at, size: size, ink: l.Ink})
		}
	})
}

// labels puts each text beside its point, where it crosses the fewest lines of some layers. It leaves out one that
// would cover a point or another text, or leave the room.
func (d *drawing) labels(f *frame, l *Layer, layers []Layer, room frame) {
	const size, gap, mostWidth = 11, 8, 140
	measure, taken, lines := rulerFor(size), []frame(nil), [][]point(nil)
	f.eachPoint(l, func(_ int, p point) {
		taken = append(taken, frame{left: p.x - 3, top: p.y - 3, right: p.x + 3, bottom: p.y + 3})
	})
	for i := range layers {
		if layers[i].Kind == Line {
			lines = append(lines, f.lines(&layers[i])...)
		}
	}
	f.eachPoint(l, func(i int, p point) {
		text := measure.fit(l.Texts[i], mostWidth)
		best, bestBox, fewest := label{}, frame{}, math.MaxInt
		for _, side := range []point{{1, 0}, {-1, 0}, {0, -1}, {0, 1}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}} {
			t := label{text: text, anchor: (1 - side.x) / 2, size: size, ink: strongInk}
			t.at = p.plus(gap*side.x, 4+(gap+4)*side.y)
			box := frame{left: t.at.x - t.anchor*measure(text), top: t.at.y - size, bottom: t.at.y + 2}
			box.right = box.left + measure(text)
			if crossed := box.crossings(lines); crossed < fewest && room.holds(box) && !slices.ContainsFunc(taken, box.overlaps) {
				best, bestBox, fewest = t, box, crossed
			}
		}
		taken = append(taken, bestBox)
		d.text(best)
	})
}
