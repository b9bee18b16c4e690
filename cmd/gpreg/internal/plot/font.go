package plot

import (
	"slices"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
)

// ownFont is built in, and covers Latin, Greek and Cyrillic. It is parsed only if something is drawn.
var ownFont = sync.OnceValue(func() *sfnt.Font {
	parsed, err := sfnt.Parse(goregular.TTF)
	if err != nil {
		panic(err)
	}
	return parsed
})

// em is the size at which glyphs are loaded. It is large, so that fixed-point numbers lose nothing.
const em = fixed.Int26_6(1000 << 6)

// glyph is a character's shape in some font.
type glyph struct {
	font  *sfnt.Font
	index sfnt.GlyphIndex // 0 if the font lacks it
}

func glyphIn(f *sfnt.Font, r rune) glyph {
	index, _ := f.GlyphIndex(nil, r)
	return glyph{f, index}
}

// advance is in ems.
func (g glyph) advance() float64 {
	advance, _ := g.font.GlyphAdvance(nil, g.index, em, font.HintingNone)
	return float64(advance) / float64(em)
}

// rulerFor measures text of some size. It allows for wider fonts, since the viewer of an SVG chooses its own.
func rulerFor(size float64) ruler {
	const allowance = 1.14
	return func(text string) (width float64) {
		for _, r := range text {
			if g := glyphIn(ownFont(), r); strings.ContainsRune("<>=+−^~#", r) { // Fonts differ most in these.
				width += 0.85
			} else if g.index != 0 {
				width += g.advance() * allowance
			} else {
				width += 1.1
			}
		}
		return width * size
	}
}

// outlines returns polygons in ems, with the glyph's origin some way along the baseline.
func (g glyph) outlines(offset float64) (polygons [][]point) {
	const steps = 6
	segments, _ := g.font.LoadGlyph(nil, g.index, em, nil)
	var last point
	for _, segment := range segments {
		controls := []point{last}
		// The operations are numbered by their degree, which is how many points they take. A move takes one.
		for _, p := range segment.Args[:max(int(segment.Op), 1)] {
			controls = append(controls, point{offset + float64(p.X)/float64(em), float64(p.Y) / float64(em)})
		}
		if last = controls[len(controls)-1]; segment.Op == sfnt.SegmentOpMoveTo {
			polygons = append(polygons, []point{last})
			continue
		}
		for step := 1.0; step <= steps; step++ {
			polygons[len(polygons)-1] = append(polygons[len(polygons)-1], bezier(controls, step/steps))
		}
	}
	return polygons
}

// bezier returns a point of a curve, by de Casteljau's method.
func bezier(controls []point, share float64) point {
	for controls = slices.Clone(controls); len(controls) > 1; controls = controls[:len(controls)-1] {
		for i := range len(controls) - 1 {
			controls[i] = controls[i].towards(controls[i+1], share)
		}
	}
	return controls[0]
}
