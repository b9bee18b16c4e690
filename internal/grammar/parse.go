// Package grammar is the one parser of formulas. Package formulas offers its plain dialect. The dialects of --where
// and --derive, and of users' problems, are only here.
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

// Level is how tightly a piece of text binds. Printers use it to put in only the brackets that a parser needs.
type Level uint8

// The levels, from the loosest.
const (
	Sum Level = iota
	Product
	Sign
	Power
	Atom
)

// Enclose returns text of this level, in brackets if its place needs a tighter one.
func (l Level) Enclose(text string, needed Level) string {
	if l < needed {
		return "(" + text + ")"
	}
	return text
}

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

// parse reads the whole text. As in go/parser, a fault deep in the descent is a panic, which ends here.
func (p *parser) parse() (parsed tree.Tree, err error) {
	defer func() {
		cause := recover()
		if fault, ok := cause.(*Error); ok {
			err = fault
		} else if cause != nil {
			panic(cause)
		}
	}()
	if p.advance(); p.token.kind == endToken {
		p.failAt(p.token, "the formula is empty; write one such as 2*x + 1")
	}
	if p.takesVectors {
		p.links()
	} else {
		p.whole()
	}
	if p.token.kind != endToken {
		p.failAfterOperand()
	}
	if p.definitions != nil && p.definitions.Expand(p.tree) == nil {
		p.failAt(p.token, "written out, the formula has more than %d parts; shorten it", tree.MaxNodes)
	}
	return p.tree, nil
}

// parser reads Python's grammar by recursive descent, and pushes each node after its arguments.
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
func (p *parser) whole() {
	if p.takesSteps {
		p.either()
	} else {
		p.sum()
	}
}

func (p *parser) sum()     { p.chain(p.product, tree.Add, tree.Sub) }
func (p *parser) product() { p.chain(p.signed, tree.Mul, tree.Div) }

// chain reads operands that some operators join from left to right.
func (p *parser) chain(operand func(), ops ...tree.Op) {
	for operand(); ; {
		sign := p.token
		if ops[0] == tree.Mul && p.takesVectors && p.accept(MatrixProduct) {
			operand()
			right := p.pop()
			p.pushStep(Step{Op: MatrixProduct, Args: []tree.Tree{p.pop(), right}, Position: sign.position()})
			continue
		}
		at := slices.IndexFunc(ops, func(op tree.Op) bool { return p.accept(op.String()) })
		if at < 0 {
			return
		}
		operand()
		p.grow(sign.position(), p.tree.Push(ops[at]))
	}
}

// signed reads a power with any signs before it. All recursion passes through here.
func (p *parser) signed() {
	if p.nesting++; p.nesting > maxNesting {
		p.failAt(p.token, "the formula is nested more than %d deep; remove some brackets", maxNesting)
	}
	defer func() { p.nesting-- }()
	switch sign := p.token; {
	case p.accept("+"):
		p.signed()
	case p.accept("-"):
		p.signed()
		if root := &p.tree[len(p.tree)-1]; root.Op == tree.Const {
			root.Value = -root.Value
		} else {
			p.grow(sign.position(), p.tree.Push(tree.Neg))
		}
	default:
		p.power()
	}
}

func (p *parser) power() {
	p.atom()
	for p.takesVectors && (p.token.text == "[" || p.token.text == ".") {
		p.subscript()
	}
	if sign := p.token; p.accept("^") || p.accept("**") {
		p.signed()
		p.grow(sign.position(), p.tree.Push(tree.Pow))
	}
}

func (p *parser) atom() {
	switch first := p.advance(); {
	case first.kind == numberToken:
		value, err := strconv.ParseFloat(first.text, 64)
		if err != nil {
			p.failAt(first, "%.40q is not a finite number; write one such as 2, 0.5 or 6.674e-11", first.text)
		}
		p.grow(first.position(), p.tree.PushConst(value))
	case first.kind == nameToken && p.token.text == "(":
		p.call(first)
	case first.kind == nameToken:
		p.leaf(first)
	case first.text == "(":
		p.whole()
		p.closeBracket(first)
	case first.text == "[" && p.takesVectors:
		p.list(first)
	case first.kind == textToken && !p.takesVectors:
		p.failAt(first, "text in quotes can only follow a column and a comparison, as in sex == \"male\"; "+
			"write a column as its variable, without quotes")
	case first.kind == endToken:
		p.failAt(first, "the formula ends too soon; add a number or a variable")
	default:
		p.failAt(first, "unexpected %q; put a number, a variable or ( here", first.text)
	}
}

func (p *parser) leaf(name token) {
	op, _ := p.definitions.Find(name.text)
	isFunction := op.IsOwn() || tree.IsReserved(name.text)
	switch index := slices.Index(p.variables, name.text); {
	case index > math.MaxUint16:
		p.failAt(name, "%s is beyond the first %d variables; use fewer", name.text, math.MaxUint16+1)
	case index >= 0:
		p.grow(name.position(), p.tree.PushVar(index))
	case name.text == "pi":
		p.grow(name.position(), p.tree.PushConst(math.Pi))
	case isFunction || p.takesVectors && slices.Contains(vectorFunctions, name.text):
		p.failAt(name, "%s is a function; write %[1]s(...)", name.text)
	default:
		remedy := suggest.Name(name.text, slices.Concat(p.variables, []string{"pi"}))
		p.failAt(name, "%w %.40q; %s", ErrUnknownName, name.text, remedy)
	}
}

func (p *parser) call(name token) {
	op, isFunction := p.definitions.Find(name.text)
	isOfVectors := p.takesVectors && slices.Contains(vectorFunctions, name.text)
	switch {
	case p.takesSteps && (name.text == Lag || name.text == Mean):
		p.window(name)
	case isFunction || isOfVectors:
		p.arguments(name, op, isOfVectors)
	case name.text == "pi" || slices.Contains(p.variables, name.text):
		p.failAt(name, "%s is not a function; to multiply, write %[1]s*(...)", name.text)
	case p.template != nil:
		p.hole(name)
	case p.takesVectors && slices.Contains([]string{"if", "ifelse", "where"}, name.text):
		p.failAt(name, "there is no %s; %s", name.text, useStep)
	default:
		p.failAt(name, "unknown function %.40q; %s", name.text, suggest.Name(name.text, p.functionNames()))
	}
}

// arguments reads the brackets after a known function's name, and applies the function.
func (p *parser) arguments(name token, op tree.Op, isOfVectors bool) {
	open, count := p.advance(), 0
	for more := true; more; more = p.accept(",") {
		p.whole()
		count++
	}
	p.closeBracket(open)
	switch {
	case isOfVectors, p.takesVectors && count == 1 && op.Arity() == 2:
		p.vectorCall(name, count)
	case count == op.Arity():
		p.grow(name.position(), p.tree.Push(op))
	case p.takesVectors && (op == tree.Min || op == tree.Max):
		for range count - 1 {
			p.grow(name.position(), p.tree.Push(op))
		}
	case op.Arity() == 1:
		p.failAt(name, "%s takes one argument, not %d; write %[1]s(x)", name.text, count)
	default:
		p.failAt(name, "%s takes two arguments, not %d; write %[1]s(x, y)", name.text, count)
	}
}

func (p *parser) closeBracket(open token) {
	closing := ")"
	if open.text == "[" {
		closing = "]"
	}
	if p.accept(closing) {
		return
	}
	if p.token.kind == endToken || p.token.text == ")" {
		p.failAt(open, "this bracket is never closed; add a %s", closing)
	}
	p.failAfterOperand()
}

// failAfterOperand explains why the next token cannot follow a complete operand.
func (p *parser) failAfterOperand() {
	if p.takesVectors {
		p.refuseMisplaced()
	}
	switch next := p.token; {
	case next.text == ")":
		p.failAt(next, "this bracket was never opened; remove it or add a (")
	case next.kind != symbolToken || next.text == "(":
		p.failAt(next, "an operator is missing before %.40q; to multiply, write *", next.text)
	default:
		p.failAt(next, "unexpected %q; the operators are + - * / and ^", next.text)
	}
}

// grow takes the tree with one more node, which was written at a position.
func (p *parser) grow(position int, longer tree.Tree) {
	if len(longer) > tree.MaxNodes && !p.takesVectors {
		p.failAt(p.token, "the formula has more than %d parts; shorten it", tree.MaxNodes)
	}
	if root := &longer[len(longer)-1]; p.takesVectors && root.Op != tree.Const {
		root.Value = float64(position)
	}
	if p.tree = longer; p.takesVectors && longer.Root().Len > tree.MaxNodes {
		p.pushStep(Step{Op: Group, Args: []tree.Tree{p.pop()}, Position: position})
	}
}

// failAt ends the parsing with an error at a token.
func (p *parser) failAt(at token, format string, arguments ...any) {
	panic(&Error{p.text, at.position(), fmt.Errorf(format, arguments...)})
}

func (p *parser) functionNames() (names []string) {
	if p.takesVectors {
		names = slices.Clone(vectorFunctions)
	}
	for _, op := range tree.AllOps().Ops() {
		if namePattern.MatchString(op.String()) {
			names = append(names, op.String())
		}
	}
	for _, definition := range p.definitions {
		names = append(names, definition.Name)
	}
	return names
}
