package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/gocarina/gocsv"
	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/shell"
)

// formatFlags belong to every command that prints a table.
type formatFlags struct {
	format   string
	noHeader bool
}

func (f *formatFlags) register(cmd *cobra.Command, extraFormats ...string) {
	choiceFlag(cmd, &f.format, "format", "print in this `FORMAT`: %s (default table on a terminal, tsv in a pipe)",
		append([]string{"table", "tsv", "csv", "json"}, extraFormats...)...)
	cmd.Flags().BoolVar(&f.noHeader, "no-header", false, "leave out the names of the columns")
}

// report is one result in the shape that each format needs.
type report struct {
	document any // for JSON
	records  any // for CSV and TSV: a grid, or a slice of structs with csv tags
	table    table
}

// grid is a header and its rows.
type grid [][]string

// chosenFormat is --format, or its default.
func (f *formatFlags) chosenFormat(streams *streams) string {
	if streams.outIsTerminal {
		return cmp.Or(f.format, "table")
	}
	return cmp.Or(f.format, "tsv")
}

func (f *formatFlags) print(streams *streams, r report) error {
	switch f.chosenFormat(streams) {
	case "json":
		data, err := encodeJSON(r.document, streams.outIsTerminal)
		if err == nil {
			_, err = streams.out.Write(data)
		}
		return err
	case "table":
		return r.table.write(streams.out, !f.noHeader)
	}
	writer := gocsv.DefaultCSVWriter(streams.out)
	if f.format != "csv" {
		writer.Comma = '\t'
	}
	if cells, isGrid := r.records.(grid); isGrid && f.noHeader {
		return writer.WriteAll(cells[1:])
	} else if isGrid {
		return writer.WriteAll(cells)
	}
	if f.noHeader {
		return gocsv.MarshalCSVWithoutHeaders(r.records, writer)
	}
	return gocsv.MarshalCSV(r.records, writer)
}

// encodeJSON also escapes the controls that JSON allows in a string, but a terminal would obey.
func encodeJSON(document any, indent bool) ([]byte, error) {
	var raw bytes.Buffer
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	err := encoder.Encode(document)
	var safe []byte
	for _, r := range raw.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			safe = append(safe, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	return safe, err
}

// number is a value with every digit. Where there is none, it is empty in CSV and null in JSON.
type number float64

func (n number) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(n.String(), "null")), nil }

func (n number) String() string { return string(n.appendTo(nil)) }

// appendTo gives no integer of 64 bits an exponent.
func (n number) appendTo(text []byte) []byte {
	value := float64(n)
	switch magnitude := math.Abs(value); {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return text
	case 1 <= magnitude && magnitude < 1e20:
		return strconv.AppendFloat(text, value, 'f', -1, 64)
	}
	return strconv.AppendFloat(text, value, 'g', -1, 64)
}

// rounded is for people. It keeps all of a whole number, such as a tour's length.
func (n number) rounded() string {
	if value := float64(n); value == math.Trunc(value) && math.Abs(value) < 1e15 {
		return n.String()
	}
	return showScore("%.7g", model.Score(n))
}

// table is a result for people to read.
type table struct {
	header     []string
	align      tw.Alignment
	rows       [][]string
	footer     string
	postscript []string // lines under the footer
	below      *table   // a second table, after a blank line
	wrapAt     int      // if not 0, the last column is broken so that lines end by this width
	prose      bool     // that column holds words, not formulas
	isText     bool     // it is only its postscript
}

var trailingSpaces = regexp.MustCompile(`(?m) +$`)

// write draws no borders and pads no line's end, so that one line longer than
// the terminal does not spoil the others.
func (t table) write(w io.Writer, withHeader bool) error {
	if t.isText {
		_, err := fmt.Fprintln(w, strings.Join(t.postscript, "\n"))
		return cmp.Or(err, t.writeBelow(w, withHeader))
	}
	var text bytes.Buffer
	writer := tablewriter.NewTable(&text,
		tablewriter.WithRendition(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone},
		}),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithAlignment(t.align),
	)
	if withHeader {
		writer.Header(t.header)
	}
	if err := writer.Bulk(t.rows); err != nil {
		return err
	}
	if err := writer.Render(); err != nil {
		return err
	}
	if t.wrapAt > 0 {
		text = *bytes.NewBufferString(t.wrap(text.String()))
	}
	if withHeader && t.footer != "" {
		fmt.Fprintf(&text, "\n%s\n", shell.Printable(t.footer))
		for _, line := range t.postscript {
			fmt.Fprintln(&text, line)
		}
	}
	_, err := w.Write(trailingSpaces.ReplaceAll(text.Bytes(), nil))
	return cmp.Or(err, t.writeBelow(w, withHeader))
}

func (t table) writeBelow(w io.Writer, withHeader bool) error {
	if t.below == nil {
		return nil
	}
	_, err := fmt.Fprintln(w)
	return cmp.Or(err, t.below.write(w, withHeader))
}
