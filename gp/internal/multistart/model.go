package multistart

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// model is a tree with parameters, compiled for the evaluator, and its rows.
type model struct {
	*scratch
	tree   tree.Tree // over the variables of rows
	rows   batch.Rows
	count  int
	linear set

	centred tree.Tree
	shifts  []shift
	descent program
}

// scratch is the memory that one fit hands on to the next.
type scratch struct {
	evaluator, rough batch.Evaluator // in float64 and in float32
	compiler         rpn.Compiler
	fits             batch.Fits
}

var scratches = sync.Pool{New: func() any {
	return &scratch{
		evaluator: rpn.NewEvaluator(run.Double, run.NewPool(1)), rough: rpn.NewEvaluator(run.Fast, run.NewPool(1)),
	}
}}

// program is one way to fit a model.
type program struct {
	batch.Programs
	task  batch.FitTask
	order []int // the parameter that each of its first constants is
}

// candidate is a value for each parameter, and the error that they gave.
type candidate struct {
	values []float64
	error  float64
}

// newModel returns nil if t has no parameter, a gap among them, or too many to fit. The caller releases the model.
func newModel(t tree.Tree, rows batch.Rows) *model {
	count := len(t.Parameters())
	if count == 0 || count > batch.MaxFree || parametersOf(t) != 1<<count-1 || rows.Len() == 0 {
		return nil
	}
	m := &model{scratch: scratches.Get().(*scratch), count: count}
	m.tree, m.rows = narrowed(t, rows)
	m.centred = m.tree
	if centre := farCentre(m.rows); centre != nil {
		m.centred, m.shifts = centred(m.tree, centre)
	}
	// Each term may repeat most of the tree, and a program's length is limited.
	if len(m.centred)*count <= tree.MaxNodes {
		m.linear = linearParameters(m.centred, count)
	}
	m.descent = m.compile(m.centred, separable(m.centred, m.linear))
	return m
}

func (m *model) release() { scratches.Put(m.scratch) }

// compile returns the program for variable projection, which solves for some parameters and descends in the others.
func (m *model) compile(t tree.Tree, solved set) (p program) {
	for j := range m.count {
		if solved.has(j) {
			p.order = append(p.order, j)
		}
	}
	p.task = batch.FitTask{Bar: float32(math.Inf(1)), Linear: uint16(len(p.order)), Free: uint16(m.count)}
	for j := range m.count {
		if !solved.has(j) {
			p.order = append(p.order, j)
		}
	}
	first := len(m.rows.Variables)
	named := func(t tree.Tree) tree.Tree { return Freeing(t, p.order).ParametersToVariables(first) }
	terms, rest := split(t, solved)
	for i := range terms {
		terms[i] = named(terms[i])
	}
	m.compiler.AppendTerms(&p.Programs, terms, named(rest), first, make([]float64, m.count))
	return p
}

// byRatio returns p with some parameters moving by ratios, which keeps their signs and suits scales.
func (p program) byRatio(parameters set) program {
	for k, j := range p.order {
		if parameters.has(j) {
			p.task.ByRatio |= 1 << k
		}
	}
	return p
}

// scales returns the parameters that are not linear, and are only ever multiplied or divided by.
func (m *model) scales() set {
	others := argumentsOf(m.tree, func(op tree.Op) bool { return op != tree.Mul && op != tree.Div })
	return m.nonlinear() &^ others
}

func (m *model) nonlinear() set { return parametersOf(m.tree) &^ m.linear }

// argumentsOf returns the parameters that, apart from a sign, are whole arguments of some operators.
func argumentsOf(t tree.Tree, isCounted func(tree.Op) bool) (parameters set) {
	for i, node := range t {
		if node.Op == tree.Neg || !isCounted(node.Op) {
			continue
		}
		first, second := t.Subtree(i).Args()
		for _, argument := range []tree.Tree{first, second} {
			if argument.Size() == 1 {
				parameters |= parametersOf(argument)
			}
		}
	}
	return parameters
}

func (m *model) load(rows batch.Rows) batch.Sample {
	sample, _ := m.evaluator.Load(rows) // Only a card can refuse rows.
	return sample
}

// loadRoughly loads rows in float32 for the vector code, if they suit it. The errors compare only with each other.
func (m *model) loadRoughly(rows batch.Rows) batch.Sample {
	if !suitsFloat32(rows) {
		return m.load(rows)
	}
	if rows.Weights != nil {
		rows.Weights = floats.ScaleTo(make([]float64, rows.Len()), 1/floats.Max(rows.Weights), rows.Weights)
	}
	sample, _ := m.rough.Load(rows)
	return sample
}

// fit improves each candidate in place. A candidate that ctx leaves no time for gets an infinite error.
func (m *model) fit(ctx context.Context, sample batch.Sample, p program, effort batch.Effort, candidates []candidate) {
	fits := &m.fits
	fits.Reset()
	fits.Effort, fits.Code = effort, append(fits.Code, p.Code...)
	values := make([]float64, m.count)
	for i, c := range candidates {
		at := p.List[0]
		at.Constants = uint32(len(fits.Constants))
		fits.List, fits.Constants = append(fits.List, at), append(fits.Constants, p.Constants...)
		copy(values, c.values)
		toCentred(values, m.shifts)
		for k, j := range p.order {
			fits.Constants[int(at.Constants)+k] = values[j]
		}
		fits.Add(p.task)
		fits.Errors[i] = math.Inf(1)
	}
	_ = sample.Fit(ctx, fits) // It fails only when ctx ends.
	for i := range candidates {
		c := &candidates[i]
		if c.error = fits.Errors[i]; c.error < math.Inf(1) {
			_, constants := fits.At(i)
			for k, j := range p.order {
				c.values[j] = constants[k]
			}
			fromCentred(c.values, m.shifts)
		}
	}
}

// normals returns the lower triangle of J'J at some values, by the tree's own parameters or the centred ones.
// It is nil where the tree has no value, and lasts until the next fit.
func (m *model) normals(sample batch.Sample, t tree.Tree, shifts []shift, values []float64) []float64 {
	plain, at := *m, []candidate{{values: slices.Clone(values)}}
	plain.shifts = shifts
	if plain.fit(context.Background(), sample, m.compile(t, 0), batch.Effort{}, at); math.IsInf(at[0].error, 1) {
		return nil
	}
	return m.fits.Normals
}
