package recipe

import (
	"fmt"
	"strings"

	"github.com/gpreg/gpreg/datasets"
)

// Skipped says which parts of a file were passed over on a guess, once its rows are read.
func Skipped(reader *datasets.Reader) (notes []string) {
	l, given := reader.Layout(), reader.Options()
	if len(l.Sheets) > 1 && given.Sheet == "" {
		notes = append(notes, fmt.Sprintf("Reading the sheet %q; --sheet chooses from %s.", l.Sheet, list(quoted(l.Sheets))))
	}
	if l.SkippedAbove > 0 && l.HeaderLine > 0 && given.Header == 0 {
		notes = append(notes, fmt.Sprintf("The header is on line %d, and the text above it is skipped; "+
			"--header chooses another line.", l.HeaderLine))
	} else if l.SkippedAbove > 0 {
		notes = append(notes, fmt.Sprintf("The data starts on line %d, and the text above it is skipped.", l.FirstLine))
	}
	if l.UnitsLine > 0 {
		notes = append(notes, fmt.Sprintf("Line %d gives units; if it gives the names, pass --header %[1]d.", l.UnitsLine))
	}
	if l.FooterLine > 0 && given.Footer == nil {
		notes = append(notes, fmt.Sprintf("The notes or totals from line %d on are skipped; --footer 0 reads them as data.",
			l.FooterLine))
	}
	if l.Subtotals != nil {
		notes = append(notes, fmt.Sprintf("The subtotals on %s are left out; --footer 0 reads them as data.",
			datasets.NameLines(l.Subtotals)))
	}
	return notes
}

// ReaderWarnings returns a reader's warnings, once its rows are read.
func ReaderWarnings(reader *datasets.Reader) (warnings []Warning) {
	for _, warning := range reader.Warnings() {
		warnings = append(warnings, Warning(warning))
	}
	return warnings
}

// list joins the first few items, and counts the rest.
func list(items []string) string {
	const mostListed = 6
	if len(items) > mostListed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:mostListed-1], ", "), len(items)-mostListed+1)
	}
	return strings.Join(items, ", ")
}

func quoted(names []string) []string {
	all := make([]string, len(names))
	for i, name := range names {
		all[i] = fmt.Sprintf("%.60q", name)
	}
	return all
}
