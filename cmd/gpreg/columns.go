package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/regression"
	"github.com/gpreg/gpreg/internal/shell"
)

// columnFlags choose the rows, the target and the features.
type columnFlags struct{ fileFlags }

var columnsGroup = flagGroup{"Columns and rows", "features ignore where derive missing categories names"}

func (f *columnFlags) register(cmd *cobra.Command) {
	f.registerRows(cmd, ", or several with commas", "the last numeric column", 0)
	cmd.Flags().StringSliceVar(&f.Features, "features", nil, "predict from only these `COLUMNS`, separated by commas")
	cmd.Flags().StringSliceVar(&f.Ignore, "ignore", nil, "leave out these `COLUMNS`")
	completeList(cmd, "features", columnsToComplete(0))
	completeList(cmd, "ignore", columnsToComplete(0))
}

// registerRows adds all but the choice of features to a command whose DATA is the argument at that position.
func (f *columnFlags) registerRows(cmd *cobra.Command, several, usualTarget string, position int) {
	f.fileFlags.register(cmd)
	targetUsage := "predict this `COLUMN`, a name or a number from 1" + several + " (default " + usualTarget + ")"
	cmd.Flags().Func("target", targetUsage, func(name string) error {
		if name == "" {
			return errors.New("name a column")
		}
		f.Targets = append(f.Targets, name)
		return nil
	})
	cmd.Flags().StringSliceVar(&f.Categories, "categories", nil, "read these `COLUMNS` as categories, whatever they hold")
	cmd.Flags().Func("where", "use only the rows that meet this `CONDITION`, such as 'T > 0 and sex == \"male\"'; "+
		"can be repeated", f.addCondition)
	cmd.Flags().Func("derive", "add a column by `NAME=FORMULA`, which may use lag(x, rows) and mean(x, rows); can be repeated",
		f.addDerivation)
	completeList(cmd, "target", columnsToComplete(position))
	completeList(cmd, "categories", columnsToComplete(position))
	complete(cmd, "where")
	complete(cmd, "derive")
}

func (f *columnFlags) addCondition(text string) error {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return errors.New("write a condition, such as 'x > 0'")
	case f.Where == "":
		f.Where = text
	default:
		f.Where = "(" + f.Where + ") and (" + text + ")"
	}
	return nil
}

func (f *columnFlags) addDerivation(text string) error {
	name, formula, _ := strings.Cut(text, "=")
	d := regression.Derivation{Name: strings.TrimSpace(name), Formula: strings.TrimSpace(formula)}
	if d.Name == "" || d.Formula == "" || d.Formula[0] == '=' {
		return errors.New("write NAME=FORMULA, such as 'speed=distance/time'")
	}
	if valid := formulas.VariableNames([]string{d.Name})[0]; valid != d.Name {
		return errors.New("that name cannot be a variable; use " + valid)
	}
	f.Derive = append(f.Derive, d)
	return nil
}

// peekColumns returns the names in a regular file, or none if they cannot be read.
func peekColumns(path string, options datasets.Options) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	reader, err := datasets.NewReader(path, file, options)
	if err != nil {
		return nil
	}
	defer reader.Close()
	return reader.Columns()
}

// columnsToComplete offers the columns of the argument at a position, if the command line has it yet.
func columnsToComplete(position int) func(args []string) []string {
	return func(args []string) []string {
		if len(args) <= position {
			return nil
		}
		// Some shells expand what they are offered, so a file's text is offered only where it is plain.
		return slices.DeleteFunc(peekColumns(args[position], datasets.Options{}), func(name string) bool {
			return name != shell.Printable(name) || strings.ContainsAny(name, "$`\\")
		})
	}
}
