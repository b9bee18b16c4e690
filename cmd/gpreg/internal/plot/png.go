package plot

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"math"
	"slices"

	"golang.org/x/image/vector"
)

const (
	// pngScale is the dots of a PNG for each pixel of the layout. At pngDPI, a lone plot is then 6.4 inches wide.
	pngScale, pngDPI = 3, 300
	pngHeader        = 33 // bytes of the signature and the first chunk
	pngSoftware      = "Software\x00gpreg"
)

// PNG returns a file that looks as the SVG does.
func (p *Picture) PNG() ([]byte, error) {
	d := p.layOut()
	c := &rasterCanvas{image: image.NewRGBA(image.Rect(0, 0, int(d.Width*pngScale), int(d.Height*pngScale)))}
	c.fonts, c.glyphs = newFontFinder(), map[rune]glyph{}
	defer c.fonts.close()
	draw.Draw(c.image, c.image.Rect, image.White, image.Point{}, draw.Src)
	d.replay(c)
	var file bytes.Buffer
	if err := png.Encode(&file, c.image); err != nil {
		return nil, err
	}
	perMetre := binary.BigEndian.AppendUint32(nil, uint32(math.Round(pngDPI/0.0254)))
	chunks := append(pngChunk("tEXt", []byte(pngSoftware)), pngChunk("pHYs", slices.Concat(perMetre, perMetre, []byte{1}))...)
	return slices.Insert(file.Bytes(), pngHeader, chunks...), nil
}

func pngChunk(kind string, data []byte) []byte {
	chunk := slices.Concat(binary.BigEndian.AppendUint32(nil, uint32(len(data))), []byte(kind), data)
	return binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk[4:]))
}

type rasterCanvas struct {
	image  *image.RGBA
	raster vector.Rasterizer
	fonts  *fontFinder
	glyphs map[rune]glyph
}

// stroke fills a box for each segment and a disc for each point. All wind the same way, so overlaps do not cancel.
func (c *rasterCanvas) stroke(lines [][]point, width float64, paint paint) {
	const sides = 20
	var polygons [][]point
	for _, line := range lines {
		for i, b := range line {
			disc := make([]point, sides)
			for k := range disc {
				sin, cos := math.Sincos(2 * math.Pi * float64(k) / sides)
				disc[k] = b.plus(width/2*cos, width/2*sin)
			}
			polygons = append(polygons, disc)
			if a := line[max(i-1, 0)]; a != b {
				x, y := (b.y-a.y)*width/2/a.distance(b), (a.x-b.x)*width/2/a.distance(b)
				polygons = append(polygons, []point{a.plus(x, y), b.plus(x, y), b.plus(-x, -y), a.plus(-x, -y)})
			}
		}
	}
	c.fill(polygons, paint)
}

func (c *rasterCanvas) fill(polygons [][]point, paint paint) {
	var bounds image.Rectangle
	for _, polygon := range polygons {
		for _, p := range polygon {
			x, y := int(p.x*pngScale), int(p.y*pngScale)
			bounds = bounds.Union(image.Rect(x-1, y-1, x+2, y+2))
		}
	}
	if bounds = bounds.Intersect(c.image.Rect); bounds.Empty() {
		return
	}
	c.raster.Reset(bounds.Dx(), bounds.Dy())
	for _, polygon := range polygons {
		step := c.raster.MoveTo
		for _, p := range polygon {
			step(float32(p.x*pngScale-float64(bounds.Min.X)), float32(p.y*pngScale-float64(bounds.Min.Y)))
			step = c.raster.LineTo
		}
		c.raster.ClosePath()
	}
	rgb := inks[paint.ink].rgb
	colour := color.NRGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), uint8(255 * paint.opacity)}
	c.raster.Draw(c.image, bounds, image.NewUniform(colour), image.Point{})
}

// text fills the outlines of the glyphs, which can be turned as a font's bitmaps cannot.
func (c *rasterCanvas) text(t label) {
	var outlines [][]point
	pen := 0.0
	for _, r := range t.text {
		g, isKnown := c.glyphs[r]
		if !isKnown {
			g = c.fonts.find(r)
			c.glyphs[r] = g
		}
		outlines, pen = append(outlines, g.outlines(pen)...), pen+g.advance()
	}
	for _, outline := range outlines {
		for i, p := range outline {
			along, down := (p.x-t.anchor*pen)*t.size, p.y*t.size
			if outline[i] = t.at.plus(along, down); t.isTurned {
				outline[i] = t.at.plus(down, -along)
			}
		}
	}
	c.fill(outlines, solid(t.ink))
}
