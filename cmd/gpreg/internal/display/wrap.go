package display

import (
	"math"
	"strings"

	"github.com/rivo/uniseg"
)

// wrap continues each long last cell of the drawn table under its own column. Left
// to the terminal, it would run on beneath the figures. If that column is too narrow,
// the cells go on lines of their own. So do formulas, from the first that is much shorter that way.
func (t Table) wrap(drawn string) string {
	const leastRoom, leastSaved, indent = 20, 2, "      "
	lines := strings.Split(strings.TrimSuffix(drawn, "\n"), "\n")
	body := lines[len(lines)-len(t.Rows):]
	breakLines, isBelow, isLong := WrapFormula, false, false
	if t.IsProse {
		breakLines = func(text string, width int) []string { return FillLines(strings.Fields(text), width) }
	}
	for i, row := range t.Rows {
		cell := row[len(row)-1]
		figures := strings.TrimSuffix(strings.TrimRight(body[i], " "), cell)
		room, roomBelow := t.WrapAt-len(figures), t.WrapAt-len(indent)
		if !t.IsProse && !isLong && room >= leastRoom && roomBelow > room {
			isLong = len(breakLines(cell, room))-(1+len(breakLines(cell, roomBelow))) >= leastSaved
		}
		if room >= leastRoom && !isLong {
			body[i] = figures + strings.Join(breakLines(cell, room), "\n"+strings.Repeat(" ", len(figures)))
		} else if roomBelow >= leastRoom && cell != "" {
			body[i] = figures + "\n" + indent + strings.Join(breakLines(cell, roomBelow), "\n"+indent)
			isBelow = !isLong
		}
	}
	if isBelow && len(lines) > len(body) {
		last := t.Header[len(t.Header)-1]
		lines[0] = strings.TrimSuffix(strings.TrimRight(lines[0], " "), last) + "\n" + indent + last
	}
	return strings.Join(lines, "\n") + "\n"
}

// Equation returns the lines of "left = formula". If it is wider than width, it is set one term to a line.
func Equation(left, formula string, width int) []string {
	const deepIndent = 4
	indent := uniseg.StringWidth(left) + 1
	if indent+len("= "+formula) <= width {
		return []string{left + " = " + formula}
	}
	var lines []string
	if indent > width/3 {
		lines, left, indent = []string{left}, strings.Repeat(" ", deepIndent-1), deepIndent
	}
	start := left + " "
	for _, term := range Terms("= " + formula) {
		for _, line := range WrapFormula(term, width-indent) {
			lines, start = append(lines, start+line), strings.Repeat(" ", indent)
		}
	}
	return lines
}

// Terms splits a formula before each plus or minus that is outside all brackets.
func Terms(text string) (all []string) {
	depth, first := 0, 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && (strings.HasPrefix(text[i:], " + ") || strings.HasPrefix(text[i:], " - ")) && i > 1:
			all, first = append(all, text[first:i]), i+1
		}
	}
	return append(all, text[first:])
}

// WrapFormula breaks a formula into lines of at most width characters. Each later
// line is indented and starts with an operator, so that it reads as a continuation.
func WrapFormula(text string, width int) []string {
	const indent = "  "
	var lines []string
	for depth := 0; len(text) > width; {
		cut := bestBreak(text[:width+1], depth)
		line := text[:cut]
		depth += strings.Count(line, "(") - strings.Count(line, ")")
		lines, text = append(lines, strings.TrimRight(line, " ")), indent+text[cut:]
	}
	return append(lines, text)
}

// bestBreak returns the place of the operator that best ends a line: an operator that is late,
// outside brackets, and between terms in preference to factors.
func bestBreak(text string, depth int) int {
	const earliest, bracketCost, factorCost = 8, 10, 15
	best, least := len(text)-1, math.MaxInt
	for i, c := range []byte(text) {
		cost := bracketCost*depth - i
		switch {
		case c == '(':
			depth++
			continue
		case c == ')':
			depth--
			continue
		case i < earliest:
			continue
		case c == '*' || c == '/':
			cost += factorCost
		case text[i-1] != ' ' || c != '+' && c != '-':
			continue
		}
		if cost < least {
			best, least = i, cost
		}
	}
	return best
}

// FillLines joins words into lines of at most width characters, or else of one word.
func FillLines(words []string, width int) []string {
	var lines []string
	for _, word := range words {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(word) <= width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
