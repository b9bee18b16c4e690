package plot

import "cmp"

// canvas is a surface that is measured in pixels.
type canvas interface {
	// stroke draws lines with round ends, so a line of one point is a dot.
	stroke(lines [][]point, width float64, paint paint)
	fill(polygons [][]point, paint paint)
	text(t label)
}

type paint struct {
	ink     Ink
	opacity float64
	tip     string // shown under the pointer
}

func solid(ink Ink) paint { return paint{ink: ink, opacity: 1} }

// label is a line of text whose baseline passes through a point.
type label struct {
	text     string
	at       point
	anchor   float64 // the share of the text that comes before the point: 0, 0.5 or 1
	size     float64
	ink      Ink
	isTurned bool // it reads upwards
}

// drawing records what is drawn, since a canvas must know its size before the first stroke.
type drawing struct {
	Size
	steps []func(canvas)
}

func (d *drawing) stroke(lines [][]point, width float64, paint paint) {
	if len(lines) > 0 {
		d.steps = append(d.steps, func(c canvas) { c.stroke(lines, width, paint) })
	}
}

func (d *drawing) fill(polygons [][]point, paint paint) {
	if len(polygons) > 0 {
		d.steps = append(d.steps, func(c canvas) { c.fill(polygons, paint) })
	}
}

func (d *drawing) text(t label) {
	if t.size, t.ink = cmp.Or(t.size, textSize), cmp.Or(t.ink, textInk); t.text != "" {
		d.steps = append(d.steps, func(c canvas) { c.text(t) })
	}
}

func (d *drawing) replay(c canvas) {
	for _, step := range d.steps {
		step(c)
	}
}
