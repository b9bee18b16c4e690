package datasets

import (
	"fmt"
	"slices"
	"strings"
)

// Columns returns the names in the header, without the spaces around them.
func (r *Reader) Columns() []string { return slices.Clone(r.columns) }

// Numeric reports whether a column starts with a number or a missing value,
// and not with text. Call it before Read.
func (r *Reader) Numeric(column int) bool { return r.row != nil && !isText(r.row[column]) }

// Find returns the index of the first column with exactly that name.
func (r *Reader) Find(name string) (int, error) {
	if index := slices.Index(r.columns, name); index >= 0 {
		return index, nil
	}
	return 0, fmt.Errorf("%s has no column %q; %s", r.name, name, r.alternatives(name))
}

func (r *Reader) alternatives(name string) string {
	for _, column := range r.columns {
		if strings.EqualFold(column, name) {
			return fmt.Sprintf("did you mean %q?", column)
		}
	}
	var quoted []string
	for i, column := range r.columns {
		if i == 20 {
			return fmt.Sprintf("its columns are %s and %d more", strings.Join(quoted, ", "), len(r.columns)-i)
		}
		quoted = append(quoted, fmt.Sprintf("%.60q", column))
	}
	return "its columns are " + strings.Join(quoted, ", ")
}

// checkNames refuses columns that could not be found again by name, as a saved model must.
func (r *Reader) checkNames(columns []int) error {
	named := map[string][]int{}
	for i, name := range r.columns {
		named[name] = append(named[name], i)
	}
	for _, column := range columns {
		name := r.columns[column]
		if name == "" {
			return &ColumnError{column, fmt.Sprintf("%s: column %d has no name; give it one in the header", r.name, column+1)}
		}
		if same := named[name]; len(same) > 1 {
			return fmt.Errorf("%s: columns %d and %d are both named %.60q; rename one in the header", r.name, same[0]+1, same[1]+1, name)
		}
	}
	return nil
}
