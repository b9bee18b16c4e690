package guided

import (
	"math"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// A family is the parts that one pursuit adds. Each has a pursuit of its own, since the flank of a peak can imitate
// a decay, and two Gaussians a Lorentzian, well enough to mislead a greedy choice.
type family struct {
	move
	needs tree.OpSet
	grids []grid                            // each is scanned by itself, and so gives its own children
	vary  func(is *island, parent form.Sum) // offers more children, if set
}

// grid lists the parts along one of so many axes.
type grid func(b *breeder, a *axis, axes int, offer func(*form.Factor))

var families = []family{
	{newMove("gaussians"), tree.NewOpSet(tree.Exp), []grid{gaussianGrid, baselineGrid}, (*island).splitPeaks},
	{newMove("lorentzians"), tree.NewOpSet(tree.Div), []grid{lorentzianGrid, baselineGrid}, (*island).splitPeaks},
	{newMove("sigmoids"), tree.NewOpSet(tree.Tanh), []grid{sigmoidGrid, gaussianGrid, baselineGrid}, nil},
	{newMove("decays"), tree.NewOpSet(tree.Exp), []grid{baselineGrid}, nil},
	{newMove("kinks"), 0, []grid{kinkGrid, baselineGrid}, (*island).offerLimits},
	{newMove("onsets"), tree.NewOpSet(tree.Max, tree.Pow), []grid{onsetGrid, baselineGrid}, nil},
	// A table whose level jumps often has a change of slope as well.
	{newMove("steps"), tree.NewOpSet(tree.Step), []grid{stepGrid, kinkGrid, baselineGrid}, nil},
}

const (
	gridPeaks, leastPeakRows = 512, 4 // peaks over all axes, and the rows under the narrowest
	gridKinks                = 16     // places on each axis; the fit finds the rest
	slowestRate, rateRatio   = 0.5, 2 // in e-foldings over the range of an axis
	gridRates                = 8
	limitedFactors           = 2   // of a parent, that get a ceiling, and as many a floor
	splitNarrowing           = 2.5 // of k in k*(x - c)^2, for each half of a peak
)

// limitShares are the quantiles of a part at which a limit on it starts.
var limitShares = []float64{0.25, 0.75}

func (b *breeder) from(a *axis, place float64) form.Sum { return b.From(b.Unpack(a.sum), place) }

var (
	gaussianGrid, lorentzianGrid = peakGrid((*form.Arena).Gaussian), peakGrid((*form.Arena).Lorentzian)
	sigmoidGrid                  = peakGrid((*form.Arena).Sigmoid) // whose slope is a peak
)

// peakGrid covers an axis with 4 peaks, then with 8 that are half as wide, and so on.
func peakGrid(shape func(*form.Arena, form.Sum, float64) *form.Factor) grid {
	return func(b *breeder, a *axis, axes int, offer func(*form.Factor)) {
		for count := 4.0; 2*count <= gridPeaks/float64(axes) && count*leastPeakRows <= float64(2*len(a.sorted)); count *= 2 {
			for k := range int(count) {
				low, high := a.at(float64(k)/count), a.at(float64(k+1)/count)
				if high > low {
					offer(shape(&b.Arena, b.from(a, (low+high)/2), high-low))
				}
			}
		}
	}
}

// baselineGrid has what peaks and kinks stand on: lines, parabolas, products, and decays in either direction.
func baselineGrid(b *breeder, a *axis, _ int, offer func(*form.Factor)) {
	offer(b.bracket(b.Unpack(a.sum)))
	offer(b.bracket(b.Unpack(a.sum)).To(2, false))
	for _, j := range b.pool {
		offer(b.Group(b.variableTerm(j).Times(b.bracket(b.Unpack(a.sum)))))
	}
	for k := 0; k < gridRates && a.at(1) > a.at(0); k++ {
		for _, sign := range [...]float64{-1, 1} {
			rate := sign * slowestRate * math.Pow(rateRatio, float64(k)) / (a.at(1) - a.at(0))
			offer(b.Call(tree.Exp, form.SumOf(b.Free(rate).Times(b.bracket(b.Unpack(a.sum))))))
		}
	}
}

// eachSide offers a part of the distance beyond each place of the grid, and of the distance short of it.
func (b *breeder) eachSide(a *axis, part func(distance form.Sum) *form.Factor, offer func(*form.Factor)) {
	for k := 1.0; k < gridKinks; k++ {
		for _, sign := range [...]float64{1, -1} {
			distance := b.from(a, a.at(k/gridKinks))
			distance.Scale(sign, false)
			offer(part(distance))
		}
	}
}

// kinkGrid has the hinges of MARS and absolute values. The fit then moves a kink as Muggeo's method does.
func kinkGrid(b *breeder, a *axis, _ int, offer func(*form.Factor)) {
	b.eachSide(a, b.Hinge, offer)
	b.eachSide(a, func(distance form.Sum) *form.Factor { return b.Call(tree.Abs, distance) }, offer)
}

// onsetGrid has power laws that begin at a threshold, which are truncated powers. The fit then finds the power.
func onsetGrid(b *breeder, a *axis, _ int, offer func(*form.Factor)) {
	for _, power := range [...]float64{0.5, 2} {
		b.eachSide(a, func(distance form.Sum) *form.Factor { return b.Hinge(distance).To(power, true) }, offer)
	}
}

func stepGrid(b *breeder, a *axis, _ int, offer func(*form.Factor)) {
	b.eachSide(a, func(distance form.Sum) *form.Factor { return b.Call(tree.Step, distance) }, offer)
}

// splitPeaks offers each peak of a parent as two narrower ones, since peaks that overlap are first fitted as one.
func (is *island) splitPeaks(parent form.Sum) {
	for k := range parent.Len() {
		child := is.Clone(parent)
		halves := [...]*form.Term{termAt(child, k), is.CloneTerm(termAt(child, k))}
		if !movePeak(halves[0], -0.5) || !movePeak(halves[1], 0.5) {
			continue
		}
		child.Add(halves[1])
		is.offer(child)
	}
}

// movePeak moves a term's peak by some widths and narrows it. It reports whether there is one.
func movePeak(t *form.Term, widths float64) bool {
	for f := t.First; f != nil; f = f.Next {
		if peak, ok := f.AsPeak(); ok {
			peak.Place.Coef, peak.Place.Free = peak.Place.Coef+widths*peak.Width(), true
			peak.Square.Scale(splitNarrowing, true)
			return true
		}
	}
	return false
}

// offerLimits offers a parent with a ceiling or a floor on the whole of it, and on the bases of some factors. Each step
// of the fit assigns the rows to the two sides and solves for both, which is Breiman's hinge finding.
func (is *island) offerLimits(parent form.Sum) {
	is.listSites(parent)
	factors := len(is.sites.Factors)
	if factors == 0 {
		return
	}
	limited := func(op tree.Op, a axis, share float64) *form.Factor {
		return is.Call(op, form.SumOf(is.TermOf(is.bracket(is.Unpack(a.sum))), is.Free(a.at(share))))
	}
	whole := is.axisOf(parent)
	for _, op := range [...]tree.Op{tree.Min, tree.Max} {
		for _, share := range limitShares {
			is.offer(form.SumOf(is.TermOf(limited(op, whole, share)), is.Free(faintCoef)))
		}
		for _, index := range problem.Draw(factors, limitedFactors, is.below) {
			is.listSites(is.Clone(parent))
			f := is.sites.Factors[index].Factor
			f.Become(limited(op, is.axisOf(form.SumOf(is.baseOf(f))), pick(&is.random, limitShares...)).To(f.Power, f.Free))
			is.offer(is.root)
		}
	}
}
