// Package export writes a model's formula as code that needs nothing of gpreg.
//
// The code takes the columns of the original table, and has no value where Model.Predict has none.
package export

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/tree"
)

// Options choose what Generate gives. Errors speak of them as gpreg's flags.
type Options struct {
	To     string // one of Targets
	Digits int    // the significant digits of each constant; 0 keeps them all

	Front bool // for LaTeX: a table of every formula

	Sheet []string // for Excel: the columns from A on; any others that are needed follow them
	Row   int      // for Excel: the first of the data, which is 2 by default

	// For SQL.
	Dialect string   // SQLite, which is the default, or Postgres
	Table   string   // data by default; a point parts it from its schema
	Keep    []string // columns to select beside the prediction
	OrderBy string   // the column that orders the rows
}

// The dialects of SQL.
const (
	SQLite   = "sqlite"
	Postgres = "postgres"
)

// Code is an exported formula.
type Code struct {
	Text  string
	Notes []string // what its user must know or do
}

type target struct {
	name       string
	write      func(*plan) (string, error)
	hasWindows bool // whether it can look at earlier rows
	isDocument bool // whether it is for reading, and so shows log-odds where code would give probabilities
}

var targets = []target{
	{"python", python.write, true, false},
	{"sympy", sympy.write, false, false},
	{"c", c.write, false, false},
	{"go", golang.write, false, false},
	{"latex", writeLaTeX, true, true},
	{"excel", writeExcel, false, false},
	{"sql", writeSQL, true, false},
	{"dot", writeDot, true, true},
}

// Targets lists the values of Options.To.
func Targets() []string { return each(targets, func(t target) string { return t.name }) }

// Generate exports one of a model's formulas or, if it has several targets, the best for each.
func Generate(m *model.Model, formula model.Formula, options Options) (Code, error) {
	at := slices.Index(Targets(), options.To)
	if at < 0 {
		return Code{}, fmt.Errorf("unknown --to %.40q; choose from %s", options.To, strings.Join(Targets(), ", "))
	}
	p, err := newPlan(m, formula, options, targets[at])
	if err != nil {
		return Code{}, err
	}
	text, err := targets[at].write(p)
	if err != nil {
		return Code{}, err
	}
	return Code{text, p.notes}, nil
}

// round returns a tree as it is printed with that many digits, or as it is for 0.
func round(t tree.Tree, names []string, digits int) (tree.Tree, error) {
	if digits < 1 {
		return t, nil
	}
	return formulas.Parse(formulas.FormatRounded(t, names, digits), names)
}

// header is the comment at the top of a program. The user's text never starts or ends a line, where it might be obeyed.
// Nor is it on the first two lines, since Python takes an encoding from those.
func (p *plan) header(mark string) string {
	lines := append([]string{"Exported by gpreg.", ""}, p.claims...)
	if p.model.Classes != nil {
		class := func(r model.Output) string { return strconv.Quote(strings.TrimPrefix(r.Name, "p_")) }
		lines = append(lines, "The result is a probability, for "+list(p.results, class)+".")
	}
	if rmse := float64(p.formula.RMSE); p.model.Rows > 0 && p.model.Targets == nil && !math.IsNaN(rmse) {
		lines = append(lines, fmt.Sprintf("The RMSE was %.6g on %d rows of %q.", rmse, p.model.Rows, p.model.Data))
	}
	if p.options.Digits > 0 {
		lines = append(lines, fmt.Sprintf("The constants have since been rounded to %d significant digits.",
			p.options.Digits))
	}
	if where := p.model.Reading.Where; where != "" {
		lines = append(lines, fmt.Sprintf("It was fitted only where %q.", where))
	}
	return strings.Join(each(lines, func(line string) string { return strings.TrimSpace(mark+" "+line) + "\n" }), "")
}
