package grammar

import (
	"math"
	"slices"
	"strconv"

	"github.com/gpreg/gpreg/tree"
)

// Expression is a formula that may also compare values, and look at earlier rows. Each operation that a tree cannot
// hold is a step. With n given variables, variable n+i stands for the result of step i.
type Expression struct {
	Steps []Step
	Tree  tree.Tree
}

// Step is an operation on the values of trees, which may use earlier steps. Truth is 1, and falsehood 0.
type Step struct {
	Op   string // Lag, Mean, And, Or, or one of < <= > >= == !=
	Args []tree.Tree
	Rows int    // of Lag and Mean
	Text string // the quoted text of a comparison such as site == "B", which has one argument, or a Field's name

	Position int // in characters from 1; only ParseVectors gives it
}

// The operations of steps, besides comparisons.
const (
	Lag  = "lag"  // the value so many rows above
	Mean = "mean" // of so many rows, up to and including this one
	And  = "and"
	Or   = "or"
)

// maxWindow is the most rows that a step looks back.
const maxWindow = 1_000_000

// ParseExpression is Parse with comparisons, and, or, not, lag(x, rows) and mean(x, rows).
func ParseExpression(text string, variables []string) (Expression, error) {
	p := parser{scanner: scanner{text: text}, variables: variables, takesSteps: true}
	parsed, err := p.parse()
	return Expression{p.steps, parsed}, err
}

// pop takes the last operand off the tree.
func (p *parser) pop() tree.Tree {
	last := slices.Clone(p.tree.Subtree(len(p.tree) - 1))
	p.tree = p.tree[:len(p.tree)-len(last)]
	return last
}

func (p *parser) pushStep(step Step) {
	const mostSteps = 256
	index := len(p.variables) + len(p.steps)
	if p.takesVectors && index > math.MaxUint16 {
		p.failAt(p.token, "the formula has more than %d subscripts and sums; write it with vectors and matrices, "+
			"as in sum((A @ x)^2)", math.MaxUint16-len(p.variables))
	} else if index > math.MaxUint16 || p.takesSteps && len(p.steps) == mostSteps {
		p.failAt(p.token, "the formula has too many comparisons and lags; shorten it")
	}
	p.steps = append(p.steps, step)
	p.grow(step.Position, p.tree.PushVar(index))
}

func (p *parser) pushPair(op string) {
	second := p.pop()
	p.pushStep(Step{Op: op, Args: []tree.Tree{p.pop(), second}})
}

func (p *parser) either() { p.join(p.both, Or, "|", "||") }
func (p *parser) both()   { p.join(p.negated, And, "&", "&&") }

func (p *parser) join(operand func(), spellings ...string) {
	operand()
	for slices.ContainsFunc(spellings, p.accept) {
		operand()
		p.pushPair(spellings[0])
	}
}

func (p *parser) negated() {
	denials := 0
	for p.accept("not") || p.accept("!") {
		denials++
	}
	p.comparison()
	for range denials {
		p.tree = p.tree.PushConst(0)
		p.pushPair("==")
	}
}

var comparisons = map[string]string{
	"<": "<", "<=": "<=", "≤": "<=", ">": ">", ">=": ">=", "≥": ">=", "==": "==", "=": "==", "!=": "!=", "≠": "!=",
}

// comparison reads 0 < x < 5 as Python does.
func (p *parser) comparison() {
	p.sum()
	var left tree.Tree
	for links := 0; comparisons[p.token.text] != ""; links++ {
		if links == 0 {
			left = p.pop()
		}
		step := Step{Op: comparisons[p.advance().text], Args: []tree.Tree{left}}
		isColumn := left.Root().Op == tree.Var && int(left.Root().Index) < len(p.variables)
		if isColumn && p.token.kind == textToken {
			quoted := p.advance().text
			step.Text = quoted[1 : len(quoted)-1]
		} else {
			p.sum()
			left = p.pop()
			step.Args = append(step.Args, left)
		}
		p.pushStep(step)
		if links > 0 {
			p.pushPair(And)
		}
	}
}

// window reads the brackets of a lag or a mean.
func (p *parser) window(name token) {
	open, rows := p.advance(), 1
	p.whole()
	if hasRows := p.accept(","); hasRows || name.text == Mean {
		var err error
		if rows, err = strconv.Atoi(p.token.text); !hasRows || err != nil || rows < 1 || rows > maxWindow {
			p.failAt(p.token, "%s needs a whole number of rows from 1 to %d; write %[1]s(x, 3)", name.text, maxWindow)
		}
		p.advance()
	}
	p.closeBracket(open)
	p.pushStep(Step{Op: name.text, Args: []tree.Tree{p.pop()}, Rows: rows})
}
