package report

import (
	"fmt"
	"math"

	"github.com/gpreg/gpreg/ga"
)

// tourFigure draws both directions to one scale. It is nil without a place for each city.
func tourFigure(best ga.Solution, places map[int][2]float64) *figure {
	tour := best.Tour
	if len(tour) == 0 || places == nil {
		return nil
	}
	const width, mostHeight, margin, mostMarked = 960, 640, 20, 500
	var xs, ys []float64
	for _, city := range tour {
		xs, ys = append(xs, places[city][0]/2), append(ys, places[city][1]/2) // Halves keep the span finite.
	}
	west, east := extent(xs)
	south, north := extent(ys)
	unit := max((east-west)/(width-2*margin), (north-south)/(mostHeight-2*margin), 1e-300)
	p := &plot{width: width, height: math.Ceil((north-south)/unit) + 2*margin}
	for i := range tour {
		xs[i], ys[i] = math.Round(width/2+(xs[i]-west/2-east/2)/unit), math.Round(margin+(north-ys[i])/unit)
	}

	// A long tour skips the cities that lie close to the last city drawn.
	near, last := 0.0, 0
	if len(tour) > 10_000 {
		near = 3
	}
	thickness := min(max(40/math.Sqrt(float64(len(tour))), 0.6), 2.5)
	p.printf(`<path fill="none" stroke-width="%.1f" %s d="M%g %gl0 0`, thickness, mainInk.stroke(), xs[0], ys[0])
	for i := range tour {
		if dx, dy := xs[i]-xs[last], ys[i]-ys[last]; math.Hypot(dx, dy) > near {
			p.printf(" %g %g", dx, dy)
			last = i
		}
	}
	p.printf(`z"/>`)
	name := func(i int) string {
		if best.Names != nil {
			return best.Names[i]
		}
		return fmt.Sprint("city ", tour[i])
	}
	mark := func(i int, radius float64, colour ink) {
		p.printf(`<circle cx="%g" cy="%g" r="%g" %s><title>%s</title></circle>`,
			xs[i], ys[i], radius, colour.fill(), escape(name(i)))
	}
	for i := 1; i < len(tour) && len(tour) <= mostMarked; i++ {
		mark(i, 4, mainInk)
	}
	mark(0, 7, accentInk)
	return p.figure("tour", "Best tour", fmt.Sprintf("It starts and ends at %s, the orange dot.", name(0)))
}
