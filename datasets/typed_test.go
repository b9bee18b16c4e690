package datasets

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"

	"github.com/gpreg/gpreg/datasets/internal/unpack"
)

const sheet = "Sheet1"

// workbook saves rows from A1 on, after any edits.
func workbook(t *testing.T, rows [][]any, edits ...func(*excelize.File) error) string {
	file := excelize.NewFile()
	var errs []error
	for i, row := range rows {
		errs = append(errs, file.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
	for _, edit := range edits {
		errs = append(errs, edit(file))
	}
	content, err := file.WriteToBuffer()
	if err = errors.Join(append(errs, err)...); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func parquetFile[T any](t *testing.T, rows []T, options ...parquet.WriterOption) string {
	var content strings.Builder
	if err := parquet.Write(&content, rows, options...); err != nil {
		t.Fatal(err)
	}
	return content.String()
}

func formatted(from, to string, format int) func(*excelize.File) error {
	return func(f *excelize.File) error {
		style, err := f.NewStyle(&excelize.Style{NumFmt: format})
		return errors.Join(err, f.SetCellStyle(sheet, from, to, style))
	}
}

func merged(from, to string) func(*excelize.File) error {
	return func(f *excelize.File) error { return f.MergeCell(sheet, from, to) }
}

func hidden(row int) func(*excelize.File) error {
	return func(f *excelize.File) error { return f.SetRowVisible(sheet, row, false) }
}

// outcome is a file's columns or its error, and then its warnings.
func outcome(t *testing.T, file string, options Options) string {
	reader, err := NewReader("f", strings.NewReader(file), options)
	if err != nil {
		return err.Error()
	}
	var requests []Request
	for column := range reader.Columns() {
		requests = append(requests, Request{Column: column})
	}
	table, err := reader.Read(t.Context(), requests)
	if err != nil {
		return err.Error()
	}
	text := show(table)
	for _, w := range reader.Warnings() {
		text += " | " + w.Code + ": " + w.Message
	}
	return text
}

// wantOutcome takes ... in want for any text.
func wantOutcome(t *testing.T, file string, options Options, want string) {
	t.Helper()
	got := outcome(t, file, options)
	parts := strings.Split(want, "...")
	rest, ok := strings.CutPrefix(got, parts[0])
	for _, part := range parts[1:] {
		if at := strings.LastIndex(rest, part); ok && at >= 0 {
			rest = rest[at+len(part):]
		} else {
			ok = false
		}
	}
	if !ok || rest != "" {
		t.Errorf("%.100q:\n got %.400s\nwant %s", file, got, want)
	}
}

// streamed returns a column as Batches gives it, with the fillers of each batch and the first fault.
func streamed(t *testing.T, file string, options Options, request Request) (values []float64, fillers []int, err error) {
	reader, err := NewReader("f", strings.NewReader(file), options)
	if err != nil {
		t.Fatal(err)
	}
	for batch, err := range reader.Batches(t.Context(), []Request{request}) {
		if err == nil {
			err = batch.Columns[0].Fault
		}
		if err != nil {
			return values, fillers, err
		}
		for _, row := range batch.Fillers {
			fillers = append(fillers, len(values)+row)
		}
		values = append(values, batch.Columns[0].Values...)
	}
	return values, fillers, nil
}

func TestOnlyTextCellsHaveADecimalMark(t *testing.T) {
	file := workbook(t, [][]any{{"cells", "mass"}, {"640", 1.125}, {"2.048", 300}, {512, 2.375}})
	wantOutcome(t, file, Options{Decimal: ","}, "cells[640 2048 512] mass[1.125 300 2.375]")
	wantOutcome(t, file, Options{UsualDecimal: ","}, "cells[640 2048 512] mass[1.125 300 2.375]")
	wantOutcome(t, file, Options{Decimal: "."}, "cells[640 2.048 512] mass[1.125 300 2.375]")
	wantOutcome(t, file, Options{}, `f: line 3, column 1 ("cells"): "2.048" is ambiguous...--decimal point mass[1.125 300 2.375]`)
	wantOutcome(t, workbook(t, [][]any{{"a", "b"}, {"1,5", 2.25}, {3.5, "1.234,5"}}), Options{}, "a[1.5 3.5] b[2.25 1234.5]")
}

func TestTypedFormatsHaveNoComments(t *testing.T) {
	const want = "tag['# a' '#' '# a'] v[1 2 3]"
	wantOutcome(t, workbook(t, [][]any{{"tag", "v"}, {"# a", 1}, {"#", 2}, {"# a", 3}}), Options{}, want)
	type row struct {
		Tag string `parquet:"tag"`
		V   int    `parquet:"v"`
	}
	wantOutcome(t, parquetFile(t, []row{{"# a", 1}, {"#", 2}, {"# a", 3}}), Options{}, want)
	wantOutcome(t, workbook(t, [][]any{{"u", "v"}, {1, 1}, {"#CALC!", 2}, {3, 3}}), Options{}, "u[1 NaN 3] v[1 2 3]")
}

func TestTimesInAWorkbook(t *testing.T) {
	const clock, date = 20, 14
	for _, c := range []struct {
		format int
		cells  []float64
		kind   Kind
		want   string
	}{
		{clock, []float64{0.5, 1, 2.25}, Number, "t[0.5 1 2.25]"},
		{clock, []float64{0.5, 0.25, 0}, Date, "t[0.5 0.25 0]"},
		{clock, []float64{25569.5, 25570, 25571}, Date, "t[0.5 1 2]"},
		{date, []float64{25569.5, 25570, 25571}, Date, "t[0.5 1 2]"},
	} {
		file := workbook(t, [][]any{{"t"}, {c.cells[0]}, {c.cells[1]}, {c.cells[2]}}, formatted("A2", "A4", c.format))
		if table, _, err := readAll(t, file, Options{}); err != nil || show(table) != c.want || table.Columns[0].Kind != c.kind {
			t.Errorf("%v: got %+v, %v", c, table, err)
		}
		// A model may have been fitted to times that all lay within a day, or to longer ones.
		for _, kind := range []Kind{Number, Date} {
			if got, _, err := streamed(t, file, Options{}, Request{0, kind}); c.cells[0] < 1 && (err != nil || !slices.Equal(got, c.cells)) {
				t.Errorf("%v as a %s: got %v, %v", c, kind, got, err)
			}
		}
	}
	day := time.Date(1970, 1, 3, 0, 0, 0, 0, time.UTC)
	wantOutcome(t, workbook(t, [][]any{{"d"}, {day}, {"1970-01-05"}, {day}}), Options{}, "d[2 4 2]")
	wantOutcome(t, workbook(t, [][]any{{"n"}, {1}, {day}, {3}}), Options{}, `f: line 3, column 1 ("n"): "1970-01-03...`)
}

func TestMergedCells(t *testing.T) {
	rows := [][]any{{"Field trial"}, {"site", "plot", "yield"}, {nil, nil, "kg"}, {"north", 1, 5}, {nil, nil, 6}, {"south", 2, nil}, {nil, 3, 8}}
	file := workbook(t, rows, merged("A1", "C1"), merged("A2", "A3"), merged("B2", "B3"), merged("A4", "A5"), merged("B4", "B5"), merged("A6", "A7"))
	wantOutcome(t, file, Options{}, "site['north' 'north' 'south' 'south'] plot[1 1 2 3] yield[5 6 NaN 8]")
	tall := workbook(t, [][]any{{"a", "b"}, {1, 2}, {}, {3, 4}}, merged("A2", "A3"), merged("B2", "B3"))
	wantOutcome(t, tall, Options{}, "a[1 3] b[2 4]")
}

func TestHiddenRows(t *testing.T) {
	rows := [][]any{{"a", "b"}, {1, 2}, {3, 0}, {5, 6}}
	filtered := workbook(t, rows, hidden(3), func(f *excelize.File) error {
		return f.AutoFilter(sheet, "A1:B4", []excelize.AutoFilterOptions{{Column: "B", Expression: "x > 0"}})
	})
	wantOutcome(t, filtered, Options{}, "a[1 5] b[2 6] | hidden_rows: ...left out, on line 3;...")
	wantOutcome(t, workbook(t, rows, hidden(3)), Options{}, "a[1 3 5] b[2 0 6] | hidden_rows: ...on line 3, and they are used...")
	if got, _, err := streamed(t, filtered, Options{}, Request{0, Number}); err != nil || len(got) != 3 {
		t.Errorf("the batches have %v, %v", got, err)
	}
}

func TestFormulasThatWereNeverComputed(t *testing.T) {
	const want = `a[1 2] f: line 2, column 2 ("b"): the cell is a formula whose value was never saved;...`
	formulas := func(f *excelize.File) error {
		return errors.Join(f.SetCellFormula(sheet, "B2", "A2*2"), f.SetCellFormula(sheet, "B3", "A3*2"))
	}
	onLoad := func(f *excelize.File) error {
		return f.SetCalcProps(&excelize.CalcPropsOptions{FullCalcOnLoad: new(true)})
	}
	blank := workbook(t, [][]any{{"a", "b"}, {1}, {2}}, formulas)
	wantOutcome(t, blank, Options{}, want)
	sums := func(f *excelize.File) error {
		return errors.Join(f.SetCellFormula(sheet, "A5", "SUM(A2:A4)"), f.SetCellFormula(sheet, "B5", "SUM(B2:B4)"))
	}
	wantOutcome(t, workbook(t, [][]any{{"a", "b"}, {1, 5}, {2, 7}, {4, 8}}, sums), Options{}, "a[1 2 4] b[5 7 8]")
	if _, _, err := streamed(t, blank, Options{}, Request{1, Number}); err == nil {
		t.Error("the batches have no error")
	}
	zeros := [][]any{{"a", "b"}, {1, 0}, {2, 0}}
	wantOutcome(t, workbook(t, zeros, formulas, onLoad), Options{}, want)
	wantOutcome(t, workbook(t, zeros, formulas), Options{}, "a[1 2] b[0 0]")
	wantOutcome(t, workbook(t, [][]any{{"a", "b"}, {0, 0}, {2, 4}}, formulas, onLoad), Options{}, "a[0 2] b[0 4]")
}

func TestIndexOfPandas(t *testing.T) {
	type row struct{ Load, Strain, Specimen, Time float64 }
	file := parquetFile(t, []row{{1, 2, 7, 0.5}, {2, 4, 9, 1.5}},
		parquet.KeyValueMetadata("pandas", `{"index_columns": ["Specimen", {"kind": "range"}, "Time"]}`))
	table, _, err := readAll(t, file, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{"number false", "number false", "index true", "number true"} {
		if c := table.Columns[i]; fmt.Sprint(c.Kind, " ", c.IsIndex) != want {
			t.Errorf("got %+v, want %s", c, want)
		}
	}
}

func TestFirstRowIsWhereASpreadsheetShowsIt(t *testing.T) {
	for file, want := range map[string]int{
		workbook(t, [][]any{{}, {"Title"}, {}, {nil, "a", "b"}, {nil, 1, 2}}): 5,
		"sep=;\n\"a\nb\";c\n1;2\n": 2,
		"Title\n\na,c\n1,2\n":      4,
	} {
		if _, layout, err := readAll(t, file, Options{}); err != nil || layout.FirstRow != want {
			t.Errorf("%.30q: got %+v, %v", file, layout, err)
		}
	}
}

func TestLongRegularFilesAreRead(t *testing.T) {
	const rows = 20_000
	type row struct {
		X    int32
		Note string `parquet:",dict"`
	}
	grid, long := make([]row, rows), strings.Repeat("n", 1000)
	var packed bytes.Buffer
	text := gzip.NewWriter(&packed)
	fmt.Fprintln(text, "X,Note")
	for i := range grid {
		grid[i] = row{int32(i % 4), long}
		fmt.Fprintf(text, "%d,%s\n", i%4, long)
	}
	text.Close()
	for _, file := range []string{parquetFile(t, grid, parquet.Compression(&parquet.Zstd)), packed.String()} {
		table, _, err := readAll(t, file, Options{})
		if err != nil || table.Rows != rows || table.Line(rows-1) != rows+1 || table.Columns[0].Values[rows-1] != 3 || 300*len(file) > rows*len(long) {
			t.Errorf("of %d bytes: got %v, or the wrong rows", len(file), err)
		}
	}
}

func TestTableThatWouldExhaustMemoryIsRefused(t *testing.T) {
	reader, err := NewReader("f", strings.NewReader(parquetFile(t, []struct{ X int }{{1}})), Options{})
	if err != nil {
		t.Fatal(err)
	}
	reader.source.Rows = 1 << 30 // as runs of one value could give in a few kilobytes
	if _, err := reader.Read(t.Context(), []Request{{}}); !errors.Is(err, unpack.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestSheetOfNotesIsPassedOver(t *testing.T) {
	second := func(f *excelize.File) error {
		_, err := f.NewSheet("Data")
		return errors.Join(err, f.SetSheetCol("Data", "A1", &[]any{"v", 1, 2}))
	}
	wantOutcome(t, workbook(t, [][]any{{"Read me"}, {"Version", 2}}, second), Options{}, "v[1 2]")
	wantOutcome(t, workbook(t, [][]any{{"u"}, {"0,5"}, {"1,5"}}, second), Options{}, "u[0.5 1.5]")
}
