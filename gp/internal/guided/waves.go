package guided

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/loss"
	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// Descent cannot find a wave of many cycles, so this task looks for one in the periodogram of a parent's residual.
// It adds the wave, fits the sum and looks again, which astronomers call prewhitening.

const (
	tasksPerSurvey        = 16           // One task in so many always looks. The others do if the residual has a wave's shape.
	surveyRows, shapeRows = 16_384, 1024 // the most that each of those uses
	surveyParts           = 16           // that a look draws, besides the variables
	mostWaves             = 6            // that one task adds
	waveVariables         = 8            // the most that are multiplied into parts
	innerAtoms            = 4            // the most inner sums of the parent that serve as variables
	extraGrafts           = 2            // at random sites, besides the whole sum
	shortestParentChance  = 0.6          // Otherwise the parent is a simpler form of the front.

	// The 90th percentile of a sine's size is 1.4 times the median, against 2.4 for normal noise.
	waveShape = 1.9
	// The residual is divided by an envelope only where that is above this quantile of its size, and is then clipped at
	// some times its median size, so that a few rows cannot decide.
	envelopeKnee, clipMedians = 0.25, 3
	functionNats              = 1.5 // the price of a reciprocal, a root or a logarithm in a phase
)

func (s *Search) seeksWaves(*task) bool {
	p := s.problem
	isAllowed := (p.Ops.Has(tree.Sin) || p.Ops.Has(tree.Cos)) && p.CanScale() && !p.Rules.IsStrict()
	return isAllowed && len(s.archive.Members) > 0 && s.archive.bestLoss() > max(nearlyExact, s.solvedLoss)
}

func (s *Search) seekWaves(ctx context.Context, w *worker, t *task) error {
	isSurvey, rows := t.index%tasksPerSurvey == 0, shapeRows
	if isSurvey {
		rows = surveyRows
	}
	w.moveTo(&w.view.archival, t.found)
	best, least := s.shortestIn(t.found)
	parent := best
	if !isSurvey && !w.chance(shortestParentChance) {
		parent = w.simplerStep(best)
	}
	for round := range mostWaves {
		r := w.residualOf(w.Unpack(parent.Form), rows)
		grafts := w.chooseGrafts(r)
		wavy := slices.MinFunc(grafts, func(a, b *graft) int { return int(math.Copysign(1, a.shape-b.shape)) })
		isWavy := wavy.shape < waveShape && s.problem.Objective.IsRoughlyQuadratic()
		if !isSurvey && round == 0 {
			if grafts = []*graft{wavy}; !isWavy {
				return nil
			}
		}
		atoms, terms := w.atomsOf(r, s.bestVariables)
		finder := spectrum.NewFinder(ctx, atoms, rand.New(rand.NewPCG(w.stream.Uint64(), 0)))
		for _, g := range grafts {
			var effort spectrum.Effort
			if g == wavy && (round == 0 || isWavy) {
				effort = spectrum.Effort{Parts: surveyParts, IsDeep: isWavy}
			}
			if wave, ok := finder.Find(g.signal, effort); ok {
				w.offerWave(r, g, w.phaseOf(wave, terms))
			}
		}
		if len(w.queue) == 0 {
			return ctx.Err()
		}
		if err := s.fitAndConfirm(ctx, w, t); err != nil {
			return err
		}
		w.moveTo(&w.view.archival, t.found)
		before := least
		if parent, least = s.shortestIn(t.found); least > before-leastImprovement || parent.Loss <= nearlyExact {
			break
		}
	}
	return nil
}

// simplerStep draws a step of the front that is no more complex than a member.
func (is *island) simplerStep(than *member) *member {
	steps := []*member{than}
	for i := range is.population.Members {
		if m := &is.population.Members[i]; is.population.isStep(m) && m.Cell.Complexity < than.Cell.Complexity {
			steps = append(steps, m)
		}
	}
	return pick(&is.random, steps...)
}

// residual is what a parent leaves on the first rows of the island's sample, in float64.
type residual struct {
	parent         form.Sum
	columns        [][]float64
	values, misses []float64 // of the parent; the misses are weighted
	roots          []float64 // of the weights
}

func (is *island) residualOf(parent form.Sum, mostRows int) *residual {
	rows := &is.sample.rows
	count := min(rows.Len(), mostRows)
	r := &residual{parent: parent, columns: slices.Clone(rows.Variables)}
	for j, column := range r.columns {
		r.columns[j] = column[:min(len(column), count)]
	}
	r.values = is.valuesOf(parent, r.columns)
	for i, value := range r.values {
		r.roots = append(r.roots, math.Sqrt(loss.WeightAt(rows.Weights, i)))
		r.misses = append(r.misses, r.roots[i]*(rows.Target[i]-value))
	}
	return r
}

// A graft is a way for a wave to join a parent. Times an envelope, the wave is added to one of the parent's sums, or
// to a 1 that multiplies one of its terms.
type graft struct {
	level    level
	site     int
	envelope *form.Term

	gains  []float64 // the weighted change of the parent for a wave of the value 1
	signal []float64 // the wave that would explain the residual, with about even amplitude
	shape  float64   // see waveShape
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
	sites := []graft{{level: sumLevel}}
	for k := 1; k < len(is.sites.Sums); k++ {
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
		if grafts = append(grafts, is.measured(r, g)); g.level == sumLevel {
			if g.envelope = is.powerLawOf(r, grafts[len(grafts)-1].gains); !g.envelope.IsConstant() {
				grafts = append(grafts, is.measured(r, g))
			}
		}
	}
	return grafts
}

// measured returns a graft with its gains, signal and shape.
func (is *island) measured(r *residual, g graft) *graft {
	const nudge = 1e-6
	count := len(r.misses)
	g.gains, g.signal = is.valuesOf(is.grafted(r.parent, &g, is.Fixed(nudge)), r.columns), make([]float64, count)
	ratios := make([]float64, count)
	for i, value := range r.values {
		g.gains[i] = r.roots[i] * (g.gains[i] - value) / nudge
		if ratios[i] = r.misses[i] / g.gains[i]; math.IsNaN(ratios[i]) || math.IsInf(ratios[i], 0) {
			g.gains[i], ratios[i] = 0, 0
		}
	}
	sizes := sortedSizes(ratios)
	if g.shape = sizes[len(sizes)*9/10] / sizes[len(sizes)/2]; math.IsNaN(g.shape) {
		g.shape = math.Inf(1)
	}
	gains := sortedSizes(g.gains)
	knee := gains[int(envelopeKnee*float64(len(gains)))]
	for i, gain := range g.gains {
		if gain != 0 {
			g.signal[i] = ratios[i] / (1 + (knee/gain)*(knee/gain))
		}
	}
	sizes = sortedSizes(g.signal)
	limit := clipMedians * sizes[len(sizes)/2]
	for i, z := range g.signal {
		g.signal[i] = min(max(z/limit, -1), 1)
	}
	return &g
}

// sortedSizes returns the magnitudes of the first few hundred values.
func sortedSizes(values []float64) []float64 {
	sizes := make([]float64, min(len(values), manyRows))
	for i := range sizes {
		sizes[i] = math.Abs(values[i])
	}
	slices.Sort(sizes)
	return sizes
}

// powerLawOf returns the product of whole and half powers whose size best follows that of the residual over some gains.
func (is *island) powerLawOf(r *residual, gains []float64) *form.Term {
	count, law := min(len(gains), shapeRows), is.Fixed(1)
	ratios := make([]float64, count)
	for i := range ratios {
		if gains[i] != 0 {
			ratios[i] = r.misses[i] / gains[i]
		}
	}
	var variables []int
	var logs [][]float64
	for _, j := range is.varying {
		if is.variables[j].nonZero && len(logs) < 2*waveVariables {
			variables, logs = append(variables, j), append(logs, make([]float64, count))
			for i, x := range r.columns[j][:count] {
				logs[len(logs)-1][i] = math.Log(math.Abs(x))
			}
		}
	}
	for k, power := range regressLog(ratios, nil, logs) {
		if power = nearestHalf(power); is.signs[variables[k]] == form.AnySign {
			power = math.Round(power)
		}
		if power != 0 && math.Abs(power) <= steepestGroup {
			law.Times(is.Variable(variables[k]).To(power, false))
		}
	}
	return law
}

// atomsOf returns what a phase may be built of, with the factor of each. Among many variables, it takes those that
// are in use and some others.
func (is *island) atomsOf(r *residual, inUse []int) (atoms []spectrum.Atom, factors []*form.Factor) {
	box := is.problem.Box()
	pool := slices.DeleteFunc(slices.Clone(is.varying), func(j int) bool { return box[j].IsBinary })
	for len(pool) > waveVariables {
		// A variable that is in use gets a second chance.
		k := is.below(len(pool))
		if slices.Contains(inUse, pool[k]) {
			k = is.below(len(pool))
		}
		pool = slices.Delete(pool, k, k+1)
	}
	if len(pool) == 0 {
		pool = is.varying[:1]
	}
	naming := 1 + math.Log(float64(len(pool)))
	add := func(f *form.Factor, atom spectrum.Atom) {
		s := form.SumOf(is.TermOf(is.CloneFactor(f)))
		if form.Measure(s, is.ops).Needs&^is.ops != 0 {
			return
		}
		if atom.Values = is.valuesOf(s, r.columns); !floats.HasNaN(atom.Values) || len(atoms) == 0 {
			atoms, factors = append(atoms, atom), append(factors, f)
		}
	}
	for _, j := range pool {
		add(is.Variable(j), spectrum.Atom{Variable: j, Nats: naming, IsPlain: true})
		bent := spectrum.Atom{Variable: j, Nats: naming + functionNats}
		add(is.Variable(j).To(-1, false), bent)
		add(is.Variable(j).To(0.5, false), bent)
		add(is.Call(tree.Log, form.SumOf(is.variableTerm(j))), bent)
	}
	is.root = r.parent
	is.sites.Collect(&is.root)
	for k, site := range slices.Clone(is.sites.Sums[1:min(len(is.sites.Sums), 1+innerAtoms)]) {
		inner := is.Clone(*site.Sum)
		if constant := inner.Constant(); constant != nil {
			inner.Remove(constant)
		}
		if only := inner.Only(); only == nil || only.Only() == nil || !only.First.IsVariable() {
			add(is.bracket(inner), spectrum.Atom{Variable: -1 - k, Nats: naming + functionNats})
		}
	}
	return atoms, factors
}

// phaseOf returns the argument of a wave's sine.
func (is *island) phaseOf(wave spectrum.Wave, atoms []*form.Factor) form.Sum {
	phase := form.SumOf(is.Free(wave.Phase))
	for k, part := range wave.Parts {
		t := is.Free(wave.Rates[k])
		for _, atom := range part {
			t.Times(is.CloneFactor(atoms[atom]))
		}
		phase.Add(t)
	}
	return phase
}

// offerWave offers the child of a graft, with the amplitude that fits the residual. A wave in one variable often dies
// away, so it is offered under an exponential too.
func (is *island) offerWave(r *residual, g *graft, phase form.Sum) {
	sine := is.Call(tree.Sin, phase)
	if !is.ops.Has(tree.Sin) {
		sine.Op, phase.Constant().Coef = tree.Cos, phase.Constant().Coef-math.Pi/2
	}
	changes := is.valuesOf(form.SumOf(is.TermOf(is.CloneFactor(sine))), r.columns)
	floats.Mul(changes, g.gains)
	wave := is.Free(floats.Dot(changes, r.misses) / floats.Dot(changes, changes)).Times(sine)
	if !isUsable(math.Abs(wave.Coef)) {
		return
	}
	if variables := variablesOf(nil, form.Pack(nil, phase)); len(variables) == 1 && is.ops.Has(tree.Exp) {
		decay := is.Free(-faintCoef / is.variables[variables[0]].rms).Times(is.Variable(variables[0]))
		is.offer(is.grafted(r.parent, g, is.CloneTerm(wave).Times(is.Call(tree.Exp, form.SumOf(decay)))))
	}
	is.offer(is.grafted(r.parent, g, wave))
}
