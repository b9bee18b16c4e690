package recipe

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/datasets"
)

// Options fills in the options that the user left open. The rest of a new file's
// dialect is its own, since a model fitted to a workbook may be applied to a CSV file.
func Options(r *Recipe, given datasets.Options) datasets.Options {
	given.Encoding, given.Sheet = cmp.Or(given.Encoding, r.Encoding), cmp.Or(given.Sheet, r.Sheet)
	given.UsualDecimal, given.UsualDates, given.FirstYear = r.Decimal, r.Dates, cmp.Or(given.FirstYear, r.FirstYear)
	given.Missing = slices.Concat(r.Missing, given.Missing)
	return given
}

// Open reads the head of new data for a target and some variables, and names its columns as the recipe does.
// The separator and the header are those of the fit if the file has a known column when it is read with them.
// If names is not nil, the columns get those names instead, and the file's dialect is its own.
func Open(r *Recipe, name string, source io.Reader, given datasets.Options, names []string, target string,
	variables []Variable) (*datasets.Reader, error) {
	options := Options(r, given)
	open := func(source io.Reader, options datasets.Options) (*datasets.Reader, error) {
		reader, err := datasets.NewReader(name, source, options)
		if err != nil {
			return nil, err
		}
		if names != nil {
			err = reader.Rename(names)
		} else {
			err = NameColumns(r, reader, target)
		}
		if err != nil {
			reader.Close()
			return nil, err
		}
		return reader, nil
	}
	if names != nil || r.Separator == "" && r.HeaderLine == 0 && r.Names == nil {
		return open(source, options)
	}

	head, source, err := peek(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	known := map[string]bool{target: true}
	for _, v := range slices.Concat(variables, r.Inputs) {
		known[v.Column] = true
	}
	for _, trial := range r.dialects(options, head) {
		if reader, err := open(bytes.NewReader(head), trial); err == nil {
			reader.Close()
			if slices.ContainsFunc(reader.Columns(), func(column string) bool { return known[column] }) {
				return open(source, trial)
			}
		}
	}
	return open(source, options)
}

// dialects returns the ways to read a file, with those most like the fit's first.
func (r *Recipe) dialects(own datasets.Options, head []byte) (all []datasets.Options) {
	separators := slices.Compact([]string{cmp.Or(own.Separator, r.Separator), own.Separator})
	headers := slices.Compact([]int{cmp.Or(own.Header, max(r.HeaderLine, 0)), own.Header})
	// Any file can be read without a header, so that comes last.
	if own.Header == 0 && (r.HeaderLine == datasets.NoHeader || r.Names != nil && r.Header == nil && hasRowForHeader(head, own)) {
		headers = append(headers, datasets.NoHeader)
	}
	for _, own.Header = range headers {
		for _, own.Separator = range separators {
			all = append(all, own)
		}
	}
	return all
}

// hasRowForHeader reports whether a file's guessed header has a number, other than the 0, 1, 2 that pandas writes.
func hasRowForHeader(head []byte, options datasets.Options) bool {
	reader, err := datasets.NewReader("", bytes.NewReader(head), options)
	if err != nil {
		return false
	}
	defer reader.Close()
	for i, name := range reader.Columns() {
		if value, err := strconv.ParseFloat(name, 64); err == nil && value != float64(i) {
			return true
		}
	}
	return false
}

// peek returns more than the part of a file that decides its layout, and a reader of the whole file.
func peek(source io.Reader) (head []byte, whole io.Reader, err error) {
	const headBytes = 2 << 20
	if head, err = io.ReadAll(io.LimitReader(source, headBytes)); err != nil {
		return nil, nil, err
	}
	// A workbook that can seek need not be held in memory.
	if file, canSeek := source.(io.Seeker); canSeek {
		if _, err := file.Seek(int64(-len(head)), io.SeekCurrent); err == nil {
			return head, source, nil
		}
	}
	return head, io.MultiReader(bytes.NewReader(head), source), nil
}

// NameColumns gives the recipe's names to the columns of a file that has none of them.
func NameColumns(r *Recipe, reader *datasets.Reader, target string) error {
	columns, isNamed := reader.Columns(), reader.Layout().HeaderLine > 0
	isKnown := func(name string) bool { return slices.Contains(r.Names, name) }
	switch last := len(r.Names) - 1; {
	case isNamed && r.Header != nil && r.replaceHeader(columns):
		return reader.Rename(columns)
	case r.Names == nil, isNamed && slices.ContainsFunc(columns, isKnown):
		return nil
	case isNamed:
		return fmt.Errorf("%s has a header, but the model knows its columns only by position; "+
			"if they are in the same order, pass --header none", reader.Name())
	case len(columns) == len(r.Names), len(columns) == last && r.Names[last] == target:
		return reader.Rename(r.Names[:len(columns)])
	}
	return fmt.Errorf("%s has %d columns and no header, and the model's data had %d; "+
		"list this file's columns with --names, from %.200s",
		reader.Name(), len(columns), len(r.Names), strings.Join(r.Names, ","))
}

// replaceHeader renames in place, and reports whether any column had a name to lose.
func (r *Recipe) replaceHeader(columns []string) (isChanged bool) {
	names := map[string]string{}
	for i, name := range r.Header[:min(len(r.Header), len(r.Names))] {
		names[name] = r.Names[i]
	}
	for i, column := range columns {
		if name, ok := names[column]; ok {
			columns[i], isChanged = name, true
		}
	}
	return isChanged
}
