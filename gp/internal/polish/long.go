package polish

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/curves"
	"github.com/gpreg/gpreg/gp/internal/problem"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// Device is where the rows of a long table go.
type Device struct {
	batch.Evaluator // nil for the CPU
	Math            run.Math
}

// NewLong returns a polisher that fits to every row, however many there are. The problem must have no groups and a
// quadratic loss, and should hold only the features that are needed. inTime is its InTime, and also cuts a fit short.
// The caller must Close it.
func NewLong(inTime context.Context, fitted *problem.Problem, device Device, pool *run.Pool) *Polisher {
	p := New(fitted, device.Math, pool)
	held := *fitted
	held.Features = slices.DeleteFunc(slices.Clone(fitted.Features), func(c problem.Column) bool { return c.Values == nil })
	// The few rows serve only to show how the parts of a formula behave.
	s := *p.exact()
	s.count, s.squares = p.Rows(), float64(p.Rows())*p.Target.Deviation*p.Target.Deviation
	if device.Math != run.Double && !held.IsExtreme() {
		s.arithmetic, s.ridge = run.Fast, singleRidge
	} else if device.Math != run.Double {
		device.Evaluator = nil
	}

	rows := p.HeldRows()
	var loaded batch.Sample
	if device.Evaluator != nil {
		loaded, _ = device.Load(rows) // If a card has failed or is full, the CPU serves.
	}
	if loaded == nil {
		loaded, _ = rpn.NewEvaluator(s.arithmetic, pool).Load(rows)
	}
	s.Sample = timedSample{loaded, inTime}
	p.InTime, p.long = inTime, &s
	return p
}

// Close frees the rows of a polisher from NewLong.
func (p *Polisher) Close() { p.long.Release() }

// Loosen frees the numbers of a form that the polish will free, given about the loss that it leaves.
func Loosen(p *problem.Problem, s *form.Sum, loss float64) {
	w := worker{Polisher: &Polisher{Problem: p}}
	w.freeCoefs(s, w.isLoose(*s, loss))
}

// timedSample is a sample whose fits fail once time is up.
type timedSample struct {
	batch.Sample
	inTime context.Context
}

func (s timedSample) Fit(_ context.Context, fits *batch.Fits) error {
	return s.Sample.Fit(s.inTime, fits)
}

// Losses returns the share of the variance that each of some formulas leaves on the rows of a polisher from NewLong.
func (p *Polisher) Losses(ctx context.Context, formulas []tree.Tree) ([]float64, error) {
	var compiler rpn.Compiler
	var programs batch.Programs
	for _, t := range formulas {
		t = slices.Clone(p.Definitions.Expand(t))
		for i, node := range t {
			if node.Op == tree.Var && p.slots != nil {
				t[i].Index = p.slots[node.Index]
			}
		}
		compiler.Append(&programs, t)
	}
	scores, losses := make([]batch.Score, len(formulas)), make([]float64, len(formulas))
	err := p.long.Loss(ctx, &programs, batch.Unscaled, scores)
	for i, score := range scores {
		losses[i] = score.Loss / math.Pow(p.RMSE(1), 2)
	}
	return losses, err
}

// surrogate returns a few rows whose target is a curve's form as fitted to all the rows of a long table. A fit of the
// curve to those finds its parameters, which a form does not keep apart.
func (p *Polisher) surrogate(curve curves.Fitted) *sample {
	w := p.newWorker()
	defer p.workers.Put(w)
	w.sample = p.long
	few, fitted := *p.long, w.fit(w.FromTree(curve.Tree))
	if fitted.isUnfit() {
		return nil
	}
	few.rows.Target = p.compute(fitted.sum.Tree(), few.rows, few.rows.Len())
	few.squares, few.floor = p.exact().squares, fitted.loss
	return &few
}
