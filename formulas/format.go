package formulas

import (
	"math"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

// Format prints t with variables[i] for column i. Constants carry every digit
// they need and brackets keep the order of operations, so the text has t's size
// and, to the last bit, its value. Only signs move: x + -2 prints as x - 2.
func Format(t tree.Tree, variables []string) string {
	return FormatRounded(t, variables, 0)
}

// FormatRounded is Format with each constant rounded to that many significant
// digits, for display. With digits below 1 nothing is rounded.
func FormatRounded(t tree.Tree, variables []string, digits int) string {
	return Vocabulary{Variables: variables}.Format(t, digits)
}

// phrase is a printed subtree with its leading sign kept apart. Negation is
// exact, so the sign can merge with a + or - before it and change no value.
type phrase struct {
	negative bool
	text     string
	level    grammar.Level
}

// unsigned returns the text without its sign, for a place that needs at least that level.
func (p phrase) unsigned(needed grammar.Level) string { return p.level.Enclose(p.text, needed) }

// signed is unsigned with the sign in place.
func (p phrase) signed(needed grammar.Level) string {
	if !p.negative {
		return p.unsigned(needed)
	}
	binds := grammar.Sign
	if p.level == grammar.Product {
		binds = grammar.Product
	}
	return binds.Enclose("-"+p.unsigned(grammar.Product), needed)
}

type printer struct {
	Vocabulary
	digits int
}

func (p printer) phrase(t tree.Tree) phrase {
	root := t.Root()
	switch root.Op {
	case tree.Const:
		return phrase{math.Signbit(root.Value), p.number(math.Abs(root.Value)), grammar.Atom}
	case tree.Var:
		return phrase{text: p.Variables[root.Index], level: grammar.Atom}
	}
	first, second := t.Args()
	left, name := p.phrase(first), p.Definitions.NameOf(root.Op)
	if root.Op == tree.Neg {
		left.negative = !left.negative
		return left
	}
	if second == nil {
		return phrase{text: name + "(" + left.signed(grammar.Sum) + ")", level: grammar.Atom}
	}
	right := p.phrase(second)
	switch root.Op {
	case tree.Add, tree.Sub:
		joint := " + "
		if right.negative != (root.Op == tree.Sub) {
			joint = " - "
		}
		return phrase{text: left.signed(grammar.Sum) + joint + right.unsigned(grammar.Product), level: grammar.Sum}
	case tree.Mul, tree.Div:
		return phrase{left.negative, left.unsigned(grammar.Product) + name + right.signed(grammar.Sign), grammar.Product}
	case tree.Pow:
		return phrase{text: left.signed(grammar.Atom) + name + right.signed(grammar.Sign), level: grammar.Power}
	}
	return phrase{text: name + "(" + left.signed(grammar.Sum) + ", " + right.signed(grammar.Sum) + ")", level: grammar.Atom}
}

// number writes a magnitude plainly, unless it is far from 1 and shorter with an
// exponent, or so large that its last digits would be padding.
func (p printer) number(value float64) string {
	if value == math.Pi {
		return "pi"
	}
	if p.digits > 0 {
		// Rounding fails only by overflow, and then the value stays as it is.
		if rounded, err := strconv.ParseFloat(strconv.FormatFloat(value, 'g', p.digits, 64), 64); err == nil {
			value = rounded
		}
	}
	plain := strconv.FormatFloat(value, 'f', -1, 64)
	scientific := bareExponent.Replace(strconv.FormatFloat(value, 'e', -1, 64))
	if 1e-4 <= value && value < 1e6 || value < 1e16 && len(plain) <= len(scientific) {
		return plain
	}
	return scientific
}

var bareExponent = strings.NewReplacer("e+0", "e", "e+", "e", "e-0", "e-")
