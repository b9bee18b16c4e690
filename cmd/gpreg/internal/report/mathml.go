package report

import (
	"fmt"
	"html/template"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/gpreg/gpreg/internal/spell"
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

// Widths are in characters. A sum that is wider than longLine is set one term to a line, as is one in brackets that is
// wider than longBracket. A fraction, a root or a power that is wider than widestPart is written so that it can be broken.
const longLine, longBracket, widestPart, longestName = 36, 56, 44, 30

// part is markup within which no line breaks.
type part struct {
	markup string
	width  int
	isTerm bool // it starts a term of a sum
	depth  int  // how many brackets are open around that sum
}

// piece is typeset mathematics, with its leading sign kept apart.
type piece struct {
	negative bool
	parts    []part
	level    level
}

func whole(level level, p part) piece { return piece{parts: []part{p}, level: level} }

// joined makes one part of several.
func joined(parts ...part) (all part) {
	for _, p := range parts {
		all.markup, all.width = all.markup+p.markup, all.width+p.width
	}
	return all
}

// element puts parts in a row for each argument of a MathML element.
func element(tag string, width int, arguments ...[]part) part {
	markup := ""
	for _, parts := range arguments {
		markup += "<mrow>" + joined(parts...).markup + "</mrow>"
	}
	return part{markup: "<" + tag + ">" + markup + "</" + tag + ">", width: width}
}

func widthOf(parts []part) int { return joined(parts...).width }

func infix(sign string) part { return part{markup: `<mo form="infix">` + sign + "</mo>", width: 2} }

func tight(sign string) part {
	return part{markup: `<mo lspace="0.12em" rspace="0.12em" stretchy="false">` + sign + "</mo>", width: 1}
}

// prefixed joins a part to the first of some others.
func prefixed(prefix part, parts []part) []part {
	return append([]part{joined(prefix, parts[0])}, parts[1:]...)
}

// fenced stretches its brackets only around a short fraction, and then allows no break between them.
func fenced(left string, parts []part, right string) []part {
	inside := joined(parts...)
	isTall := strings.Contains(inside.markup, "<mfrac>") && inside.width <= widestPart
	const bracket = `<mo form="%s" stretchy="%t">%s</mo>`
	parts = prefixed(part{markup: fmt.Sprintf(bracket, "prefix", isTall, left), width: 1}, parts)
	for i := range parts {
		parts[i].isTerm, parts[i].depth = parts[i].isTerm && inside.width > longBracket, parts[i].depth+1
	}
	last := &parts[len(parts)-1]
	last.markup, last.width = last.markup+fmt.Sprintf(bracket, "postfix", isTall, right), last.width+1
	if isTall {
		return []part{element("mrow", inside.width+2, parts)}
	}
	return parts
}

func (p piece) unsigned(needed level) []part {
	if p.level < needed {
		return fenced("(", p.parts, ")")
	}
	return p.parts
}

func (p piece) signed(needed level) []part {
	if p.negative {
		minus := part{markup: `<mo form="prefix">−</mo>`, width: 1}
		return piece{parts: prefixed(minus, p.unsigned(productLevel))}.unsigned(needed)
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
	const deepest = 3
	parts, class := s.piece(t).signed(sumLevel), "terms"
	if widthOf(parts) > longLine {
		class = "terms long"
	}
	terms, widest, depth := `<span class="term" style="--depth:0">`, 0, 0
	for _, p := range parts {
		if p.isTerm {
			depth = min(p.depth, deepest)
			terms += fmt.Sprintf(`</span><span class="term" style="--depth:%d">`, depth)
		}
		terms, widest = terms+p.math(), max(widest, p.width+2*depth+3)
	}
	if left != "" {
		side := joined(variable(left, 40), infix("="))
		left, widest = side.math(), max(widest, side.width)
	}
	const layout = `<div class="equation" style="--widest:%d">%s<div class="%s">%s</span></div></div>`
	return template.HTML(fmt.Sprintf(layout, widest, left, class, terms))
}

func (p part) math() string { return `<math displaystyle="true">` + p.markup + `</math>` }

// variable keeps both ends of a long name, since names may differ at either.
func variable(name string, most int) part {
	if runes := []rune(spell.Visible(name)); len(runes) > most {
		name = string(runes[:most/2]) + "…" + string(runes[len(runes)-most/2+1:])
	}
	return part{markup: `<mi class="v">` + escape(name) + "</mi>", width: uniseg.StringWidth(spell.Visible(name))}
}

func numeral(digits string) part {
	return part{markup: "<mn>" + digits + "</mn>", width: utf8.RuneCountInString(digits)}
}

var numberedName = regexp.MustCompile(`^([A-Za-z])(\d{1,9})$`)

// symbol lowers the number of a name such as x1.
func symbol(name string) part {
	if parts := numberedName.FindStringSubmatch(name); parts != nil {
		return element("msub", len(name), []part{variable(parts[1], longestName)}, []part{numeral(parts[2])})
	}
	return variable(name, longestName)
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
		last := &inside[len(inside)-1] // A line may break after the comma, but not before it.
		comma := joined(*last, infix(","))
		last.markup, last.width = comma.markup, comma.width
		inside = slices.Concat(inside, s.piece(second).signed(sumLevel))
	}
	name := part{markup: "<mi>" + root.Op.String() + "</mi>", width: len(root.Op.String())}
	switch root.Op {
	case tree.Sqrt:
		if width := widthOf(inside) + 2; width <= widestPart {
			return whole(powerLevel, element("msqrt", width, inside))
		}
	case tree.Abs:
		return piece{parts: fenced("|", inside, "|"), level: atomLevel}
	case tree.Floor:
		return piece{parts: fenced("⌊", inside, "⌋"), level: atomLevel}
	case tree.Log:
		name.markup = "<mi>ln</mi>"
	case tree.Log10:
		name.markup = "<msub><mi>log</mi><mn>10</mn></msub>"
	}
	return piece{parts: prefixed(name, fenced("(", inside, ")")), level: powerLevel}
}

func combine(op tree.Op, left, right piece) piece {
	negative := left.negative != right.negative
	switch op {
	case tree.Div:
		if width := max(widthOf(left.parts), widthOf(right.parts)) + 1; width <= widestPart {
			return piece{negative, []part{element("mfrac", width, left.parts, right.parts)}, powerLevel}
		}
		divisor := prefixed(tight("/"), right.unsigned(atomLevel))
		return piece{negative, slices.Concat(left.unsigned(productLevel), divisor), productLevel}
	case tree.Pow:
		return power(left.signed(atomLevel), right)
	case tree.Mul: // Names have several letters, so a product always shows its dot.
		factors := slices.Concat(left.unsigned(productLevel), prefixed(tight("·"), right.unsigned(productLevel)))
		return piece{negative, factors, productLevel}
	}
	joint := infix("+")
	if right.negative != (op == tree.Sub) {
		joint = infix("−")
	}
	term := prefixed(joint, right.unsigned(productLevel))
	term[0].isTerm = true
	return piece{parts: slices.Concat(left.signed(sumLevel), term)}
}

// power raises only the last part of a long base, which ends with its bracket.
func power(base []part, exponent piece) piece {
	raised, last := exponent.signed(sumLevel), len(base)-1
	if width := widthOf(base) + widthOf(raised); width <= widestPart {
		return whole(powerLevel, element("msup", width, base, raised))
	} else if width := base[last].width + widthOf(raised); width <= widestPart {
		end := element("msup", width, base[last:], raised)
		end.isTerm, end.depth = base[last].isTerm, base[last].depth
		return piece{parts: append(slices.Clip(base[:last]), end), level: powerLevel}
	}
	return piece{parts: slices.Concat(base, prefixed(tight("^"), exponent.signed(atomLevel))), level: powerLevel}
}

func (s typesetter) number(value float64) piece {
	text := rounded(math.Abs(value), s.digits)
	lead, power, isScientific := strings.Cut(text, "e")
	// A number that only rounds to an integer must not look like an integer.
	if !strings.Contains(lead, ".") && len(lead) < s.digits && text != rounded(math.Abs(value), 15) {
		lead += "." + strings.Repeat("0", s.digits-len(lead))
	}
	p := whole(atomLevel, numeral(lead))
	if math.Abs(value) == math.Pi {
		p = whole(atomLevel, variable("π", longestName))
	} else if isScientific {
		ten := element("msup", 2+len(power), []part{numeral("10")}, []part{numeral(power)})
		p = whole(productLevel, joined(numeral(lead), tight("×"), ten))
	}
	p.negative = math.Signbit(value)
	return p
}
