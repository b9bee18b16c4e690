package guided

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/spectrum"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/tree"
)

const (
	waveVariables, innerAtoms = 8, 4 // the most variables, and inner sums of the parent, of which phases are built
	functionNats              = 2.5  // the price of a reciprocal, a root, a logarithm or an inner sum in a phase
)

// A detection is a wave that has been found, with its envelope and the children that hold it.
type detection struct {
	wave, envelope form.Packed
	children       []form.Packed
	evidence       float64
	isClear        bool
}

// clearest returns the detection with the most evidence of those that are worth following up, or nil.
func clearest(all []detection) (best *detection) {
	for i := range all {
		if all[i].isClear && (best == nil || all[i].evidence > best.evidence) {
			best = &all[i]
		}
	}
	return best
}

// detect finds the wave of each graft, and offers its children.
func (w *worker) detect(ctx context.Context, r *residual, grafts []*graft) (all []detection) {
	atoms, factors := w.atomsOf(r)
	finder := spectrum.NewFinder(ctx, atoms, rand.New(&w.stream))
	finder.Pool = w.threads
	for _, g := range grafts {
		wave, ok := finder.Find(g.signal, g.effort)
		if !ok {
			continue
		}
		sine := w.sineOf(wave, factors)
		found := detection{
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
	is.listSites(r.parent)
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
	amplitude := floats.Dot(changes, r.errors) / floats.Dot(changes, changes)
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
