package plot

import (
	"math"
	"slices"
)

// Size is the room for a plot with its axes, in pixels. A heading and a long legend add to the height.
type Size struct{ Width, Height float64 }

const (
	textSize, headingSize = 12, 14
	lineHeight            = 18
	margin                = 12
)

// layOut sets the plots in rows, each under its heading.
func (p *Picture) layOut() *drawing {
	size, columns := Size{640, 420}, 1
	if count := len(p.Plots); count > 1 {
		size, columns = Size{460, 320}, 2
		if count == 3 || count > 4 {
			size, columns = Size{400, 300}, 3
		}
	}
	d := &drawing{Size: Size{Width: size.Width * float64(columns)}}
	for row := range slices.Chunk(p.Plots, columns) {
		top := d.Height
		for column, plot := range row {
			d.Height = max(d.Height, d.heading(plot, point{float64(column) * size.Width, top}, size.Width))
		}
		top, legendLines := d.Height, 0
		for _, plot := range row {
			legendLines = max(legendLines, plot.legendLines(size.Width))
		}
		for column, plot := range row {
			d.plot(plot, point{float64(column) * size.Width, top}, size, legendLines)
		}
	}
	if p.Note != "" {
		d.text(label{text: rulerFor(textSize).fit(p.Note, d.Width-2*margin), at: point{margin, d.Height + textSize}})
		d.Height += lineHeight + margin/2
	}
	return d
}

// heading draws a plot's heading below a corner, and returns the y of its lower edge.
func (d *drawing) heading(p *Plot, corner point, width float64) float64 {
	const mostLines = 8
	at, heading := corner.plus(margin, margin/2), p.Heading
	if heading == nil {
		heading = []string{p.Title}
	}
	for i, text := range heading {
		style := label{size: textSize}
		if i == 0 {
			style = label{size: headingSize, ink: strongInk}
		}
		lines := rulerFor(style.size).wrap(text, width-2*margin)
		if len(lines) > mostLines {
			lines = append(lines[:mostLines-1], "…")
		}
		for _, line := range lines {
			at.y += lineHeight
			style.text, style.at = line, at
			d.text(style)
		}
	}
	return at.y + margin/2
}

// plot draws below a corner, and extends the drawing to hold it.
func (d *drawing) plot(p *Plot, corner point, size Size, legendLines int) {
	f := &frame{left: corner.x + margin, right: corner.x + size.Width - margin, x: p.X, y: p.Y}
	f.top = corner.y + margin/2 + float64(legendLines)*lineHeight
	f.bottom = f.top + max(size.Height-margin/2-lineHeight, float64(len(p.Y.Names))*lineHeight+4*margin)
	whole := *f
	if p.IsMap {
		if slices.ContainsFunc(p.Layers, func(l Layer) bool { return l.Kind == Labels }) {
			f.left, f.right = f.left+5*margin, f.right-5*margin
		}
		f.bottom = f.top + min(max((f.right-f.left)*p.mapAspect(), 3*margin), size.Width*0.8)
		d.Height = max(d.Height, math.Ceil(f.bottom+margin))
		f.keepAspect(p.mapAspect())
	} else {
		d.Height = max(d.Height, f.bottom)
		d.axes(f)
	}
	d.legend(p, corner.plus(margin, 0), size.Width)
	dots := p.countDots()
	for i := range p.Layers {
		l := &p.Layers[i]
		switch d.layer(f, l, dots); l.Kind {
		case Labels:
			whole.top, whole.bottom = f.top-margin/2, f.bottom+margin
			d.labels(f, l, p.Layers, whole)
		case Crosses:
			d.farValues(f, l, p)
		}
	}
	for i := 0; i < len(p.Layers) && dots > MostDots; i++ {
		if l := &p.Layers[i]; l.Kind == Shade && l.Label != "" { // A crowd of dots hides all but its outline.
			d.stroke(thin(f.lines(l)), 1, solid(l.Ink))
		}
	}
}

// axes draws the grid and the labels, and shrinks the frame to the room within them.
func (d *drawing) axes(f *frame) {
	const tickLength = 4
	width, outer := rulerFor(textSize), *f
	f.bottom -= 2*lineHeight + 8
	rows := f.y.fittingTicks(6, f.bottom-f.top, func(string) float64 { return textSize })
	widest := 0.0
	for i := range rows {
		rows[i].label = width.fit(rows[i].label, (f.right-f.left)/3)
		widest = max(widest, width(rows[i].label))
	}
	f.left += widest + lineHeight + tickLength
	var grid, marks [][]point
	for _, t := range rows {
		at := f.at(0, t.share)
		grid, marks = append(grid, []point{at, {f.right, at.y}}), append(marks, []point{at, at.plus(-tickLength, 0)})
		d.text(label{text: t.label, at: at.plus(-tickLength-3, 4), anchor: 1})
	}
	for _, t := range f.x.fittingTicks(7, f.right-f.left, func(text string) float64 { return width(text) + margin }) {
		at := f.at(t.share, 0)
		grid, marks = append(grid, []point{at, {at.x, f.top}}), append(marks, []point{at, at.plus(0, tickLength)})
		at.x = min(at.x, outer.right+margin-width(t.label)/2)
		d.text(label{text: t.label, at: at.plus(0, lineHeight), anchor: 0.5})
	}
	for _, share := range f.x.minorTicks() {
		marks = append(marks, []point{f.at(share, 0), f.at(share, 0).plus(0, tickLength/2)})
	}
	for _, share := range f.y.minorTicks() {
		marks = append(marks, []point{f.at(0, share), f.at(0, share).plus(-tickLength/2, 0)})
	}
	if f.x.foot > 0 { // Two slashes break the axis between zero and the logarithmic part.
		at := f.at(2.5*f.x.foot, 0)
		marks = append(marks, []point{at.plus(-4, 4), at.plus(0, -4)}, []point{at.plus(0, 4), at.plus(4, -4)})
	}
	d.stroke(grid, 1, solid(gridInk))
	d.stroke(append(marks, []point{f.at(0, 1), f.at(0, 0), f.at(1, 0)}), 1, solid(Grey))
	d.text(label{text: width.fit(f.x.Title, f.right-f.left), at: f.at(0.5, 0).plus(0, 2*lineHeight), anchor: 0.5, ink: strongInk})
	title := width.fit(f.y.Title, outer.bottom-f.top-margin)
	middle := point{outer.left + 6, max(f.at(0, 0.5).y, f.top+width(title)/2)}
	d.text(label{text: title, at: middle, anchor: 0.5, ink: strongInk, isTurned: true})
}

const keyWidth = 20

// placeLegend cuts each label to fit, and returns its line and its offset.
func (p *Plot) placeLegend(width float64) (keys []Layer, lines []int, offsets []float64) {
	measure, room, widths := rulerFor(textSize), width-2*margin, []float64(nil)
	keys = p.legend()
	for i := range keys {
		keys[i].Label = measure.fit(keys[i].Label, room-keyWidth)
		widths = append(widths, keyWidth+measure(keys[i].Label))
	}
	lines, offsets = flow(widths, margin, room)
	return keys, lines, offsets
}

func (p *Plot) legendLines(width float64) int {
	_, lines, _ := p.placeLegend(width)
	return slices.Max(append(lines, -1)) + 1
}

func (d *drawing) legend(p *Plot, corner point, width float64) {
	keys, lines, offsets := p.placeLegend(width)
	for i, key := range keys {
		at := corner.plus(offsets[i], float64(lines[i])*lineHeight+textSize)
		d.text(label{text: key.Label, at: at.plus(keyWidth, 0)})
		unit := Axis{High: 1}
		sample := &frame{left: at.x + 1, right: at.x + keyWidth - 5, top: at.y - 9, bottom: at.y + 1, x: unit, y: unit}
		key.X, key.Y, key.Texts = nil, nil, nil
		switch key.Kind {
		case Area, Shade:
			key.AppendBox(0, 0, 1, 1)
		case Line, Dashes:
			key.X, key.Y = []float64{0, 1}, []float64{0.5, 0.5}
		default:
			key.X, key.Y, key.Size = []float64{0.6}, []float64{0.5}, 3.5
		}
		d.layer(sample, &key, 1)
	}
}
