package plot

import (
	"math"
	"slices"
)

// farValues writes the value of each cross that was brought to an edge, where it covers the fewest dots. It leaves out
// one that would cover another.
func (d *drawing) farValues(f *frame, crosses *Layer, p *Plot) {
	const size, gap = 11, 8
	measure, taken, dots := rulerFor(size), []frame(nil), [][]point(nil)
	for i := 0; i < len(p.Layers) && p.countDots() <= MostDots; i++ {
		if l := &p.Layers[i]; l.Kind == Dots || l.Kind == Rings {
			f.eachPoint(l, func(_ int, dot point) { dots = append(dots, []point{dot, dot}) })
		}
	}
	f.eachPoint(crosses, func(i int, cross point) {
		text := f.beyond(crosses.X[i], crosses.Y[i])
		if text == "" {
			return
		}
		width, baseline := measure(text), min(max(cross.y+4, f.top+gap), f.bottom-3)
		best, bestBox, fewest := label{}, frame{}, math.MaxInt
		for _, at := range []point{{cross.x + gap, baseline}, {cross.x - gap - width, baseline}} {
			box := frame{left: at.x - gap, top: at.y - size - 2, right: at.x + width + gap, bottom: at.y + 4}
			isFree := f.left <= at.x && at.x+width <= f.right && !slices.ContainsFunc(taken, box.overlaps)
			if covered := box.crossings(dots); isFree && covered < fewest {
				best, bestBox, fewest = label{text: text, at: at, size: size, ink: crosses.Ink}, box, covered
			}
		}
		if best.text != "" {
			taken = append(taken, bestBox)
			d.text(best)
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
