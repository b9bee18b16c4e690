package datasets

import (
	"cmp"
	"math"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTable(f *testing.F) {
	for _, seed := range []string{
		"x,y\n1,2\n3,NA\n,\n5,six\n", "x,y\n\"1\n", "\xff\xfex\x00\n\x001\x00", " \n\"\"\n", "sep=|\n1|2\n3|4",
		"Title\n\n# note\nt;v;w\ns;m/s;\n1;2,5;\"a\nb\"\n2;1.234,5;c\nTotal;3;\n\nThe end.\n",
		"Data: y x\n----\n 1.5D+02  (3)\n 5%  −$4\n", "day,n\r01/02/2024,\"1,234\"\r13/02/2024 10:00,7\r",
		"\"a\" \"b\"\n\"1\" 2 3\n\"2\" 4 5\n", "# a\tb\n1\t2\n1\t2\n1\t2\n1\t2\n1\t2\n5\t10\n",
		"a,b\n0", "k,x,y\na,1,2\nb,3,5\nTotal,4,7\n# 3,1 kg,1\nc,2,2\nMean,2,2\n",
	} {
		f.Add(seed, uint8(0))
		f.Add(seed, uint8(len(seed)))
	}
	f.Fuzz(func(t *testing.T, file string, flags uint8) {
		options := Options{
			Header:    []int{0, NoHeader, 1, 3}[flags&3],
			Separator: []string{"", "", ",", " "}[flags>>2&3],
			Footer:    []*int{nil, nil, new(0), new(2)}[flags>>4&3],
			Missing:   [][]string{nil, nil, {"1"}, {"x", "-9,5"}}[flags>>6],
		}
		table, _, err := readAll(t, file, options)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.csv: ") {
				t.Errorf("the file is not named in: %v", err)
			}
			return
		}
		checkTable(t, table)
		checkBatches(t, file, options, table)
		if utf8.ValidString(file) && !strings.Contains(file, "\r") && len(file) < tailBytes/2 {
			if other, _, err := readAll(t, strings.ReplaceAll(file, "\n", "\r\n"), options); err != nil || show(other) != show(table) {
				t.Errorf("got %s, but with CRLF %s, %v", show(table), show(other), err)
			}
		}
	})
}

func checkTable(t *testing.T, table *Table) {
	for row := 1; row < table.Rows; row++ {
		if table.Line(row) <= table.Line(row-1) {
			t.Fatalf("row %d goes back to line %d", row, table.Line(row))
		}
	}
	names := map[string]bool{"": true}
	for _, c := range table.Columns {
		gaps := 0
		for _, value := range c.Values {
			if math.IsInf(value, 0) || c.Levels != nil && value >= float64(len(c.Levels)) {
				t.Errorf("%q holds %v", c.Name, value)
			}
			if math.IsNaN(value) {
				gaps++
			}
		}
		if names[c.Name] || len(c.Values) != table.Rows || c.Missing < 0 || gaps != c.Missing && c.Fault == nil {
			t.Errorf("in %d rows: %+v", table.Rows, c)
		}
		names[c.Name] = true
	}
}

// checkBatches wants each row of a table, with the same numbers and dates.
func checkBatches(t *testing.T, file string, options Options, whole *Table) {
	reader, err := NewReader("f.csv", strings.NewReader(file), options)
	if err != nil {
		t.Fatal(err)
	}
	var requests []Request
	for i, c := range whole.Columns {
		requests = append(requests, Request{i, cmp.Or(map[Kind]Kind{Number: Number, Date: Date}[c.Kind], Text)})
	}
	row := 0
	for batch, err := range reader.Batches(t.Context(), requests) {
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < batch.Rows && row < whole.Rows; i++ {
			if batch.Line(i) != whole.Line(row) {
				continue
			}
			for j, c := range batch.Columns {
				if want := whole.Columns[j].Values[row]; c.Kind != Text && cmp.Compare(c.Values[i], want) != 0 {
					t.Fatalf("line %d, column %d: got %v, want %v", batch.Line(i), j+1, c.Values[i], want)
				}
			}
			row++
		}
	}
	if row < whole.Rows {
		t.Errorf("the batches lack line %d", whole.Line(row))
	}
}
