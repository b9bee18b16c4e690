package export

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// kind is how a value comes about.
type kind int

const (
	// The inputs.
	numbers kind = iota
	words
	dates
	argument // the time or a state, as a solver passes it
	supplied // a derived column that the user must supply, since the target cannot look at earlier rows

	indicator  // 1 for one level of a category, and 0 for the others
	wordTest   // 1 for one word, and 0 for any other
	elapsed    // days since an origin
	arithmetic // a tree
	operation  // a comparison, and, or, lag or mean
)

// value is an input, or a step on the way to the result. Apart from words and dates, it is finite or absent.
type value struct {
	kind   kind
	name   string
	column string // the column that it is, or is computed from
	about  string // its meaning, with the user's text in quotes

	source *value      // the words or dates that it reads
	text   string      // the level or word that it looks for
	origin float64     // in days since 1970
	args   []tree.Tree // over the plan's values
	op     string      // as in grammar.Step
	rows   int
}

func (v *value) isInput() bool { return v.kind <= supplied }

func (v *value) isLogical() bool { return v.op == grammar.And || v.op == grammar.Or }

// plan is a formula with the part of the model's recipe that it needs, as one list of steps.
type plan struct {
	model      *model.Model
	formula    model.Formula
	options    Options
	hasWindows bool

	claims  []string       // a sentence for each formula
	values  []*value       // each after those that it uses
	results []model.Output // over values
	notes   []string

	indexes map[model.Variable]int // where each variable is among values; the keys have no Name
	raw     map[string]*value      // words and dates, by column
}

// newPlan makes the first values those of any columns that are to be arguments.
func newPlan(m *model.Model, formula model.Formula, options Options, to target, arguments ...string) (*plan, error) {
	if err := recipe.Check(&m.Reading, m.Variables); err != nil {
		return nil, err
	}
	p := &plan{model: m, formula: formula, options: options, hasWindows: to.hasWindows}
	p.indexes, p.raw = map[model.Variable]int{}, map[string]*value{}
	for _, column := range arguments {
		p.addArgument(column)
	}
	var err error
	if p.results, err = m.Equations(formula); err != nil {
		return nil, err
	}
	names := recipe.Names(m.Variables)
	for i, r := range p.results {
		if p.results[i].Tree, err = round(r.Tree, names, options.Digits); err != nil {
			return nil, err
		}
		p.claims = append(p.claims, fmt.Sprintf("Predicts %q as %s", r.Name, formulas.Format(p.results[i].Tree, names)))
	}
	if !to.isDocument {
		if p.results, err = m.Outputs(p.results); err != nil {
			return nil, err
		}
	}
	trees := make([]tree.Tree, len(p.results))
	for i, r := range p.results {
		trees[i] = slices.Clone(r.Tree)
	}
	used := recipe.DropUnused(m.Variables, trees...)
	for _, v := range used {
		p.values[p.variable(v)].name = v.Name
	}
	if len(p.values) > math.MaxUint16 {
		return nil, errors.New("the model's derived columns have too many steps to export; simplify them")
	}
	for k, t := range trees {
		p.results[k].Tree = t.MapVariables(func(i int) int { return p.variable(used[i]) })
	}
	return p, nil
}

// allResults returns the nodes of every result, one tree after another.
func (p *plan) allResults() (nodes tree.Tree) {
	for _, r := range p.results {
		nodes = append(nodes, r.Tree...)
	}
	return nodes
}

// order names the results of a function that gives several, for a comment.
func (p *plan) order() string {
	return list(p.results, func(r model.Output) string { return strconv.Quote(r.Name) })
}

func (p *plan) add(v *value) int {
	p.values = append(p.values, v)
	return len(p.values) - 1
}

func (p *plan) notef(format string, arguments ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, arguments...))
}

// variable returns the index of a variable's value, adding it and all that it needs.
func (p *plan) variable(v model.Variable) int {
	key := v
	key.Name = ""
	if index, ok := p.indexes[key]; ok {
		return index
	}
	made := &value{kind: numbers, name: v.Name, column: v.Column, about: fmt.Sprintf("the column %q", v.Column)}
	at := slices.IndexFunc(p.model.Reading.Derive, func(d recipe.Derivation) bool { return d.Name == v.Column })
	switch {
	case at >= 0:
		p.derive(at, made)
	case v.Level != "":
		made.kind, made.source, made.text = indicator, p.input(words, v.Column), v.Level
		made.about = fmt.Sprintf("1 where %q is %q, and 0 for its other levels", v.Column, v.Level)
	case v.Origin != "":
		made.kind, made.source = elapsed, p.input(dates, v.Column)
		made.origin, _ = datasets.ParseDate(v.Origin)
		made.about = fmt.Sprintf("the days from %s to %q", recipe.DateOf(made.origin), v.Column)
	}
	p.indexes[key] = p.add(made)
	return p.indexes[key]
}

// addArgument makes a column a value of its own, even if the recipe derives it or reads it as dates.
func (p *plan) addArgument(column string) {
	v := &value{kind: argument, name: column, column: column, about: fmt.Sprintf("the column %q", column)}
	key := model.Variable{Column: column, Origin: recipe.OriginOf(&p.model.Reading, column)}
	if at := recipe.IndexOfColumn(p.model.Variables, column); at >= 0 {
		v.name, key.Origin = p.model.Variables[at].Name, p.model.Variables[at].Origin
	}
	if key.Origin != "" {
		v.about = fmt.Sprintf("the days from %q to %q", key.Origin, column)
	}
	p.indexes[key] = p.add(v)
}

// input returns a column of words or dates.
func (p *plan) input(kind kind, column string) *value {
	if p.raw[column] == nil {
		v := &value{kind: kind, name: formulas.VariableNames([]string{column})[0], column: column}
		v.about = fmt.Sprintf("the column %q", column)
		if kind == dates {
			v.name += "_date"
		}
		p.raw[column] = v
		p.add(v)
	}
	return p.raw[column]
}

// derive fills in made as the recipe's derived column of that index, and adds the steps that it needs.
func (p *plan) derive(at int, made *value) {
	reading := &p.model.Reading
	d, variables := reading.Derive[at], slices.Clone(reading.Inputs)
	for _, earlier := range reading.Derive[:at] {
		variables = append(variables, model.Variable{Name: earlier.Name, Column: earlier.Name})
	}
	parsed, _ := grammar.ParseExpression(d.Formula, recipe.Names(variables)) // recipe.Check has parsed it before.
	made.about = fmt.Sprintf("derived as %q", d.Formula)
	if !p.hasWindows && slices.ContainsFunc(parsed.Steps, func(s grammar.Step) bool { return s.Rows > 0 }) {
		made.kind, made.about = supplied, fmt.Sprintf("the column %q, which you compute as %q", d.Name, d.Formula)
		p.notef("%q needs earlier rows, so it is an input of its own; compute it as %q.", d.Name, d.Formula)
		return
	}

	var steps []int
	resolve := func(t tree.Tree) tree.Tree {
		return t.MapVariables(func(i int) int {
			if i < len(variables) {
				return p.variable(variables[i])
			}
			return steps[i-len(variables)]
		})
	}
	for i, step := range parsed.Steps {
		v := &value{kind: operation, name: fmt.Sprintf("%s_%d", made.name, i+1), op: step.Op, rows: step.Rows}
		if len(step.Args) == 1 && step.Rows == 0 {
			p.compareText(v, variables[step.Args[0].Root().Index], step.Text)
		} else {
			for _, arg := range step.Args {
				v.args = append(v.args, resolve(arg))
			}
		}
		if i == len(parsed.Steps)-1 && len(parsed.Tree) == 1 {
			v.name, v.column, v.about = made.name, made.column, made.about
			*made = *v
			return
		}
		steps = append(steps, p.add(v))
	}
	made.kind, made.args = arithmetic, []tree.Tree{resolve(parsed.Tree)}
}

func (p *plan) compareText(v *value, of model.Variable, text string) {
	if of.Origin == "" {
		p.compareWords(v, p.input(words, of.Column), recipe.Spellings(&p.model.Reading, text))
		return
	}
	date, _ := datasets.ParseDate(text)
	origin, _ := datasets.ParseDate(of.Origin)
	v.args = []tree.Tree{tree.Variable(p.variable(of)), tree.Constant(date - origin)}
}

// compareWords makes v the test for any of the spellings of a word, or for none of them.
func (p *plan) compareWords(v, source *value, spellings []string) {
	if len(spellings) == 1 {
		v.kind, v.source, v.text = wordTest, source, spellings[0]
		return
	}
	for i, some := range [][]string{spellings[:1], spellings[1:]} {
		part := &value{kind: operation, name: fmt.Sprintf("%s_%d", v.name, i+1), op: v.op}
		p.compareWords(part, source, some)
		v.args = append(v.args, tree.Variable(p.add(part)))
	}
	v.op = map[string]string{"==": grammar.Or, "!=": grammar.And}[v.op]
}

func (p *plan) inputs() []*value {
	return slices.DeleteFunc(slices.Clone(p.values), func(v *value) bool { return !v.isInput() })
}

// uses returns the values that a tree reads, in the plan's order.
func (p *plan) uses(t tree.Tree) (used []*value) {
	for i, v := range p.values {
		if t.Uses(i) > 0 {
			used = append(used, v)
		}
	}
	return used
}

// needs marks the values that a tree reads, and those that they are computed from.
func (p *plan) needs(t tree.Tree) []bool {
	isNeeded := make([]bool, len(p.values))
	mark := func(t tree.Tree) {
		for _, i := range t.AppendVariables(nil, len(p.values)) {
			isNeeded[i] = true
		}
	}
	mark(t)
	for i, v := range slices.Backward(p.values) {
		if isNeeded[i] {
			mark(slices.Concat(v.args...))
		}
	}
	return isNeeded
}

// legend has the values that a reader could not tell from their names.
func (p *plan) legend() []*value {
	return slices.DeleteFunc(slices.Clone(p.values), func(v *value) bool {
		return v.about == "" || v.kind == words || v.kind == dates || v.kind == numbers && v.name == v.column
	})
}
