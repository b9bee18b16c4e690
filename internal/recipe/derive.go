package recipe

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// computation is a derived column or a condition. It remembers the rows that its lags need.
type computation struct {
	grammar.Expression
	variables []Variable
	windows   map[int]*window // by step
}

// program is a recipe with its expressions parsed.
type program struct {
	*Recipe
	derived map[string]*computation
	where   *computation
}

func (r *Recipe) compile() (*program, error) {
	p, variables := &program{Recipe: r, derived: map[string]*computation{}}, slices.Clip(r.Inputs)
	var err error
	for _, d := range r.Derive {
		if slices.ContainsFunc(variables, func(v Variable) bool { return v.Name == d.Name || v.Column == d.Name }) {
			return nil, fmt.Errorf("--derive: there is already a column %s; choose another name", d.Name)
		}
		if p.derived[d.Name], err = r.newComputation(d.Formula, variables); err != nil {
			return nil, fmt.Errorf("--derive %s=%.60q: %w", d.Name, d.Formula, err)
		}
		variables = append(variables, Variable{Name: d.Name, Column: d.Name})
	}
	if r.Where != "" {
		if p.where, err = r.newComputation(r.Where, variables); err != nil {
			return nil, fmt.Errorf("--where %.60q: %w", r.Where, err)
		}
	}
	return p, nil
}

// Names returns the names of variables.
func Names(variables []Variable) []string {
	names := make([]string, len(variables))
	for i, v := range variables {
		names[i] = v.Name
	}
	return names
}

func (r *Recipe) newComputation(text string, variables []Variable) (*computation, error) {
	parsed, err := grammar.ParseExpression(text, Names(variables))
	if err != nil {
		return nil, err
	}
	c := &computation{Expression: parsed, variables: variables, windows: map[int]*window{}}
	numeric := []tree.Tree{c.Tree}
	for i, step := range c.Steps {
		if step.Rows > 0 {
			c.windows[i] = &window{size: step.Rows}
		}
		if !comparesText(step) {
			numeric = append(numeric, step.Args...)
		} else if err := r.checkComparison(variables[step.Args[0].Root().Index], step); err != nil {
			return nil, err
		}
	}
	for _, node := range slices.Concat(numeric...) {
		if node.Op == tree.Var && int(node.Index) < len(variables) && r.Levels[variables[node.Index].Column] != nil {
			return nil, fmt.Errorf(`%s holds words; compare it with one in quotes, as in %[1]s == "word"`,
				variables[node.Index].Name)
		}
	}
	return c, nil
}

func comparesText(step grammar.Step) bool { return len(step.Args) == 1 && step.Rows == 0 }

func (r *Recipe) checkComparison(v Variable, step grammar.Step) error {
	_, isDate := datasets.ParseDate(step.Text)
	switch {
	case v.Origin != "" && !isDate:
		return fmt.Errorf("%s holds dates, and %.40q is not one; write it as 2024-01-31", v.Name, step.Text)
	case v.Origin != "":
	case r.Levels[v.Column] == nil:
		return fmt.Errorf("%s holds numbers; compare it with one, without quotes", v.Name)
	case step.Op != "==" && step.Op != "!=":
		return fmt.Errorf("%s holds words, which have no order; use == or !=", v.Name)
	}
	return nil
}

// uses calls visit for each column that a tree of the computation reads. Unless withLags is set,
// it passes over those that are read only in earlier rows.
func (c *computation) uses(withLags bool, visit func(Variable)) {
	isSeen := make([]bool, len(c.Steps))
	var walk func(t tree.Tree)
	walk = func(t tree.Tree) {
		for _, node := range t {
			switch step := int(node.Index) - len(c.variables); {
			case node.Op != tree.Var:
			case step < 0:
				visit(c.variables[node.Index])
			case !isSeen[step] && (withLags || c.Steps[step].Op != grammar.Lag):
				isSeen[step] = true
				walk(slices.Concat(c.Steps[step].Args...))
			}
		}
	}
	walk(c.Tree)
}

// sources returns every column, derived ones too, that a computation depends on.
func (p *program) sources(c *computation, withLags bool) map[string]Variable {
	found := map[string]Variable{}
	var visit func(v Variable)
	visit = func(v Variable) {
		if _, isSeen := found[v.Column]; !isSeen {
			found[v.Column] = v
			if p.derived[v.Column] != nil {
				p.derived[v.Column].uses(withLags, visit)
			}
		}
	}
	if c != nil {
		c.uses(withLags, visit)
	}
	return found
}

// derive adds to a frame the derived columns that are wanted. Frames must come in the file's order.
func (p *program) derive(f frame, isWanted func(name string) bool) {
	for _, d := range p.Derive {
		if isWanted(d.Name) {
			column := &datasets.Column{Name: d.Name, Kind: datasets.Number, Values: p.compute(f, p.derived[d.Name])}
			column.Missing, f.columns[d.Name] = countMissing(column.Values, nil), column
		}
	}
}

func (p *program) compute(f frame, c *computation) []float64 {
	values := make([][]float64, len(c.variables), len(c.variables)+len(c.Steps))
	evaluate := func(t tree.Tree) []float64 {
		for _, node := range t {
			if node.Op == tree.Var && values[node.Index] == nil {
				values[node.Index] = p.values(f, c.variables[node.Index])
			}
		}
		out := make([]float64, f.rows)
		rpn.Values(t, values, out)
		return out
	}
	for i, step := range c.Steps {
		var out []float64
		switch {
		case comparesText(step):
			out = p.compareText(f.columns[c.variables[step.Args[0].Root().Index].Column], step)
		case step.Rows > 0:
			out = evaluate(step.Args[0])
			next := c.windows[i].push
			if step.Op == grammar.Mean {
				next = c.windows[i].mean
			}
			for row, value := range out {
				out[row] = math.NaN()
				if !f.isFiller(row) { // A fit does not see empty rows and subtotals, and so a lag does not count them.
					out[row] = next(value)
				}
			}
		default:
			out = evaluate(step.Args[0])
			for row, second := range evaluate(step.Args[1]) {
				out[row] = combine(step.Op, out[row], second)
			}
		}
		values = append(values, out)
	}
	return evaluate(c.Tree)
}

// isWord reports whether a cell holds the word of a comparison.
func (r *Recipe) isWord(cell, word string) bool {
	return cell == word || r.FoldsWords && sameKey(cell) == sameKey(word)
}

func (r *Recipe) compareText(column *datasets.Column, step grammar.Step) []float64 {
	if column.Kind != datasets.Date {
		return byLevel(column, func(word string) float64 { return truth(r.isWord(word, step.Text) == (step.Op == "==")) })
	}
	date, _ := datasets.ParseDate(step.Text)
	out := make([]float64, len(column.Values))
	for row, value := range column.Values {
		out[row] = combine(step.Op, value, date)
	}
	return out
}

func isTrue(x float64) bool { return x < 0 || x > 0 }

// combine treats a missing value as SQL does: the result is missing, unless the other side settles it.
func combine(op string, a, b float64) float64 {
	switch {
	case op == grammar.And && (a == 0 || b == 0):
		return 0
	case op == grammar.Or && (isTrue(a) || isTrue(b)):
		return 1
	case math.IsNaN(a) || math.IsNaN(b):
		return math.NaN()
	case op == grammar.And || op == grammar.Or:
		return truth(a != 0)
	case op == "!=":
		return truth(a != b)
	}
	order := cmp.Compare(a, b)
	return truth(order < 0 && op[0] == '<' || order > 0 && op[0] == '>' || order == 0 && len(op) == 2)
}
