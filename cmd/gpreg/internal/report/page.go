// Package report writes a search's result as one HTML page, with no scripts and no need of a network.
package report

import (
	"bytes"
	"embed"
	"html"
	"html/template"
	"math"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/internal/spell"
)

//go:embed *.html page.css
var files embed.FS

// Run is what every page says of its search.
type Run struct {
	Version  string
	Ending   string // a sentence on why and when it stopped
	Warnings []string
	Notes    []string
	Settings []Fact

	Command string   // the command that repeats the run, if any can
	Caveats []string // on repeating the run
}

// Fact is a named figure or setting.
type Fact struct{ Name, Value string }

// InSentence returns the name without its capital, unless it is an abbreviation.
func (f Fact) InSentence() string {
	if first, _, _ := strings.Cut(f.Name, " "); strings.ToUpper(first) == first {
		return f.Name
	}
	return strings.ToLower(f.Name[:1]) + f.Name[1:]
}

// render parses its templates only now, so that other commands do not pay for them.
func render(name string, view any) ([]byte, error) {
	functions := template.FuncMap{
		"count": display.Count[int], "count64": display.Count[int64], "fitness": Fitness,
		"terms": display.Terms,
	}
	templates, err := template.New("").Funcs(functions).ParseFS(files, "page.html", "page.css", name)
	if err != nil {
		return nil, err
	}
	var page bytes.Buffer
	if err := templates.ExecuteTemplate(&page, "page.html", view); err != nil {
		return nil, err
	}
	// HTML escaping lets controls through, which could reorder the text, or command a terminal that shows the file.
	return []byte(spell.Visible(page.String())), nil
}

// IsPage reports whether text is that of a page from this package.
func IsPage(text []byte) bool { return bytes.Contains(text, []byte(" · gpreg</title>")) }

// rounded spells a number to that many significant digits.
func rounded(value float64, digits int) string {
	if !plot.IsFinite(value) {
		return "–"
	}
	text := strconv.FormatFloat(value+0, 'g', digits, 64)
	if magnitude := math.Abs(value); 1 <= magnitude && magnitude < 1e6 {
		value, _ = strconv.ParseFloat(text, 64)
		text = strconv.FormatFloat(value, 'f', -1, 64)
	}
	return plot.Typographic(text)
}

func showR2(r2 float64) string {
	switch {
	case !plot.IsFinite(r2) || r2 < -100:
		return rounded(r2, 4)
	case math.Abs(r2) < 5e-6: // A mean's R2 can round to just below zero.
		r2 = 0
	}
	return plot.Typographic(strconv.FormatFloat(r2, 'f', 5, 64))
}

func escape(text string) string { return html.EscapeString(spell.Visible(text)) }
