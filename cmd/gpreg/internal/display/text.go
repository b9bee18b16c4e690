package display

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/shell"
)

// WriteLines writes the output of another program so that it cannot command the terminal.
func WriteLines(w io.Writer, text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(w, shell.Printable(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", " ")))
	}
}

// StopPhrases begin the sentence that says why a search ended.
var StopPhrases = map[run.Stop]string{
	run.Solved:      "Solved",
	run.Time:        "Reached the time limit",
	run.Generations: "Reached the generation limit",
	run.Evaluations: "Reached the evaluation limit",
	run.Stagnation:  "Stopped improving",
	run.Interrupt:   "Interrupted",
	run.Failure:     "Failed",
}

// PointAt returns two lines: the part of a text around one of its characters, and a caret under that character.
func PointAt(text string, index int) string {
	const before, after = 50, 20
	runes := []rune(strings.NewReplacer("\n", " ", "\r", " ", "\t", " ").Replace(text))
	index = min(max(index, 0), len(runes))
	head, tail := string(runes[:index]), string(runes[index:])
	if index > before {
		head = "..." + string(runes[index-before:index])
	}
	if end := max(index, before) + after; end < len(runes) {
		tail = string(runes[index:end]) + "..."
	}
	return fmt.Sprintf("  %s\n  %*s^\n", shell.Printable(head+tail), uniseg.StringWidth(shell.Printable(head)), "")
}

// Shorten cuts a text to at most some characters, of which the last is then an ellipsis.
func Shorten(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return text
}

// Count spells a whole number with commas between thousands.
func Count[N int | int64](n N) string {
	text := strconv.FormatInt(int64(n), 10)
	for i := len(text) - 3; i > 0; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}

// RoundedFormula spells a formula with only as many digits as keep its error.
func RoundedFormula(m *model.Model, f model.Formula) string {
	return FormulaTo(m, f, model.TableDigits)
}

// FormulaTo is RoundedFormula with at least some digits.
func FormulaTo(m *model.Model, f model.Formula, digits int) string {
	written, vocabulary, err := m.Written(f)
	if err != nil {
		return f.Text
	}
	return shell.Printable(m.Spell(vocabulary.Format(written, max(f.Digits, digits))))
}

// IsUnit is false for the ways of writing that a column has no unit, such as "-", "[-]" and "1".
func IsUnit(unit string) bool {
	bare := strings.Trim(unit, "-–—−/()[] ")
	return bare != "" && bare != "1"
}
