package ode

import (
	"math"

	"github.com/gpreg/gpreg/internal/form"
)

// mutations change a factor of a rate in ways that no scan offers. They report whether they apply to it.
var mutations = []func(w *worker, site form.Site) bool{
	(*worker).freePower,
	(*worker).stepPower,
	(*worker).widenArgument,
	(*worker).divideTerm,
	(*worker).shiftVariable,
	(*worker).redrawNumber,
	func(w *worker, site form.Site) bool { return w.MultiplyOut(site) },
}

func (w *worker) mutants(rate form.Sum) (all []form.Sum) {
	var sites form.Sites
	for try := 0; try < 3*mutants && len(all) < mutants && len(w.plain) > 0; try++ {
		child := w.Clone(rate)
		if sites.Collect(&child); len(sites.Factors) == 0 {
			break
		}
		if mutations[w.random.IntN(len(mutations))](w, sites.Factors[w.random.IntN(len(sites.Factors))]) {
			all = append(all, child)
		}
	}
	return all
}

// nearly returns a number close to x that is tied to no other.
func (w *worker) nearly(x float64) float64 { return x * (1 + 0.01*w.random.NormFloat64()) }

func (w *worker) freePower(site form.Site) bool {
	f := site.Factor
	if f.Free || f.IsVariable() && w.ranges[f.Var].low <= 0 || f.IsWave() {
		return false
	}
	f.To(w.nearly(f.Power), true)
	return true
}

func (w *worker) stepPower(site form.Site) bool {
	site.Factor.To(math.Round(site.Factor.Power)+float64(2*w.random.IntN(2)-1), false)
	return true
}

// widenArgument frees the coefficients inside a function, or adds a term there.
func (w *worker) widenArgument(site form.Site) bool {
	f := site.Factor
	if f.IsVariable() || f.IsChoice() {
		return false
	}
	if only := f.Arg.Only(); only != nil && !only.Free && w.chance(0.5) {
		only.Coef, only.Free = w.nearly(only.Coef), true
		return true
	}
	added := w.Free(0.3 * w.random.NormFloat64())
	if constant := f.Arg.Constant(); constant != nil || w.chance(0.5) {
		x := w.plain[w.random.IntN(len(w.plain))]
		if added.Times(w.Variable(x)).Coef /= w.ranges[x].size(); constant != nil {
			added.Coef *= constant.Coef
		}
	}
	f.Arg.Add(added)
	return true
}

// divideTerm makes a term saturate in a variable.
func (w *worker) divideTerm(site form.Site) bool {
	x := w.plain[w.random.IntN(len(w.plain))]
	if site.Factor.IsVariable() && w.chance(0.7) {
		x = int(site.Factor.Var)
	}
	order := float64(1 + w.random.IntN(2))
	half := math.Pow(w.ranges[x].size()*math.Exp(w.random.NormFloat64()-1), order)
	site.Term.Times(w.Group(w.Free(half), w.TermOf(w.power(x, order))).To(-1, false)).Scale(2*half, true)
	return true
}

func (w *worker) shiftVariable(site form.Site) bool {
	f := site.Factor
	if !f.IsVariable() || f.Power == 1 && site.Term.Len() == 1 {
		return false
	}
	shifted := w.Group(w.TermOf(w.Variable(int(f.Var))), w.Free(0.2*w.random.NormFloat64()*w.ranges[f.Var].width()))
	f.Become(shifted.To(f.Power, f.Free))
	return true
}

// redrawNumber gives the fit of an inner number another start.
func (w *worker) redrawNumber(site form.Site) bool {
	for _, t := range termsOf(site.Factor.Arg) {
		if t.Free && w.chance(0.7) {
			t.Coef *= math.Exp(1.5 * w.random.NormFloat64())
			return true
		}
	}
	return false
}
