package formula

import (
	"fmt"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

const (
	// largestSize keeps a pass's leaves within what an operand can index.
	largestSize = 4 * tree.MaxNodes
	// largestTable keeps the table's places within an int32.
	largestTable = 1 << 27
)

// Scope is the names that an expression may use.
type Scope struct {
	Names []string
	Value func(name string) (*Value, error)
}

// lowering turns one parsed text into values.
type lowering struct {
	*Builder
	Scope
	text  string
	steps []*Value
}

// Objective returns the scalar that a text spells. An error is a *formulas.Error.
func (b *Builder) Objective(text string, scope Scope) (*Value, error) {
	l := lowering{Builder: b, Scope: scope, text: text}
	t, err := l.parse(func(link grammar.Step, _, _ *Value) error {
		return l.errorAt(link.Position, "an objective cannot be a comparison; give that as a --constraint")
	})
	if err != nil {
		return nil, err
	}
	v, err := l.value(t)
	if err == nil && v.length > 0 {
		return nil, l.errorAt(1, "this is a vector of %d, and an objective is one number; wrap it in sum(...)", v.length)
	}
	return v, err
}

// Constrain adds a text's constraints, and returns a label for each slack. An error is a *formulas.Error.
func (b *Builder) Constrain(text string, scope Scope, tolerance float64) (labels []string, err error) {
	l := lowering{Builder: b, Scope: scope, text: text}
	t, err := l.parse(func(link grammar.Step, left, right *Value) error {
		if link.Op == "!=" {
			return l.errorAt(link.Position, "a search cannot be held to !=; keep the sides apart, as in abs(a - b) >= 0.1")
		} else if err := l.match(link.Position, left, right); err != nil {
			return err
		}
		slack := slackOf(link.Op, left, right, tolerance)
		label := strings.Join(strings.Fields(link.Text), " ")
		b.require(slack)
		if slack.length == 0 {
			labels = append(labels, label)
		}
		for i := range slack.length {
			labels = append(labels, fmt.Sprintf("%s [%d]", label, i))
		}
		return nil
	})
	if t != nil {
		return nil, l.errorAt(len([]rune(text))+1, "a constraint needs a comparison; add one, such as <= 0")
	}
	return labels, err
}

func slackOf(comparison string, left, right *Value, tolerance float64) *Value {
	if comparison[0] == '<' {
		left, right = right, left
	}
	lead := left
	if !right.isNumber() || right.numbers[0] != 0 {
		lead = Apply(tree.Sub, left, right)
	}
	switch comparison {
	case "==":
		return Apply(tree.Sub, Scalar(tolerance), Apply(tree.Abs, lead))
	case "<", ">":
		return Apply(tree.Sub, lead, Scalar(leastNormal))
	}
	return lead
}

// parse computes the text's steps, and hands over its comparisons. It returns the tree, if there are none.
func (l *lowering) parse(compare func(link grammar.Step, left, right *Value) error) (tree.Tree, error) {
	parsed, err := grammar.ParseVectors(l.text, l.Names)
	if err != nil {
		return nil, err
	}
	l.steps = make([]*Value, len(parsed.Steps))
	for i, step := range parsed.Steps {
		args := make([]*Value, len(step.Args))
		for j, arg := range step.Args {
			if args[j], err = l.value(arg); err != nil {
				return nil, err
			}
		}
		if strings.ContainsAny(step.Op, "<=>") {
			err = compare(step, args[0], args[1])
		} else if l.steps[i], err = l.step(step.Op, args); err != nil {
			err = l.errorAt(step.Position, "%w", err)
		}
		if err == nil && len(l.program.table) > largestTable {
			err = l.errorAt(step.Position, "the constant vectors hold more than %d numbers in all; shorten them",
				largestTable)
		}
		if err != nil {
			return nil, err
		}
	}
	return parsed.Tree, nil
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
		args = append(args, v)
	}
	if err := l.match(position, args[0], args[len(args)-1]); err != nil {
		return nil, err
	}
	v := Apply(root.Op, args...)
	if v.op == tree.Const && !genetic.IsFinite(v.numbers) {
		return nil, l.errorAt(position, "this has no finite value, whatever the variables are; check its constants")
	}
	return v, nil
}

// match checks that two values can meet in an operator.
func (l *lowering) match(position int, a, b *Value) error {
	switch {
	case a.length > 0 && b.length > 0 && a.length != b.length:
		return l.errorAt(position, "this joins vectors of %d and %d elements; "+
			"slice them to one length, as in x[1:] - x[:-1]", a.length, b.length)
	case a.size+b.size > largestSize:
		return l.errorAt(position, "the formula has too many parts; shorten it")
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

func (l *lowering) step(op string, args []*Value) (*Value, error) {
	switch op {
	case grammar.List:
		return list(args)
	case grammar.Index:
		return element(args[0], args[1])
	case grammar.Slice:
		return slice(args[0], args[1:])
	case "range":
		return count(args)
	}
	v := args[0]
	switch {
	case v.length == 0:
		return nil, fmt.Errorf("%s of one argument needs a vector, and this is one number; "+
			"declare a vector as in x[20]=-5:5", op)
	case op == grammar.Mean:
		return Apply(tree.Div, l.reduce(v, folds[op]), Scalar(float64(v.length))), nil
	}
	return l.reduce(v, folds[op]), nil
}

func (l *lowering) reduce(v *Value, how genetic.Fold) *Value {
	if v.op == tree.Const {
		return Scalar(fold(how, v.numbers))
	}
	return l.fold(v, how)
}
