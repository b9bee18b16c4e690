package grammar

import (
	"slices"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

// The operations of steps that only ParseVectors makes, besides the functions sum, prod, mean, min,
// max, len and range, which go by their names.
const (
	List  = "[,]"   // of its arguments
	Index = "[i]"   // of a vector and a place
	Slice = "[:]"   // of a vector, a start, a stop and a stride, of which any but the first may be nil
	Cell  = "[i,j]" // of a matrix, a row and a column

	// These are Index and Slice for each row of a matrix.
	ColumnIndex, ColumnSlice = "[,i]", "[,:]"

	MatrixProduct = "@"
	Field         = "."  // of one argument, as in A.T, items.weight or items["unit cost"]
	Group         = "()" // only its one argument, which is cut out of a long tree
)

var vectorFunctions = []string{"sum", "prod", Mean, "range", "len"}

// useStep is the remedy for a condition within a formula.
const useStep = "multiply by step(a - b), which is 1 where a >= b and 0 elsewhere"

// ParseVectors is Parse with NumPy's vectors: x[0], x[-1], x[1:], x[::2], [1, 2, 3], range(n), range(a, b), and len,
// sum, prod, mean, min and max of one vector; and with its matrices: A[i, j], A[:, 1:], A.T and A @ x.
// It reads only the syntax. So that the caller can point at a mismatch of
// lengths, every step has its Position, and every node but a constant has its position in Value.
//
// The text may also be a chain of comparisons, such as 0 <= x + y <= 4. Then Tree is nil, and each link is
// a step whose Text is that part of the chain.
func ParseVectors(text string, variables []string) (Expression, error) {
	p := parser{scanner: scanner{text: text}, variables: variables, takesVectors: true}
	parsed, err := p.parse()
	return Expression{p.steps, parsed}, err
}

// NamesIn returns the names that a formula uses as variables, in the order of their first use.
func NamesIn(text string) (names []string) {
	s, isSeen := scanner{text: text}, map[string]bool{"pi": true}
	for s.advance(); s.token.kind != endToken; {
		name := s.advance()
		if name.text == "." && s.token.kind == nameToken {
			s.advance()
		} else if name.kind == nameToken && s.token.text != "(" && !tree.IsReserved(name.text) && !isSeen[name.text] {
			names, isSeen[name.text] = append(names, name.text), true
		}
	}
	return names
}

// links reads a formula of vectors, and any that it is compared with.
func (p *parser) links() {
	start := p.token.offset
	if p.sum(); comparisons[p.token.text] == "" {
		return
	}
	for left := p.pop(); comparisons[p.token.text] != ""; {
		sign := p.advance()
		next := p.token.offset
		p.sum()
		right, text := p.pop(), strings.TrimSpace(p.text[start:p.token.offset])
		p.pushStep(Step{Op: comparisons[sign.text], Args: []tree.Tree{left, right}, Text: text, Position: sign.position()})
		left, start, p.tree = right, next, nil
	}
}

// refuseMisplaced fails if the next token is one that other dialects allow after an operand, and vectors do not.
func (p *parser) refuseMisplaced() {
	switch next := p.token; {
	case comparisons[next.text] != "":
		p.failAt(next, "a comparison cannot stand in brackets; remove them, or %s", useStep)
	case next.text == "]":
		p.failAt(next, "this bracket was never opened; remove it or add a [")
	case slices.Contains([]string{And, "&", "&&"}, next.text):
		p.failAt(next, "%q cannot join conditions here; give each as a constraint of its own", next.text)
	case slices.Contains([]string{Or, "|", "||"}, next.text):
		p.failAt(next, "%q cannot join conditions here; for a <= 0 or b <= 0, write min(a, b) <= 0", next.text)
	}
}

func (p *parser) list(open token) {
	step := Step{Op: List, Position: open.position()}
	for more := true; more; more = p.accept(",") && p.token.text != "]" {
		p.sum()
		step.Args = append(step.Args, p.pop())
	}
	p.closeBracket(open)
	p.pushStep(step)
}

// subscript reads a field, or one or two axes in brackets, after an operand.
func (p *parser) subscript() {
	open := p.advance()
	push := func(op string, args ...tree.Tree) {
		p.pushStep(Step{Op: op, Args: append([]tree.Tree{p.pop()}, args...), Position: open.position()})
	}
	if open.text == "." || p.token.kind == textToken {
		name := p.field(open)
		push(Field)
		p.steps[len(p.steps)-1].Text = name
		return
	}
	rows, columns := p.axis(), []tree.Tree(nil)
	if p.accept(",") {
		columns = p.axis()
	}
	p.closeBracket(open)
	switch {
	case len(rows) == 1 && len(columns) == 1:
		push(Cell, rows[0], columns[0])
	case len(rows) == 1 && columns != nil:
		push(ColumnSlice, columns...)
		push(Index, rows...)
	case len(rows) == 1:
		push(Index, rows...)
	default:
		if push(Slice, rows...); len(columns) == 1 {
			push(ColumnIndex, columns...)
		} else if columns != nil {
			push(ColumnSlice, columns...)
		}
	}
}

// field reads the name after a dot, or the quoted one after a bracket.
func (p *parser) field(open token) string {
	name := p.advance()
	if open.text == "[" {
		p.closeBracket(open)
		return name.text[1 : len(name.text)-1]
	} else if name.kind != nameToken {
		p.failAt(open, "a name must follow this dot, as in items.weight; write a number as in 0.5, and a product with * or @")
	}
	return name.text
}

// axis reads an index, or the three parts of start:stop:stride.
func (p *parser) axis() (parts []tree.Tree) {
	for more := true; more; more = len(parts) < 3 && p.accept(":") {
		var part tree.Tree
		isAtEnd := len(parts) > 0 && slices.Contains([]string{"]", ")", ",", ""}, p.token.text)
		if p.token.text != ":" && !isAtEnd {
			p.sum()
			part = p.pop()
		}
		parts = append(parts, part)
	}
	if len(parts) > 1 {
		return append(parts, nil)[:3]
	}
	return parts
}

// vectorCall takes the arguments of a function of vectors off the tree.
func (p *parser) vectorCall(name token, arguments int) {
	switch {
	case name.text == "range" && arguments > 2:
		p.failAt(name, "range takes one argument or two, not %d; write range(n) or range(a, b)", arguments)
	case name.text != "range" && arguments > 1:
		p.failAt(name, "%s takes one vector, not %d arguments; write %[1]s(x)", name.text, arguments)
	}
	step := Step{Op: name.text, Args: make([]tree.Tree, arguments), Position: name.position()}
	for i := range slices.Backward(step.Args) {
		step.Args[i] = p.pop()
	}
	p.pushStep(step)
}
