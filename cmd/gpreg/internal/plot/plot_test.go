package plot

import (
	"bytes"
	"encoding/xml"
	"image/color"
	"image/png"
	"io"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rivo/uniseg"
)

func alone(p *Plot) *Picture { return &Picture{Plots: []*Plot{p}} }

func TestTicksAreDistinct(t *testing.T) {
	for _, values := range [][]float64{
		{0, 1}, {1.7e9, 1.7e9 + 5}, {-3e-17, 2e-17}, {999_000, 1_001_000}, {5, 5}, {1e-12, 1e9}, {-1e308, 1e308}, {0, 0.01, 100},
	} {
		a, labels := Wide("", values), map[string]bool{}
		ticks := a.ticks(5)
		for _, tick := range ticks {
			labels[tick.label] = true
		}
		if len(ticks) < 2 || len(labels) != len(ticks) {
			t.Errorf("%v: got %v", values, ticks)
		}
	}
}

func TestOnlyValuesThatSpanDecadesGetALogarithmicAxis(t *testing.T) {
	sample := func(shape func(float64) float64) (values []float64) {
		for i := range 1000 {
			values = append(values, shape(float64(i+1)/1000))
		}
		return values
	}
	for name, c := range map[string]struct {
		values []float64
		isLog  bool
	}{
		"even from near 0":   {sample(func(x float64) float64 { return x }), false},
		"squares":            {sample(func(x float64) float64 { return x * x }), false},
		"three decades":      {sample(func(x float64) float64 { return math.Pow(1000, x) }), true},
		"one decade":         {sample(func(x float64) float64 { return math.Pow(10, x) }), false},
		"doses and control":  {[]float64{0, 0.1, 0.3, 1, 3, 10, 30, 100}, true},
		"mostly zeros":       {[]float64{0, 0, 0, 0, 0.1, 1, 100}, false},
		"some below zero":    {[]float64{-0.1, 0.1, 0.3, 1, 3, 10, 30, 100}, false},
		"nothing but a hole": {[]float64{math.NaN()}, false},
	} {
		if got := Spread("", c.values); got.IsLog != c.isLog {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestALineIsCutAtTheAxesAtGapsAndAtPoles(t *testing.T) {
	f := frame{right: 10, bottom: 10, x: Axis{High: 10}, y: Axis{High: 10}}
	nan := math.NaN()
	got := f.lines(&Layer{Kind: Line, X: []float64{0, 2, 3, 5, 6, 7, 8}, Y: []float64{0, 20, -10, 10, nan, 5, nan}})
	if want := [][]point{{{0, 10}, {1, 0}}, {{4, 10}, {5, 0}}, {{7, 5}}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	triangle := f.polygons(&Layer{X: []float64{0, 20, 0}, Y: []float64{0, 0, 10}})
	if want := [][]point{{{0, 10}, {10, 10}, {10, 5}, {0, 0}}}; !reflect.DeepEqual(triangle, want) {
		t.Errorf("got %v, want %v", triangle, want)
	}
}

// everyKind has a layer of each kind, through the same points.
func everyKind(text string, xs, ys []float64) *Plot {
	p := &Plot{Title: text, Heading: []string{text, text}, X: Spread(text, xs), Y: Wide(text, ys)}
	for kind := range Labels + 1 {
		p.Add(Layer{Kind: kind, Label: text, X: xs, Y: ys, Texts: slices.Repeat([]string{text}, len(xs))}.InSeries(int(kind)))
	}
	return p
}

// textsOf returns the text of an SVG, which must be well formed and have only the elements that a plot needs.
func textsOf(t *testing.T, svg []byte) (texts []string) {
	t.Helper()
	for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return texts
		} else if err != nil {
			t.Fatalf("%v in %s", err, svg)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		} else if e, ok := token.(xml.StartElement); ok && !slices.Contains(strings.Fields("svg rect path text title"), e.Name.Local) {
			t.Errorf("%s has the element %s", svg, e.Name.Local)
		}
	}
}

var colours = regexp.MustCompile(`\x1b\[(38;5;\d+)?m`)

func checkTerminals(t *testing.T, picture *Picture) {
	t.Helper()
	for _, terminal := range []Terminal{{36, 12, true, true}, {80, 24, false, true}, {80, 24, false, false}, {200, 60, true, true}} {
		lines := terminal.Draw(picture)
		for _, line := range lines {
			if terminal.HasColour {
				line = colours.ReplaceAllString(line, "")
			}
			if uniseg.StringWidth(line) >= terminal.Width || strings.ContainsAny(line, "\x1b\a\n\u202e") {
				t.Errorf("%+v cannot show %q", terminal, line)
			}
		}
		if len(lines) < 3 {
			t.Errorf("%+v shows only %q", terminal, lines)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	for text, shown := range map[string]string{
		`</text><script>a&b"'`: `</text><script>a&b"'`, "\x1b[31m\u202e\a\n\uffff": `\x1b[31m\u202e\a\n\uffff`,
		"温度 (°C) 👩": "温度 (°C) 👩", strings.Repeat("収率", 99): strings.Repeat("収率", 19),
	} {
		p := everyKind(text, []float64{1, 2, 3}, []float64{1, 3, 2})
		named, mapped := *p, *p
		named.Y, mapped.IsMap = Named(text, []string{text, "b", "c", "d"}), true
		svg := alone(p).SVG()
		if !slices.ContainsFunc(textsOf(t, svg), func(got string) bool { return strings.HasPrefix(got, shown) }) {
			t.Errorf("%q is not shown in %s", text, svg)
		}
		if bytes.Contains(svg, []byte("class=")) || !IsOwn(svg) {
			t.Errorf("%s does not stand alone", svg)
		}
		checkTerminals(t, &Picture{Plots: []*Plot{p, &named, &mapped, p, p}, Note: text})
	}
}

func TestAwkwardValuesAreDrawn(t *testing.T) {
	nan, inf := math.NaN(), math.Inf(1)
	all := [][]float64{
		{0, 0, 0}, {5, 5, 5}, {nan, nan, nan}, {1, inf, -inf}, {-1e308, 0, 1e308}, {0, 1e-310, 3e-310}, {1e-300, 1, 1e300},
		{0, 1e-9, 1}, {1e15, 1e15 + 1, 1e15 + 2},
	}
	picture := &Picture{}
	for _, xs := range all {
		for _, ys := range all {
			p := everyKind("x", xs, ys)
			if svg := alone(p).SVG(); textsOf(t, svg) == nil || regexp.MustCompile("NaN|Inf").Match(svg) {
				t.Errorf("%v and %v: got %s", xs, ys, svg)
			}
			checkTerminals(t, alone(p))
		}
		picture.Plots = append(picture.Plots, everyKind("x", xs, xs))
	}
	if _, err := picture.PNG(); err != nil {
		t.Error(err)
	}
}

// dots records where they are drawn, and the texts.
type dots struct {
	at    []point
	texts []label
}

func (d *dots) fill([][]point, paint) {}
func (d *dots) text(l label)          { d.texts = append(d.texts, l) }
func (d *dots) stroke(lines [][]point, _ float64, paint paint) {
	for i := 0; i < len(lines) && paint.ink == Blue; i++ {
		d.at = append(d.at, lines[i][0])
	}
}

func TestAPNGHasItsInkWhereTheLayoutPutsIt(t *testing.T) {
	p := &Plot{Title: "温度", X: Axis{High: 1}, Y: Axis{High: 1}}
	picture := alone(p.Add(Layer{Kind: Line, Size: 4, X: []float64{0.3, 0.7, 0.3}, Y: []float64{0.3, 0.3, 0.3}}))
	file, err := picture.PNG()
	if err != nil {
		t.Fatal(err)
	}
	image, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	var drawn dots
	picture.layOut().replay(&drawn)
	blue, white := color.RGBA{0x25, 0x63, 0xc9, 0xff}, color.RGBA{0xff, 0xff, 0xff, 0xff}
	// The line runs back over itself, and its ends are round.
	for offset, want := range map[point]color.RGBA{{0, 0}: blue, {20, 1}: blue, {-1, 0}: blue, {20, 3}: white, {-3, 0}: white} {
		at := drawn.at[0].plus(offset.x, offset.y)
		if got := image.At(int(at.x*pngScale), int(at.y*pngScale)); got != want {
			t.Errorf("at %v from the start: got %v, want %v", offset, got, want)
		}
	}
	var other bytes.Buffer
	if err := png.Encode(&other, image); err != nil || !IsOwn(file) || IsOwn(other.Bytes()) {
		t.Errorf("its own file cannot be told from another: %v", err)
	}
}

func TestManyPointsStaySmallAndKeepAnOutlier(t *testing.T) {
	random, rows := rand.New(rand.NewPCG(1, 2)), Layer{}
	for i := range 200_000 {
		rows.Append(float64(i), random.NormFloat64())
	}
	rows.Y[123_456] = -100
	p := &Plot{X: Linear("x", rows.X), Y: Linear("y", rows.Y)}
	var drawn dots
	alone(p.Add(rows)).layOut().replay(&drawn)
	if low := slices.DeleteFunc(drawn.at, func(at point) bool { return at.y < 200 }); len(low) != 1 {
		t.Errorf("the lower half has the cells %v", low)
	}
	rows.Kind = Line
	crosses := Layer{Kind: Crosses, X: rows.X, Y: rows.Y}
	if size := len(alone(p.Add(rows, crosses)).SVG()); size > 100<<10 {
		t.Errorf("the SVG has %d bytes", size)
	}
}

func TestATerminalPutsEachPointAtItsTicks(t *testing.T) {
	p := &Plot{X: Linear("time", []float64{0, 4}), Y: Linear("height", []float64{0, 40})}
	p.Add(
		Layer{Label: "data", X: []float64{0, 2, 4}, Y: []float64{0, 20, 30}},
		Layer{Kind: Crosses, Ink: Red, Label: "outlier", X: []float64{1}, Y: []float64{99}},
		Layer{Kind: Line, Ink: Orange, Label: "formula", X: []float64{0, 4}, Y: []float64{10, 10}},
	)
	const want = `
height
40 +         x ^ 99
   |
30 +                                 o
   |
20 +                 o
   |
10 + .................................
   |
 0 + o
   +-+-------+-------+-------+-------+-
     0       1       2       3       4
                   time
    o data   x outlier   .. formula`
	if got := strings.Join(Terminal{Width: 40, Height: 24}.Draw(alone(p)), "\n"); got != want {
		t.Errorf("got%s\nwant%s", got, want)
	}
}

func TestPlotsSideBySideOnATerminalHaveLevelAxes(t *testing.T) {
	upTo := func(top float64) *Plot {
		ends := []float64{0, top}
		return (&Plot{X: Linear("", ends), Y: Linear("", ends)}).Add(Layer{X: ends, Y: ends})
	}
	for top := 1.0; top < 10; top++ {
		lines := Terminal{Width: 100, Height: 40, HasUnicode: true}.Draw(&Picture{Plots: []*Plot{upTo(7.5), upTo(top)}})
		if !slices.ContainsFunc(lines, func(line string) bool { return strings.Count(line, "└") == 2 }) {
			t.Errorf("got\n%s", strings.Join(lines, "\n"))
		}
	}
}

func TestACrossBeyondTheAxesGivesItsValue(t *testing.T) {
	p := &Plot{X: Linear("", []float64{0, 4}), Y: Linear("", []float64{0, 40})}
	p.Add(Layer{Kind: Crosses, X: []float64{1, 2, 77, 3}, Y: []float64{99, -55, 20, 33.5}})
	svg := string(alone(p).SVG())
	for text, isWanted := range map[string]bool{"↑ 99<": true, "↓ −55<": true, "→ 77<": true, " 33.5<": false} {
		if strings.Contains(svg, text) != isWanted {
			t.Errorf("%q is wanted: %v", text, isWanted)
		}
	}
}

func TestAFarValueKeepsOffTheDots(t *testing.T) {
	for dot, isOnTheRight := range map[float64]bool{1.85: true, 2.15: false} {
		p := &Plot{X: Axis{High: 4}, Y: Axis{High: 40}}
		p.Add(Layer{X: []float64{dot}, Y: []float64{1}}, Layer{Kind: Crosses, Ink: Red, X: []float64{2}, Y: []float64{-55}})
		var drawn dots
		alone(p).layOut().replay(&drawn)
		at := slices.IndexFunc(drawn.texts, func(l label) bool { return l.ink == Red })
		if at < 0 || drawn.texts[at].at.x > drawn.at[0].x != isOnTheRight {
			t.Errorf("a dot at %v gives the texts %v", drawn.at, drawn.texts)
		}
	}
}

func TestTheEnvironmentSaysWhatATerminalShows(t *testing.T) {
	for settings, want := range map[string][2]bool{
		"TERM=xterm": {true, true}, "TERM=xterm LANG=de_DE.UTF-8 NO_COLOR=1": {false, true}, "TERM=dumb": {false, false},
		"TERM=linux": {true, false}, "TERM=xterm LANG=en_US.UTF-8 LC_ALL=C": {true, false},
		"TERM=xterm LANG=ja_JP.eucJP": {true, false},
	} {
		got := NewTerminal(80, 24, func(name string) string {
			_, rest, _ := strings.Cut(" "+settings, " "+name+"=")
			value, _, _ := strings.Cut(rest, " ")
			return value
		})
		if [2]bool{got.HasColour, got.HasUnicode} != want {
			t.Errorf("%s: got %+v", settings, got)
		}
	}
}
