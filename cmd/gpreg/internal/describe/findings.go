package describe

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/shell"
	"github.com/gpreg/gpreg/internal/spell"
)

// This file has what a terminal shows of the best formulas, below the figures.

// proseWidth is the room for a line of text, which has no limit unless it goes to a terminal.
func proseWidth(width int) int { return max(cmp.Or(width, math.MaxInt), display.UsualWidth/2) }

func describeParts(m *model.Model) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(m.Best.Parts)) {
		lines = append(lines, fmt.Sprintf("  %s is %s", name, m.Best.Parts[name]))
	}
	return lines
}

// describeConstants gives the standard errors of a formula that is short enough to be read, and its numbers' units.
func describeConstants(m *model.Model, width int) (lines []string) {
	const mostListed = 10 // as three peaks on a baseline have
	f, ending := m.Best, ", with standard errors:"
	if m.IsExact() {
		ending = ", with:"
	}
	if t := f.Tuning; t != nil && len(t.Constants) > 0 && (len(t.Constants) <= mostListed || f.Curve != "") {
		lines = namedForm(m, ending, width)
		for _, c := range t.Constants {
			lines = append(lines, strings.TrimRight(fmt.Sprintf("  %s = %s %s", c.Name, showEstimate(m, c), c.Unit), " "))
		}
	}
	return append(lines, describeUnits(f, lines != nil)...)
}

// constantDigits is the fewest digits with which a constant is listed.
const constantDigits = 7

// showValue gives the digits that reach a constant's standard error, unless that is only rounding.
func showValue(m *model.Model, c model.Constant) string {
	digits := constantDigits
	if !m.IsExact() {
		digits = c.Digits(digits)
	}
	return spell.Float(fmt.Sprintf("%%.%dg", digits), c.Value)
}

// showEstimate adds the standard error, unless that is only rounding.
func showEstimate(m *model.Model, c model.Constant) string {
	const negligible = 1e-4 // Even exact rows may leave a constant open, as they do one of a very fast rate.
	if m.IsExact() && !(float64(c.StdErr) > negligible*math.Abs(c.Value)) {
		return showValue(m, c)
	}
	return showValue(m, c) + " ± " + spell.Float("%.2g", c.StdErr)
}

// namedForm is the best formula with its constants by name, then the name of any standard curve that it is, and then
// an ending. Those get a line of their own, sooner than break the formula.
func namedForm(m *model.Model, ending string, width int) []string {
	if m.Best.Curve != "" {
		ending = " (" + m.Best.Curve + ")" + ending
	}
	lines := display.WrapFormula("  as "+shell.Printable(m.Spell(m.Best.Symbolic)), proseWidth(width))
	if last := &lines[len(lines)-1]; len(*last+ending) <= proseWidth(width) {
		*last += ending
		return lines
	}
	return append(lines, indented(strings.TrimPrefix(ending, ","), width)...)
}

// describeUnits gives the units of a formula's numbers. If those were listed with the constants, it adds only values in SI.
func describeUnits(f model.Formula, wereListed bool) (lines []string) {
	for _, q := range f.Units {
		line := fmt.Sprintf("  %s is in %s", cmp.Or(q.Name, spell.Float("%.7g", q.Value)), q.Unit)
		if q.Name == "" && q.SIValue != q.Value {
			lines = append(lines, fmt.Sprintf("%s, which makes %s %s", line, spell.Float("%.7g", q.SIValue), q.SIUnit))
		} else if q.Name != "" || !wereListed {
			lines = append(lines, line)
		}
	}
	return lines
}

// groupsTable has a row for each group, or is nil if the best formula's constants are all shared.
func groupsTable(m *model.Model) *display.Table {
	names := m.Best.GroupNames()
	if names == nil {
		return nil
	}
	groups := &display.Table{Header: append([]string{shorten(m.Group)}, names...)}
	groups.Align = slices.Repeat(tw.Alignment{tw.AlignLeft}, len(groups.Header))
	for i, c := range m.Best.PerGroup {
		if c.Name == names[0] {
			groups.Rows = append(groups.Rows, []string{shorten(c.Group)})
		}
		cell := spell.Float("%.7g", c.Value)
		if c.StdErr != nil {
			cell = showEstimate(m, model.Constant{Value: c.Value, StdErr: *c.StdErr})
		}
		row := &groups.Rows[i%len(groups.Rows)]
		*row = append(*row, cell)
	}
	return groups
}

// overview has the tables that are about all the targets together.
func overview(m *model.Model, width int, listsFormulas bool) (tables []*display.Table) {
	var lines []string
	if shown := m.Shown(); len(shown) > 1 && listsFormulas {
		for _, part := range shown {
			lines = append(lines, equationLines("", part, part.Best, width)...)
		}
	}
	if c := m.Classification; c != nil {
		lines = append(lines, fmt.Sprintf("Together they have an accuracy of %s, and a mean AUC of %s.",
			showDigits(c.Accuracy), showDigits(c.AUC)))
		if t := c.Test; t != nil {
			lines = append(lines, fmt.Sprintf("On the held-out rows those are %s and %s.",
				showDigits(t.Accuracy), showDigits(t.AUC)))
		}
	}
	if lines != nil {
		tables = append(tables, &display.Table{Postscript: lines, IsText: true})
	}
	if states := statesTable(m, width); states != nil {
		tables = append(tables, states)
	}
	return tables
}

// indented lays out prose that belongs to the formula above it.
func indented(prose string, width int) (lines []string) {
	const indent = "  "
	for _, line := range display.FillLines(strings.Fields(prose), proseWidth(width)-len(indent)) {
		lines = append(lines, indent+line)
	}
	return lines
}

// noiseLines go under a formula in a table. Classes have nothing to say there.
func noiseLines(m *model.Model, width int) []string {
	if m.Noise == nil || m.Classes != nil {
		return nil
	}
	return indented(m.Noise.Summary, width)
}

// shortMark points out the short formula in a table, as a star does the best.
const shortMark = "+"

func shortLines(m *model.Model, width int) []string {
	if m.Short == nil {
		return nil
	}
	lines := equationLines(shortMark+" ", m, *m.Short, width)
	return append(lines, indented(m.DescribeShort(), width)...)
}

// Notes returns the sentences on the noise and on any short formula, for the formats that have no place for them.
func Notes(m *model.Model) (notes []string) {
	for _, part := range m.Shown() {
		switch {
		case part.Noise == nil || part.Classes != nil:
		case m.Targets == nil:
			notes = append(notes, part.Noise.Summary)
		default:
			notes = append(notes, part.LeftSide()+": "+part.Noise.Summary)
		}
		if part.Short != nil {
			notes = append(notes, "A shorter formula is "+equation(part, *part.Short)+". "+part.DescribeShort())
		}
	}
	return append(notes, m.DescribeStateNoise()...)
}

// Bootstrap says on how many resamples the best formula of part i kept its form. It is empty if none was fitted.
func Bootstrap(m *model.Model, i int) []string {
	part, subject, count := m.Parts()[i], "", 0
	b := part.Bootstrap
	if b.Resamples == 0 {
		return nil
	}
	if part != m {
		subject = fmt.Sprintf(" for %.60s", part.Label(part.Target))
	}
	if at := slices.IndexFunc(b.Forms, func(form model.Form) bool { return form.IsBest }); at >= 0 {
		count = b.Forms[at].Count
	}
	return []string{fmt.Sprintf("The best formula's form%s was the best on %d of %s.",
		subject, count, spell.Plural(b.Resamples, "resample"))}
}
