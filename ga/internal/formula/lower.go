package formula

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

const (
	// largestSize keeps a pass's leaves within what an operand can index.
	largestSize = 4 * tree.MaxNodes
	// mostNumbers keeps the table's places within an int32.
	mostNumbers = 1 << 27
)

// Scope is the names that an expression may use.
type Scope struct {
	Names []string
	Value func(name string) (*Value, error)
	// Column returns a column of a table by its name, or neither a value nor an error if there is no such table.
	Column func(table, column string) (*Value, error)
}

// lowering turns one parsed text into values.
type lowering struct {
	Scope
	text    string
	steps   []*Value
	isLong  bool // it has more parts than a tree holds
	numbers int  // in the constants that it has made
}

// Parse returns the value that a text spells. An error is a *formulas.Error.
func Parse(text string, scope Scope) (*Value, error) {
	return parseValue(text, scope, "a named result")
}

// Objective is Parse for a scalar.
func Objective(text string, scope Scope) (*Value, error) {
	v, err := parseValue(text, scope, "an objective")
	if err == nil && v.length > 0 {
		l := lowering{text: text}
		return nil, l.errorAt(1, "this is %s, and an objective is one number; wrap it in sum(...)", v.shape())
	}
	return v, err
}

func parseValue(text string, scope Scope, role string) (*Value, error) {
	l := lowering{Scope: scope, text: text}
	t, err := l.parse(func(link grammar.Step, _, _ *Value) error {
		return l.errorAt(link.Position, "%s cannot be a comparison; give that as a --constraint", role)
	})
	if err != nil {
		return nil, err
	}
	return l.value(t)
}

// Comparisons returns the links of a constraint. An error is a *formulas.Error.
func Comparisons(text string, scope Scope) (links []Comparison, err error) {
	l := lowering{Scope: scope, text: text}
	t, err := l.parse(func(link grammar.Step, left, right *Value) error {
		if link.Op == "!=" {
			return l.errorAt(link.Position, "a search cannot be held to !=; keep the sides apart, as in abs(a - b) >= 0.1")
		} else if err := l.match(link.Position, left, right); err != nil {
			return err
		}
		links = append(links, newComparison(link, left, right))
		return nil
	})
	if t != nil {
		return nil, l.errorAt(len([]rune(text))+1, "a constraint needs a comparison; add one, such as <= 0")
	}
	return links, err
}

// parse computes the text's steps, and hands over its comparisons. It returns the tree, if there are none.
func (l *lowering) parse(compare func(link grammar.Step, left, right *Value) error) (tree.Tree, error) {
	parsed, err := grammar.ParseVectors(l.text, l.Names)
	if err != nil {
		return nil, err
	}
	l.steps = make([]*Value, len(parsed.Steps))
	l.isLong = slices.ContainsFunc(parsed.Steps, func(step grammar.Step) bool { return step.Op == grammar.Group })
	for i, step := range parsed.Steps {
		if l.steps[i], err = l.column(step); err != nil {
			return nil, l.errorAt(step.Position, "%w", err)
		} else if l.steps[i] != nil {
			continue
		}
		args := make([]*Value, len(step.Args))
		for j, arg := range step.Args {
			if args[j], err = l.value(arg); err != nil {
				return nil, err
			}
		}
		if strings.ContainsAny(step.Op, "<=>") {
			err = compare(step, args[0], args[1])
		} else if l.steps[i], err = apply(step, args); err != nil {
			err = l.errorAt(step.Position, "%w", err)
		} else {
			err = l.check(step.Position, l.steps[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return parsed.Tree, nil
}

// column returns nil unless a step names a column of a table.
func (l *lowering) column(step grammar.Step) (*Value, error) {
	if step.Op != grammar.Field || l.Column == nil {
		return nil, nil
	}
	if root := step.Args[0].Root(); root.Op == tree.Var && int(root.Index) < len(l.Names) {
		return l.Column(l.Names[root.Index], step.Text)
	}
	return nil, nil
}

// value returns nil for the empty tree, which is a part that a slice leaves out.
func (l *lowering) value(t tree.Tree) (*Value, error) {
	if t == nil {
		return nil, nil
	}
	root := t.Root()
	position := int(root.Value)
	switch index := int(root.Index); {
	case root.Op == tree.Const:
		return Scalar(root.Value), nil
	case root.Op == tree.Var && index >= len(l.Names):
		return l.steps[index-len(l.Names)], nil
	case root.Op == tree.Var:
		v, err := l.Value(l.Names[index])
		if err != nil {
			return nil, l.errorAt(position, "%w", err)
		}
		return v, nil
	}
	first, second := t.Args()
	var args []*Value
	for _, arg := range []tree.Tree{first, second}[:root.Op.Arity()] {
		v, err := l.value(arg)
		if err != nil {
			return nil, err
		}
		if l.isLong && root.Op != tree.Add && root.Op != tree.Sub {
			v = asDot(v)
		}
		args = append(args, v)
	}
	if err := l.match(position, args[0], args[len(args)-1]); err != nil {
		return nil, err
	}
	v := Apply(root.Op, args...)
	return v, l.check(position, v)
}

// match checks that two values can meet in an operator.
func (l *lowering) match(position int, a, b *Value) error {
	isUneven := a.length > 0 && b.length > 0 && a.length != b.length
	switch {
	case isUneven && a.kind != matrix && b.kind != matrix:
		return l.errorAt(position, "this joins vectors of %d and %d elements; "+
			"slice them to one length, as in x[1:] - x[:-1]", a.length, b.length)
	case isUneven || a.kind == matrix && b.kind == matrix && a.height() != b.height():
		return l.errorAt(position, "this joins %s and %s; give them one shape, or write @ for a matrix product",
			a.shape(), b.shape())
	}
	return nil
}

// check finds a new value that is too large, or can never be finite.
func (l *lowering) check(position int, v *Value) error {
	l.numbers += len(v.numbers)
	switch isConstant := v.kind == constant || v.kind == matrix; {
	case isConstant && !genetic.IsFinite(v.numbers):
		return l.errorAt(position, "this has no finite value, whatever the variables are; check its constants")
	case slices.ContainsFunc(v.rows(), func(row *Value) bool { return row.size > largestSize }):
		return l.errorAt(position, "each element of this has more than %d parts; name some of them with --let", largestSize)
	case l.numbers > mostNumbers:
		return l.errorAt(position, "the constant vectors hold more than %d numbers in all; shorten them", mostNumbers)
	}
	return nil
}

func (l *lowering) errorAt(position int, format string, arguments ...any) error {
	return &formulas.Error{Text: l.text, Position: position, Err: fmt.Errorf(format, arguments...)}
}

var folds = map[string]genetic.Fold{
	"sum": genetic.FoldSum, grammar.Mean: genetic.FoldSum, "prod": genetic.FoldProduct,
	"min": genetic.FoldLeast, "max": genetic.FoldGreatest,
}

// apply computes a step that is no comparison.
func apply(step grammar.Step, args []*Value) (*Value, error) {
	if slices.ContainsFunc(args, func(arg *Value) bool { return arg != nil && arg.IsPending() }) {
		return Pending(), nil
	}
	v, op := args[0], step.Op
	switch op {
	case grammar.Group:
		return v, nil
	case grammar.List:
		return list(args)
	case grammar.Index:
		return element(v, args[1])
	case grammar.Slice:
		return slice(v, args[1:])
	case grammar.Cell:
		return cell(v, args[1], args[2])
	case grammar.ColumnIndex:
		return columnsOf(v, func(row *Value) (*Value, error) { return element(row, args[1]) })
	case grammar.ColumnSlice:
		return columnsOf(v, func(row *Value) (*Value, error) { return slice(row, args[1:]) })
	case grammar.MatrixProduct:
		return product(v, args[1])
	case grammar.Field:
		if step.Text != "T" {
			return nil, fmt.Errorf("only a --table has columns by name, such as %.40q; write .T for a transpose", step.Text)
		}
		return v.transposed(), nil
	case "range":
		return count(args)
	}
	switch {
	case v.length == 0:
		return nil, fmt.Errorf("%s of one argument needs a vector, and this is one number; "+
			"declare a vector as in x[20]=-5:5", op)
	case op == "len":
		return Scalar(float64(v.height())), nil
	case op == grammar.Mean:
		return Apply(tree.Div, reduce(v, folds[op]), Scalar(float64(v.Count()))), nil
	}
	return reduce(v, folds[op]), nil
}
