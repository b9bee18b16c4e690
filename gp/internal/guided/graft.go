package guided

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
)

const (
	extraGrafts      = 2 // at random sites, besides the whole sum
	steadyingRounds  = 3
	steepestEnvelope = 4 // the highest power in one

	// A residual is divided by its envelope only where that is above this quantile of its size, and is then clipped at
	// some times its median size, so that a few rows cannot decide. A lower knee serves if that gives a wave's shape.
	envelopeKnee, wavyKnee, clipMedians = 0.25, 0.03, 3

	// The 90th percentile of a sine's size is 1.4 times the median, against 2.4 for normal noise.
	waveShape = 1.9
)

// residual is what a parent leaves on the first rows of the island's sample, in float64.
type residual struct {
	parent         form.Sum
	columns        [][]float64
	values, misses []float64 // of the parent; the misses are weighted
	roots          []float64 // of the weights
}

func (is *island) residualOf(parent form.Sum, mostRows int) *residual {
	rows := &is.sample.rows
	r := &residual{parent: parent, columns: slices.Clone(rows.Variables)}
	for j, column := range r.columns {
		r.columns[j] = column[:min(len(column), mostRows)]
	}
	r.values = is.valuesOf(parent, r.columns)
	r.roots, r.misses = make([]float64, len(r.values)), make([]float64, len(r.values))
	for i, value := range r.values {
		r.roots[i] = math.Sqrt(loss.WeightAt(rows.Weights, i))
		r.misses[i] = r.roots[i] * (rows.Target[i] - value)
	}
	return r
}

// over returns the misses over some gains, with 0 where that has no value.
func (r *residual) over(gains []float64) []float64 {
	ratios := floats.DivTo(make([]float64, len(gains)), r.misses, gains)
	for i, ratio := range ratios {
		if !isUsable(math.Abs(ratio)) {
			ratios[i] = 0
		}
	}
	return ratios
}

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
	is.root = is.Clone(parent)
	is.sites.Collect(&is.root)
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
	is.root = r.parent
	is.sites.Collect(&is.root)
	var sites []graft
	for k := range is.sites.Sums {
		sites = append(sites, graft{level: sumLevel, site: k})
	}
	for k, site := range is.sites.Terms {
		if site.Owner == nil && !site.Term.IsConstant() {
			sites = append(sites, graft{level: termLevel, site: k})
		}
	}
	for len(sites) > 1+extraGrafts {
		k := 1 + is.below(len(sites)-1)
		sites = slices.Delete(sites, k, k+1)
	}
	for _, g := range sites {
		g.envelope = is.Fixed(1)
		bare := is.measured(r, g)
		if grafts = append(grafts, bare); g.level == sumLevel {
			if g.envelope = is.powerLawOf(r, bare.gains); !g.envelope.IsConstant() {
				grafts = append(grafts, is.measured(r, g))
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

// byMonomial returns a graft at the whole sum with a random envelope. A size cannot show the sign of an envelope.
func (is *island) byMonomial(r *residual) *graft {
	envelope := is.variableTerm(is.randomVariable())
	if other := is.randomPower(true); is.chance(extraChance) && !hasVariable(envelope, int(other.Var)) {
		envelope.Times(other)
	}
	return is.measured(r, graft{level: sumLevel, envelope: envelope})
}

// bySize returns a graft at the whole sum whose signal is the size of the residual over its power law. As in the
// periodogram of the squared residual, a wave shows there whatever the sign of its envelope.
func (is *island) bySize(r *residual) *graft {
	g := is.measured(r, graft{level: sumLevel, envelope: is.powerLawOf(r, r.roots)})
	g.signal, g.effort.IsSquared = r.over(g.gains), true
	median := sizeQuantiles(g.signal)(0.5)
	for i, ratio := range g.signal {
		if ratio != 0 {
			g.signal[i] = 1 - 2/(1+(ratio/median)*(ratio/median))
		}
	}
	return g
}

// measured returns a graft with its gains, signal and shape.
func (is *island) measured(r *residual, g graft) *graft {
	const nudge, high = 1e-6, 0.9
	g.gains = is.valuesOf(is.grafted(r.parent, &g, is.Fixed(nudge)), r.columns)
	for i, value := range r.values {
		if g.gains[i] = r.roots[i] * (g.gains[i] - value) / nudge; math.IsNaN(g.gains[i]) {
			g.gains[i] = 0
		}
	}
	g.signal = r.over(g.gains)
	limit := sizeQuantiles(g.signal)(high)
	g.mean = 0
	for _, ratio := range g.signal {
		g.mean += min(max(ratio, -limit), limit) / float64(len(g.signal))
	}
	floats.AddConst(-g.mean, g.signal)
	size := sizeQuantiles(g.signal)
	if g.shape = size(high) / size(0.5); !(g.shape > 1) {
		g.shape = math.Inf(1)
	}
	knee := envelopeKnee
	if g.shape < waveShape {
		knee = wavyKnee
	}
	for i, share := range aboveKnee(g.gains, knee) {
		g.signal[i] *= share
	}
	limit = clipMedians * sizeQuantiles(g.signal)(0.5)
	for i, z := range g.signal {
		g.signal[i] = min(max(z/limit, -1), 1)
	}
	return &g
}

// sizeQuantiles returns the quantile function of the magnitudes of the first few hundred values.
func sizeQuantiles(values []float64) func(share float64) float64 {
	sizes := make([]float64, min(len(values), manyRows))
	for i := range sizes {
		sizes[i] = math.Abs(values[i])
	}
	slices.Sort(sizes)
	return func(share float64) float64 { return sizes[int(share*float64(len(sizes)))] }
}

// aboveKnee returns a share for each value of an envelope, which is near 0 for the smallest and near 1 for the rest.
func aboveKnee(envelope []float64, quantile float64) []float64 {
	knee, shares := sizeQuantiles(envelope)(quantile), make([]float64, len(envelope))
	for i, size := range envelope {
		if isUsable(math.Abs(size)) {
			shares[i] = 1 / (1 + (knee/size)*(knee/size))
		}
	}
	return shares
}

// weighByEnvelope makes errors count relative to an envelope.
func (s *sample) weighByEnvelope(envelope []float64) {
	weights := aboveKnee(envelope, envelopeKnee)
	for i, share := range weights {
		weights[i] = (1 - share) * loss.WeightAt(s.rows.Weights, i)
	}
	if floats.Sum(weights) > 0 {
		s.rows.Weights = weights
	}
}

// powerLawOf returns the product of whole and half powers of the pool's variables whose size best follows that of the
// residual over some gains.
func (is *island) powerLawOf(r *residual, gains []float64) *form.Term {
	ratios, law := r.over(gains)[:min(len(gains), 2*manyRows)], is.Fixed(1)
	variables := slices.DeleteFunc(slices.Clone(is.pool), func(j int) bool { return !is.variables[j].nonZero })
	logs := make([][]float64, len(variables))
	for k, j := range variables {
		logs[k] = make([]float64, len(ratios))
		for i := range ratios {
			logs[k][i] = math.Log(math.Abs(r.columns[j][i]))
		}
	}
	for k, power := range regressLog(ratios, nil, logs) {
		step := 0.5
		if is.signs[variables[k]] == form.AnySign {
			step = 1
		}
		if power = step * math.Round(power/step); power != 0 && math.Abs(power) <= steepestEnvelope {
			law.Times(is.Variable(variables[k]).To(power, false))
		}
	}
	return law
}

// steady refits a parent whose errors grow as a power law of the variables, by feasible generalised least squares.
// The few rows where a wave is largest would otherwise bend the parent by more than the wave is elsewhere.
func (s *Search) steady(ctx context.Context, w *worker, parent form.Sum) error {
	for round := 0; round < steadyingRounds && s.groups == nil; round++ {
		r := w.residualOf(parent, manyRows)
		envelope := w.powerLawOf(r, r.roots)
		if envelope.IsConstant() {
			break
		}
		few := sample{rows: batch.Rows{Variables: r.columns, Target: w.sample.rows.Target[:len(r.values)]}, count: len(r.values)}
		few.rows.Weights = floats.MulTo(make([]float64, len(r.roots)), r.roots, r.roots)
		few.weighByEnvelope(w.valuesOf(form.SumOf(envelope), r.columns))
		if err := few.load(s.backend, s.isDouble()); err != nil {
			return err
		}
		err := w.fitAlone(ctx, &few, parent)
		if few.device.Release(); err != nil {
			return err
		}
	}
	return nil
}

// fitAlone fits a form in place, with no pruning and no admission.
func (is *island) fitAlone(ctx context.Context, on *sample, s form.Sum) error {
	is.fitter.Reset()
	is.fitter.Effort = batch.Effort{Steps: fitSteps, Tries: fitTries, Tolerance: fitTolerance / float64(on.count)}
	if !is.fitter.Add(s, math.Inf(1)) {
		return nil
	}
	err := on.device.Fit(ctx, &is.fitter.Fits)
	if err == nil {
		is.fitter.Apply(0)
	}
	return err
}
