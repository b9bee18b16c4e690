package main

import (
	"time"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/internal/spell"
)

// These names stand for those of packages display, exit, infile and spell, in the files that still use them.

type table struct {
	header     []string
	align      tw.Alignment
	rows       [][]string
	footer     string
	postscript []string
	below      *table
	wrapAt     int
	prose      bool
	isText     bool
}

func (t *table) exported() *display.Table {
	if t == nil {
		return nil
	}
	return &display.Table{
		Header: t.header, Align: t.align, Rows: t.rows, Footer: t.footer, Postscript: t.postscript,
		Below: t.below.exported(), WrapAt: t.wrapAt, IsProse: t.prose, IsText: t.isText,
	}
}

type report struct {
	document, records any
	table             table
}

type grid [][]string

func (f *formatFlags) print(streams *streams, r report) error {
	if cells, isGrid := r.records.(grid); isGrid {
		r.records = display.Grid(cells)
	}
	return f.printResult(streams, display.Result{Document: r.document, Records: r.records, Table: *r.table.exported()})
}

type usageError struct{ error }

func (e usageError) Unwrap() error { return exit.Usage(e.error) }

type quotingError struct{ error }

func (e quotingError) Unwrap() error { return exit.Quoting(e.error) }

type number = spell.Number

const usualWidth = display.UsualWidth

var (
	errInfeasible          = exit.ErrInfeasible
	wrapFormula, fillLines = display.WrapFormula, display.FillLines
	inputName              = infile.Name
)

func usagef(format string, arguments ...any) error { return exit.Usagef(format, arguments...) }

func plural[N int | int64](count N, noun string) string { return spell.Plural(count, noun) }

func secondsSince(start time.Time) float64 { return display.SecondsSince(start) }
