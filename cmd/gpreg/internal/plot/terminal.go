package plot

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/gpreg/gpreg/internal/shell"
	"github.com/gpreg/gpreg/internal/spell"
)

// Terminal is the room that a terminal has, and what it can show.
type Terminal struct {
	Width, Height int
	HasColour     bool
	HasUnicode    bool // with Braille patterns, which put eight dots in a character
}

// NewTerminal reads what a terminal can show from the environment.
func NewTerminal(width, height int, getenv func(string) string) Terminal {
	kind, locale := getenv("TERM"), ""
	for _, name := range []string{"LANG", "LC_CTYPE", "LC_ALL"} {
		if value := getenv(name); value != "" {
			locale = strings.ToLower(value)
		}
	}
	// The old console of Windows obeys no escapes, and its fonts lack Braille, as those of Linux's own console do.
	isOld := kind == "dumb" || runtime.GOOS == "windows" && kind+getenv("WT_SESSION")+getenv("TERM_PROGRAM") == ""
	isOtherEncoding := locale == "c" || locale == "posix" || strings.Contains(locale, ".") && !strings.Contains(locale, "utf")
	return Terminal{width, height, !isOld && getenv("NO_COLOR") == "", !isOld && kind != "linux" && !isOtherEncoding}
}

var columnsOf = ruler(func(text string) float64 { return float64(uniseg.StringWidth(text)) })

// Draw returns the lines of a small picture, or none if there is no room. It leaves out shades and areas.
func (t Terminal) Draw(p *Picture) (lines []string) {
	const leastWidth, mostWidth, leastHeight, mostPlots, gap = 36, 88, 12, 4, 3
	if t.Width < leastWidth || t.Height < leastHeight {
		return nil
	}
	plots, width, rows := p.Plots[:min(len(p.Plots), mostPlots)], min(t.Width-1, mostWidth), min(max(t.Height/2-2, 8), 16)
	across := 1
	if len(plots) > 1 && t.Width > 2*leastWidth+gap {
		across, width = 2, min((t.Width-1-gap)/2, mostWidth)
	}
	if len(plots) > across {
		rows = max(rows*2/3, 8)
	}
	for row := range slices.Chunk(plots, across) {
		// A heading keeps the formula in sight, when the plot has pushed the table off the screen.
		hasHeadings := !slices.ContainsFunc(row, func(p *Plot) bool {
			return p.Heading == nil || columnsOf(shell.Printable(p.Heading[0])) > float64(width)
		})
		var block []spans
		tallest := 0
		for _, plot := range row {
			labels, _ := labelRows(plot.Y, rows)
			tallest = max(tallest, len(labels))
		}
		for column, plot := range row {
			drawn := t.plot(plot, width, rows, tallest)
			if hasHeadings && len(row) == 1 && !plot.Y.IsLog && strings.HasPrefix(plot.Heading[0], plot.Y.Title+" = ") {
				drawn = drawn[1:] // The heading names the axis.
			}
			if hasHeadings {
				drawn = slices.Insert(drawn, 0, spans{{shell.Printable(plot.Heading[0]), textInk}})
			}
			for i, line := range drawn {
				if i == len(block) {
					block = append(block, nil)
				}
				block[i] = append(block[i].padded(column*(width+gap)), line...)
			}
		}
		lines = append(lines, "")
		for _, line := range block {
			lines = append(lines, t.spell(line))
		}
	}
	note := p.Note
	if more := len(p.Plots) - len(plots); more > 0 {
		note = strings.TrimSpace(note + " --plot FILE saves these with " + spell.Plural(more, "more plot") + ".")
	}
	if note != "" {
		lines = append(lines, columnsOf.wrap(note, float64(t.Width-1))...)
	}
	return lines
}

// span is some text of one colour.
type span struct {
	text string
	ink  Ink
}

type spans []span

func (s spans) width() (width int) {
	for _, part := range s {
		width += uniseg.StringWidth(part.text)
	}
	return width
}

func (s spans) padded(width int) spans {
	return append(s, span{strings.Repeat(" ", max(width-s.width(), 0)), textInk})
}

var plainSigns = strings.NewReplacer("│", "|", "┤", "+", "└", "+", "─", "-", "┬", "+", "−", "-", "…", "~",
	"↑", "^", "↓", "v", "←", "<", "→", ">")

func (t Terminal) spell(line spans) string {
	var text strings.Builder
	colour := 0
	for _, part := range line {
		if wanted := inks[part.ink].terminal; t.HasColour && wanted != colour && strings.TrimSpace(part.text) != "" {
			if colour = wanted; colour == 0 {
				text.WriteString("\x1b[m")
			} else {
				fmt.Fprintf(&text, "\x1b[38;5;%dm", colour)
			}
		}
		text.WriteString(part.text)
	}
	spelt := strings.TrimRight(text.String(), " ")
	if colour != 0 {
		spelt += "\x1b[m"
	}
	if !t.HasUnicode {
		return plainSigns.Replace(spelt)
	}
	return spelt
}

func axisTitle(a Axis, room int) string {
	const log = " (log scale)"
	if a.IsLog {
		return columnsOf.fit(a.Title, float64(room-len(log))) + log
	}
	return columnsOf.fit(a.Title, float64(room))
}

// plot returns the lines of one plot, with about some rows for its points. Blank rows above them make up the height of
// the tallest plot beside it, so that their horizontal axes are level.
func (t Terminal) plot(p *Plot, width, rows, tallest int) (lines []spans) {
	if p.IsMap {
		rows = int(min(float64(rows+4), float64(width)*p.mapAspect()/2+1))
		f := frame{right: float64(2 * width), bottom: float64(4 * rows)}
		f.keepAspect(p.mapAspect())
		g := t.newGrid(p, f, width, rows)
		return append(g.lines(), g.legend(0, width)...)
	}
	labels, f := labelRows(p.Y, rows)
	indent, blank := 0, tallest-len(labels)
	labels, f.top, f.bottom = append(make([]string, blank), labels...), f.top+float64(4*blank), f.bottom+float64(4*blank)
	for i, label := range labels {
		labels[i] = columnsOf.fit(label, float64(width/3))
		indent = max(indent, uniseg.StringWidth(labels[i]))
	}
	columns := width - indent - 2
	f.right = float64(2 * columns)
	g := t.newGrid(p, f, columns, len(labels))
	lines = []spans{{{axisTitle(p.Y, width), textInk}}}
	for row, cells := range g.lines() {
		edge := " │"
		if labels[row] != "" {
			edge = " ┤"
		}
		line := spans{}.padded(indent - uniseg.StringWidth(labels[row]))
		lines = append(lines, append(append(line, span{labels[row], textInk}, span{edge, Grey}), cells...))
	}
	rule, numbers := slices.Repeat([]string{"─"}, columns), spans{}
	for _, tick := range p.X.fittingTicks(7, float64(columns), func(text string) float64 { return columnsOf(text) + 3 }) {
		column, length := min(int(tick.share*float64(columns)), columns-1), uniseg.StringWidth(tick.label)
		if start := min(indent+2+column-length/2, width-length); start > numbers.width() {
			rule[column], numbers = "┬", append(numbers.padded(start), span{tick.label, textInk})
		}
	}
	title := axisTitle(p.X, columns)
	lines = append(lines, append(spans{}.padded(indent), span{" └" + strings.Join(rule, ""), Grey}), numbers,
		append(spans{}.padded(indent+2+(columns-uniseg.StringWidth(title))/2), span{title, textInk}))
	return append(lines, g.legend(indent+2, width)...)
}

// labelRows returns about some number of rows, with the label of each that has a tick. It stretches the axis so that the
// ticks fall on whole rows, and returns where that puts the top and the bottom, in dots.
func labelRows(a Axis, rows int) (labels []string, f frame) {
	ticks := a.fittingTicks(rows/4+2, float64(rows), func(string) float64 { return 2 })
	if a.Names != nil {
		ticks = a.ticks(0)
	}
	length, anchor := float64(rows), 0.5 // the rows that the axis takes, and a share that lies in the middle of one
	if last := len(ticks) - 1; last > 0 {
		gap := ticks[last].share - ticks[last-1].share
		length, anchor = max(math.Floor(gap*length+0.25), 1)/gap, ticks[last].share
	}
	above, below := math.Ceil((1-anchor)*length-0.5), math.Ceil(anchor*length-0.5)
	labels = make([]string, int(above+below)+1)
	for _, tick := range ticks {
		labels[min(max(int(above+0.5+(anchor-tick.share)*length), 0), len(labels)-1)] = tick.label
	}
	f.bottom = 4 * (above + 0.5 + anchor*length)
	f.top = f.bottom - 4*length
	return labels, f
}
