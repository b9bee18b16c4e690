package polish

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

// isInPeak is true of the square in a peak. Multiplied out, it would hide the place, and overflow far from the origin.
func isInPeak(site form.Site) (ok bool) {
	if site.Owner != nil {
		_, ok = site.Owner.AsPeak()
	}
	return ok
}

// widths returns a copy of a form in which each peak has a short width, and a Lorentzian also a short height, so that
// it is written exp(-((x - c)/w)^2) or a/(1 + ((x - c)/w)^2). It reports false if there is no peak with a fitted width.
func (w *worker) widths(s form.Sum, loss float64) (_ form.Sum, ok bool) {
	s = w.Clone(s)
	w.sites.Collect(&s)
	var squares, heights []*form.Term
	for _, site := range w.sites.Factors {
		peak, isPeak := site.Factor.AsPeak()
		if !isPeak {
			continue
		}
		// A width that was rounded as k, as in exp(-(x - c)^2/2), is left so.
		_, digits := form.ShortestEqual(peak.Width())
		if !peak.Square.Free && (peak.Floor == nil || !peak.Floor.Free) && digits > 3 {
			continue
		}
		if floor := peak.Floor; floor != nil && floor.Coef != 1 {
			site.Term.Scale(1/floor.Coef, floor.Free)
			peak.Square.Scale(1/floor.Coef, floor.Free)
			floor.Coef, floor.Free, heights = 1, false, append(heights, site.Term)
		}
		squares = append(squares, peak.Square)
	}
	if squares == nil || w.Groups != nil || !w.runFitter(s, w.exact(), batch.Effort{}) {
		return s, false
	}
	var parameters form.Parameters
	parameters.Collect(s)
	count, allowance := len(parameters.List), w.allowance(w.exact(), loss)
	for _, t := range heights {
		if t.Free {
			t.Coef = tune.Shortened(t.Coef, w.fitter.Normals, int(t.Param), count, allowance)
		}
	}
	for _, t := range squares {
		if t.Free {
			k, play := math.Abs(t.Coef), tune.Play(w.fitter.Normals, int(t.Param), count, allowance)
			width, _ := form.Shortest(1/math.Sqrt(k), min(play/k, 1)/2/math.Sqrt(k))
			t.Coef = math.Copysign(1/(width*width), t.Coef)
		}
	}
	return s, true
}
