package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/describe"
	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/regression"
	"github.com/gpreg/gpreg/internal/shell"
)

var columnsGroup = flagGroup{"Columns and rows", "features ignore where derive missing categories names"}

// registerColumns adds the flags that choose the rows, the target and the features.
func registerColumns(cmd *cobra.Command, c *regression.Columns) {
	registerRows(cmd, c, ", or several with commas", "the last numeric column", 0)
	columnsFlag(cmd, &c.Features, "features", "predict from only these `COLUMNS`, separated by commas", 0)
	columnsFlag(cmd, &c.Ignore, "ignore", "leave out these `COLUMNS`", 0)
}

// registerRows adds all but the choice of features to a command whose DATA is the argument at that position.
func registerRows(cmd *cobra.Command, c *regression.Columns, several, usualTarget string, position int) {
	registerFile(cmd, c)
	targetUsage := "predict this `COLUMN`, a name or a number from 1" + several + " (default " + usualTarget + ")"
	columnFlag(cmd, "target", targetUsage, position, appending(&c.Targets))
	columnsFlag(cmd, &c.Categories, "categories", "read these `COLUMNS` as categories, whatever they hold", position)
	valueFlag(cmd, "where", "use only the rows that meet this `CONDITION`, such as 'T > 0 and sex == \"male\"'; can be repeated",
		func(text string) error { return addCondition(c, text) })
	valueFlag(cmd, "derive", "add a column by `NAME=FORMULA`, which may use lag(x, rows) and mean(x, rows); can be repeated",
		func(text string) error { return addDerivation(c, text) })
}

// columnFlag names a column of the file that is the argument at a position.
func columnFlag(cmd *cobra.Command, name, usage string, position int, set func(column string) error) {
	cmd.Flags().Func(name, usage, func(column string) error {
		if column == "" {
			return errors.New("name a column")
		}
		return set(column)
	})
	completeList(cmd, name, columnsToComplete(position))
}

// columnsFlag is columnFlag for a list with commas.
func columnsFlag(cmd *cobra.Command, columns *[]string, name, usage string, position int) {
	cmd.Flags().StringSliceVar(columns, name, nil, usage)
	completeList(cmd, name, columnsToComplete(position))
}

func addCondition(c *regression.Columns, text string) error {
	switch text = strings.TrimSpace(text); {
	case text == "":
		return errors.New("write a condition, such as 'x > 0'")
	case c.Where == "":
		c.Where = text
	default:
		c.Where = "(" + c.Where + ") and (" + text + ")"
	}
	return nil
}

func addDerivation(c *regression.Columns, text string) error {
	name, formula, _ := strings.Cut(text, "=")
	d := regression.Derivation{Name: strings.TrimSpace(name), Formula: strings.TrimSpace(formula)}
	if d.Name == "" || d.Formula == "" || d.Formula[0] == '=' {
		return errors.New("write NAME=FORMULA, such as 'speed=distance/time'")
	}
	if valid := formulas.VariableNames([]string{d.Name})[0]; valid != d.Name {
		return errors.New("that name cannot be a variable; use " + valid)
	}
	c.Derive = append(c.Derive, d)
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

var fileGroup = flagGroup{"Files that are misread", "separator decimal dates header footer encoding sheet"}

// markOf takes a separator or a decimal mark by its name, or as itself.
func markOf(text string) string {
	for mark, name := range describe.MarkNames {
		if text == name || text == `\t` && name == "tab" {
			return mark
		}
	}
	return text
}

// registerFile adds the flags that override the guesses about how a table is written.
func registerFile(cmd *cobra.Command, f *regression.Columns) {
	checked := func(name, usage string, set func(text string), choices ...string) {
		valueFlag(cmd, name, usage, func(text string) error {
			set(text)
			if text == "" {
				return errors.New("give a value, or leave the flag out")
			}
			return f.Validate()
		}, choices...)
	}
	checked("separator", "cells are parted by this `MARK`: comma, semicolon, tab, bar, space, or any one character",
		func(text string) { f.Separator = markOf(text) }, "comma", "semicolon", "tab", "bar", "space")
	checked("decimal", "decimals follow this `MARK`: point or comma",
		func(text string) { f.Decimal = markOf(text) }, "point", "comma")
	checked("encoding", "the text has the encoding of this `NAME`, such as windows-1252 (default UTF-8, or UTF-16 with its mark)",
		func(text string) { f.Encoding = text }, "windows-1252", "utf-8", "utf-16le")
	checked("sheet", "read this `SHEET` of a workbook, a name or a number from 1 (default the first)",
		func(text string) { f.Sheet = text })
	checked("missing", "this `VALUE` means that there is none, as -999 may; can be repeated",
		func(text string) { f.Missing = append(f.Missing, missingValues(text)...) })
	choiceFlag(cmd, &f.Dates, "dates", "dates such as 01/02/2024 have this `ORDER`: %s", datasets.DayFirst, datasets.MonthFirst)
	valueFlag(cmd, "header", "the names are on this `LINE`, or none", func(text string) (err error) {
		if text == "none" {
			f.Header = datasets.NoHeader
		} else if f.Header, err = parseCount[int](text); err != nil {
			return errors.New("use a line's number from 1, or none")
		}
		return nil
	}, "none")
	optionalCountFlag(cmd, &f.Footer, "footer", "the last `N` rows are notes or totals")
	listFlag(cmd, &f.Names, "names", "give the columns these `NAMES`, separated by commas")
}

// missingValues takes -1,-9.99 as a list, but -9,99 as one number.
func missingValues(text string) (values []string) {
	first, rest, _ := strings.Cut(text, ",")
	_, isNumber := parseFinite(first)
	if isNumber && rest != "" && strings.Trim(rest, "0123456789") == "" && !strings.Contains(first, ".") {
		return []string{text}
	}
	for value := range strings.SplitSeq(text, ",") {
		values = append(values, strings.TrimSpace(value))
	}
	if len(values) > 1 {
		values = append(values, strings.TrimSpace(text)) // It may be one phrase with a comma.
	}
	return values
}
