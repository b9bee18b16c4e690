package datasets

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// Columns returns a distinct name for each column. One that has none is named x and
// its number from 1, and a repeated one gains _2, _3 and so on.
func (r *Reader) Columns() []string { return slices.Clone(r.names) }

// Rename gives every column a name, in place of any that the file has.
func (r *Reader) Rename(names []string) error {
	if len(names) != r.shape.width {
		return fmt.Errorf("%s has %d columns, and --names lists %d; give one name for each",
			r.name, r.shape.width, len(names))
	}
	r.written, r.names = slices.Clone(names), distinctNames(names)
	return nil
}

func distinctNames(written []string) []string {
	names, taken := make([]string, len(written)), map[string]bool{"": true}
	// Names that need no change go first, so that none is lost to a made-up one.
	for i, name := range written {
		if name = singleSpaced(name); !taken[name] {
			names[i], taken[name] = name, true
		}
	}
	tried := map[string]int{}
	for i, name := range written {
		if names[i] != "" {
			continue
		}
		name = cmp.Or(singleSpaced(name), "x"+strconv.Itoa(i+1))
		names[i] = name
		for taken[names[i]] {
			tried[name]++
			names[i] = name + "_" + strconv.Itoa(tried[name]+1)
		}
		taken[names[i]] = true
	}
	return names
}

func singleSpaced(name string) string { return strings.Join(strings.Fields(name), " ") }

// Find returns the index of the column with a name. Case matters only where it tells two columns apart.
func (r *Reader) Find(name string) (int, error) {
	if index := slices.Index(r.names, name); index >= 0 {
		return index, nil
	}
	plain := norm.NFKC.String(singleSpaced(name))
	matches := func(column string) bool { return strings.EqualFold(norm.NFKC.String(column), plain) }
	// A short name must match in case, since T and t are different quantities more often than not.
	index := slices.IndexFunc(r.names, matches)
	if index >= 0 && len(plain) > 2 && !slices.ContainsFunc(r.names[index+1:], matches) {
		return index, nil
	} else if index >= 0 {
		return 0, fmt.Errorf("%s has no column %q; did you mean %q?", r.name, name, r.names[index])
	}
	if r.written == nil {
		return 0, fmt.Errorf("%s has no column %q, and no header; "+
			"its columns are x1 to x%d, unless --names gives them others", r.name, name, len(r.names))
	}
	const mostListed = 20
	var listed []string
	for _, column := range r.names[:min(len(r.names), mostListed)] {
		listed = append(listed, fmt.Sprintf("%.60q", column))
	}
	if more := len(r.names) - mostListed; more > 0 {
		listed = append(listed, fmt.Sprintf("and %d more", more))
	}
	return 0, fmt.Errorf("%s has no column %q; its columns are %s", r.name, name, strings.Join(listed, ", "))
}
