package report

import "math"

// mostDots is the most points that are drawn one by one.
const mostDots = 2000

// densityInks run from a cell with one point to the fullest.
var densityInks = []ink{{"d0", "#79a6ea"}, {"d1", "#548ade"}, {"d2", "#336ccb"}, {"d3", "#1d4da3"}, {"d4", "#102f6b"}}

// scatter shows every point. Sampling would lose outliers, so many points are counted into cells instead.
func (p *plot) scatter(xs, ys []float64) {
	if len(xs) > mostDots {
		p.density(xs, ys)
		return
	}
	width := 6.0
	if len(xs) > mostDots/8 {
		width = 4
	}
	p.printf(`<path stroke-width="%g" opacity=".7" %s d="`, width, mainInk.stroke())
	for i := range xs {
		if isFinite(xs[i]) && isFinite(ys[i]) {
			x, y := p.place(xs[i], ys[i])
			p.printf("M%.1f %.1fh0", x, y)
		}
	}
	p.printf(`"/>`)
}

// crosses marks some points, but no spot twice, so that a crowd of them does not swell the page.
// A point beyond the axes is drawn at their edge.
func (p *plot) crosses(xs, ys []float64) {
	const cell = 4
	if len(xs) == 0 {
		return
	}
	isMarked := map[[2]int]bool{}
	p.printf(`<path stroke-width="1.5" %s d="`, accentInk.stroke())
	for i := range xs {
		x, y := p.place(min(max(xs[i], p.x.low), p.x.high), min(max(ys[i], p.y.low), p.y.high))
		if spot := [2]int{int(x / cell), int(y / cell)}; isFinite(x+y) && !isMarked[spot] {
			isMarked[spot] = true
			p.printf("M%.1f %.1fl10 10m0-10l-10 10", x-5, y-5)
		}
	}
	p.printf(`"/>`)
}

func (p *plot) density(xs, ys []float64) {
	const cell = 3
	columns, rows := int(p.width)/cell+1, int(p.height)/cell+1
	counts, fullest := make([]int, columns*rows), 1
	for i := range xs {
		if isFinite(xs[i]) && isFinite(ys[i]) {
			x, y := p.place(xs[i], ys[i])
			at := int(y/cell+0.5)*columns + int(x/cell+0.5)
			counts[at]++
			fullest = max(fullest, counts[at])
		}
	}
	for level, colour := range densityInks {
		// Each shade is painted over the lighter shades, which makes long strokes and few of them.
		least := math.Pow(float64(fullest), float64(level)/float64(len(densityInks)))
		p.printf(`<path stroke-width="%d" %s d="`, cell+1, colour.stroke())
		for at := 0; at < len(counts); at++ {
			first := at
			for at < len(counts) && float64(counts[at]) >= least {
				at++ // The margin is empty, so a stroke ends with its row.
			}
			if at > first {
				p.printf("M%d %dh%d", first%columns*cell, first/columns*cell, (at-1-first)*cell)
			}
		}
		p.printf(`"/>`)
	}
}
