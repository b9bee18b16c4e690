package problems

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/ga/internal/formula"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// own is a definition that is checked and compiled. Its program reads a row: the
// genes, and then the outputs of any function or command.
type own struct {
	Definition
	*genome
	constants, outputs, models []*symbol
	program                    *formula.Program
	labels                     []string // of the slacks
	hash                       string

	goal      float64
	reference []float64
}

func (o *own) compile(s *symbols) error {
	for i, sym := range o.outputs {
		sym.place = o.length + i
	}
	b := formula.NewBuilder()
	scope := s.scope(b)
	var objectives []*formula.Value
	for _, objective := range o.Objectives {
		value, err := b.Objective(objective.Expression, scope)
		if err != nil {
			return errorIn(objective.flag(), objective.Expression, err)
		}
		if objective.Maximize {
			value = formula.Apply(tree.Neg, value)
		}
		objectives = append(objectives, value)
	}
	for _, constraint := range o.Constraints {
		labels, err := b.Constrain(constraint, scope, o.Tolerance)
		if err != nil {
			return errorIn("--constraint", constraint, err)
		}
		o.labels = append(o.labels, labels...)
	}
	for _, m := range o.models {
		s.valueOf(m, b)
	}
	o.program = b.Finish(objectives)
	return nil
}

func (o *own) problem(arithmetic run.Math) (*genetic.Problem, error) {
	if !o.isBinary {
		return o.problemOf(genetic.Reals, arithmetic)
	}
	p, err := o.problemOf(genetic.Bits, arithmetic)
	if err == nil {
		p.AsReals = func() *genetic.Problem {
			reals, _ := o.problemOf(genetic.Reals, arithmetic) // Any arithmetic holds 0 and 1.
			return reals
		}
	}
	return p, err
}

func (o *own) problemOf(kind genetic.Kind, arithmetic run.Math) (*genetic.Problem, error) {
	p := &genetic.Problem{Kind: kind, Math: arithmetic, Maximize: o.Objectives[0].Maximize, Goal: o.goal}
	p.Reference = slices.Clone(o.reference)
	if err := o.shape(p); err != nil {
		return nil, err
	}
	for i := 0; i < len(o.Objectives) && len(o.Objectives) > 1; i++ {
		p.Maximized = append(p.Maximized, o.Objectives[i].Maximize)
	}
	recall := func([]float64) []float64 { return []float64{} }
	switch {
	case o.Function != nil:
		recall = o.serveFunction(p)
	case o.Command != nil:
		recall = o.serveCommand(p)
	case kind == genetic.Bits:
		o.program.OfBits().Serve(p)
	default:
		o.program.Serve(p)
	}
	p.Solution = o.newSolution(p, recall)
	return p, nil
}

// newSolution returns a problem's Solution function. recall gives a point's outputs, or nil if the point failed.
func (o *own) newSolution(p *genetic.Problem, recall func([]float64) []float64) func(genetic.Genome) genetic.Solution {
	machine, row := o.program.NewExact(), make([]float64, o.length+len(o.outputs))
	return func(g genetic.Genome) genetic.Solution {
		widen(row, p, g)
		s := genetic.Solution{Values: o.decode(nil, row)}
		outputs := recall(s.Values)
		hasFailed := outputs == nil
		if hasFailed {
			outputs = slices.Repeat([]float64{math.NaN()}, len(o.outputs))
		}
		copy(row[o.length:], outputs)
		results, slacks, violation := machine.Explain(genetic.Bytes(row))
		s.Slacks = slacks
		s.Outputs = append(s.Outputs, outputs...)
		for _, m := range o.models {
			s.Outputs = append(s.Outputs, results[m.place])
		}
		objectives := results[len(results)-len(o.Objectives):]
		for i, objective := range o.Objectives {
			if hasFailed {
				objectives[i] = math.NaN()
			} else if objective.Maximize {
				objectives[i] = 0 - objectives[i]
			}
		}
		s.SetScores(objectives, violation)
		return s
	}
}
