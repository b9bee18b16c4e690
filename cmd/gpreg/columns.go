package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/datasets"
)

// columnFlags choose the target and the features.
type columnFlags struct {
	target           string
	features, ignore []string
}

func (f *columnFlags) register(cmd *cobra.Command) {
	f.registerTarget(cmd, "the last numeric column", 0)
	cmd.Flags().StringSliceVar(&f.features, "features", nil, "predict from only these `COLUMNS`, separated by commas")
	cmd.Flags().StringSliceVar(&f.ignore, "ignore", nil, "leave out these `COLUMNS`")
	completeList(cmd, "features", columnsToComplete)
	completeList(cmd, "ignore", columnsToComplete)
}

// registerTarget adds --target to a command whose DATA is the argument at that position.
func (f *columnFlags) registerTarget(cmd *cobra.Command, byDefault string, position int) {
	cmd.Flags().Func("target", "predict this `COLUMN`, a name or a number from 1 (default "+byDefault+")", func(name string) error {
		if f.target = name; name == "" {
			return errors.New("name a column")
		}
		return nil
	})
	completeList(cmd, "target", func(args []string) []string { return columnsToComplete(args[min(position, len(args)):]) })
}

// columnsToComplete reads the header of the data file, if the command line has one yet.
func columnsToComplete(args []string) []string {
	if len(args) == 0 {
		return nil
	}
	if info, err := os.Stat(args[0]); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(args[0])
	if err != nil {
		return nil
	}
	defer file.Close()
	reader, err := datasets.NewReader(args[0], file)
	if err != nil {
		return nil
	}
	// Some shells expand what they are offered, so a file's text is offered only where it is plain.
	return slices.DeleteFunc(reader.Columns(), func(name string) bool {
		return name != printable(name) || strings.ContainsAny(name, "$`\\")
	})
}

// choose returns the indexes of the features and of the target in the file that errors call name.
func (f *columnFlags) choose(name string, reader *datasets.Reader) (features []int, target int, err error) {
	if f.features != nil && len(f.features) == 0 {
		return nil, 0, usagef("--features is empty; name some columns, or leave it out to use them all")
	}
	header := reader.Columns()
	ignored, err := findColumns(reader, "--ignore", f.ignore)
	if err != nil {
		return nil, 0, err
	}
	listed, err := findColumns(reader, "--features", f.features)
	if err != nil {
		return nil, 0, err
	}
	excluded := make([]bool, len(header))
	for column := range header {
		excluded[column] = ignored[column] || listed[column]
	}
	if target, err = f.chooseTarget(name, reader, excluded); err != nil {
		return nil, 0, err
	}
	for column := range header {
		if column != target && !ignored[column] && (listed[column] || len(f.features) == 0) {
			features = append(features, column)
		}
	}
	if len(features) == 0 {
		return nil, 0, fmt.Errorf("%s: no column is left to predict %q from; at least two are needed, separated by commas", name, header[target])
	}
	return features, target, nil
}

// chooseTarget returns the column that --target names, or else the last numeric one that is not excluded.
func (f *columnFlags) chooseTarget(name string, reader *datasets.Reader, excluded []bool) (int, error) {
	if f.target == "" {
		for column := len(excluded) - 1; column >= 0; column-- {
			if !excluded[column] && reader.Numeric(column) {
				return column, nil
			}
		}
		return 0, fmt.Errorf("%s: no numeric column is left to be the target; check that commas separate the columns, or name one with --target", name)
	}
	named, err := findColumns(reader, "--target", []string{f.target})
	if err != nil {
		return 0, err
	}
	target := slices.Index(named, true)
	if excluded[target] {
		return 0, usagef("the target %q is also in --features or --ignore; remove it there", reader.Columns()[target])
	}
	return target, nil
}

// findColumns marks the columns that a flag lists, each by its name or else by its number.
func findColumns(reader *datasets.Reader, flag string, names []string) ([]bool, error) {
	header := reader.Columns()
	found := make([]bool, len(header))
	for _, name := range names {
		name = strings.TrimSpace(name)
		if _, err := reader.Find(name); err != nil {
			number, _ := strconv.Atoi(name)
			if number < 1 || number > len(header) {
				return nil, fmt.Errorf("%s: %w", flag, err)
			}
			found[number-1] = true
		}
		for column := range header {
			found[column] = found[column] || header[column] == name
		}
	}
	return found, nil
}

// ignoreFlag spells the flag that leaves a column out. Its number will not do
// where that is the name of another column.
func ignoreFlag(reader *datasets.Reader, column int) string {
	number := strconv.Itoa(column + 1)
	if named, err := reader.Find(number); err == nil && named != column {
		return fmt.Sprintf("--ignore %q", reader.Columns()[column])
	}
	return "--ignore " + number
}
