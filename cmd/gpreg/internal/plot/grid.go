package plot

import (
	"cmp"
	"math"
	"slices"

	"github.com/rivo/uniseg"
)

// grid is the characters within a plot's axes. Its frame is measured in dots, of which a character has 2 by 4.
type grid struct {
	Terminal
	frame
	plot      *Plot
	cells     [][]cell
	isCrowded bool // its points are too many for a character each
}

type cell struct {
	sign rune // if it is not a pattern of dots
	dots uint8
	ink  Ink

	isText bool
	text   string // of a label, in its first cell
}

func (t Terminal) newGrid(p *Plot, f frame, columns, rows int) *grid {
	f.x, f.y = p.X, p.Y
	g := &grid{Terminal: t, frame: f, plot: p, isCrowded: p.countDots() > columns*rows/8}
	if len(p.Layers) == 1 { // With no other layer to stand out from, Braille dots serve, and are more exact.
		g.isCrowded = p.countDots() > columns/2
	}
	for range rows {
		g.cells = append(g.cells, make([]cell, columns))
	}
	// A character shows one layer, so the lines go behind a few points, and in front of a crowd.
	order := []Kind{Dashes, Line, Rings, Dots, Crosses, Labels}
	if g.isCrowded {
		order = []Kind{Dashes, Rings, Dots, Line, Crosses}
	}
	for _, kind := range order {
		for i := range p.Layers {
			if l := &p.Layers[i]; l.Kind == kind && !l.IsDetail {
				g.draw(l)
			}
		}
	}
	return g
}

// sign returns the character that a layer is drawn with, or 0 for Braille dots.
func (g *grid) sign(l *Layer) rune {
	isFine := g.HasUnicode && (g.HasColour || g.plot.IsMap)
	switch {
	case l.Kind == Crosses:
		return 'x'
	case l.Kind == Line || l.Kind == Dashes:
		if isFine || g.HasUnicode && !g.isCrowded {
			return 0
		} else if g.isCrowded {
			return '*'
		}
		return '.'
	case g.isCrowded && len(l.X) > 1 && (isFine || g.HasUnicode && l.Ink == Blue):
		return 0
	case l.Kind == Rings:
		return '\''
	case g.HasUnicode && (g.HasColour || l.Ink == Blue):
		return '•'
	}
	return rune("o+#@%=&$?~"[l.Ink])
}

func (g *grid) dotAt(p point) (x, y int) {
	return min(max(int(p.x), 0), 2*len(g.cells[0])-1), min(max(int(p.y), 0), 4*len(g.cells)-1)
}

// label writes a text beside a point, if there is blank room for it.
func (g *grid) label(text string, p point) {
	const mostWidth = 18
	text = " " + columnsOf.fit(text, mostWidth) + " "
	x, y := g.dotAt(p)
	width := uniseg.StringWidth(text)
	right, left, middle := x/2+1, x/2-width, x/2-width/2
	for _, place := range [][2]int{{right, 0}, {left, 0}, {right + 1, 0}, {left - 1, 0}, {middle, -1}, {middle, 1}} {
		first, row := place[0], y/4+place[1]
		if first < 0 || first+width > len(g.cells[0]) || row < 0 || row >= len(g.cells) {
			continue
		}
		if room := g.cells[row][first : first+width]; !slices.ContainsFunc(room, func(c cell) bool { return c != cell{} }) {
			for i := range room {
				room[i] = cell{ink: textInk, isText: true}
			}
			room[0].text = text
			return
		}
	}
}

func (g *grid) draw(l *Layer) {
	sign := g.sign(l)
	mark := func(_ int, p point) {
		x, y := g.dotAt(p)
		c := &g.cells[y/4][x/2]
		if c.ink != l.Ink || c.sign != sign {
			*c = cell{sign: sign, ink: l.Ink}
		}
		c.dots |= [4][2]uint8{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}[y%4][x%2]
	}
	if l.Kind == Labels {
		g.eachPoint(l, func(i int, p point) { g.label(l.Texts[i], p) })
		return
	} else if l.Kind != Line && l.Kind != Dashes {
		g.eachPoint(l, mark)
		if l.Kind == Crosses {
			g.eachPoint(l, func(i int, p point) {
				if text := g.beyond(l.X[i], l.Y[i]); text != "" {
					g.label(text, p)
				}
			})
		}
		return
	}
	for _, piece := range g.frame.lines(l) {
		for i, b := range piece {
			a := piece[max(i-1, 0)]
			steps := max(math.Ceil(max(math.Abs(b.x-a.x), math.Abs(b.y-a.y))), 1)
			for step := 1.0; step <= steps; step++ {
				mark(0, a.towards(b, step/steps))
			}
		}
	}
}

const braille = '⠀'

func (g *grid) lines() (lines []spans) {
	for _, row := range g.cells {
		var line spans
		for _, c := range row {
			switch {
			case c.isText:
			case c.dots == 0:
				c.text = " "
			default:
				c.text = string(cmp.Or(c.sign, braille+rune(c.dots)))
			}
			line = append(line, span{c.text, c.ink})
		}
		lines = append(lines, line)
	}
	return lines
}

func (g *grid) legend(indent, width int) (lines []spans) {
	var entries []spans
	var widths []float64
	for _, key := range g.plot.legend() {
		sample := string(g.sign(&key))
		switch isLine := key.Kind == Line || key.Kind == Dashes; {
		case key.Kind >= Area || key.IsDetail:
			continue
		case sample == "\x00" && isLine:
			sample = "⠒⠒"
		case sample == "\x00":
			sample = "⠪"
		case isLine:
			sample += sample
		}
		entry := spans{{sample, key.Ink}, {" " + columnsOf.fit(key.Label, float64(width-indent-3)), textInk}}
		entries, widths = append(entries, entry), append(widths, float64(entry.width()))
	}
	numbers, offsets := flow(widths, 3, float64(width-indent))
	if slices.Contains(numbers, 1) {
		indent = 0
		numbers, offsets = flow(widths, 2, float64(width))
	}
	for i, entry := range entries {
		if numbers[i] == len(lines) {
			lines = append(lines, nil)
		}
		lines[numbers[i]] = append(lines[numbers[i]].padded(indent+int(offsets[i])), entry...)
	}
	return lines
}
