package guided

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/internal/form"
)

const (
	extraGrafts = 2 // at random sites, besides the whole sum

	// Dividing a residual by a tiny envelope would magnify its noise, so rows fade out below a quantile of the envelope,
	// the knee. That is lower if the result already looks like a wave. The result is clipped at a few times its median.
	envelopeKnee, wavyKnee, clipMedians = 0.25, 0.03, 3

	// The 90th percentile of a sine's size is 1.4 times the median, against 2.4 for normal noise.
	waveShape = 1.9
)

// A graft is a way for a wave to join a parent. Times an envelope, the wave is added to one of the parent's sums, or
// to a 1 that multiplies one of its terms.
type graft struct {
	level    level
	site     int
	envelope *form.Term

	gains  []float64 // the weighted change of the parent for a wave of the value 1
	signal []float64 // the wave that would explain the residual, with about even amplitude
	mean   float64   // that has been taken out of the signal
	shape  float64   // the 90th percentile of that wave's size, over the median
	effort spectrum.Effort
}

// grafted returns a copy of a parent that a term has joined.
func (is *island) grafted(parent form.Sum, g *graft, wave *form.Term) form.Sum {
	is.listSites(is.Clone(parent))
	wave.TimesAll(is.CloneTerm(g.envelope))
	if g.level == sumLevel {
		is.sites.Sums[g.site].Sum.Add(wave)
	} else {
		is.sites.Terms[g.site].Term.Times(is.Group(is.Fixed(1), wave))
	}
	return is.root
}

// chooseGrafts returns the grafts at the whole sum and at a few other sites, with no envelope and with the power law
// that the size of the residual follows.
func (is *island) chooseGrafts(r *residual) (grafts []*graft) {
	is.listSites(r.parent)
	var sites []graft
	for k := range is.sites.Sums {
		sites = append(sites, graft{level: sumLevel, site: k})
	}
	for k, site := range is.sites.Terms {
		if site.Owner == nil && !site.Term.IsConstant() {
			sites = append(sites, graft{level: termLevel, site: k})
		}
	}
	for _, g := range append(sites[:1], thin(&is.random, sites[1:], extraGrafts)...) {
		g.envelope = is.Fixed(1)
		bare := is.withSignal(r, g)
		if grafts = append(grafts, bare); g.level == sumLevel {
			if g.envelope = is.powerLawOf(r, bare.gains); !g.envelope.IsConstant() {
				grafts = append(grafts, is.withSignal(r, g))
			}
		}
	}
	return grafts
}

// mostWavy returns the graft whose signal is most like a wave in shape, and whether it is clearly so.
func mostWavy(grafts []*graft) (_ *graft, isWavy bool) {
	g := slices.MinFunc(grafts, func(a, b *graft) int { return cmp.Compare(a.shape, b.shape) })
	return g, g.shape < waveShape
}

// monomialGraft returns a graft at the whole sum with a random envelope, which may change its sign. The
// power law of the residual's magnitude cannot show that.
func (is *island) monomialGraft(r *residual) *graft {
	envelope := is.variableTerm(is.randomVariable())
	if other := is.randomPower(true); is.chance(extraChance) && !hasVariable(envelope, int(other.Var)) {
		envelope.Times(other)
	}
	return is.withSignal(r, graft{level: sumLevel, envelope: envelope})
}

// magnitudeGraft returns a graft at the whole sum whose signal is the size of the residual over its power law. As in the
// periodogram of the squared residual, a wave shows there whatever the sign of its envelope.
func (is *island) magnitudeGraft(r *residual) *graft {
	g := is.withSignal(r, graft{level: sumLevel, envelope: is.powerLawOf(r, r.roots)})
	g.signal, g.effort.IsSquared = r.over(g.gains), true
	median := firstSizes(g.signal).quantile(0.5)
	for i, ratio := range g.signal {
		if ratio != 0 {
			g.signal[i] = 1 - 2/(1+(ratio/median)*(ratio/median))
		}
	}
	return g
}

// withSignal returns a copy of a graft with its gains, signal and shape set. The gains are finite differences.
func (is *island) withSignal(r *residual, g graft) *graft {
	const nudge, high = 1e-6, 0.9
	g.gains = is.valuesOf(is.grafted(r.parent, &g, is.Fixed(nudge)), r.columns)
	for i, value := range r.values {
		if g.gains[i] = r.roots[i] * (g.gains[i] - value) / nudge; math.IsNaN(g.gains[i]) {
			g.gains[i] = 0
		}
	}
	g.signal = r.over(g.gains)
	limit := firstSizes(g.signal).quantile(high)
	g.mean = 0
	for _, ratio := range g.signal {
		g.mean += min(max(ratio, -limit), limit) / float64(len(g.signal))
	}
	floats.AddConst(-g.mean, g.signal)
	sorted := firstSizes(g.signal)
	if g.shape = sorted.quantile(high) / sorted.quantile(0.5); !(g.shape > 1) {
		g.shape = math.Inf(1)
	}
	knee := envelopeKnee
	if g.shape < waveShape {
		knee = wavyKnee
	}
	for i, share := range aboveKnee(g.gains, knee) {
		g.signal[i] *= share
	}
	limit = clipMedians * firstSizes(g.signal).quantile(0.5)
	for i, z := range g.signal {
		g.signal[i] = min(max(z/limit, -1), 1)
	}
	return &g
}
