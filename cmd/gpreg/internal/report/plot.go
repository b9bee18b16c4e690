package report

import (
	"encoding/base64"
	"fmt"
	"html"
	"html/template"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/gpreg/gpreg/internal/spell"
)

// ink is a colour for a saved plot, with the class by which the page's themes replace it.
type ink struct{ class, colour string }

var (
	mainInk   = ink{"main", "#2563c9"}
	accentInk = ink{"accent", "#d9600f"}
	faintInk  = ink{"faint", "#8b95a5"}
	gridInk   = ink{"rule", "#e4e8ee"}
	textInk   = ink{"label", "#4d5868"}
)

func (i ink) stroke() string { return fmt.Sprintf(`class="s-%s" stroke="%s"`, i.class, i.colour) }
func (i ink) fill() string   { return fmt.Sprintf(`class="f-%s" fill="%s"`, i.class, i.colour) }

// Plots are narrow enough to stay legible when scaled to a phone.
const (
	plotWidth, plotHeight   = 420, 300
	smallWidth, smallHeight = 310, 220
	letterWidth             = 7
)

// plot is an SVG drawing in the making.
type plot struct {
	width, height            float64
	left, right, top, bottom float64 // the edges of the data's area
	x, y                     axis
	body                     strings.Builder
}

// figure is a finished plot. It has no scripts to save itself with, so its link holds a copy.
type figure struct {
	Name, Title, Caption string
	SVG                  template.HTML
	Link                 template.URL
}

func newPlot(x, y axis) *plot { return newSizedPlot(plotWidth, plotHeight, x, y) }

func newSizedPlot(width, height float64, x, y axis) *plot {
	p := &plot{width: width, height: height, right: width - 12, top: 22, bottom: height - 42, x: x, y: y}
	rows := y.ticks(5)
	p.left = 30 + float64(longestLabel(rows))*letterWidth
	for _, t := range rows {
		at := p.bottom - t.share*(p.bottom-p.top)
		p.printf(`<path d="M%.1f %.1fH%.1f" %s/>`, p.left, at, p.right, gridInk.stroke())
		p.text(p.left-6, at+4, "end", t.label)
	}
	columns := x.ticks(6)
	for count := 5; count > 1 && float64(len(columns)*(longestLabel(columns)+2))*letterWidth > p.right-p.left; count-- {
		columns = x.ticks(count)
	}
	for _, t := range columns {
		at, half := p.left+t.share*(p.right-p.left), float64(utf8.RuneCountInString(t.label))*letterWidth/2
		p.printf(`<path d="M%.1f %.1fV%.1f" %s/>`, at, p.top, p.bottom+4, gridInk.stroke())
		p.text(min(at, width-half), p.bottom+17, "middle", t.label)
	}
	p.printf(`<path d="M%.1f %.1fV%.1fH%.1f" fill="none" %s/>`, p.left, p.top, p.bottom, p.right, faintInk.stroke())
	p.text((p.left+p.right)/2, height-6, "middle", shorten(spell.Visible(x.title), int(p.right-p.left)/letterWidth))
	p.printf(`<g transform="rotate(-90)">`)
	p.text(-(p.top+p.bottom)/2, 13, "middle", shorten(spell.Visible(y.title), int(height-30)/letterWidth))
	p.printf(`</g>`)
	return p
}

func longestLabel(ticks []tick) (longest int) {
	for _, t := range ticks {
		longest = max(longest, utf8.RuneCountInString(t.label))
	}
	return longest
}

func (p *plot) printf(format string, arguments ...any) { fmt.Fprintf(&p.body, format, arguments...) }

func escape(text string) string { return html.EscapeString(spell.Visible(text)) }

func (p *plot) text(x, y float64, anchor, text string) {
	p.printf(`<text x="%.1f" y="%.1f" text-anchor="%s" %s>%s</text>`, x, y, anchor, textInk.fill(), escape(text))
}

func (p *plot) place(x, y float64) (float64, float64) {
	return p.left + p.x.share(x)*(p.right-p.left), p.bottom - p.y.share(y)*(p.bottom-p.top)
}

// line joins the points, with a gap wherever a point has no value.
func (p *plot) line(xs, ys []float64, colour ink, width float64) {
	p.printf(`<path fill="none" stroke-width="%g" %s d="`, width, colour.stroke())
	joined := false
	for i := range xs {
		if x, y := p.place(xs[i], ys[i]); !isFinite(ys[i]) {
			joined = false
		} else if joined {
			p.printf("L%.1f %.1f", x, y)
		} else {
			p.printf("M%.1f %.1fh0", x, y)
			joined = true
		}
	}
	p.printf(`"/>`)
}

// longLine is line for any number of points. It leaves out those that are too near to tell apart or beyond the axes, and
// the strokes that cross only ink, so that the page does not grow with the rows.
func (p *plot) longLine(xs, ys []float64, colour ink) {
	const cell, shortest = 1.5, 2.5
	isInside := func(i int) bool { return i < len(xs) && p.x.holds(xs[i]) && p.y.holds(ys[i]) }
	var keptXs, keptYs []float64
	isInked, last, drawn := map[[2]int]bool{}, -1, -1
	for i := range xs {
		if !isInside(i) {
			last = -1
			continue
		} else if last < 0 {
			last = i
			continue
		}
		x0, y0 := p.place(xs[last], ys[last])
		x1, y1 := p.place(xs[i], ys[i])
		length, inked := math.Hypot(x1-x0, y1-y0), len(isInked)
		if length < shortest && isInside(i+1) {
			continue
		}
		for along := 0.0; along <= length; along++ {
			share := 1 - along/max(length, 1)
			isInked[[2]int{int((x0 + share*(x1-x0)) / cell), int((y0 + share*(y1-y0)) / cell)}] = true
		}
		if len(isInked) > inked {
			if drawn != last {
				keptXs, keptYs = append(keptXs, 0, xs[last]), append(keptYs, math.NaN(), ys[last])
			}
			keptXs, keptYs, drawn = append(keptXs, xs[i]), append(keptYs, ys[i]), i
		}
		last = i
	}
	p.line(keptXs, keptYs, colour, 1.5)
}

// band shades between two lines that have the same gaps.
func (p *plot) band(xs, lows, highs []float64) {
	p.printf(`<path opacity=".16" %s d="`, mainInk.fill())
	for first := 0; first < len(xs); first++ {
		end, verb := first, "M"
		for ; end < len(xs) && isFinite(lows[end]); end++ {
			x, y := p.place(xs[end], highs[end])
			p.printf("%s%.1f %.1f", verb, x, y)
			verb = "L"
		}
		for i := end - 1; i >= first; i-- {
			x, y := p.place(xs[i], lows[i])
			p.printf("L%.1f %.1f", x, y)
		}
		first = end
	}
	p.printf(`"/>`)
}

// dot draws a point whose tip shows under the pointer.
func (p *plot) dot(x, y, radius float64, colour ink, tip string) {
	if isFinite(y) {
		x, y = p.place(x, y)
		p.printf(`<circle cx="%.1f" cy="%.1f" r="%g" %s><title>%s</title></circle>`,
			x, y, radius, colour.fill(), escape(tip))
	}
}

// guide draws a dashed line between two points.
func (p *plot) guide(x1, y1, x2, y2 float64) {
	p.printf(`<path d="M%.1f %.1fL%.1f %.1f" stroke-dasharray="4 4" %s/>`, x1, y1, x2, y2, accentInk.stroke())
}

type key struct {
	ink
	name string
}

func (p *plot) legend(keys ...key) {
	x := p.left + 4
	for _, k := range keys {
		p.printf(`<circle cx="%.1f" cy="9" r="4" %s/>`, x, k.fill())
		p.text(x+8, 13, "start", k.name)
		x += float64(len(k.name))*letterWidth + 22
	}
}

func (p *plot) figure(name, title, caption string) *figure {
	svg := fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%[1]g" height="%[2]g" viewBox="0 0 %[1]g %[2]g" `+
		`role="img" aria-label="%[3]s" font-family="system-ui, sans-serif" font-size="12" stroke-linecap="round" `+
		`stroke-linejoin="round"><rect width="%[1]g" height="%[2]g" class="f-paper" fill="#fff"/>%[4]s</svg>`,
		p.width, p.height, escape(title), p.body.String())
	link := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString([]byte(svg))
	return &figure{name, title, caption, template.HTML(svg), template.URL(link)}
}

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
