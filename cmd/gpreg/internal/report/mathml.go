package report

import (
	"fmt"
	"html/template"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

// level is the precedence of a piece of mathematics.
type level uint8

const (
	sumLevel level = iota
	productLevel
	powerLevel // also a fraction: a factor, but not a base
	atomLevel
)

// piece is typeset mathematics, with its leading sign kept apart. A line may break between its parts.
type piece struct {
	negative bool
	parts    []string
	level    level
}

func whole(level level, markup ...string) piece {
	return piece{parts: []string{strings.Join(markup, "")}, level: level}
}

func row(parts ...string) string { return "<mrow>" + strings.Join(parts, "") + "</mrow>" }

func infix(sign string) string { return `<mo form="infix">` + sign + "</mo>" }

// prefixed joins markup to the first part.
func prefixed(markup string, parts []string) []string {
	return append([]string{markup + parts[0]}, parts[1:]...)
}

// fenced stretches its brackets only around a fraction, and then allows no break between them.
func fenced(left string, parts []string, right string) []string {
	isTall := strings.Contains(row(parts...), "<mfrac>")
	const bracket = `<mo form="%s" stretchy="%t">%s</mo>`
	parts = prefixed(fmt.Sprintf(bracket, "prefix", isTall, left), parts)
	parts[len(parts)-1] += fmt.Sprintf(bracket, "postfix", isTall, right)
	if isTall {
		return []string{row(parts...)}
	}
	return parts
}

func (p piece) unsigned(needed level) []string {
	if p.level < needed {
		return fenced("(", p.parts, ")")
	}
	return p.parts
}

func (p piece) signed(needed level) []string {
	if p.negative {
		return piece{parts: prefixed(`<mo form="prefix">−</mo>`, p.unsigned(productLevel))}.unsigned(needed)
	}
	return p.unsigned(needed)
}

type typesetter struct {
	names  []string
	digits int
}

// equation sets each part as its own element, since Chromium breaks no lines inside an element.
// The left side may be empty.
func (s typesetter) equation(left string, t tree.Tree) template.HTML {
	var parts []string
	if left != "" {
		parts = append(parts, variable(shorten(left, 40))+infix("="))
	}
	var markup strings.Builder
	for _, part := range append(parts, s.piece(t).signed(sumLevel)...) {
		markup.WriteString(`<math displaystyle="true">` + part + `</math>`)
	}
	return template.HTML(markup.String())
}

func variable(name string) string { return `<mi class="v">` + escape(name) + "</mi>" }

var numberedName = regexp.MustCompile(`^([A-Za-z])(\d+)$`)

// symbol lowers the number of a name such as x1.
func symbol(name string) string {
	if parts := numberedName.FindStringSubmatch(name); parts != nil {
		return "<msub>" + variable(parts[1]) + "<mn>" + parts[2] + "</mn></msub>"
	}
	return variable(name)
}

func (s typesetter) piece(t tree.Tree) piece {
	root := t.Root()
	first, second := t.Args()
	switch root.Op {
	case tree.Const:
		return s.number(root.Value)
	case tree.Var:
		return whole(atomLevel, symbol(s.names[root.Index]))
	case tree.Neg:
		p := s.piece(first)
		p.negative = !p.negative
		return p
	case tree.Add, tree.Sub, tree.Mul, tree.Div, tree.Pow:
		return combine(root.Op, s.piece(first), s.piece(second))
	}
	inside := s.piece(first).signed(sumLevel)
	if second != nil {
		inside = slices.Concat(inside, prefixed(infix(","), s.piece(second).signed(sumLevel)))
	}
	name := "<mi>" + root.Op.String() + "</mi>"
	switch root.Op {
	case tree.Sqrt:
		return whole(powerLevel, "<msqrt>", row(inside...), "</msqrt>")
	case tree.Abs:
		return whole(atomLevel, row(fenced("|", inside, "|")...))
	case tree.Floor:
		return whole(atomLevel, row(fenced("⌊", inside, "⌋")...))
	case tree.Log:
		name = "<mi>ln</mi>"
	case tree.Log10:
		name = "<msub><mi>log</mi><mn>10</mn></msub>"
	}
	return piece{parts: prefixed(name, fenced("(", inside, ")")), level: powerLevel}
}

func combine(op tree.Op, left, right piece) piece {
	negative := left.negative != right.negative
	switch op {
	case tree.Div:
		return piece{negative, []string{"<mfrac>" + row(left.parts...) + row(right.parts...) + "</mfrac>"}, powerLevel}
	case tree.Pow:
		return whole(powerLevel, "<msup>", row(left.signed(atomLevel)...), row(right.signed(sumLevel)...), "</msup>")
	case tree.Mul: // Names have several letters, so a product always shows its dot.
		const dot = `<mo lspace="0.12em" rspace="0.12em">·</mo>`
		factors := slices.Concat(left.unsigned(productLevel), prefixed(dot, right.unsigned(productLevel)))
		return piece{negative, factors, productLevel}
	}
	joint := infix("+")
	if right.negative != (op == tree.Sub) {
		joint = infix("−")
	}
	return piece{parts: slices.Concat(left.signed(sumLevel), prefixed(joint, right.unsigned(productLevel)))}
}

func (s typesetter) number(value float64) piece {
	text := rounded(math.Abs(value), s.digits)
	lead, power, isScientific := strings.Cut(text, "e")
	// A number that only rounds to an integer must not look like an integer.
	if !strings.Contains(lead, ".") && len(lead) < s.digits && text != rounded(math.Abs(value), 15) {
		lead += "." + strings.Repeat("0", s.digits-len(lead))
	}
	p := whole(atomLevel, "<mn>", lead, "</mn>")
	if math.Abs(value) == math.Pi {
		p = whole(atomLevel, variable("π"))
	} else if isScientific {
		const times = `<mo lspace="0.1em" rspace="0.1em">×</mo>`
		p = whole(productLevel, "<mn>", lead, "</mn>", times, "<msup><mn>10</mn><mn>", power, "</mn></msup>")
	}
	p.negative = math.Signbit(value)
	return p
}
