package grammar

import (
	"slices"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

// The operations of steps that only ParseVectors makes, besides the functions sum, prod, mean, min,
// max and range, which go by their names.
const (
	List  = "[,]" // of its arguments
	Index = "[i]" // of a vector and a place
	Slice = "[:]" // of a vector, a start, a stop and a stride, of which any but the first may be nil
)

var vectorFunctions = []string{"sum", "prod", Mean, "range"}

// ParseVectors is Parse with NumPy's vectors: x[0], x[-1], x[1:], x[::2], [1, 2, 3], range(n), range(a, b), and sum,
// prod, mean, min and max of one vector. It reads only the syntax. So that the caller can point at a mismatch of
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
		if name.kind == nameToken && s.token.text != "(" && !tree.IsReserved(name.text) && !isSeen[name.text] {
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
		p.failAt(next, "a comparison cannot stand in brackets; remove them, or use min or max")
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

// subscript reads [i] or [start:stop:stride] after an operand.
func (p *parser) subscript() {
	open := p.advance()
	step := Step{Op: Index, Args: []tree.Tree{p.pop()}, Position: open.position()}
	for more := true; more; more = len(step.Args) < 4 && p.accept(":") {
		var part tree.Tree
		isAtEnd := len(step.Args) > 1 && slices.Contains([]string{"]", ")", ""}, p.token.text)
		if p.token.text != ":" && !isAtEnd {
			p.sum()
			part = p.pop()
		}
		step.Args = append(step.Args, part)
	}
	if len(step.Args) > 2 {
		step.Op, step.Args = Slice, append(step.Args, nil)[:4]
	}
	p.closeBracket(open)
	p.pushStep(step)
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
