package ode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/gp/internal/criterion"
	"github.com/gpreg/gpreg/gp/internal/shooting"
	"github.com/gpreg/gpreg/internal/form"
)

// posterior is the normal approximation to the numbers of a fitted system, group after group. It tells what a
// constraint on them would cost, which is Wald's test, and where the others would then lie.
type posterior struct {
	mean   []float64
	axes   [][]float64 // their outer products add up to the covariance
	groups int
}

func newPosterior(s *shooting.Solution) *posterior {
	p := &posterior{mean: slices.Concat(s.Numbers...), groups: len(s.Numbers)}
	for _, axis := range s.Axes {
		p.axes = append(p.axes, slices.Concat(axis...))
	}
	return p
}

func (p *posterior) clone() *posterior {
	copied := &posterior{mean: slices.Clone(p.mean), groups: p.groups}
	for _, axis := range p.axes {
		copied.axes = append(copied.axes, slices.Clone(axis))
	}
	return copied
}

// constraint says that number a, less number b times a sign, has a value. The sign may be 0.
type constraint struct {
	a, b        int
	sign, value float64
}

func (c constraint) of(numbers []float64) float64 { return numbers[c.a] - c.sign*numbers[c.b] }

func (p *posterior) variance(c constraint) (variance float64) {
	for _, axis := range p.axes {
		variance += c.of(axis) * c.of(axis)
	}
	return variance
}

// cost returns the nats that a constraint loses.
func (p *posterior) cost(c constraint) float64 {
	const rounding = 1e-12 // A constraint that holds already has no variance either.
	gap := c.of(p.mean) - c.value
	if math.Abs(gap) <= rounding*math.Abs(p.mean[c.a]) {
		return 0
	}
	return gap * gap / p.variance(c) / 2
}

// impose conditions the posterior on some constraints, and returns their cost.
func (p *posterior) impose(all ...constraint) (cost float64) {
	for _, c := range all {
		variance, own := p.variance(c), p.cost(c)
		if cost += own; own == 0 || !(variance > 0) {
			continue
		}
		gain := make([]float64, len(p.mean))
		for _, axis := range p.axes {
			floats.AddScaled(gain, c.of(axis)/variance, axis)
		}
		floats.AddScaled(p.mean, c.value-c.of(p.mean), gain)
		for _, axis := range p.axes {
			floats.AddScaled(axis, -c.of(axis), gain)
		}
	}
	return cost
}

// inEveryGroup repeats a constraint on the numbers of the first group.
func (p *posterior) inEveryGroup(c constraint) (all []constraint) {
	for group := range p.groups {
		offset := group * len(p.mean) / p.groups
		all = append(all, constraint{c.a + offset, c.b + offset, c.sign, c.value})
	}
	return all
}

func (p *posterior) costInEveryGroup(c constraint) float64 {
	if p.groups == 1 {
		return p.cost(c)
	}
	return p.clone().impose(p.inEveryGroup(c)...)
}

// edit fixes a number or ties it to another, and saves about so many nats.
type edit struct {
	constraint
	saving float64
}

// edits lists the ways to do without number j.
func (w *worker) edits(l *layout, p *posterior, j int, e criterion.Evidence) (all []edit) {
	// A number that is known only roughly would agree with 1, or with another, by chance.
	const precise, mostCost = 0.1, 3
	at := l.places[slices.IndexFunc(l.places, func(p place) bool { return p.number == j })]
	value, number := p.mean[j], criterion.NumberNats(e.Rows, e.Share)*float64(p.groups)
	fixAt := func(value, saving float64) { all = append(all, edit{constraint{a: j, value: value}, saving}) }
	switch {
	case at.Factor != nil:
		fixAt(math.Round(value), number+criterion.NodeNats)
		fixAt(math.Round(2*value)/2, number-criterion.NodeNats)
		return all
	case at.IsPhase:
		fixAt(math.Round(2*value/math.Pi)*math.Pi/2, number+2*criterion.NodeNats)
		return all
	}
	fixAt(0, number+criterion.NodeNats*float64(1+form.TermSize(at.Term, w.Ops)))
	if p.variance(constraint{a: j}) > precise*precise*value*value {
		return all
	}
	fixAt(math.Copysign(1, value), min(number, mostCost*float64(p.groups)))
	for i, other := range p.mean[:j] {
		tie := constraint{a: j, b: i, sign: math.Copysign(1, value*other)}
		if l.moves[i] == l.moves[j] && p.variance(tie) < precise*precise*value*value {
			all = append(all, edit{tie, min(number, mostCost*float64(p.groups)) - 0.5})
		}
	}
	return all
}

// shortened returns a candidate's system after each of a sequence of edits that Wald's test allows, the best first.
func (w *worker) shortened(c *Candidate) (all []system) {
	l, p := layOut(w.unpack(c.Rates)), newPosterior(&c.Solution)
	n := len(l.numbers)
	done := make([]*constraint, n)
	for {
		var best edit
		most := 0.0
		for j := range n {
			if done[j] != nil {
				continue
			}
			for _, e := range w.edits(l, p, j, c.Evidence) {
				if e.sign != 0 && done[e.b] != nil {
					continue
				} else if gain := e.saving - p.costInEveryGroup(e.constraint); gain > most {
					best, most = e, gain
				}
			}
		}
		if most == 0 {
			return all
		}
		p.impose(p.inEveryGroup(best.constraint)...)
		done[best.a] = &best.constraint
		all = append(all, w.constrained(c.Rates, p.mean[:n], done))
	}
}

// constrained returns a system with some numbers, in which the constraints, each on the number of its index, hold exactly.
func (w *worker) constrained(rates []form.Packed, numbers []float64, constraints []*constraint) system {
	l, numbers := layOut(w.unpack(rates)), slices.Clone(numbers)
	isFixed := make([]bool, len(numbers))
	for j, c := range constraints {
		if c != nil {
			numbers[j], isFixed[j] = c.value+c.sign*numbers[c.b], c.sign == 0 || isFixed[c.b]
		}
	}
	l.set(numbers)
	for _, p := range l.places {
		if isFixed[p.number] {
			fix(p.Parameter)
		}
	}
	return l.system
}

func fix(p form.Parameter) {
	if p.Factor != nil {
		p.Factor.Free = false
	} else {
		p.Term.Free = false
	}
}

// sharing returns which numbers the groups may share, by Wald's test.
func sharing(s *shooting.Solution) (isShared []bool) {
	p, n := newPosterior(s), len(s.Numbers[0])
	for j := range n {
		var equal []constraint
		for group := 1; group < p.groups; group++ {
			equal = append(equal, constraint{a: group*n + j, b: j, sign: 1})
		}
		trial := p.clone()
		isShared = append(isShared, trial.impose(equal...) < float64(len(equal))*criterion.NumberNats(s.Rows, s.Share))
		if isShared[j] {
			p = trial
		}
	}
	return isShared
}
