package datasets

import (
	"bytes"
	"compress/gzip"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	cleanHeader = "t,kind,mass\n"
	cleanRows   = "1,a,-0.25\n2,b,1234.5\n3,a,NA\n4,b,12\n5,a,0.001\n6,b,7\n"
	clean       = cleanHeader + cleanRows
	cleanTable  = "t[1 2 3 4 5 6] kind['a' 'b' 'a' 'b' 'a' 'b'] mass[-0.25 1234.5 NaN 12 0.001 7]"
)

func resaved(oldAndNew ...string) string { return strings.NewReplacer(oldAndNew...).Replace(clean) }

func TestResavedFilesReadAlike(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(resaved(",", "\t", "\n", "\r\n"))
	bigEndian, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(clean)
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	writer.Write([]byte(clean))
	writer.Close()

	for name, file := range map[string]string{
		"clean":            clean,
		"semicolons":       resaved(",", ";"),
		"tabs":             resaved(",", "\t"),
		"tabs with a gap":  resaved(",", "\t", "NA", ""),
		"bars":             resaved(",", " | "),
		"runs of spaces":   resaved(",", "   ", "\n", " \n  "),
		"spaces and tabs":  resaved(",a,", " a\t", ",", " "),
		"padding":          resaved(",", " , "),
		"quotes":           `"` + strings.TrimSuffix(resaved(",", `","`, "\n", "\"\n\""), `"`),
		"last separator":   resaved("\n", ",\n"),
		"sep line":         "sep=:\n" + resaved(",", ":"),
		"decimal commas":   resaved(",", ";", ".", ","),
		"quoted commas":    resaved("-0.25", `"-0,25"`, "1234.5", `"1234,5"`, "0.001", `"0,001"`),
		"thousands":        resaved("1234.5", `"1,234.5"`),
		"German thousands": resaved("1234.5", "1.234,5", ",", ";", ".", ","),
		"French thousands": resaved("1234.5", "1 234,5", ",", "\t", ".", ","),
		"Fortran":          resaved("1234.5", "0.12345D+04", "0.001", "1.0d-3"),
		"percent":          resaved("-0.25", "-25%", "0.001", "0.1 %"),
		"currency":         resaved("-0.25", "($0.25)", "1234.5", `"$1,234.50"`),
		"Unicode minus":    resaved("-", "\u2212"),
		"Excel's error":    resaved("NA", "#DIV/0!"),

		"CRLF":             resaved("\n", "\r\n"),
		"CR":               resaved("\n", "\r"),
		"CR CR LF":         resaved("\n", "\r\r\n"),
		"no last newline":  strings.TrimSpace(clean),
		"BOM":              "\ufeff" + clean,
		"UTF-16":           utf16,
		"UTF-16, reversed": bigEndian,
		"gzip":             packed.String(),

		"comments":         "# made by, a logger\n" + resaved("3,a", "# a pause\n#9,a,1\n3,a") + "# end\n",
		"title":            "Results of run 5\n\n" + clean,
		"padded title":     "Results,,\n,,\n" + clean,
		"settings":         "Gain,5\nOffset,0.5\nDate,2024-01-31\n" + clean,
		"prose":            "We weighed 6 things, in 2 \"kinds\"; see 1, 2 and 3.\nIt took 1.5 hours.\n\n" + clean,
		"commented header": "# " + clean,
		"MATLAB's header":  "% " + resaved(",", " "),
		"grouped header":   "inputs,,output\n" + clean,
		"units":            cleanHeader + "s,,kg\n" + cleanRows,
		"pure numbers":     cleanHeader + "-,,-\n" + cleanRows,
		"units in cells":   resaved("5\n", "5 kg\n", "2\n", "2 kg\n", "1\n", "1kg\n", "7\n", "7 kg\n"),
		"units in braces":  "Title\n" + cleanHeader + "[ticks],[-],[stone]\n" + cleanRows,
		"rules":            cleanHeader + "---------\n" + cleanRows + "=========\n",
		"Markdown's rule":  resaved("mass\n", "mass\n--:|:--|--:\n", ",", "|"),
		"unused comment":   resaved("mass", "mass,Comment"),
		"repeated header":  resaved("4,b", cleanHeader+"4,b"),
		"empty rows":       "\n" + resaved("\n1", "\n,,\n1", "\n4", "\n\n,,\n4") + ",,\n,,\n",

		"notes":          clean + "\nSource: our lab, 2024\nChecked,by,me\n",
		"totals":         clean + "Total,,1253.251\n",
		"figures":        clean + "\nMean,,250.65\nSD,,550\n",
		"bare totals":    clean + ",,1253.251\n",
		"foreign totals": clean + "21,Yhteensä,1253.251\n",
		"foreign label":  clean + "Razem,,1253.251\n",
	} {
		if table, _, err := readAll(t, file, Options{}); err != nil || show(table) != cleanTable {
			t.Errorf("%s: got %s, %v", name, show(table), err)
		}
	}
}

func TestLayoutsThatCouldMislead(t *testing.T) {
	for file, want := range map[string]string{
		"1,2.5\n3,4\n":                       "x1[1 3] x2[2.5 4]",
		"5.1,a\n":                            "x1[5.1] x2['a']",
		"Run 5\n1 2 3\n4 5 7\n":              "x1[1 4] x2[2 5] x3[3 7]",
		"x,y\n1,2\n3,4\n":                    "x[1 3] y[2 4]",
		"x\n1,5\n2,5\n":                      "x[1.5 2.5]",
		"x\n\"\"\n1\nNA\n":                   "x[NaN 1 NaN]",
		"x,y\nNA,NA\n1,2\n3,\n":              "x[NaN 1 3] y[NaN 2 NaN]",
		"x,,x,y\n1,,2,3\n":                   "x[1] x2[NaN] x_2[2] y[3]",
		"\"a\nb\",n\n1,\"c\n\"\"d\"\"\"\n":   "a b[1] n['c\n\"d\"']",
		"pipe,y\n2\" steel,1\n":              `pipe['2" steel'] y[1]`,
		"n\ty\nRun 1\t2\nRun 2\t3\n":         "n['Run 1' 'Run 2'] y[2 3]",
		"n, y\nRun 1, 2\nRun 2, 3\n":         "n['Run 1' 'Run 2'] y[2 3]",
		"x\ty\n1 234,5\t2\n5 678,5\t3\n":     "x[1234.5 5678.5] y[2 3]",
		"a\tb\tc\n1\t\t3\n\t5\t6\n":          "a[1 NaN] b[NaN 5] c[3 6]",
		"temperature\ty\n1\t\t2\n3\t\t4\n":   "temperature[1 3] y[2 4]",
		"t (s)  v (m/s)\n1 2\n":              "t (s)[1] v (m/s)[2]",
		"#,y\n1,2\n":                         "#[1] y[2]",
		"c,y\n#ff0000,1\n#00ff00,2\n":        "c['#ff0000' '#00ff00'] y[1 2]",
		"x,y\n#N/A,1\n2,3\n":                 "x[NaN 2] y[1 3]",
		"m,s\n1,2\n":                         "m[1] s[2]",
		"A,y\nA,1\nB,2\n":                    "A['A' 'B'] y[1 2]",
		"0,1,2\n5,7,6\n":                     "0[5] 1[7] 2[6]",
		",0,1\n0,5,7\n":                      "x1[0] 0[5] 1[7]",
		"land,2020,2021\na,5,7\n":            "land['a'] 2020[5] 2021[7]",
		"400,410,420,430\n1,2,1,3\n":         "400[1] 410[2] 420[1] 430[3]",
		"\"a\" \"b\"\n\"r\" 2 3\n":           "x1['r'] a[2] b[3]",
		"   a  b\n0  5  6\n1  7  8\n2 1 1\n": "x1[0 1 2] a[5 7 1] b[6 8 1]",
		"q,y\naverage,1\n":                   "q['average'] y[1]",
		"q,y\nmean,1\nb,2\nb,3\nmean,4\n":    "q['mean' 'b' 'b' 'mean'] y[1 2 3 4]",
		"x,y\n1,1\n2,2\n3,3\n":               "x[1 2 3] y[1 2 3]",
	} {
		if table, _, err := readAll(t, file, Options{}); err != nil || show(table) != want {
			t.Errorf("%q: got %s, %v, want %s", file, show(table), err, want)
		}
	}
}

func TestLayoutAndLinesAreReported(t *testing.T) {
	table, got, err := readAll(t, "Title\n\nline;note;v\ns;;m/s\n5;;0,5\n\n7;\"two\nlines\";1\n9;;2\nTotal;;3,5\n", Options{})
	if err != nil || got.Separator != ";" || got.Decimal != "," || table.Columns[2].Unit != "m/s" ||
		[...]int{got.SkippedAbove, got.HeaderLine, got.UnitsLine, got.FirstLine, got.FooterLine} != [...]int{1, 3, 4, 5, 10} {
		t.Fatalf("got %+v, %v", got, err)
	}
	for row, want := range table.Columns[0].Values {
		if table.Line(row) != int(want) {
			t.Errorf("row %d is on line %d, want %v", row, table.Line(row), want)
		}
	}
}
