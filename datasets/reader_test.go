package datasets

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"
)

func readAll(t testing.TB, file string, options Options) (*Table, Layout, error) {
	reader, err := NewReader("f.csv", strings.NewReader(file), options)
	if err != nil {
		return nil, Layout{}, err
	}
	defer reader.Close()
	var requests []Request
	for column := range reader.Columns() {
		requests = append(requests, Request{Column: column})
	}
	table, err := reader.Read(t.Context(), requests)
	return table, reader.Layout(), err
}

// show writes each column as its name and values, or as its fault.
func show(table *Table) string {
	var columns []string
	for i := 0; table != nil && i < len(table.Columns); i++ {
		c := table.Columns[i]
		cells := make([]any, len(c.Values))
		for row, value := range c.Values {
			if cells[row] = value; c.Levels != nil && !math.IsNaN(value) {
				cells[row] = "'" + c.Levels[int(value)] + "'"
			}
		}
		if columns = append(columns, fmt.Sprint(c.Name, cells)); c.Fault != nil {
			columns[i] = c.Fault.Error()
		}
	}
	return strings.Join(columns, " ")
}

func TestErrorsGivePlaceAndRemedy(t *testing.T) {
	long := "x,y\n" + strings.Repeat("1,2\n", 300_000)
	for file, want := range map[string]string{
		"":                               "f.csv: the file is empty;",
		"x,y\n\n":                        "f.csv: there is a header but no data;",
		"x,y\n1,2\n\n3\n":                "f.csv: line 4: the number of cells is 1 here but 2 in the header on line 1;",
		"x,y\n1,2,5\n":                   "line 2: the number of cells is 3 here but 2 in the header",
		"x,y,z\n1,2\n3,4,5\n6,7,8\n":     "line 2: the number of cells is 2 here but 3",
		long + "3\n":                     "line 300002: the number of cells is 1 here but 2",
		"x,y\n1,2\n3,two\n":              `f.csv: line 3, column 2 ("y"): "two" is not a finite number; correct the cell, or take it as missing with --missing two`,
		"x,y\n1,2\n\n3,4\n\n5,ND\n":      `line 6, column 2 ("y"): "ND"`,
		"x,y\n1,2\nERR,ERR\n3,4\n5,6\n":  `line 3, column 1 ("x"): "ERR"`,
		"n,y\na,1\nb,<2\nc,3\nd,4\n":     `line 3, column 2 ("y"): "<2"`,
		"n,y\na,1\nb,ND\na,3\nb,4\n":     `line 3, column 2 ("y"): "ND"`,
		"n,x,y\na,1,2\n#b,ND,3\nc,4,5\n": `line 3, column 2 ("x"): "ND"`,
		"x,y\n1,-inf\n2,3\n":             `"-inf" is not a finite number;`,
		"x,y\n1,1e999\n2,3\n":            `"1e999" is not a finite number;`,
		"x;y\n1,5;1\n2,5;2\n3.5;3\n":     `line 4, column 1 ("x"): "3.5" does not have the decimal mark ','`,
		"x,y\n\"1,234\",2\n":             `"1,234" is ambiguous, since its mark may stand for decimals or for thousands; pass --decimal`,
		"x;y\n1.234;2\n":                 `"1.234" is ambiguous`,
		"d,y\n01/02/2024,2\n":            `"01/02/2024" is ambiguous, since the day or the month may come first; pass --dates`,
		"d,y\n" + strings.Repeat("01/01/2024,2\n", 100_000) + "01/02/2024,3\n": `line 100002, column 1 ("d"): "01/02/2024" is ambiguous`,
		"d,y\n2024-01-01,1\n2024-02-30,2\n2024-03-01,3\n":                      `line 3, column 1 ("d"): "2024-02-30" is not a date`,
		"x,y\n1,\"2\n3,4\n":     "line 2: a quote is never closed;",
		"x\x00,\x00y\x00":       "line 1: this is not text;",
		"x,y,\xb5m\n1,2,3\n":    "line 1: the text is not UTF-8; name its encoding, as in --encoding windows-1252",
		long + "3,4\xe9\n5,6\n": "line 300002: the text is not UTF-8;",
	} {
		table, _, err := readAll(t, file, Options{})
		for i := 0; err == nil && i < len(table.Columns); i++ {
			err = table.Columns[i].Fault
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", file, err, want)
		}
	}
}

func TestOptionsOverrideGuesses(t *testing.T) {
	for _, c := range []struct {
		options    Options
		file, want string
	}{
		{Options{Encoding: "windows-1252"}, "\xb5m\n1\n", "µm[1]"},
		{Options{Encoding: "windows-1252"}, "\ufeffµm\n1\n", "µm[1]"},
		{Options{Separator: ":"}, "x:y\n1:20\n", "x[1] y[20]"},
		{Options{Separator: ";"}, "1,5\n2,5\n", "x1[1.5 2.5]"},
		{Options{Decimal: ","}, "x;y\n1,234;1.234\n", "x[1.234] y[1234]"},
		{Options{Decimal: "."}, "x;y\n1,234;1.234\n", "x[1234] y[1.234]"},
		{Options{UsualDecimal: ","}, "x;y\n1,234;1\n", "x[1.234] y[1]"},
		{Options{UsualDecimal: ","}, "x,y\n1.234,1\n", "x[1.234] y[1]"},
		{Options{UsualDecimal: ","}, "x;y\n1.234;1.5\n", "x[1.234] y[1.5]"},
		{Options{UsualDecimal: "."}, "x;y\n1,234;1\n", "is ambiguous"},
		{Options{Dates: MonthFirst}, "d\n01/02/1970\n", "d[1]"},
		{Options{Dates: DayFirst}, "d\n01/02/1970\n", "d[31]"},
		{Options{UsualDates: MonthFirst}, "d\n01/02/1970\n", "d[1]"},
		{Options{UsualDates: MonthFirst}, "d\n01/02/1970\n13/01/1970\n", "d[31 12]"},
		{Options{Header: 1}, "1,2\n3,4\n", "1[3] 2[4]"},
		{Options{Header: 2}, "TOA5,site\nt,v\nTS,Vrms\n,Avg\n1,2\n", "t[1] v[2]"},
		{Options{Header: 1}, "# t v\n# more words\n1 2\n", "t[1] v[2]"},
		{Options{Header: 9}, "x\n1\n", "nothing on line 9"},
		{Options{Header: NoHeader}, "0,1,2\n5,7,6\n", "x1[0 5] x2[1 7] x3[2 6]"},
		{Options{Footer: new(0)}, "n,y\na,1\na,2\nTotal,3\n", "n['a' 'a' 'Total'] y[1 2 3]"},
		{Options{Footer: new(1)}, "x,y\n1,2\n3,4\n\n", "x[1] y[2]"},
		{Options{Footer: new(50_000)}, "x,y\n" + strings.Repeat("1,2\n", 60_000), "--footer 50000 is more rows"},
		{Options{Missing: []string{"-200", "ND"}}, "x;y\nND;-200,0\n1,5;2\n", "x[NaN 1.5] y[NaN 2]"},
		{Options{Missing: []string{"-9,999"}}, "x\ty\n-9,999\t1.5\n2\t3\n", "x[NaN 2] y[1.5 3]"},
	} {
		table, _, err := readAll(t, c.file, c.options)
		if got := fmt.Sprint(show(table), " ", err); !strings.Contains(got, c.want) {
			t.Errorf("%.40q with %+v: got %.200s, want %s", c.file, c.options, got, c.want)
		}
	}
}

func TestKinds(t *testing.T) {
	for _, c := range []struct {
		name, cells string
		want        Kind
	}{
		{"", "0 1 2 3 4 5", Index}, {"", "0.5 1 2 3 4 5", Number}, {"patient_id", "7 7 3 3 9 9", Index}, {"Unnamed: 0", "0 1 2 3 4 5", Index},
		{"No.", "1 2 3 4 5 6", Index}, {"index", "1 1 2 2 3 3", Number}, {"Id", "0.1 2 3 4 5 6", Number}, {"t", "1 2 3 4 5 6", Number},
		{"year", "2019 2020 2021 2022 2023 2024", Number}, {"lipid", "1 2 3 4 5 6", Number},
		{"w", "1.5g 2.5g 3.5g 4.5g 5.5g 6.5g", Number}, {"w", "1.5g 2.5g 3.5g 4.5g 5.5g 6.5kg", Text},
		{"w", "1.5g 2.5g 1.5g 2.5g 1.5g 2.5g", Category}, {"seat", "1A 2A 3A 4A 5A 6A", Text},
		{"c", "a None a NA a None", Category}, {"c", "a b c d e f", Text}, {"c", "NA NA ? - . null", Empty},
	} {
		file := c.name + ",y\n" + strings.ReplaceAll(c.cells, " ", ",1.5\n") + ",1.5\n"
		if table, _, err := readAll(t, file, Options{}); err != nil || table.Rows != 6 || table.Columns[0].Kind != c.want {
			t.Errorf("%q: got %+v, %v, want %s", file, table, err, c.want)
		}
	}
}

func TestFindAllowsForCase(t *testing.T) {
	reader, err := NewReader("f.csv", strings.NewReader("T,Mass  (kg),dose,DOSE\n1,2,3,4\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"mass (KG)": "1 <nil>", "Mass （kg）": "1 <nil>", "DOSE": "3 <nil>", "Dose": `did you mean "dose"?`, "t": `did you mean "T"?`, "z": `its columns are "T", `} {
		if got := fmt.Sprint(reader.Find(name)); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestReadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	reader, err := NewReader("f.csv", strings.NewReader("x\n1\n"), Options{})
	if err == nil {
		_, err = reader.Read(ctx, nil)
	}
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
