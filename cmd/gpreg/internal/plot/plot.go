// Package plot describes pictures as data, and draws them as SVG, as PNG or on a terminal.
package plot

import (
	"math"
	"slices"
)

// Picture is some plots that are shown together.
type Picture struct {
	Plots []*Plot
	Note  string // says what is left out, if anything is
}

// Plot is a pair of axes, and what is drawn on them. All its text is shown as text, whatever it holds.
type Plot struct {
	Name    string // for a file
	Title   string
	Caption string // says how to read it, on a page
	// Heading takes the place of the title where the plot stands alone. Its first line is the most prominent.
	Heading []string

	X, Y   Axis
	IsMap  bool    // both directions have one scale, and the axes are not drawn
	Layers []Layer // from the back to the front
}

// Kind is how a layer's points are drawn.
type Kind uint8

// The kinds of layer. In a line or an area, a point with no value starts a new piece.
const (
	Dots    Kind = iota
	Rings        // hollow dots
	Crosses      // which are drawn at the edge with their values, if they lie beyond the axes
	Line
	Dashes
	Area   // polygons
	Shade  // pale polygons
	Labels // the texts, beside their points
)

// Layer is one series of points.
type Layer struct {
	Kind  Kind
	Ink   Ink
	Shape Shape
	Label string // in the legend, if it is not empty
	X, Y  []float64
	// Size is a dot's radius or a line's width, in pixels. The default suits the kind, and the number of points.
	Size float64
	// Texts has a text for each point, or is nil. A dot shows its own under the pointer.
	Texts []string
	// IsDetail leaves the layer out on a terminal, where it would hide the others.
	IsDetail bool
}

// Shape tells series of dots apart where there is no colour.
type Shape uint8

// Ink is a colour. A page with a dark theme replaces it by its name.
type Ink uint8

// The inks from Blue to Olive are for series, and stay distinct under the common kinds of colour blindness.
const (
	Blue Ink = iota
	Orange
	Green
	Purple
	Sky
	Pink
	Gold
	Olive
	Red
	Grey
	gridInk
	textInk
	strongInk
	paperInk
)

// MostSeries is how many series have an ink of their own.
const MostSeries = int(Olive) + 1

var inks = [...]struct {
	name     string
	rgb      uint32
	terminal int // of the 256 colours of xterm, chosen to show on both light and dark grounds
}{
	Blue: {"blue", 0x2563c9, 33}, Orange: {"orange", 0xd9600f, 202}, Green: {"green", 0x12906c, 35},
	Purple: {"purple", 0x7b3fb3, 135}, Sky: {"sky", 0x3fb0dd, 38}, Pink: {"pink", 0xd56aa6, 205},
	Gold: {"gold", 0xd6a100, 178}, Olive: {"olive", 0x5d5a2e, 101}, Red: {"red", 0xc21f3a, 197}, Grey: {"grey", 0x8b95a5, 244},
	gridInk: {"rule", 0xe4e8ee, 244}, textInk: {"label", 0x4d5868, 0}, strongInk: {"text", 0x1a2230, 0},
	paperInk: {"paper", 0xffffff, 0},
}

// InSeries returns the layer with the ink and the shape of series i.
func (l Layer) InSeries(i int) Layer {
	l.Ink, l.Shape = Ink(i%MostSeries), Shape(i%len(outlines))
	return l
}

// Add puts layers in front of those that the plot has. It skips any that has no points.
func (p *Plot) Add(layers ...Layer) *Plot {
	for _, l := range layers {
		if len(l.X) > 0 {
			p.Layers = append(p.Layers, l)
		}
	}
	return p
}

// Band returns the shade between two curves, with a gap wherever either has no value.
func Band(xs, lows, highs []float64) Layer {
	band := Layer{Kind: Shade}
	for first := 0; first < len(xs); first++ {
		end := first
		for ; end < len(xs) && IsFinite(xs[end]) && IsFinite(lows[end]) && IsFinite(highs[end]); end++ {
			band.Append(xs[end], highs[end])
		}
		for i := end - 1; i >= first; i-- {
			band.Append(xs[i], lows[i])
		}
		if end > first {
			band.Break()
		}
		first = end
	}
	return band
}

// Append adds a point.
func (l *Layer) Append(x, y float64) { l.X, l.Y = append(l.X, x), append(l.Y, y) }

// Break ends a piece of a line, or a polygon.
func (l *Layer) Break() { l.Append(math.NaN(), math.NaN()) }

// AppendBox adds a rectangle to an area or a shade.
func (l *Layer) AppendBox(left, bottom, right, top float64) {
	l.X, l.Y = append(l.X, left, left, right, right), append(l.Y, bottom, top, top, bottom)
	l.Break()
}

// MostDots is the most dots of a plot that are drawn one by one. More are counted into cells, which loses no outlier.
const MostDots = 2000

func (p *Plot) countDots() (count int) {
	for _, l := range p.Layers {
		if l.Kind == Dots || l.Kind == Rings {
			count += len(l.X)
		}
	}
	return count
}

// legend returns the first layer with each label: those of points, then of lines, and then of areas.
func (p *Plot) legend() (keys []Layer) {
	for _, l := range p.Layers {
		if l.Label != "" && !slices.ContainsFunc(keys, func(key Layer) bool { return key.Label == l.Label }) {
			keys = append(keys, l)
		}
	}
	slices.SortStableFunc(keys, func(a, b Layer) int { return int(a.Kind) - int(b.Kind) })
	return keys
}

// IsFinite reports whether a value can be drawn: it is neither NaN nor infinite.
func IsFinite(value float64) bool { return value-value == 0 }
