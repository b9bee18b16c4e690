package report

import (
	"encoding/base64"
	"html/template"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
)

// Plots are narrow enough to stay legible when scaled to a phone.
var (
	leadSize  = plot.Size{Width: 450, Height: 350}
	usualSize = plot.Size{Width: 440, Height: 310}
	smallSize = plot.Size{Width: 310, Height: 220}
	mapSize   = plot.Size{Width: 960}
)

// figure is a plot on a page. The page has no scripts to save it with, so its link holds a copy.
type figure struct {
	Name, Title, Caption string
	SVG                  template.HTML
	Link                 template.URL
}

func newFigure(p *plot.Plot, size plot.Size) *figure {
	alone := plot.Picture{Plots: []*plot.Plot{p}}
	link := "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(alone.SVG())
	return &figure{p.Name, display.Shorten(p.Title, 90), p.Caption, template.HTML(p.SVG(size)), template.URL(link)}
}

// newFigures skips any plot that is nil.
func newFigures(plots ...*plot.Plot) (figures []*figure) {
	for _, p := range plots {
		if p != nil {
			figures = append(figures, newFigure(p, usualSize))
		}
	}
	return figures
}
