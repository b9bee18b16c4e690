package export

import (
	"cmp"
	"math"
	"strings"

	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

// operators spells each operator: as a symbol, or as a template that needs no brackets around it.
// In a template {a} and {b} are the arguments, and {A} and {B} the same with any brackets they need.
type operators map[tree.Op]string

// usualOperators returns the spellings that most languages share, with each function under the name that a language
// makes of gpreg's own, and then the language's exceptions.
func usualOperators(function func(name string) string, exceptions operators) operators {
	usual := operators{tree.Add: "+", tree.Sub: "-", tree.Mul: "*", tree.Div: "/", tree.Neg: "-"}
	for name := range strings.FieldsSeq("sin cos tan asin acos atan sinh cosh tanh exp log log10 sqrt abs erf floor") {
		op, _ := tree.ParseOp(name)
		usual[op] = function(name) + "({a})"
	}
	return merged(usual, exceptions)
}

// syntax is how a language writes arithmetic.
type syntax struct {
	operators operators
	number    func(magnitude float64) string
	pi        string

	// power may return a template for a power that the table's entry would get wrong.
	power func(base, exponent tree.Tree) string
	// finite turns an infinite {a} into no value. It is empty where there is no infinity.
	finite string
	// runtime makes a literal {a} an ordinary number, where arithmetic on two literals has rules of its own.
	runtime string
	// signBindsFirst is set where -x^2 is (-x)^2.
	signBindsFirst bool
}

// phrase is a printed subtree.
type phrase struct {
	text      string
	level     grammar.Level
	isLiteral bool
	depth     int // how deeply its operators are nested
}

func atom(text string) phrase { return phrase{text: text, level: grammar.Atom} }

// at returns the text for a place that needs some level.
func (p phrase) at(needed grammar.Level) string { return p.level.Enclose(p.text, needed) }

// after is like at, for a place just after an operator, where a leading sign could make "--".
func (p phrase) after(needed grammar.Level) string {
	if strings.HasPrefix(p.text, "-") {
		needed = grammar.Atom
	}
	return p.at(needed)
}

// printer writes trees in a syntax.
type printer struct {
	*syntax
	variable func(index int) phrase
	// argument, if set, may replace an argument that a template repeats so many times, as by a name for it.
	argument func(p phrase, copies int) phrase
}

// value prints a tree so that it has no value unless every intermediate one is finite.
func (p printer) value(t tree.Tree) phrase {
	if p.finite == "" || !mayBeInfinite(t) {
		return p.phrase(t)
	}
	return p.apply(p.finite, p.phrase(t), phrase{})
}

func (p printer) phrase(t tree.Tree) phrase {
	root := t.Root()
	switch root.Op {
	case tree.Const:
		return p.constant(root.Value)
	case tree.Var:
		return p.variable(int(root.Index))
	}
	first, second := t.Args()
	a, b, spelling := p.operand(first, hidesInfinity.Has(root.Op)), phrase{}, p.operators[root.Op]
	if second != nil {
		b = p.operand(second, hidesInfinity.Has(root.Op) || root.Op == tree.Div)
	}
	if root.Op == tree.Pow && p.power != nil {
		spelling = cmp.Or(p.power(first, second), spelling)
	}
	return p.apply(spelling, a, b)
}

func (p printer) operand(t tree.Tree, needsCheck bool) phrase {
	if needsCheck {
		return p.value(t)
	}
	return p.phrase(t)
}

func (p printer) constant(x float64) phrase {
	text := p.number(math.Abs(x))
	if math.Abs(x) == math.Pi && p.pi != "" {
		text = p.pi
	}
	if x < 0 {
		return phrase{text: "-" + text, level: grammar.Sign, isLiteral: true}
	}
	return phrase{text: text, level: grammar.Atom, isLiteral: true}
}

// apply joins arguments by a symbol or a template. With one argument, b is empty.
func (p printer) apply(spelling string, a, b phrase) phrase {
	if p.argument != nil {
		lower := strings.ToLower(spelling)
		a, b = p.argument(a, strings.Count(lower, "{a}")), p.argument(b, strings.Count(lower, "{b}"))
	}
	joined := phrase{level: grammar.Atom, depth: max(a.depth, b.depth) + 1}
	if strings.Contains(spelling, "{") {
		joined.text = fill(spelling, "a", a.text, "b", b.text, "A", a.at(grammar.Atom), "B", b.at(grammar.Atom))
		return joined
	}
	if a.isLiteral && b.isLiteral && p.runtime != "" {
		a = atom(fill(p.runtime, "a", a.text))
	}
	switch {
	case b.text == "" && p.signBindsFirst:
		joined.text, joined.level = spelling+a.at(grammar.Atom), grammar.Sign
	case b.text == "":
		joined.text, joined.level, joined.isLiteral = spelling+a.at(grammar.Power), grammar.Sign, a.isLiteral
	case spelling == "+" || spelling == "-":
		joined.text, joined.level = a.text+" "+spelling+" "+b.after(grammar.Product), grammar.Sum
	case spelling == "*" || spelling == "/":
		joined.text, joined.level = a.at(grammar.Product)+spelling+b.at(grammar.Power), grammar.Product
	default:
		joined.text, joined.level = a.at(grammar.Atom)+spelling+b.at(grammar.Atom), grammar.Power
	}
	return joined
}

var (
	// hidesInfinity has the operators that may give a number for an infinite argument. So does a division by it.
	hidesInfinity = tree.NewOpSet(tree.Pow, tree.Min, tree.Max, tree.Exp, tree.Atan, tree.Tanh, tree.Erf, tree.Step)
	neverInfinite = tree.NewOpSet(tree.Const, tree.Var, tree.Min, tree.Max, tree.Sin, tree.Cos, tree.Tan,
		tree.Asin, tree.Acos, tree.Atan, tree.Tanh, tree.Erf, tree.Step)
	keepsFinite = tree.NewOpSet(tree.Neg, tree.Abs, tree.Sqrt, tree.Floor)
)

func mayBeInfinite(t tree.Tree) bool {
	if keepsFinite.Has(t.Root().Op) {
		argument, _ := t.Args()
		return mayBeInfinite(argument)
	}
	return !neverInfinite.Has(t.Root().Op)
}

func constantOf(t tree.Tree) (x float64, ok bool) { return t.Root().Value, t.Root().Op == tree.Const }

// powerKeepingNaN returns a syntax.power that uses a template for any power that may be NaN^0 or 1^NaN, both of which
// IEEE 754 makes 1.
func powerKeepingNaN(template string) func(base, exponent tree.Tree) string {
	return func(base, exponent tree.Tree) string {
		x, isBaseConstant := constantOf(base)
		if y, ok := constantOf(exponent); ok && y != 0 || isBaseConstant && x != 1 {
			return ""
		}
		return template
	}
}
