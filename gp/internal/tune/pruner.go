package tune

import (
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/normal"
)

// Pruner fixes free numbers by the Optimal Brain Surgeon rule. In the linearised
// model, fixing number a at t adds (value - t)^2 / C[a][a] to the squared error
// once the others have adjusted, where C is the inverse of J'J. One inversion
// prices every such move, so many can be made for the cost of one refit.
type Pruner struct {
	parameters []form.Parameter
	task       batch.FitTask
	open       uint32 // a bit for each number that is still free
	error      float64
	changed    bool

	covariance, factor normal.Matrix
}

// Begin takes form i of a fitter, after Apply. The error counts as at least floor.
// ridge is the relative error of J'J.
func (s *Pruner) Begin(f *Fitter, i int, floor, ridge float64) {
	s.parameters, s.task, s.error, s.changed = f.parametersOf(i), f.Tasks[i], max(f.Errors[i], floor), false
	n := len(s.parameters)
	s.covariance.Unpack(f.Normals[s.task.Normal:], n)
	s.factor.Factor(&s.covariance, 0, n, ridge, 0)
	s.factor.Invert(&s.covariance, n)
	s.open = 0
	for a, p := range s.parameters {
		if s.variance(a) > 0 {
			s.open |= 1 << a
		} else if p.Factor != nil && form.IsWhole(2*p.Factor.Power) {
			p.Factor.Free, s.changed = false, true // its base is not positive, so it cannot move
		}
	}
}

// Error returns the squared error that the linear model predicts for the form as it now stands.
func (s *Pruner) Error() float64 { return s.error }

func (s *Pruner) variance(a int) float64 { return s.covariance.Row(a)[a] }
func (s *Pruner) isOpen(a int) bool      { return s.open>>a&1 != 0 }
func (s *Pruner) isOuter(a int) bool     { return a < int(s.task.Linear) }
func (s *Pruner) byRatio(a int) bool     { return s.task.ByRatio>>a&1 != 0 }

// growth returns the share by which the error grows if number a is fixed at target.
func (s *Pruner) growth(a int, target float64) float64 {
	gap := *s.parameters[a].Value() - target
	return gap * gap / (s.variance(a) * s.error)
}

// fix holds number a at target, lets the others make up for it, and conditions the
// covariance on it.
func (s *Pruner) fix(a int, target float64) {
	p, link := s.parameters[a], s.covariance.Row(a)[:len(s.parameters)]
	pull := (target - *p.Value()) / link[a]
	s.error *= 1 + s.growth(a, target)
	s.open &^= 1 << a
	for b, other := range s.parameters {
		if !s.isOpen(b) {
			continue
		}
		*other.Value() = batch.Stepped(*other.Value(), pull*link[b], s.byRatio(b))
		row, share := s.covariance.Row(b), link[b]/link[a]
		for c, x := range link {
			row[c] -= share * x
		}
		if !(row[b] > 0) {
			s.open &^= 1 << b
		}
	}
	*p.Value(), s.changed = target, true
	if p.Factor != nil {
		p.Factor.Free = false
	} else {
		p.Term.Free = false
	}
}
