package export

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/internal/shell"
)

// sqlName tells apart the columns that SQLite takes for one.
var sqlName = strings.NewReplacer(`source."T"`, `source."T2"`, `source."Predict"`, `source."Predict2"`).Replace

func (b *bench) script(d *dialect, codes []string, typeOf func(column int) string, cell func(column int, text string) string) string {
	var script strings.Builder
	script.WriteString(`CREATE TEMPORARY TABLE "step1 ""; --" (id integer`)
	for j, column := range b.columns {
		fmt.Fprintf(&script, ", %s %s", strings.TrimPrefix(sqlName("source."+d.identifier(column)), "source."), typeOf(j))
	}
	script.WriteString(");\n")
	for i, row := range b.rows {
		fmt.Fprintf(&script, `INSERT INTO "step1 ""; --" VALUES (%d`, i)
		for j, text := range row {
			script.WriteString(", " + cell(j, text))
		}
		script.WriteString(");\n")
	}
	return script.String() + sqlName(strings.Join(codes, ""))
}

func TestSQLite(t *testing.T) {
	b := newBench(t, "sqlite3")
	codes := b.exports(t, Options{To: "sql", Table: `step1 "; --`})
	// Text is what .import makes, and numeric columns hold integers where they can.
	for _, numeric := range []string{"text", "numeric"} {
		typeOf := func(j int) string { return cmp.Or(map[kind]string{numbers: numeric}[b.kinds[j]], "text") }
		b.write("query.sql", b.script(sqlite, codes, typeOf, func(_ int, text string) string { return sqlite.literal(text) }))
		b.check(codes, b.run("sqlite3", "-bail", "-nullvalue", "NULL", ":memory:", ".read query.sql"))
	}
}

func TestPostgres(t *testing.T) {
	server := os.Getenv("GPREG_POSTGRES")
	if server == "" {
		t.Skip("GPREG_POSTGRES does not hold the connection string of a server to test on")
	}
	b := newBench(t, "psql")
	codes := b.exports(t, Options{To: "sql", Dialect: Postgres, Table: `step1 "; --`, OrderBy: "id"})
	typeOf := func(j int) string {
		if b.columns[j] == "hour" {
			return "time"
		}
		return cmp.Or(map[kind]string{words: "text", dates: "timestamp"}[b.kinds[j]], "float8")
	}
	b.write("query.sql", b.script(postgres, codes, typeOf, func(j int, text string) string {
		if text == "ND" && b.kinds[j] == numbers {
			return "'NaN'"
		}
		return cmp.Or(map[string]string{"": "NULL"}[text], postgres.literal(text))
	}))
	b.check(codes, b.run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-P", "null=NULL", "-f", "query.sql", server))
}

var (
	cellOfRow2 = regexp.MustCompile(`"[^"]*"|\b[A-Z]{1,2}2\b`)
	// Gnumeric may be built with long doubles, and then these have values where Excel has none.
	overflows = regexp.MustCompile(`1e30[08]|[12]000\b|overflow`)
)

// recalculate fills each formula down a column beside the table, and returns the whole sheet.
func (b *bench) recalculate(codes []string) [][]string {
	book := excelize.NewFile()
	for i, row := range b.rows {
		number := strconv.Itoa(i + 1)
		for j, text := range row {
			var cell any = text
			if days, isDate := datasets.ParseDate(text); isDate && b.columns[j] == "hour" {
				cell = days
			} else if isDate {
				cell = days + 25569
			} else if x, err := strconv.ParseFloat(text, 64); err == nil {
				cell = x
			}
			if text != shell.Printable(text) {
				book.SetCellFormula("Sheet1", columnLetters(j)+number, forFile(excelString(text))) // XML has no control characters
			} else if text != "" {
				book.SetCellValue("Sheet1", columnLetters(j)+number, cell)
			}
		}
		for k, code := range codes {
			book.SetCellFormula("Sheet1", columnLetters(len(row)+k)+number, cellOfRow2.ReplaceAllStringFunc(forFile(code[1:]), func(token string) string {
				if token[0] == '"' {
					return token
				}
				return strings.TrimSuffix(token, "2") + number
			}))
		}
	}
	if err := book.SaveAs(filepath.Join(b.dir, "book.xlsx")); err != nil {
		b.Fatal(err)
	}
	b.run("env", "LC_ALL=C.UTF-8", "ssconvert", "--recalc", "-T", "Gnumeric_stf:stf_assistant", "-O", "format=raw", "book.xlsx", "book.csv")
	records, err := csv.NewReader(strings.NewReader(b.read("book.csv"))).ReadAll()
	if err != nil {
		b.Fatal(err)
	}
	return records
}

func TestExcel(t *testing.T) {
	b := newBench(t, "ssconvert")
	codes := b.exports(t, Options{To: "excel", Sheet: b.columns})
	records := b.recalculate(codes)
	var values []string
	for k := range codes {
		for row, record := range records {
			value := record[len(b.columns)+k]
			if overflows.MatchString(b.model.Front[k].Text) && math.IsNaN(b.want[k][row]) {
				value = "#NUM!"
			} else if !isNumeric(value) && !slices.Contains([]string{"#N/A", "#NUM!", "#DIV/0!"}, value) {
				t.Fatalf("%s gives %q", codes[k], value)
			}
			values = append(values, value)
		}
	}
	b.check(codes, strings.Join(values, " "))
}

// forFile spells a formula as Excel saves it.
func forFile(formula string) string {
	return strings.ReplaceAll(strings.TrimSpace(formula), "UNICHAR(", "_xlfn.UNICHAR(")
}
