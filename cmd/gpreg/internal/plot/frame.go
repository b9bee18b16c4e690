package plot

import (
	"fmt"
	"math"
)

// point is a place on the drawing, from its top left corner.
type point struct{ x, y float64 }

func (p point) plus(x, y float64) point { return point{p.x + x, p.y + y} }

func (p point) towards(q point, share float64) point {
	return point{p.x + share*(q.x-p.x), p.y + share*(q.y-p.y)}
}

func (p point) distance(q point) float64 { return math.Hypot(q.x-p.x, q.y-p.y) }

// frame places a plot's values in a rectangle of the drawing.
type frame struct {
	left, top, right, bottom float64
	x, y                     Axis
}

func (f *frame) at(xShare, yShare float64) point {
	return point{f.left + xShare*(f.right-f.left), f.bottom - yShare*(f.bottom-f.top)}
}

// place reports false for a point that has no value.
func (f *frame) place(x, y float64) (point, bool) {
	return f.at(f.x.Share(x), f.y.Share(y)), IsFinite(x) && IsFinite(y)
}

func (f *frame) clamp(p point) point {
	return point{min(max(p.x, f.left), f.right), min(max(p.y, f.top), f.bottom)}
}

func (f *frame) holds(o frame) bool {
	return f.left <= o.left && o.right <= f.right && f.top <= o.top && o.bottom <= f.bottom
}

func (f *frame) overlaps(o frame) bool {
	return o.left < f.right && f.left < o.right && o.top < f.bottom && f.top < o.bottom
}

// crossings counts the segments of some lines that enter the frame.
func (f *frame) crossings(lines [][]point) (count int) {
	for _, line := range lines {
		for i := 1; i < len(line); i++ {
			if _, _, isSeen := f.clip(line[i-1], line[i]); isSeen {
				count++
			}
		}
	}
	return count
}

// eachPoint visits the points of a layer that are shown. Crosses beyond the axes are brought to their edge.
func (f *frame) eachPoint(l *Layer, visit func(i int, p point)) {
	for i := range l.X {
		if p, hasValue := f.place(l.X[i], l.Y[i]); hasValue && (l.Kind == Crosses || f.clamp(p) == p) {
			visit(i, f.clamp(p))
		}
	}
}

// beyond returns an arrow and a value for a point that lies outside the axes, and otherwise "".
func (f *frame) beyond(x, y float64) string {
	number := func(value float64) string { return Typographic(fmt.Sprintf("%.4g", value)) }
	switch p, _ := f.place(x, y); {
	case p.y < f.top:
		return "↑ " + number(y)
	case p.y > f.bottom:
		return "↓ " + number(y)
	case p.x < f.left:
		return "← " + number(x)
	case p.x > f.right:
		return "→ " + number(x)
	}
	return ""
}

// mapAspect returns the height of a map of width 1.
func (p *Plot) mapAspect() float64 { return (p.Y.High/2 - p.Y.Low/2) / (p.X.High/2 - p.X.Low/2) }

// keepAspect shrinks the frame about its centre, to a height that is some multiple of its width.
func (f *frame) keepAspect(aspect float64) {
	width, height := f.right-f.left, f.bottom-f.top
	spareX, spareY := max(width-height/aspect, 0)/2, max(height-width*aspect, 0)/2
	f.left, f.right, f.top, f.bottom = f.left+spareX, f.right-spareX, f.top+spareY, f.bottom-spareY
}

// clip returns the part of a segment that is in the frame, by the method of Liang and Barsky.
func (f *frame) clip(a, b point) (from, to point, isSeen bool) {
	first, last := 0.0, 1.0
	for _, edge := range [4][2]float64{
		{a.x - b.x, a.x - f.left}, {b.x - a.x, f.right - a.x}, {a.y - b.y, a.y - f.top}, {b.y - a.y, f.bottom - a.y},
	} {
		switch outwards, room := edge[0], edge[1]; {
		case outwards < 0:
			first = max(first, room/outwards)
		case outwards > 0:
			last = min(last, room/outwards)
		case room < 0:
			return a, b, false
		}
	}
	if from, to = a, b; first > 0 {
		from = a.towards(b, first)
	}
	if last < 1 {
		to = a.towards(b, last)
	}
	return from, to, first <= last
}

// lines returns the pieces of a line that are in the frame. A piece may be one point.
func (f *frame) lines(l *Layer) (pieces [][]point) {
	var last point
	hadValue, isOpen := false, false
	for i := range l.X {
		p, hasValue := f.place(l.X[i], l.Y[i])
		if !hadValue {
			last, isOpen = p, false
		}
		// A curve that leaves by the top and returns by the bottom has passed a pole, and not the values between.
		isPole := l.Kind == Line && min(last.y, p.y) < f.top && max(last.y, p.y) > f.bottom
		from, to, isSeen := f.clip(last, p)
		if isSeen = isSeen && hasValue && !isPole; isSeen && !isOpen {
			pieces = append(pieces, []point{from})
		}
		if isSeen && to != from {
			pieces[len(pieces)-1] = append(pieces[len(pieces)-1], to)
		}
		last, hadValue, isOpen = p, hasValue, isSeen && to == p
	}
	return pieces
}

// polygons returns the parts of an area that are in the frame.
func (f *frame) polygons(l *Layer) (polygons [][]point) {
	var corners []point
	for i := range l.X {
		p, hasValue := f.place(l.X[i], l.Y[i])
		if hasValue {
			corners = append(corners, p)
		}
		if hasValue && i < len(l.X)-1 {
			continue
		} else if inside := f.clipPolygon(corners); inside != nil {
			polygons = append(polygons, simplify(inside, closeEnough))
		}
		corners = nil
	}
	return polygons
}

// clipPolygon cuts at each edge of the frame in turn, by the method of Sutherland and Hodgman.
func (f *frame) clipPolygon(corners []point) []point {
	for _, room := range []func(point) float64{
		func(p point) float64 { return p.x - f.left }, func(p point) float64 { return f.right - p.x },
		func(p point) float64 { return p.y - f.top }, func(p point) float64 { return f.bottom - p.y },
	} {
		var kept []point
		for i, a := range corners {
			b := corners[(i+1)%len(corners)]
			if room(a) >= 0 {
				kept = append(kept, a)
			}
			if room(a) >= 0 != (room(b) >= 0) {
				kept = append(kept, a.towards(b, room(a)/(room(a)-room(b))))
			}
		}
		corners = kept
	}
	return corners
}
