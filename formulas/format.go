package formulas

import (
	"math"
	"strconv"
	"strings"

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

// level is how tightly a piece of text binds.
type level uint8

const (
	sumLevel level = iota
	productLevel
	signLevel
	powerLevel
	atomLevel
)

// phrase is a printed subtree with its leading sign kept apart. Negation is
// exact, so the sign can merge with a + or - before it and change no value.
type phrase struct {
	negative bool
	text     string
	level    level
}

// unsigned returns the text without its sign, for a place that needs at least that level.
func (p phrase) unsigned(needed level) string {
	if p.level < needed {
		return "(" + p.text + ")"
	}
	return p.text
}

// signed is unsigned with the sign in place.
func (p phrase) signed(needed level) string {
	if p.negative {
		withSign := phrase{text: "-" + p.unsigned(productLevel), level: signLevel}
		if p.level == productLevel {
			withSign.level = productLevel
		}
		return withSign.unsigned(needed)
	}
	return p.unsigned(needed)
}

type printer struct {
	Vocabulary
	digits int
}

func (p printer) phrase(t tree.Tree) phrase {
	root := t.Root()
	switch root.Op {
	case tree.Const:
		return phrase{math.Signbit(root.Value), p.number(math.Abs(root.Value)), atomLevel}
	case tree.Var:
		return phrase{text: p.Variables[root.Index], level: atomLevel}
	}
	first, second := t.Args()
	left, name := p.phrase(first), p.Definitions.NameOf(root.Op)
	if root.Op == tree.Neg {
		left.negative = !left.negative
		return left
	}
	if second == nil {
		return phrase{text: name + "(" + left.signed(sumLevel) + ")", level: atomLevel}
	}
	right := p.phrase(second)
	switch root.Op {
	case tree.Add, tree.Sub:
		joint := " + "
		if right.negative != (root.Op == tree.Sub) {
			joint = " - "
		}
		return phrase{text: left.signed(sumLevel) + joint + right.unsigned(productLevel), level: sumLevel}
	case tree.Mul, tree.Div:
		return phrase{left.negative, left.unsigned(productLevel) + name + right.signed(signLevel), productLevel}
	case tree.Pow:
		return phrase{text: left.signed(atomLevel) + name + right.signed(signLevel), level: powerLevel}
	}
	return phrase{text: name + "(" + left.signed(sumLevel) + ", " + right.signed(sumLevel) + ")", level: atomLevel}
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
