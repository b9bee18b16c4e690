// Package laws measures how often a search gives back a law that is known.
package laws

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/gocarina/gocsv"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/synth"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/suggest"
	"github.com/gpreg/gpreg/tree"
)

// Textbook is a table of a dozen laws.
//
//go:embed textbook.csv
var Textbook string

// Law is a formula, and the ranges on which it is to be found.
type Law struct {
	Name      string
	Formula   tree.Tree
	Variables []synth.Variable
}

// Names returns the names of the variables.
func (l Law) Names() (names []string) {
	for _, v := range l.Variables {
		names = append(names, v.Name)
	}
	return names
}

// Select reads a table, which errors call by name, and returns the wanted laws, or all if none is named.
func Select(r io.Reader, name string, wanted []string) ([]Law, error) {
	all, err := Read(r)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	var names []string
	for _, law := range all {
		names = append(names, law.Name)
	}
	for _, law := range wanted {
		if !slices.Contains(names, law) {
			return nil, exit.Usagef("%s has no law %.60q; %s", name, law, suggest.Name(law, names))
		}
	}
	return slices.DeleteFunc(all, func(law Law) bool { return len(wanted) > 0 && !slices.Contains(wanted, law.Name) }), nil
}

// Read takes CSV with the columns name, formula and variables, and passes over any others.
func Read(r io.Reader) (all []Law, err error) {
	text, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, err
	}
	var rows []struct {
		Name      string `csv:"name"`
		Formula   string `csv:"formula"`
		Variables string `csv:"variables"`
	}
	const layout = "write the header name,formula,variables and then rows such as area,pi*r^2,r:1:5"
	first, _, _ := bytes.Cut(text, []byte("\n"))
	if err := gocsv.UnmarshalBytes(text, &rows); err != nil {
		return nil, fmt.Errorf("%w; %s, with quotes around a cell that has a comma", err, layout)
	} else if len(rows) == 0 {
		return nil, errors.New("there is no law; " + layout)
	} else if rows[0].Formula == "" && !bytes.Contains(first, []byte(",formula")) {
		return nil, errors.New("the first line does not name the columns in lower case, with commas; " + layout)
	}
	for i, row := range rows {
		name := strings.TrimSpace(row.Name)
		if name == "" || strings.TrimSpace(row.Formula) == "" || strings.TrimSpace(row.Variables) == "" {
			return nil, fmt.Errorf("law %d lacks a name, a formula or variables; %s", i+1, layout)
		} else if slices.ContainsFunc(all, func(l Law) bool { return l.Name == name }) {
			return nil, fmt.Errorf("two laws are named %.60q; rename one", name)
		}
		law, err := parse(name, row.Formula, row.Variables)
		if err != nil {
			return nil, fmt.Errorf("law %.60q: %w", name, err)
		}
		all = append(all, law)
	}
	return all, nil
}

func parse(name, formula, variables string) (law Law, err error) {
	law.Name = name
	for text := range strings.FieldsSeq(variables) {
		v, err := parseVariable(text)
		if err != nil {
			return law, fmt.Errorf("variable %.60q: %w", text, err)
		} else if slices.Contains(law.Names(), v.Name) {
			return law, fmt.Errorf("%.60q is given twice; keep one", v.Name)
		}
		law.Variables = append(law.Variables, v)
	}
	if law.Formula, err = formulas.Parse(formula, law.Names()); err != nil {
		return law, err
	}
	// Noise needs the target to have a spread, and so does the verdict.
	if trial := law.table(0, 1); trial.Prepare() != nil {
		return law, errors.New("the formula is constant, or has a value almost nowhere; change the ranges of its variables")
	}
	return law, nil
}

// parseVariable reads x:1:5 and x:1:5:log, or the spelling of --var. A search never sees the
// name, so it may be one that a model could not have, such as lambda.
func parseVariable(text string) (synth.Variable, error) {
	end := strings.IndexAny(text, ":=")
	if end < 1 || text[end] == ':' && strings.Count(text, ":") < 2 {
		return synth.Variable{}, errors.New("write x:1:5, or x:1e-3:1:log")
	}
	v, err := synth.ParseVariable("x=" + text[end+1:])
	v.Name = text[:end]
	return v, err
}
