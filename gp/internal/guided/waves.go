package guided

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/gp/internal/tune"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

// Descent cannot find a wave of many cycles, so these tasks look for one in the periodogram of a parent's residual.
// Prewhitening adds plain waves one after another. A survey tries other grafts and phases on the best parent. A hunt
// tries one graft on any good parent, and goes through many phases only if the residual has the shape of a wave.

const (
	// So many tasks have one survey and one prewhitening, one hunt, and one hunt that looks at a residual of any shape.
	tasksPerSurvey, tasksPerHunt, tasksPerGlance = 16, 2, 8

	prewhiteningGap         = 4          // generations; each of the first few has a prewhitening, and later one in so many
	surveyRows, huntRows    = 4096, 1024 // the most that each uses
	surveyParts, huntParts  = 16, 24     // that each draws for a phase, besides the variables
	mostWaves, surveyRounds = 8, 3       // that prewhitening adds, and that a survey does
	waveScoutRows           = 64

	flatFrontEffort      = 2   // multiplies a hunt's parts once breeding has stopped gaining
	shortestParentChance = 0.6 // Otherwise a hunt takes a simpler form of the front.
	stalledRatio         = 4   // A parent with this many times the least loss leaves something that breeding can find.

	waveVariables, innerAtoms = 8, 4 // the most variables, and inner sums of the parent, of which phases are built
	functionNats              = 2.5  // the price of a reciprocal, a root, a logarithm or an inner sum in a phase
)

func (s *Search) mayHoldWave() bool {
	p := s.problem
	isAllowed := (p.Ops.Has(tree.Sin) || p.Ops.Has(tree.Cos)) && p.CanScale() && !p.Rules.IsStrict()
	return isAllowed && len(s.archive.Members) > 0 && s.archive.bestLoss() > max(nearlyExact, s.solvedLoss)
}

func (s *Search) prewhitens(t *task) bool {
	isDue := s.status.Generations < prewhiteningGap || s.status.Generations%prewhiteningGap == 0
	return isDue && t.index%tasksPerSurvey == 0 && s.mayHoldWave()
}

// surveysWaves is true at doubling gaps, since most waves show on the first parents.
func (s *Search) surveysWaves(t *task) bool {
	return bits.OnesCount(uint(s.status.Generations)) == 1 && t.index%tasksPerSurvey == 0 && s.mayHoldWave()
}

// huntsWaves is false for one variable, whose few phases a survey covers, and for classes, whose residuals always have
// the shape of a wave.
func (s *Search) huntsWaves(t *task) bool {
	isWorthwhile := len(s.columns.varying) > 1 && s.problem.Objective.IsRoughlyQuadratic()
	return t.index%tasksPerHunt == 1 && isWorthwhile && s.mayHoldWave()
}

// prewhiten adds the strongest wave to a parent, fits the sum, and looks again. It keeps to its own sum, since tones
// that lie close together are at first fitted better by one that is modulated.
func (s *Search) prewhiten(ctx context.Context, w *worker, t *task) error {
	parent, _ := s.firstParent(t)
	s.beginWaves(w, t)
	sum := w.Unpack(parent.Form)
	for range mostWaves {
		r := w.residualOf(sum, surveyRows)
		g := w.measured(r, graft{level: sumLevel, envelope: w.Fixed(1), effort: spectrum.Effort{IsLinear: true}})
		found := w.sight(ctx, r, []*graft{g})
		if found == nil || found[0].children == nil {
			break
		}
		sum = w.Unpack(found[0].children[0])
		w.Simplify(&sum)
		tune.FreeOuter(sum)
		if err := w.fitAlone(ctx, w.sample, sum); err != nil {
			return err
		} else if w.problem.Measure(sum).Size > w.problem.MaxSize {
			break
		}
	}
	return s.fitAndConfirm(ctx, w, t)
}

// surveyWaves goes on for as long as it improves the best form, as it does for a carrier and then its modulation.
func (s *Search) surveyWaves(ctx context.Context, w *worker, t *task) error {
	var found []sighting
	parent, length := s.firstParent(t)
	for round := range surveyRounds {
		r, grafts, err := s.graftsOn(ctx, w, t, parent, surveyRows)
		if err != nil {
			return err
		}
		if g, isWavy := mostWavy(grafts); isWavy {
			g.effort.Parts = surveyParts
		} else if round == 0 {
			grafts[0].effort.Parts = surveyParts
		}
		latest := w.sight(ctx, r, append(grafts, w.bySize(r), w.byMonomial(r)))
		if err := s.fitAndConfirm(ctx, w, t); err != nil {
			return err
		}
		before := length
		parent, length = s.shortestIn(t.found)
		found = append(found, latest...)
		if clearest(latest) == nil || length > before-leastImprovement || parent.Loss <= nearlyExact {
			break
		}
	}
	return s.scoutWave(ctx, w, t, found)
}

// firstParent returns the shortest description and its length. At times, and at first, it takes the shortest
// that has no wave, since wrong waves that fit well would spoil the right one.
func (s *Search) firstParent(t *task) (*member, float64) {
	isWave := func(n form.Node) bool { return n.Op == tree.Sin || n.Op == tree.Cos }
	plain := slices.DeleteFunc(slices.Clone(t.found.Members), func(m member) bool { return slices.ContainsFunc(m.Form, isWave) })
	if generation := s.status.Generations; (generation+generation/prewhiteningGap)%2 == 0 || len(plain) == 0 {
		return s.shortestIn(t.found)
	}
	return s.shortestIn(&population{Members: plain})
}

func (s *Search) huntWaves(ctx context.Context, w *worker, t *task) error {
	parent, _ := s.shortestIn(t.found)
	if !w.chance(shortestParentChance) {
		parent = t.found.simplerStep(parent, &w.random)
	}
	r, grafts, err := s.graftsOn(ctx, w, t, parent, manyRows)
	if err != nil {
		return err
	}
	g, isWavy := mostWavy(grafts)
	if isWavy = isWavy && parent.Loss < stalledRatio*s.archive.bestLoss(); !isWavy && t.index%tasksPerGlance != 1 {
		return nil
	}
	r = w.residualOf(r.parent, huntRows)
	if g = w.measured(r, *g); isWavy {
		if g.effort = (spectrum.Effort{Parts: huntParts, IsDeep: true}); s.isAtNoise() {
			g.effort.Parts *= flatFrontEffort
		}
	} else if other := pick(&w.random, nil, w.bySize, w.byMonomial, w.byMonomial); other != nil {
		g = other(r)
	}
	found := w.sight(ctx, r, []*graft{g})
	if err := s.fitAndConfirm(ctx, w, t); err != nil {
		return err
	}
	return s.scoutWave(ctx, w, t, found)
}

// simplerStep draws a step of the front that is no more complex than a member.
func (p *population) simplerStep(than *member, r *random) *member {
	steps := []*member{than}
	for i := range p.Members {
		if m := &p.Members[i]; p.isStep(m) && m.Cell.Complexity < than.Cell.Complexity {
			steps = append(steps, m)
		}
	}
	return pick(r, steps...)
}

// beginWaves moves a worker to the archive, with a pool of the variables in use and some others.
func (s *Search) beginWaves(w *worker, t *task) {
	w.moveTo(&w.view.archival, t.found)
	w.pool, w.motifs = append(w.pool[:0], s.bestVariables...), nil
	for _, k := range problem.Draw(len(w.varying), 2*waveVariables, w.below) {
		w.pool = append(w.pool, w.varying[k])
	}
	w.pool = w.distinctMeasurements(w.pool, waveVariables)
}

// graftsOn returns a parent's residual on the archive's first rows, and some grafts, the plainest first.
func (s *Search) graftsOn(ctx context.Context, w *worker, t *task, m *member, rows int) (*residual, []*graft, error) {
	s.beginWaves(w, t)
	parent := w.Unpack(m.Form)
	if err := s.steady(ctx, w, parent); err != nil {
		return nil, nil, err
	}
	r := w.residualOf(parent, rows)
	return r, w.chooseGrafts(r), nil
}

// distinctMeasurements returns up to so many of some variables, without repeats. It leaves out those with only two
// values, unless there are no others.
func (b *breeder) distinctMeasurements(variables []int, most int) (kept []int) {
	box := b.problem.Box()
	for _, j := range variables {
		if !box[j].IsBinary && !slices.Contains(kept, j) && len(kept) < most {
			kept = append(kept, j)
		}
	}
	if kept == nil {
		return variables[:1]
	}
	return kept
}

// A sighting is a wave that has been found, with its envelope and the children that hold it.
type sighting struct {
	wave, envelope form.Packed
	children       []form.Packed
	evidence       float64
	isClear        bool
}

// clearest returns the sighting with the most evidence of those that are worth following up, or nil.
func clearest(all []sighting) (best *sighting) {
	for i := range all {
		if all[i].isClear && (best == nil || all[i].evidence > best.evidence) {
			best = &all[i]
		}
	}
	return best
}

// sight finds the wave of each graft, and offers its children.
func (w *worker) sight(ctx context.Context, r *residual, grafts []*graft) (all []sighting) {
	atoms, factors := w.atomsOf(r)
	finder := spectrum.NewFinder(ctx, atoms, rand.New(&w.stream))
	finder.Pool = w.threads
	for _, g := range grafts {
		wave, ok := finder.Find(g.signal, g.effort)
		if !ok {
			continue
		}
		sine := w.sineOf(wave, factors)
		found := sighting{
			wave: form.Pack(nil, form.SumOf(w.TermOf(sine))), envelope: form.Pack(nil, form.SumOf(g.envelope)),
			evidence: wave.Evidence, isClear: wave.IsClear,
		}
		for k, child := range w.childrenOf(r, g, sine) {
			if found.children = append(found.children, form.Pack(nil, child)); k == 0 || wave.IsClear {
				w.offer(child)
			}
		}
		all = append(all, found)
	}
	return all
}

// atomsOf returns what a phase may be built of, with the factor of each.
func (is *island) atomsOf(r *residual) (atoms []spectrum.Atom, factors []*form.Factor) {
	add := func(f *form.Factor, variable int) {
		atom, s := spectrum.PlainAtom(nil, variable, len(is.pool)), form.SumOf(is.TermOf(is.CloneFactor(f)))
		if f.IsVariable() && f.Power == 1 {
			atom.Values = r.columns[f.Var]
		} else if form.Measure(s, is.ops).Needs&^is.ops == 0 {
			atom.Values, atom.Nats, atom.IsPlain = is.valuesOf(s, r.columns), atom.Nats+functionNats, false
		}
		if atom.Values != nil && !floats.HasNaN(atom.Values) {
			atoms, factors = append(atoms, atom), append(factors, f)
		}
	}
	for _, j := range is.pool {
		add(is.Variable(j), j)
		if add(is.Variable(j).To(-1, false), j); is.signs[j] != form.AnySign {
			add(is.Variable(j).To(0.5, false), j)
			add(is.Call(tree.Log, form.SumOf(is.variableTerm(j))), j)
		}
	}
	// A harmonic has the phase of a wave that the parent holds already.
	is.root = r.parent
	is.sites.Collect(&is.root)
	for k, site := range is.sites.Sums[1:min(len(is.sites.Sums), 1+innerAtoms)] {
		inner := is.Clone(*site.Sum)
		if constant := inner.Constant(); constant != nil {
			inner.Remove(constant)
		}
		if only := inner.Only(); only == nil || only.Only() == nil || !only.First.IsVariable() {
			add(is.bracket(inner), -1-k)
		}
	}
	return atoms, factors
}

// sineOf returns a wave as a sine, or as a cosine if the operators have no sine.
func (b *breeder) sineOf(wave spectrum.Wave, atoms []*form.Factor) *form.Factor {
	sine := b.Call(tree.Sin, form.SumOf(b.Free(wave.Phase)))
	if !b.ops.Has(tree.Sin) {
		sine.Op, sine.Arg.First.Coef = tree.Cos, wave.Phase-math.Pi/2
	}
	for k, part := range wave.Parts {
		t := b.Free(wave.Rates[k])
		for _, atom := range part {
			t.Times(b.CloneFactor(atoms[atom]))
		}
		sine.Arg.Add(t)
	}
	return sine
}

// childrenOf returns the child of a graft, with the amplitude that fits the residual, and then some of other shapes.
// A wave in one variable often dies away, and one with harmonics is often a power of 1 + m*sin(u).
func (is *island) childrenOf(r *residual, g *graft, sine *form.Factor) (children []form.Sum) {
	const depth = 0.5 // the m that a fit starts from
	changes := is.valuesOf(form.SumOf(is.TermOf(is.CloneFactor(sine))), r.columns)
	floats.Mul(changes, g.gains)
	amplitude := floats.Dot(changes, r.misses) / floats.Dot(changes, changes)
	if !isUsable(math.Abs(amplitude)) {
		return nil
	}
	wave := func(coef float64) *form.Term { return is.Free(coef).Times(is.CloneFactor(sine)) }
	add := func(part *form.Term, offset float64) {
		if g.level == sumLevel {
			part = is.TermOf(is.Group(part, is.Free(g.mean+offset)))
		}
		children = append(children, is.grafted(r.parent, g, part))
	}
	add(wave(amplitude), 0)
	if variables := variablesOf(nil, form.Pack(nil, sine.Arg)); len(variables) == 1 && is.ops.Has(tree.Exp) {
		decay := is.Free(-faintCoef / is.variables[variables[0]].rms).Times(is.Variable(variables[0]))
		add(wave(amplitude).Times(is.Call(tree.Exp, form.SumOf(decay))), 0)
	}
	for _, power := range []float64{2, -1} {
		if size := math.Copysign(amplitude/(power*depth), g.mean); g.level == sumLevel {
			add(is.Free(size).Times(is.Group(is.Fixed(1), wave(amplitude/(power*size))).To(power, false)), -size)
		}
	}
	return children
}

// scoutWave runs a scout whose motif is the clearest of some waves. A wrong parent may show the right wave, and the rest
// of the law is then as easy to find as if the wave were a variable.
func (s *Search) scoutWave(ctx context.Context, w *worker, t *task, all []sighting) error {
	found := clearest(all)
	if found == nil || t.found.bestLoss() <= nearlyExact || w.off.has(waveScoutMove) {
		return ctx.Err()
	}
	s.choosePool(w, t)
	w.motifs = []form.Packed{found.wave}
	w.rows.fill(s.problem, &w.view.columns, drawRows(s.problem, &w.random, s.someGroup(&w.random), waveScoutRows))
	w.rows.weighByEnvelope(w.valuesOf(w.Unpack(found.envelope), w.rows.rows.Variables))
	return w.counted(waveScoutMove, func() error {
		return s.runScout(ctx, w, t, scoutKind{starts: found.children}, s.scoutBudget(w.uniform()), scoutSizes.high)
	})
}
