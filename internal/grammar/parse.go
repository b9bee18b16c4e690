// Package grammar is the one parser of formulas. Package formulas offers its plain dialect, and
// the dialects of --where and --derive, and of users' problems, are only here.
package grammar

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/tree"
)

// maxNesting bounds recursion, yet admits the text of every tree.
const maxNesting = tree.MaxNodes

// ErrUnknownName is wrapped by the error for a name that is not among the variables.
var ErrUnknownName = errors.New("unknown name")

// Error is a fault at one place in a formula. Every error of this package's parsers is one.
type Error struct {
	Text     string // the whole formula
	Position int    // in characters from 1; one past the end if the formula ends too soon
	Err      error
}

func (e *Error) Error() string { return fmt.Sprintf("position %d: %v", e.Position, e.Err) }

// Unwrap returns the fault without its place.
func (e *Error) Unwrap() error { return e.Err }

// Parse reads a formula in which variables[i] stands for column i. It does not expand own operators.
func Parse(text string, variables []string, definitions tree.Definitions) (tree.Tree, error) {
	p := parser{scanner: scanner{text: text}, variables: variables, definitions: definitions}
	return p.parse()
}

func (p *parser) parse() (tree.Tree, error) {
	p.advance()
	if p.token.kind == endToken {
		return nil, p.errorAt(p.token, "the formula is empty; write one such as 2*x + 1")
	}
	read := p.whole
	if p.takesVectors {
		read = p.links
	}
	if err := read(); err != nil {
		return nil, err
	}
	if p.token.kind != endToken {
		return nil, p.expectedOperator()
	}
	if p.definitions != nil && p.definitions.Expand(p.tree) == nil {
		return nil, p.errorAt(p.token, "written out, the formula has more than %d parts; shorten it", tree.MaxNodes)
	}
	return p.tree, nil
}

// parser descends Python's grammar, pushing each node after its arguments.
type parser struct {
	scanner
	variables []string
	tree      tree.Tree
	nesting   int

	definitions tree.Definitions
	template    *tree.Template // if it serves ParseTemplate

	takesSteps, takesVectors bool // whether it serves ParseExpression, or ParseVectors
	steps                    []Step
}

// whole reads all that brackets may hold.
func (p *parser) whole() error {
	if p.takesSteps {
		return p.either()
	}
	return p.sum()
}

func (p *parser) sum() error     { return p.chain(p.product, tree.Add, tree.Sub) }
func (p *parser) product() error { return p.chain(p.signed, tree.Mul, tree.Div) }

// chain reads operands joined from left to right by either of two operators.
func (p *parser) chain(operand func() error, op, inverse tree.Op) error {
	if err := operand(); err != nil {
		return err
	}
	for {
		joint, sign := op, p.token
		if p.accept(inverse.String()) {
			joint = inverse
		} else if !p.accept(op.String()) {
			return nil
		}
		if err := operand(); err != nil {
			return err
		}
		if err := p.growAt(sign.position(), p.tree.Push(joint)); err != nil {
			return err
		}
	}
}

// signed reads a power with any signs before it. All recursion passes through here.
func (p *parser) signed() error {
	if p.nesting++; p.nesting > maxNesting {
		return p.errorAt(p.token, "the formula is nested more than %d deep; remove some brackets", maxNesting)
	}
	defer func() { p.nesting-- }()
	if p.accept("+") {
		return p.signed()
	}
	sign := p.token
	if !p.accept("-") {
		return p.power()
	}
	if err := p.signed(); err != nil {
		return err
	}
	if root := &p.tree[len(p.tree)-1]; root.Op == tree.Const {
		root.Value = -root.Value
		return nil
	}
	return p.growAt(sign.position(), p.tree.Push(tree.Neg))
}

func (p *parser) power() error {
	if err := p.atom(); err != nil {
		return err
	}
	for p.takesVectors && p.token.text == "[" {
		if err := p.subscript(); err != nil {
			return err
		}
	}
	sign := p.token
	if !p.accept("^") && !p.accept("**") {
		return nil
	}
	if err := p.signed(); err != nil {
		return err
	}
	return p.growAt(sign.position(), p.tree.Push(tree.Pow))
}

func (p *parser) atom() error {
	first := p.token
	p.advance()
	switch {
	case first.kind == numberToken:
		value, err := strconv.ParseFloat(first.text, 64)
		if err != nil {
			return p.errorAt(first, "%.40q is not a finite number; write one such as 2, 0.5 or 6.674e-11", first.text)
		}
		return p.grow(p.tree.PushConst(value))
	case first.kind == nameToken && p.token.text == "(":
		return p.call(first)
	case first.kind == nameToken:
		return p.leaf(first)
	case first.text == "(":
		if err := p.whole(); err != nil {
			return err
		}
		return p.closeBracket(first)
	case first.text == "[" && p.takesVectors:
		return p.list(first)
	case first.kind == textToken && !p.takesVectors:
		return p.errorAt(first, "text in quotes can only follow a column and a comparison, as in sex == \"male\"; write a column as its variable, without quotes")
	case first.kind == endToken:
		return p.errorAt(first, "the formula ends too soon; add a number or a variable")
	}
	return p.errorAt(first, "unexpected %q; put a number, a variable or ( here", first.text)
}

func (p *parser) leaf(name token) error {
	switch index := slices.Index(p.variables, name.text); {
	case index > math.MaxUint16:
		return p.errorAt(name, "%s is beyond the first %d variables; use fewer", name.text, math.MaxUint16+1)
	case index >= 0:
		return p.growAt(name.position(), p.tree.PushVar(index))
	case name.text == "pi":
		return p.grow(p.tree.PushConst(math.Pi))
	}
	if _, isFunction := p.definitions.Find(name.text); isFunction || p.takesVectors && slices.Contains(vectorFunctions, name.text) {
		return p.errorAt(name, "%s is a function; write %[1]s(...)", name.text)
	}
	return p.errorAt(name, "%w %.40q; %s", ErrUnknownName, name.text, suggest.Name(name.text, slices.Concat(p.variables, []string{"pi"})))
}

func (p *parser) call(name token) error {
	if p.takesSteps && (name.text == Lag || name.text == Mean) {
		return p.window(name)
	}
	op, isFunction := p.definitions.Find(name.text)
	isOfVectors := p.takesVectors && slices.Contains(vectorFunctions, name.text)
	if !isFunction && !isOfVectors {
		if name.text == "pi" || slices.Contains(p.variables, name.text) {
			return p.errorAt(name, "%s is not a function; to multiply, write %[1]s*(...)", name.text)
		}
		if p.template != nil {
			return p.hole(name)
		}
		known := functionNames()
		for _, definition := range p.definitions {
			known = append(known, definition.Name)
		}
		if p.takesVectors {
			known = slices.Concat(vectorFunctions, known)
		}
		return p.errorAt(name, "unknown function %.40q; %s", name.text, suggest.Name(name.text, known))
	}
	open := p.token
	p.advance()
	arguments := 0
	for more := true; more; more = p.accept(",") {
		if err := p.whole(); err != nil {
			return err
		}
		arguments++
	}
	if err := p.closeBracket(open); err != nil {
		return err
	}
	switch {
	case isOfVectors, p.takesVectors && arguments == 1 && op.Arity() == 2:
		return p.vectorCall(name, arguments)
	case arguments == op.Arity():
		return p.growAt(name.position(), p.tree.Push(op))
	case op.Arity() == 1:
		return p.errorAt(name, "%s takes one argument, not %d; write %[1]s(x)", name.text, arguments)
	}
	return p.errorAt(name, "%s takes two arguments, not %d; write %[1]s(x, y)", name.text, arguments)
}

func (p *parser) closeBracket(open token) error {
	closing := ")"
	if open.text == "[" {
		closing = "]"
	}
	switch {
	case p.accept(closing):
		return nil
	case p.token.kind == endToken, p.token.text == ")":
		return p.errorAt(open, "this bracket is never closed; add a %s", closing)
	}
	return p.expectedOperator()
}

// expectedOperator explains a token that follows a complete operand.
func (p *parser) expectedOperator() error {
	switch next := p.token; {
	case p.takesVectors && p.misplaced() != nil:
		return p.misplaced()
	case next.text == ")":
		return p.errorAt(next, "this bracket was never opened; remove it or add a (")
	case next.kind != symbolToken || next.text == "(":
		return p.errorAt(next, "an operator is missing before %.40q; to multiply, write *", next.text)
	default:
		return p.errorAt(next, "unexpected %q; the operators are + - * / and ^", next.text)
	}
}

func (p *parser) grow(longer tree.Tree) error {
	if len(longer) > tree.MaxNodes {
		return p.errorAt(p.token, "the formula has more than %d parts; shorten it", tree.MaxNodes)
	}
	p.tree = longer
	return nil
}

// growAt is grow for a node that is not a constant.
func (p *parser) growAt(position int, longer tree.Tree) error {
	if p.takesVectors {
		longer[len(longer)-1].Value = float64(position)
	}
	return p.grow(longer)
}

func (p *parser) errorAt(at token, format string, arguments ...any) error {
	return &Error{p.text, at.position(), fmt.Errorf(format, arguments...)}
}

func functionNames() []string {
	var names []string
	for _, op := range tree.AllOps().Ops() {
		if namePattern.MatchString(op.String()) {
			names = append(names, op.String())
		}
	}
	return names
}
