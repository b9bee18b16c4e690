package report

import (
	"html/template"
	"math"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

// level is how tightly a piece of mathematics binds.
type level uint8

const (
	sumLevel level = iota
	productLevel
	powerLevel // also a fraction: a factor, but not a base
	atomLevel
)

// piece is one MathML element, with its leading sign kept apart.
type piece struct {
	negative bool
	markup   string
	level    level
}

const minus = "<mo>−</mo>"

func row(parts ...string) string { return "<mrow>" + strings.Join(parts, "") + "</mrow>" }

func fenced(open, markup, close string) string {
	return row("<mo>", open, "</mo>", markup, "<mo>", close, "</mo>")
}

func (p piece) unsigned(needed level) string {
	if p.level < needed {
		return fenced("(", p.markup, ")")
	}
	return p.markup
}

func (p piece) signed(needed level) string {
	if p.negative {
		return piece{markup: row(minus, p.unsigned(productLevel))}.unsigned(needed)
	}
	return p.unsigned(needed)
}

type typesetter struct {
	names  []string
	digits int
}

// equation sets each term of a sum as its own element, since Chromium breaks no lines inside one.
// The left side may be empty.
func (s typesetter) equation(left string, t tree.Tree) template.HTML {
	var parts []string
	if left != "" {
		parts = append(parts, variable(shorten(left, 40))+`<mo form="infix">=</mo>`)
	}
	var math strings.Builder
	for _, part := range append(parts, s.terms(t)...) {
		math.WriteString(`<math displaystyle="true">` + part + `</math>`)
	}
	return template.HTML(math.String())
}

func (s typesetter) terms(t tree.Tree) []string {
	op := t.Root().Op
	if op != tree.Add && op != tree.Sub {
		return []string{s.piece(t).signed(sumLevel)}
	}
	first, second := t.Args()
	last, joint := s.piece(second), `<mo form="infix">+</mo>`
	if last.negative != (op == tree.Sub) {
		joint = `<mo form="infix">−</mo>`
	}
	return append(s.terms(first), joint+last.unsigned(productLevel))
}

func variable(name string) string { return `<mi class="v">` + escape(name) + "</mi>" }

func (s typesetter) piece(t tree.Tree) piece {
	root := t.Root()
	first, second := t.Args()
	switch root.Op {
	case tree.Const:
		return s.number(root.Value)
	case tree.Var:
		return piece{markup: variable(s.names[root.Index]), level: atomLevel}
	case tree.Add, tree.Sub:
		return piece{markup: row(s.terms(t)...)}
	case tree.Neg:
		p := s.piece(first)
		p.negative = !p.negative
		return p
	case tree.Mul, tree.Div, tree.Pow:
		return combine(root.Op, s.piece(first), s.piece(second))
	}
	inside := s.piece(first).signed(sumLevel)
	if second != nil {
		inside += "<mo>,</mo>" + s.piece(second).signed(sumLevel)
	}
	name := "<mi>" + root.Op.String() + "</mi>"
	switch root.Op {
	case tree.Sqrt:
		return piece{markup: "<msqrt>" + inside + "</msqrt>", level: powerLevel}
	case tree.Abs:
		return piece{markup: fenced("|", inside, "|"), level: atomLevel}
	case tree.Floor:
		return piece{markup: fenced("⌊", inside, "⌋"), level: atomLevel}
	case tree.Log:
		name = "<mi>ln</mi>"
	case tree.Log10:
		name = "<msub><mi>log</mi><mn>10</mn></msub>"
	}
	return piece{markup: row(name, fenced("(", inside, ")")), level: powerLevel}
}

func combine(op tree.Op, left, right piece) piece {
	negative := left.negative != right.negative
	switch op {
	case tree.Div:
		return piece{negative, "<mfrac>" + left.markup + right.markup + "</mfrac>", powerLevel}
	case tree.Pow:
		return piece{false, "<msup>" + left.signed(atomLevel) + right.signed(sumLevel) + "</msup>", powerLevel}
	}
	// Names have several letters, so a product always shows its dot.
	return piece{negative, row(left.unsigned(productLevel), "<mo>·</mo>", right.unsigned(productLevel)), productLevel}
}

func (s typesetter) number(value float64) piece {
	p := piece{negative: math.Signbit(value), level: atomLevel}
	lead, power, isScientific := strings.Cut(rounded(math.Abs(value), s.digits), "e")
	switch {
	case math.Abs(value) == math.Pi:
		p.markup = variable("π")
	case isScientific:
		p.markup, p.level = row("<mn>", lead, `</mn><mo lspace="0.1em" rspace="0.1em">×</mo><msup><mn>10</mn><mn>`, power, "</mn></msup>"), productLevel
	default:
		p.markup = "<mn>" + lead + "</mn>"
	}
	return p
}
