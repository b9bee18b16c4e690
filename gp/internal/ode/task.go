package ode

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// worker runs one task, which is a local search from one system. It only reads the search.
type worker struct {
	*Search
	*form.Arena
	ctx      context.Context
	random   *rand.Rand
	evidence criterion.Evidence // of the system in hand, by which new numbers are priced

	found        []*Candidate
	tried        map[uint64]bool
	evaluations  int64
	err          error
	isRestarting bool
	isFine       bool // as in shooting.Effort
}

func (w *worker) chance(p float64) bool { return w.random.Float64() < p }

// sample returns up to so many of some items.
func (w *worker) sample(items []int, most int) []int {
	items = slices.Clone(items)
	for len(items) > most {
		at := w.random.IntN(len(items))
		items = slices.Delete(items, at, at+1)
	}
	return items
}

// child is a system that has been screened, or is about to be.
type child struct {
	*layout
	measures measures
	key      uint64
	// These are relative to the parent's.
	length, price float64
}

// hope is a length that discounts a child's misfit, most of which may vanish once the path can move.
func (c *child) hope() float64 { return c.price + 3*math.Log1p(max(c.length-c.price, 0)) }

// newChild simplifies a system. It returns nil if that is not allowed.
func (w *worker) newChild(s system) *child {
	for k := range s {
		s[k] = w.expanded(s[k])
	}
	l := layOut(s)
	m, isAllowed := w.measure(l, nil)
	if !isAllowed || slices.ContainsFunc(l.numbers, func(x float64) bool { return x-x != 0 }) {
		return nil
	}
	return &child{layout: l, measures: m, key: l.key()}
}

// with returns a copy of a system in which equation k has another rate.
func (w *worker) with(s system, k int, rate form.Sum) system {
	s = w.clone(s)
	s[k] = rate
	return s
}

// isNew is true of a system that has not been fitted. One that has gets another chance now and then, from other starts.
func (w *worker) isNew(key uint64) bool {
	return !w.tried[key] && (!w.Fitted[key] || w.isFine || w.chance(retryChance))
}

// screen fits the numbers of some systems around one path, and returns them with the shortest first. Their lengths are
// relative to that of the parent.
func (w *worker) screen(table *shooting.Table, e *shooting.Estimate, parent system, systems []system) (children []*child) {
	const margin = 20
	base := &child{layout: layOut(w.clone(parent))}
	base.measures, _ = w.measure(base.layout, nil)
	parentKey, isRestart := run.Mix(base.layout.key()), len(base.numbers) == 0 && w.isRestarting
	for _, s := range systems {
		c := w.newChild(s)
		if c == nil || slices.ContainsFunc(children, func(other *child) bool { return other.key == c.key }) {
			continue
		}
		if isRestart || w.isNew(c.key) && w.isNew(c.key+parentKey) {
			children = append(children, c)
		}
	}
	shots := make([]dynamics.Shot, len(children)+1)
	for i, c := range append([]*child{base}, children...) {
		rates := table.Unfold(c.compile(w.Definitions).Rates)
		shots[i] = dynamics.Shot{Rates: rates, Numbers: slices.Clone(c.numbers), Moves: c.moves, Cutoff: math.Inf(1)}
	}
	reference := table.Reference(e, func(variable int) bool {
		return slices.ContainsFunc(shots, func(s dynamics.Shot) bool {
			return slices.ContainsFunc(s.Rates, func(rate tree.Tree) bool { return rate.Uses(variable) > 0 })
		})
	})
	if w.err = cmp.Or(w.err, w.Shooter.Shoot(w.ctx, reference, shots[:1])); w.err != nil {
		return nil
	}
	price := func(c *child) float64 { return w.length(c.measures, w.evidence) - w.evidence.Nats }
	bar := shots[0].Nats + price(base)
	for i, c := range children {
		c.length, c.price = price(c)-bar, price(c)-bar+shots[0].Nats
		shots[i+1].Cutoff = margin - c.length
	}
	if w.err = w.Shooter.Shoot(w.ctx, reference, shots[1:]); w.err != nil {
		return nil
	}
	w.evaluations += int64(len(children))
	defer func() {
		for _, c := range children[min(len(children), fullFits):] {
			if c.length > margin/2 && c.price > 0 && !isRestart {
				w.tried[c.key+parentKey] = true
			}
		}
	}()
	for i, c := range children {
		c.set(shots[i+1].Numbers)
		c.length += shots[i+1].Nats
	}
	children = slices.DeleteFunc(children, func(c *child) bool { return !(c.length < math.Inf(1)) })
	slices.SortStableFunc(children, func(a, b *child) int { return cmp.Compare(a.length, b.length) })
	return children
}

// fit fits a system to all the runs, from a path and a noise. It may give up on one that is longer than the bar. It
// returns nil if the system has no value.
func (w *worker) fit(c *child, from shooting.Estimate, bar float64) *Candidate {
	from.Numbers = slices.Repeat([][]float64{c.numbers}, w.table.Groups())
	effort := shooting.Effort{Cutoff: bar - w.length(c.measures, w.evidence) + w.evidence.Nats}
	w.tried[c.key] = true
	w.evaluations++
	found := w.solve(w.table, c.layout, make([]bool, len(c.numbers)), from, effort)
	if found != nil && w.table.Groups() > 1 && len(c.numbers) > 0 {
		found = shorter(found, w.share(found))
	}
	if found != nil {
		w.found = append(w.found, found)
	}
	return found
}

// share fits a candidate again, with the numbers that its groups agree on as one.
func (w *worker) share(c *Candidate) *Candidate {
	from, isShared := c.Estimate, sharing(&c.Solution)
	from.Numbers = nil
	for _, own := range c.Numbers {
		own = slices.Clone(own)
		for j := range own {
			if isShared[j] {
				own[j] = c.Numbers[0][j]
			}
		}
		from.Numbers = append(from.Numbers, own)
	}
	return w.solve(w.table, layOut(w.unpack(c.Rates)), isShared, from, shooting.Effort{Cutoff: math.Inf(1)})
}

// solve is shooting.Table.Fit for a layout, whose numbers it sets to those of the first group.
func (w *worker) solve(table *shooting.Table, l *layout, isShared []bool, from shooting.Estimate,
	effort shooting.Effort) *Candidate {
	compiled := l.compile(w.Definitions)
	compiled.IsShared, effort.IsFine = isShared, w.isFine
	solution := table.Fit(w.ctx, compiled, from, effort)
	if !(solution.Nats < math.Inf(1)) {
		return nil
	}
	solution.Numbers = slices.Clone(solution.Numbers)
	solution.Numbers[0] = slices.Clone(solution.Numbers[0])
	l.set(solution.Numbers[0])
	m, isAllowed := w.measure(l, isShared)
	if after := layOut(l.system); !isAllowed || len(after.numbers) != len(l.numbers) {
		return nil
	}
	length := w.length(m, solution.Evidence)
	return &Candidate{Rates: l.pack(), IsShared: isShared, Solution: solution, Length: length, Key: l.key()}
}

// shorter takes nil for no candidate. The first wins a tie.
func shorter(a, b *Candidate) *Candidate {
	if a == nil || b != nil && b.Length < a.Length {
		return b
	}
	return a
}

// refine shortens a candidate by Wald's test, and infers its noise anew.
func (w *worker) refine(c *Candidate) *Candidate {
	const amongBest = 3
	if w.InfersNoise && (c.Length < w.Search.length()+amongBest || w.chance(inferChance)) {
		from := c.Estimate
		from.Noise = w.table.Infer(&c.Path, c.Noise)
		if !slices.EqualFunc(from.Noise, c.Noise, shooting.Noise.WeighsLike) {
			again := w.solve(w.table, layOut(w.unpack(c.Rates)), c.IsShared, from, shooting.Effort{Cutoff: c.Nats})
			if again != nil {
				w.found, c = append(w.found, again), shorter(c, again)
			}
		}
	}
	// The approximation may fail after many edits, and then fewer are tried.
	systems := w.shortened(c)
	for count := len(systems); count > 0; count /= 2 {
		if edited := w.newChild(systems[count-1]); edited != nil && w.isNew(edited.key) {
			if found := w.fit(edited, c.Estimate, c.Length); shorter(c, found) != c {
				return found
			}
		}
	}
	return c
}

// improve tries other rates for equation k, and returns the shortest system that it has met.
func (w *worker) improve(parent *Candidate, k int) *Candidate {
	w.evidence = parent.Evidence
	from := parent.Estimate
	if w.chance(loosenChance) {
		from.Noise = w.table.Loosen(from.Noise, math.Pow(10, -3*w.random.Float64()))
	}
	group := w.random.IntN(w.table.Groups())
	table, e := w.table.InGroup(group, from)
	l := layOut(w.unpack(parent.Rates))
	l.set(e.Numbers[0])

	rates, isAlone := w.borrowed(k), w.goesAlone()
	if isAlone {
		rates = append(rates, w.seekAlone(k)...)
	} else {
		rates = slices.Concat(w.scan(table, l.system, e, k), w.mutants(l.system[k]), rates)
	}
	var systems []system
	for _, rate := range rates {
		systems = append(systems, w.with(l.system, k, rate))
	}
	if len(w.sought) > 1 && !isAlone && w.chance(flowChance) {
		systems = append(systems, w.flows(table, l.system, e, k)...)
	}
	children, fits := w.screen(table, &e, l.system, systems), 0
	for fits < min(fullFits, len(children)) && children[fits].length < reachNats {
		fits++
	}
	// The parent's path favours systems like it, so a simple one gets the benefit of the doubt.
	if rest := children[fits:]; len(rest) > 0 {
		children[fits] = slices.MinFunc(rest, func(a, b *child) int { return cmp.Compare(a.hope(), b.hope()) })
		fits++
	}
	best := parent
	for _, c := range children[:fits] {
		if found := w.fit(c, from, best.Length+reachNats); found != nil && found.Length < best.Length+reachNats {
			best = shorter(best, w.refine(found))
		}
	}
	return best
}

// borrowed returns some rates for equation k from other systems of the archive, and from the search on the rates.
func (w *worker) borrowed(k int) (rates []form.Sum) {
	for i := 0; i < 2 && len(w.Archive) > 0; i++ {
		rates = append(rates, w.Unpack(w.Archive[w.random.IntN(len(w.Archive))].Rates[k]))
	}
	for i := 0; i < 2 && len(w.proposals[k]) > 0; i++ {
		rates = append(rates, w.FromTree(w.proposals[k][w.random.IntN(len(w.proposals[k]))]))
	}
	return rates
}

// climber is a local search that goes on from step to step.
type climber struct {
	At       *Candidate // or nil
	Equation int        // the next to be changed, among those that are sought
	Failures int        // changes since the last gain
}

// climb changes one equation of a climber's system. One that has stalled begins again.
func (w *worker) climb(c climber, usesProposals bool) climber {
	if c.At == nil || c.Failures > len(w.sought) {
		return climber{At: w.restart(usesProposals), Equation: w.random.IntN(len(w.sought))}
	}
	next := climber{w.improve(c.At, w.sought[c.Equation]), (c.Equation + 1) % len(w.sought), c.Failures + 1}
	if next.At.Length < c.At.Length-1 {
		next.Failures = 0
	}
	return next
}

// climbFor returns the shortest system that a new climber meets in so many steps, or nil.
func (w *worker) climbFor(steps int, usesProposals bool) (best *Candidate) {
	var c climber
	for range steps {
		c = w.climb(c, usesProposals)
		best = shorter(best, c.At)
	}
	return best
}

// empty returns the system whose rates are 0, but for those that are hidden states.
func (w *worker) empty() system {
	s := make(system, len(w.States))
	for k, state := range w.States {
		if state.Rate > 0 {
			s[k] = form.SumOf(w.TermOf(w.Variable(w.States[state.Rate].Variable)))
		}
	}
	return s
}

// restart chooses each rate by itself along the smoothed rows, and fits them together. Small disturbances make that a
// regression on integrals over long stretches, and large ones a regression on the steps from row to row.
func (w *worker) restart(usesProposals bool) *Candidate {
	from := w.first
	w.isRestarting = true
	from.Noise = slices.Clone(from.Noise)
	for k := range from.Noise {
		from.Noise[k].Diffusion *= math.Pow(10, -2*w.random.Float64())
	}
	table, e := w.table.InGroup(w.random.IntN(w.table.Groups()), from)
	empty, chosen, isAlone := w.empty(), w.empty(), w.goesAlone()
	for _, k := range w.sought {
		var rates []form.Sum
		if isAlone {
			if rates = w.seekAlone(k); rates != nil {
				chosen[k] = rates[0]
			}
			continue
		}
		for i := 0; i < len(w.proposals[k]) && usesProposals; i++ {
			rates = append(rates, w.FromTree(w.proposals[k][i]))
		}
		var systems []system
		for _, rate := range append(rates, w.scan(table, empty, e, k)...) {
			systems = append(systems, w.with(empty, k, rate))
		}
		if children := w.screen(table, &e, empty, systems); len(children) > 0 {
			chosen[k] = children[min(int(w.random.ExpFloat64()), len(children)-1)].system[k]
		}
	}
	w.isRestarting = false
	c := w.newChild(chosen)
	if c == nil || w.err != nil {
		return nil
	}
	if found := w.fit(c, from, math.Inf(1)); found != nil {
		w.evidence = found.Evidence
		return w.refine(found)
	}
	return nil
}
