package unpack

import (
	"archive/zip"
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

func zipOf(parts map[string]string) []byte {
	var content bytes.Buffer
	archive := zip.NewWriter(&content)
	for name, text := range parts {
		must(must(archive.Create(name)).Write([]byte(text)))
	}
	check(archive.Close())
	return content.Bytes()
}

const linkTypes = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

func linksTo(kindsAndTargets ...string) string {
	text := `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	for pair := range slices.Chunk(kindsAndTargets, 2) {
		text += fmt.Sprintf(`<Relationship Id="%s" Type="%s/%[1]s" Target="%[3]s"/>`, pair[0], linkTypes, pair[1])
	}
	return text + "</Relationships>"
}

// sheetOf builds a workbook around XML that excelize would not write.
func sheetOf(rows string, shared ...string) []byte {
	return zipOf(map[string]string{
		rootLinks: linksTo("officeDocument", "xl/workbook.xml"),
		"xl/workbook.xml": `<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" xmlns:r="` +
			linkTypes + `"><sheets><sheet name="S" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": linksTo("worksheet", "/xl/data.xml", "sharedStrings", "texts.xml"),
		"xl/data.xml":                `<worksheet><dimension ref="A1:XFD1048576"/><sheetData>` + rows + `</sheetData></worksheet>`,
		"xl/texts.xml":               "<sst><si>" + strings.Join(shared, "</si><si>") + "</si></sst>",
	})
}

func saved(file *excelize.File) []byte { return must(file.WriteToBuffer()).Bytes() }

func TestSheetIsARectangle(t *testing.T) {
	file := excelize.NewFile()
	check(file.SetSheetRow("Sheet1", "B2", &[]any{"a,\"b\"", "two\r\nlines"}))
	check(file.SetSheetRow("Sheet1", "A4", &[]any{true, false, 1, "007"}))
	check(file.SetCellStyle("Sheet1", "Z9", "Z9", must(file.NewStyle(&excelize.Style{NumFmt: 14}))))
	wantText(t, saved(file), ",,,\n,a,\"b\",two lines,\n,,,\nTRUE,FALSE,1,007\n")
	wantText(t, sheetOf(`<row r="2"><c><v>1</v></c></row><row/><row><c><v>2</v></c></row>`), "\n1\n\n2\n")
}

func TestStoredCells(t *testing.T) {
	for cell, want := range map[string]string{
		`<c><v>7.0000000000000007E-2</v></c>`:                             "0.07",
		`<c><v>0.30000000000000004</v></c>`:                               "0.30000000000000004",
		`<c><v>12345678901234567891</v></c>`:                              "12345678901234567891",
		`<c s="99"><f>1+2</f><v>3</v></c>`:                                "3",
		`<c t="str"><f>""</f><v/></c><c><v>1</v></c>`:                     ",1",
		`<c t="e"><f>1/0</f><v>#DIV/0!</v></c>`:                           "#DIV/0!",
		`<c t="d"><v>2024-02-29T01:02:03.5Z</v></c>`:                      "2024-02-29T01:02:03.5",
		`<c t="inlineStr"><is><t>a_x000D_&#10;_x005F_x000D_</t></is></c>`: "a _x000D_",
		`<x:c t="s"> <x:v>0</x:v> </x:c>`:                                 "東京",
		`<c r="B1"><v>2</v></c><c r="A1"><v>1</v></c>`:                    "1,2",
	} {
		wantText(t, sheetOf("<row>"+cell+"</row>", "<r><t>東</t></r> <r><t>京</t></r><rPh><t>とうきょう</t></rPh>"), want+"\n")
	}
}

func TestNumberFormats(t *testing.T) {
	for _, c := range []struct {
		format any
		value  float64
		is1904 bool
		want   string
	}{
		{9, 0.12, false, "0.12"},
		{2, 1.23456789012345, false, "1.23456789012345"},
		{14, 45351, false, "2024-02-29"},
		{14, 43889, true, "2024-02-29"},
		{14, 45351.5, false, "2024-02-29T12:00:00"},
		{14, 1, false, "1900-01-01"},
		{14, 61, false, "1900-03-01"},
		{14, 1e30, false, "1e+30"},
		{22, 45351, false, "2024-02-29T00:00:00"},
		{22, 45351 + 1.25/86400, false, "2024-02-29T00:00:01.25"},
		{21, 1.0 / 3, false, "08:00:00"},
		{21, -0.5, true, "-0.5"},
		{46, 1.5, false, "1.5"},
		{"[h]:mm", 1.5, false, "1.5"},
		{"mm:ss.000", 0.5, false, "12:00:00"},
		{"[$-409]h:mm AM/PM;@", 0.75, false, "18:00:00"},
		{`DD\.MM\.YYYY`, 45351, false, "2024-02-29"},
		{"mmm", 45351, false, "2024-02-29"},
		{`[Red]0.0 "days"`, 3, false, "3"},
		{`General\ \m`, 3, false, "3"},
		{"0.00E+00", 3, false, "3"},
	} {
		style := &excelize.Style{}
		if code, ok := c.format.(string); ok {
			style.CustomNumFmt = &code
		} else {
			style.NumFmt = c.format.(int)
		}
		file := excelize.NewFile()
		check(file.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &c.is1904}))
		check(file.SetCellDefault("Sheet1", "A1", fmt.Sprint(c.value)))
		check(file.SetCellStyle("Sheet1", "A1", "A1", must(file.NewStyle(style))))
		wantText(t, saved(file), c.want+"\n")
	}
}

func TestChoiceOfSheet(t *testing.T) {
	file := excelize.NewFile()
	_, err := read(saved(file), "")
	wantError(t, err, "holds no values")
	for _, name := range []string{"Secret", "Data", "More", "3"} {
		must(file.NewSheet(name))
		check(file.SetCellStr(name, "A1", name))
	}
	check(file.SetSheetVisible("Secret", false))
	content := saved(file)
	for wanted, want := range map[string]string{"": "Data", "more": "More", "2": "Data", "3": "3", "Secret": "Secret"} {
		source := must(Open(bytes.NewReader(content), wanted))
		if source.Sheet != want || !slices.Equal(source.Sheets, []string{"Data", "More", "3"}) || must(read(content, wanted)) != want+"\n" {
			t.Errorf("sheet %q: got %q of %q", wanted, source.Sheet, source.Sheets)
		}
	}
	for wanted, want := range map[string]string{
		"x": `the workbook has no sheet "x"; its sheets are "Sheet1" (empty), "Secret" (hidden), "Data", "More", "3"`,
		"0": `no sheet "0"`,
		"5": `no sheet "5"`,
		"1": `sheet "Sheet1" is empty`,
	} {
		_, err := read(content, wanted)
		wantError(t, err, want)
	}
}

func TestDamagedSheets(t *testing.T) {
	const good = `<row r="2"><c><v>1</v></c></row>`
	for _, rest := range []string{
		`<row r="1"/>`, `<row><c><v>1`, `<row><c t="s"><v>9</v></c></row>`, `<row><c r="ZZZZ3"><v>1</v></c></row>`, `<row <`,
	} {
		wantRefusal(t, sheetOf(good+rest), "workbook is damaged")
	}
}

func TestWorkbookLimits(t *testing.T) {
	wantRefusal(t, sheetOf(strings.Repeat(" ", 2*MaxRowBytes)), "convert it to CSV")
	wantRefusal(t, sheetOf("<row><c><v>1</v></c></row>", strings.Repeat(" ", 17<<20)), "convert it to CSV")
	wantRefusal(t, sheetOf(`<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>`), "1048576 rows and 16384 columns")
	long, cell := "<t>"+strings.Repeat("x", 30000)+"</t>", `<c t="s"><v>0</v></c>`
	wantRefusal(t, sheetOf("<row>"+strings.Repeat(cell, 9000)+"</row>", long), "a row is longer than the limit")
}
