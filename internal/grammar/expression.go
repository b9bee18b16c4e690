package grammar

import (
	"math"
	"slices"
	"strconv"

	"github.com/gpreg/gpreg/tree"
)

// Expression is a formula that may also compare values, and look at earlier rows. Whatever a
// tree cannot hold is a step, and the result of step i is the variable that follows the given ones by i.
type Expression struct {
	Steps []Step
	Tree  tree.Tree
}

// Step is an operation on the values of trees, which may use earlier steps. Truth is 1, and falsehood 0.
type Step struct {
	Op   string // Lag, Mean, And, Or, or one of < <= > >= == !=
	Args []tree.Tree
	Rows int    // of Lag and Mean
	Text string // what a comparison of one argument, which is a variable, compares it with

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

func (p *parser) pushStep(step Step) error {
	const mostSteps = 256
	index := len(p.variables) + len(p.steps)
	if p.takesVectors && index > math.MaxUint16 {
		return p.errorAt(p.token, "the formula has too many parts; shorten it")
	} else if index > math.MaxUint16 || p.takesSteps && len(p.steps) == mostSteps {
		return p.errorAt(p.token, "the formula has too many comparisons and lags; shorten it")
	}
	p.steps = append(p.steps, step)
	return p.growAt(step.Position, p.tree.PushVar(index))
}

func (p *parser) pushPair(op string) error {
	second := p.pop()
	return p.pushStep(Step{Op: op, Args: []tree.Tree{p.pop(), second}})
}

func (p *parser) either() error { return p.join(p.both, Or, "|", "||") }
func (p *parser) both() error   { return p.join(p.negated, And, "&", "&&") }

func (p *parser) join(operand func() error, spellings ...string) error {
	err := operand()
	for err == nil && slices.ContainsFunc(spellings, p.accept) {
		if err = operand(); err == nil {
			err = p.pushPair(spellings[0])
		}
	}
	return err
}

func (p *parser) negated() error {
	denials := 0
	for p.accept("not") || p.accept("!") {
		denials++
	}
	err := p.comparison()
	for ; denials > 0 && err == nil; denials-- {
		p.tree = p.tree.PushConst(0)
		err = p.pushPair("==")
	}
	return err
}

var comparisons = map[string]string{"<": "<", "<=": "<=", "≤": "<=", ">": ">", ">=": ">=", "≥": ">=", "==": "==", "=": "==", "!=": "!=", "≠": "!="}

// comparison reads 0 < x < 5 as Python does.
func (p *parser) comparison() error {
	if err := p.sum(); err != nil {
		return err
	}
	var left tree.Tree
	for links := 0; comparisons[p.token.text] != ""; links++ {
		if links == 0 {
			left = p.pop()
		}
		step := Step{Op: comparisons[p.token.text], Args: []tree.Tree{left}}
		if p.advance(); p.token.kind == textToken && len(left) == 1 && left.Root().Op == tree.Var && int(left.Root().Index) < len(p.variables) {
			step.Text = p.token.text[1 : len(p.token.text)-1]
			p.advance()
		} else if err := p.sum(); err != nil {
			return err
		} else {
			left = p.pop()
			step.Args = append(step.Args, left)
		}
		err := p.pushStep(step)
		if err == nil && links > 0 {
			err = p.pushPair(And)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// window reads the brackets of a lag or a mean.
func (p *parser) window(name token) error {
	open, rows := p.token, 1
	p.advance()
	if err := p.whole(); err != nil {
		return err
	}
	if hasRows := p.accept(","); hasRows || name.text == Mean {
		var err error
		if rows, err = strconv.Atoi(p.token.text); !hasRows || err != nil || rows < 1 || rows > maxWindow {
			return p.errorAt(p.token, "%s needs a whole number of rows from 1 to %d; write %[1]s(x, 3)", name.text, maxWindow)
		}
		p.advance()
	}
	if err := p.closeBracket(open); err != nil {
		return err
	}
	return p.pushStep(Step{Op: name.text, Args: []tree.Tree{p.pop()}, Rows: rows})
}
