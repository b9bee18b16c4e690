// Package recipe turns the columns of a file into the variables of formulas, in the same way
// when a model is fitted and when it is used.
package recipe

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/gpreg/gpreg/datasets"
)

// Variable ties a name in formulas to a column, which may be derived.
type Variable struct {
	Name   string `json:"name"`
	Column string `json:"column"`
	// Level makes it 1 where the column holds this word, and 0 where it holds another that is known.
	Level string `json:"level,omitempty"`
	// Origin makes it the days from this date to the column's.
	Origin string `json:"origin,omitempty"`
}

// Meaning says in words what a variable stands for.
func Meaning(v Variable) string {
	switch {
	case v.Level != "":
		return fmt.Sprintf("1 where %q is %q, and otherwise 0", v.Column, v.Level)
	case v.Origin != "":
		return fmt.Sprintf("the days from %s to %q", v.Origin, v.Column)
	}
	return fmt.Sprintf("the column %q", v.Column)
}

// Recipe is what a model remembers of how its data was read. Users see it as model.Reading, so it has no exported methods.
type Recipe struct {
	Encoding  string   `json:"encoding,omitempty"`
	Sheet     string   `json:"sheet,omitempty"`
	Decimal   string   `json:"decimal,omitempty"`
	Dates     string   `json:"dates,omitempty"`
	FirstYear int      `json:"first_year,omitempty"` // of the hundred in which two-digit years fall
	Missing   []string `json:"missing,omitempty"`
	// Separator and HeaderLine are set if the user gave them. HeaderLine is -1 for none.
	Separator  string `json:"separator,omitempty"`
	HeaderLine int    `json:"header_line,omitempty"`
	// Percent lists the columns in use that had % signs, and UnitRow has what a row of units said of them.
	Percent []string          `json:"percent,omitempty"`
	UnitRow map[string]string `json:"unit_row,omitempty"`
	// Names are those of all the columns, in order, if the file did not give them. Header has any that they replaced.
	Names  []string `json:"names,omitempty"`
	Header []string `json:"header,omitempty"`

	// Levels has the known words of each category, and Verbatim the categories in which "NA" is a word too.
	Levels   map[string][]string `json:"levels,omitempty"`
	Verbatim []string            `json:"verbatim,omitempty"`

	// Inputs are the variables of Derive and Where, besides earlier derived columns.
	Inputs []Variable   `json:"inputs,omitempty"`
	Derive []Derivation `json:"derive,omitempty"`
	Where  string       `json:"where,omitempty"`
	// FoldsWords makes the comparisons in Derive and Where take Yes for yes. Without it they are exact.
	FoldsWords bool `json:"fold_words,omitempty"`
}

// Derivation is a column that is computed from others.
type Derivation struct {
	Name    string `json:"name"`
	Formula string `json:"formula"`
}

// IsDerived reports whether a recipe computes a column.
func IsDerived(r *Recipe, column string) bool {
	return slices.ContainsFunc(r.Derive, func(d Derivation) bool { return d.Name == column })
}

// Check returns the first fault in a saved recipe, or in the variables that it serves.
func Check(r *Recipe, variables []Variable) error {
	if err := Options(r, datasets.Options{Separator: r.Separator, Header: r.HeaderLine}).Validate(); err != nil {
		return err
	}
	for _, v := range slices.Concat(variables, r.Inputs) {
		switch _, isDate := datasets.ParseDate(v.Origin); {
		case v.Column == "":
			return fmt.Errorf("variable %.60q has no column", v.Name)
		case v.Origin != "" && (!isDate || r.Levels[v.Column] != nil):
			return fmt.Errorf("variable %.60q cannot have the origin %.40q", v.Name, v.Origin)
		case v.Level != "" && !slices.Contains(r.Levels[v.Column], v.Level):
			return fmt.Errorf("variable %.60q has the unknown level %.40q", v.Name, v.Level)
		}
	}
	for _, v := range variables {
		if v.Level == "" && (r.Levels[v.Column] != nil || slices.Contains(r.Verbatim, v.Column)) {
			return fmt.Errorf("variable %.60q has no level", v.Name)
		}
	}
	for _, d := range r.Derive {
		if r.Levels[d.Name] != nil {
			return fmt.Errorf("the derived column %.60q cannot have levels", d.Name)
		}
	}
	_, err := r.compile()
	return err
}

// frame is some rows of columns, by name.
type frame struct {
	rows    int
	columns map[string]*datasets.Column
	fillers []int // the empty rows and subtotals, in order
}

func newFrame(table *datasets.Table) frame {
	return frame{table.Rows, map[string]*datasets.Column{}, table.Fillers}
}

func (f frame) isFiller(row int) bool {
	_, isFound := slices.BinarySearch(f.fillers, row)
	return isFound
}

// runsOf yields the indicators of one category that follow each other together, and any other variable alone.
func runsOf(variables []Variable) iter.Seq[[]Variable] {
	return func(yield func([]Variable) bool) {
		for rest := variables; len(rest) > 0; {
			count := 1
			for count < len(rest) && rest[0].Level != "" && rest[count].Level != "" && rest[count].Column == rest[0].Column {
				count++
			}
			if !yield(rest[:count]) {
				return
			}
			rest = rest[count:]
		}
	}
}

// allValues is values for several variables. It matches a category's words once for a run of its indicators.
func (r *Recipe) allValues(f frame, variables []Variable) (all [][]float64) {
	for run := range runsOf(variables) {
		if v := run[0]; v.Level == "" {
			all = append(all, r.values(f, v))
		} else {
			all = append(all, indicators(r.values(f, Variable{Column: v.Column}), r.Levels[v.Column], run)...)
		}
	}
	return all
}

// indicators returns some variables of a category, given each row's place among its levels.
func indicators(places []float64, levels []string, variables []Variable) (all [][]float64) {
	for _, v := range variables {
		values, own := make([]float64, len(places)), float64(slices.Index(levels, v.Level))
		for row, place := range places {
			values[row] = truth(place == own)
			if math.IsNaN(place) {
				values[row] = place
			}
		}
		all = append(all, values)
	}
	return all
}

// values returns a variable in each row. It may be the column's own memory. A nameless one of a category gives each
// word's place among the known ones.
func (r *Recipe) values(f frame, v Variable) []float64 {
	column := f.columns[v.Column]
	if levels := r.Levels[v.Column]; v.Level != "" {
		return r.allValues(f, []Variable{v})[0]
	} else if len(levels) > 0 && v.Name == "" {
		known := newLexicon(levels)
		return byLevel(column, func(word string) float64 {
			if place := known.find(word); place >= 0 {
				return float64(place)
			}
			return math.NaN()
		})
	}
	if v.Origin == "" {
		return column.Values
	}
	origin, _ := datasets.ParseDate(v.Origin)
	days := make([]float64, len(column.Values))
	for i, date := range column.Values {
		days[i] = date - origin
	}
	return days
}

// byLevel applies a function to the word in each row of a category.
func byLevel(column *datasets.Column, value func(word string) float64) []float64 {
	ofLevel, values := make([]float64, len(column.Levels)), make([]float64, len(column.Values))
	for level, word := range column.Levels {
		ofLevel[level] = value(word)
	}
	for i, level := range column.Values {
		values[i] = math.NaN()
		if 0 <= level && level < float64(len(ofLevel)) {
			values[i] = ofLevel[int(level)]
		}
	}
	return values
}

func truth(isTrue bool) float64 {
	if isTrue {
		return 1
	}
	return 0
}
