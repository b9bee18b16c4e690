package export

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

// Excel has no infinity, and an error passes through every function.
var excel = &syntax{
	operators: usualOperators(strings.ToUpper, operators{
		tree.Pow: "^", tree.Min: "MIN({a},{b})", tree.Max: "MAX({a},{b})", tree.Log: "LN({a})", tree.Floor: "INT({a})",
		tree.Step: "IF({A}>=0,1,0)",
		tree.Erf:  "(SIGN({a})*ERF(ABS({a})))", // Older versions refuse a negative argument.
	}),
	number: func(x float64) string { return strings.ToUpper(shortest(x)) },
	pi:     "PI()", power: excelPower, signBindsFirst: true,
}

// excelPower mends two cases: Excel has no 0^0, and it takes odd roots of negative numbers.
func excelPower(base, exponent tree.Tree) string {
	if x, ok := constantOf(base); ok && x > 0 {
		return ""
	}
	y, isConstant := constantOf(exponent)
	switch root := math.Round(1 / y); {
	case !isConstant:
		return "IF({B}=INT({b}),IF({B}=0,1+0*{A},{A}^{B}),IF({A}<0,NA(),{A}^{B}))"
	case y == 0:
		return "(1+0*{A})"
	case y != math.Floor(y) && math.Mod(root, 2) != 0 && math.Abs(root*y-1) < 1e-6:
		return "IF({A}<0,NA(),{A}^{B})"
	}
	return ""
}

// Excel's limits on a formula.
const (
	mostCharacters = 8192
	deepestCall    = 64
)

// excelFormula is a plan as the formula of a cell, in which each value is written out wherever it is used.
type excelFormula struct {
	*plan
	printer printer
	cells   map[*value]string
	phrases []phrase // by value

	// The inputs are checked once, before all else, unless an "and" or an "or" may have a value without one of them.
	checksFirst bool
	checks      []string
	isTooLong   bool
}

func writeExcel(p *plan) (string, error) {
	s := &excelFormula{plan: p, cells: map[*value]string{}}
	s.checksFirst = !slices.ContainsFunc(p.values, (*value).isLogical)
	s.printer = printer{excel, func(index int) phrase { return s.phrases[index] }, s.bound}
	s.place()
	var cells []string
	for _, r := range p.results {
		// A cell checks only its own inputs, so that it has a value where another lacks one.
		s.phrases, s.checks = make([]phrase, len(p.values)), nil
		for i, isNeeded := range p.needs(r.Tree) {
			if isNeeded {
				s.phrases[i] = s.bound(s.phrase(p.values[i]), 1)
			}
		}
		text := s.printer.phrase(r.Tree).text
		if s.checks != nil {
			text = "IF(" + join("AND", s.checks) + "," + text + ",NA())"
		}
		if s.isTooLong || utf8.RuneCountInString(text) >= mostCharacters || callDepth(text) > deepestCall {
			return "", errors.New("the formula is too long or too deep for a cell of Excel; choose a smaller one with --pick")
		}
		cells = append(cells, "="+text)
	}
	if len(cells) > 1 {
		s.notef("Tabs part the cells, which are for %s.", p.order())
	}
	return strings.Join(cells, "\t") + "\n", nil
}

// bound drops text that is past the limit, since repeated arguments grow exponentially.
func (s *excelFormula) bound(p phrase, _ int) phrase {
	if len(p.text) > utf8.UTFMax*mostCharacters {
		s.isTooLong = true
		return atom("0")
	}
	return p
}

// place gives each input its cell.
func (s *excelFormula) place() {
	columns, row := slices.Clone(s.options.Sheet), cmp.Or(s.options.Row, 2)
	var places []string
	for _, v := range s.inputs() {
		at := slices.Index(columns, v.column)
		if at < 0 {
			at, columns = len(columns), append(columns, v.column)
		}
		s.cells[v] = fmt.Sprint(columnLetters(at), row)
		places = append(places, fmt.Sprintf("%q in %s", v.column, s.cells[v]))
	}
	if places != nil {
		s.notef("The formula is for row %d, with %s. Paste it in a free column and fill down.",
			row, strings.Join(places, ", "))
	}
}

func columnLetters(index int) string {
	if index < 0 {
		return ""
	}
	return columnLetters(index/26-1) + string(rune('A'+index%26))
}

func join(function string, conditions []string) string {
	const mostArguments = 255
	if len(conditions) > mostArguments {
		return join(function, append(conditions[mostArguments:], join(function, conditions[:mostArguments])))
	}
	if len(conditions) == 1 {
		return conditions[0]
	}
	return function + "(" + strings.Join(conditions, ",") + ")"
}

// guarded returns a value that is #N/A unless some conditions hold.
func (s *excelFormula) guarded(p phrase, conditions ...string) phrase {
	if !s.checksFirst {
		return atom("IF(" + join("AND", conditions) + "," + p.text + ",NA())")
	}
	for _, condition := range conditions {
		if !slices.Contains(s.checks, condition) {
			s.checks = append(s.checks, condition)
		}
	}
	return p
}

func (s *excelFormula) phrase(v *value) phrase {
	cell := cmp.Or(s.cells[v], s.cells[v.source])
	switch v.kind {
	case words, dates:
		return atom(cell)
	case supplied:
		return s.guarded(atom(cell), "ISNUMBER("+cell+")")
	case numbers:
		return s.guarded(atom(cell), s.isPresent(cell, cell, numbers)...)
	case elapsed:
		days := "(" + cell + "-DATE(1970,1,1))"
		if mayBeClock(v) {
			days = "IF(" + cell + "<1," + cell + "," + days + ")"
		}
		return s.guarded(s.printer.apply("-", atom(days), s.printer.constant(v.origin)), s.isPresent(cell, days, dates)...)
	case indicator:
		levels := s.levels(v.source)
		is := func(level string) string {
			if needsCase(levels, level) {
				return "EXACT(" + cell + "," + excelString(level) + ")"
			}
			return "EXACT(LOWER(" + cell + "),LOWER(" + excelString(level) + "))"
		}
		return s.guarded(atom("IF("+is(v.text)+",1,0)"), join("OR", each(levels, is)))
	case wordTest:
		outcomes := map[string]string{"==": "1,0", "!=": "0,1"}[v.op]
		return s.guarded(atom("IF(EXACT("+cell+","+excelString(v.text)+"),"+outcomes+")"), s.isFilled(cell, v.source)...)
	case arithmetic:
		return s.printer.phrase(v.args[0])
	}
	template := "IF({A}" + symbolOf(v.op) + "{B},1,0)"
	switch v.op {
	case grammar.And:
		template = "IF(OR(IFERROR({A}=0,FALSE),IFERROR({B}=0,FALSE)),0,1+0*{A}+0*{B})"
	case grammar.Or:
		template = "IF(OR(IFERROR({A}<>0,FALSE),IFERROR({B}<>0,FALSE)),1,{A}+{B})"
	}
	return s.printer.apply(template, s.printer.phrase(v.args[0]), s.printer.phrase(v.args[1]))
}

// isPresent returns the conditions that a cell holds a number. Excel would count an empty cell as 0.
func (s *excelFormula) isPresent(cell, number string, of kind) []string {
	conditions := []string{"ISNUMBER(" + cell + ")"}
	for _, sentinel := range s.sentinels(of) {
		conditions = append(conditions, number+"<>"+s.printer.constant(sentinel).text)
	}
	return conditions
}

// isFilled returns the conditions that a cell of words is not missing. MATCH would take ? as a wildcard, unlike FIND.
func (s *excelFormula) isFilled(cell string, column *value) []string {
	if s.isVerbatim(column) {
		return []string{"LEN(" + cell + ")>0"}
	}
	blanks := excelString("|" + strings.Join(usualBlanks, "|") + "|")
	conditions := []string{`NOT(ISNUMBER(FIND("|"&UPPER(` + cell + `)&"|",` + blanks + ")))"}
	for _, word := range s.model.Reading.Missing {
		conditions = append(conditions, "NOT(EXACT("+cell+","+excelString(word)+"))")
	}
	return conditions
}

// excelString spells out a backslash too, which is an escape in Gnumeric.
func excelString(text string) string {
	return splice(text, `"`, "&", func(r rune) bool { return r != '\\' && strconv.IsGraphic(r) }, func(r rune) string {
		if r < utf8.RuneSelf {
			return fmt.Sprintf("CHAR(%d)", r)
		}
		return fmt.Sprintf("UNICHAR(%d)", r)
	})
}

var excelBrackets = regexp.MustCompile(`"[^"]*"|\w?\(|\)`)

// callDepth returns how deeply a formula's functions are nested. Plain brackets do not count.
func callDepth(formula string) (deepest int) {
	depths := []int{0}
	for _, token := range excelBrackets.FindAllString(formula, -1) {
		switch last := len(depths) - 1; {
		case token == ")":
			depths = depths[:last]
		case token[0] != '"':
			depths = append(depths, depths[last]+len(token)-1)
			deepest = max(deepest, depths[last+1])
		}
	}
	return deepest
}
