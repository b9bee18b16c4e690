package export

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/internal/grammar"
)

// language is a target that computes the plan in a function, one value to a line, with NaN for no value.
type language struct {
	syntax
	prefix   string            // what the name of each helper function starts with
	helpers  map[string]string // the source of each, with the keys that program.complete fills in
	reserved func(name string) bool
	quote    func(text string) string
	// read is the expression for an input, with the keys {name} and {column}. It is empty for one that serves as it is.
	read map[kind]string
	// indicator is the expression for one level of a category, with the keys {words}, {level} and {levels}.
	indicator string
	// step may spell an arithmetic argument of a step in its own way.
	step func(p *program, v *value, arg int) string
	// file writes the whole source file.
	file func(p *program) (string, error)
}

// comparisons names the helper for each comparison. All are made from the source named "compare".
var comparisons = map[string]string{
	"<": "below", "<=": "atmost", ">": "above", ">=": "atleast", "==": "equal", "!=": "unequal",
}

var otherOperations = map[string]string{grammar.And: "both", grammar.Or: "either", grammar.Lag: "lag", grammar.Mean: "mean"}

// program is a plan in a language.
type program struct {
	*plan
	*language
	printer printer
}

func (l *language) write(plan *plan) (string, error) {
	isReserved := func(name string) bool { return l.reserved(name) || l.prefix == "" && l.source(name) != "" }
	plan.rename(&namer{isReserved: isReserved})
	variable := func(index int) phrase { return atom(plan.values[index].name) }
	return l.file(&program{plan, l, printer{syntax: &l.syntax, variable: variable}})
}

func among(names string) func(string) bool {
	all := strings.Fields(names)
	return func(name string) bool { return slices.Contains(all, name) }
}

// lines returns a statement for each value that needs one, from the templates for an input and for a step.
func (p *program) lines(input, step, commentMark string) string {
	var text strings.Builder
	for _, v := range p.values {
		template := step
		if v.isInput() {
			template = input
		} else if v.about != "" {
			indent := step[:strings.IndexFunc(step, func(r rune) bool { return r > ' ' })]
			text.WriteString(indent + commentMark + " " + v.name + " is " + v.about + ".\n")
		}
		if expression := p.expression(v); expression != "" {
			text.WriteString(fill(template, "name", v.name, "value", expression) + "\n")
		}
	}
	return text.String()
}

func (p *program) call(helper string, arguments ...string) string {
	return p.prefix + helper + "(" + strings.Join(arguments, ", ") + ")"
}

func (p *program) expression(v *value) string {
	switch v.kind {
	case indicator:
		levels := list(p.levels(v.source), p.quote)
		return fill(p.indicator, "words", v.source.name, "level", p.quote(v.text), "levels", levels)
	case wordTest:
		word := v.source.name
		if !p.isVerbatim(v.source) {
			word = p.call("filled", word)
		}
		if v.op == "!=" {
			return "1.0 - " + p.call("matches", word, p.quote(v.text))
		}
		return p.call("matches", word, p.quote(v.text))
	case elapsed:
		return p.printer.apply("-", atom(p.call("days1970", v.source.name)), p.printer.constant(v.origin)).text
	case arithmetic:
		return p.argument(v, 0)
	case operation:
		helper := comparisons[v.op] + otherOperations[v.op]
		if v.rows > 0 {
			return p.call(helper, p.argument(v, 0), strconv.Itoa(v.rows))
		}
		return p.call(helper, p.argument(v, 0), p.argument(v, 1))
	}
	return fill(p.read[v.kind], "name", v.name, "column", p.quote(v.column))
}

func (p *program) argument(v *value, i int) string {
	if p.step != nil {
		return p.step(p, v, i)
	}
	return p.printer.value(v.args[i]).text
}

func (l *language) source(helper string) string {
	for symbol, name := range comparisons {
		if name == helper {
			return fill(l.helpers["compare"], "name", name, "symbol", symbol)
		}
	}
	if helper == "compare" {
		return ""
	}
	return l.helpers[helper]
}

var (
	textOrComment = regexp.MustCompile(`"(\\.|[^"\\\n])*"|(//|# ).*`)
	callee        = regexp.MustCompile(`([\w.]+)\(`)
)

// bare is code without the strings and comments in which a user's text may stand.
func bare(code string) string { return textOrComment.ReplaceAllString(code, "") }

// helpersOf returns the helpers that some code calls, each after those that it calls itself.
func (p *program) helpersOf(code string) (sources []string) {
	isSeen := map[string]bool{}
	var visit func(code string)
	visit = func(code string) {
		for _, match := range callee.FindAllStringSubmatch(bare(code), -1) {
			name, ok := strings.CutPrefix(match[1], p.prefix)
			if source := p.source(name); ok && source != "" && !isSeen[name] {
				isSeen[name] = true
				visit(source)
				sources = append(sources, p.complete(strings.TrimSpace(source)))
			}
		}
	}
	visit(code)
	return sources
}

// complete puts the recipe's missing values into a helper. A comma after a list's key goes if the list is empty.
func (p *program) complete(source string) string {
	var pairs []string
	for key, items := range map[string][]string{
		"{numbers}": each(p.sentinels(numbers), decimal),
		"{dates}":   each(p.sentinels(dates), decimal),
		"{blanks}":  each(usualBlanks, p.quote),
		"{missing}": each(p.model.Reading.Missing, p.quote),
	} {
		pairs = append(pairs, key+", ", strings.Join(append(items, ""), ", "), key, strings.Join(items, ", "))
	}
	return strings.NewReplacer(pairs...).Replace(source)
}

// parameters describes the inputs of a function that takes them by position.
func (p *program) parameters(indent string) string {
	lines := each(p.inputs(), func(v *value) string { return "//" + indent + v.name + ": " + v.about + "\n" })
	if len(lines) == 0 {
		return ""
	}
	return "//\n" + strings.Join(lines, "")
}
