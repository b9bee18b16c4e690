package datasets

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
)

// Most line breaks here are inside quotes, so chunks often end in one.
func TestChunksKeepEveryRow(t *testing.T) {
	notes := []string{"plain", "a\n1,2,3\nb", "\n\n\"quoted\",\n\"", "x" + strings.Repeat("\n", 40) + "y", `5" pipe`}
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		var file strings.Builder
		var lines []int
		var written []string
		file.WriteString("line,note,y\n")
		for random, line := rand.New(rand.NewPCG(1, uint64(len(ending)))), 2; file.Len() < 2*headBytes+chunkBytes; {
			note := notes[random.IntN(len(notes))]
			lines, written = append(lines, line), append(written, strings.TrimSpace(note))
			if strings.Contains(note, "\n") {
				note = `"` + strings.ReplaceAll(note, `"`, `""`) + `"`
			}
			fmt.Fprintf(&file, "%d,%s,0.5\n", line, note)
			line += 1 + strings.Count(note, "\n")
		}
		text := strings.ReplaceAll(file.String()+"Total,,9\n\nThe end.\n", "\n", ending)
		reader, err := NewReader("f.csv", iotest.HalfReader(strings.NewReader(text)), Options{})
		if err != nil {
			t.Fatal(err)
		}
		table, err := reader.Read(t.Context(), []Request{{Column: 0}, {Column: 1}})
		if err != nil || table.Rows != len(lines) || reader.Layout().FooterLine == 0 {
			t.Fatalf("%q: got %v, or the wrong lines", ending, err)
		}
		for row, line := range lines {
			if note := table.Columns[1]; table.Line(row) != line || table.Columns[0].Values[row] != float64(line) || note.Levels[int(note.Values[row])] != written[row] {
				t.Fatalf("%q: line %d is misread", ending, line)
			}
		}
	}
}

func TestFooterIsFoundAtAnyLength(t *testing.T) {
	row := "1," + strings.Repeat(" ", 996) + "2\n"
	for _, size := range []int{2 * chunkBytes, 2*chunkBytes + tailBytes} {
		for rows := size/len(row) - 2; rows <= size/len(row)+2; rows++ {
			file := "x,y\n" + strings.Repeat(row, rows) + "Total,3\n" + strings.Repeat("A note.\n", 200)
			if table, layout, err := readAll(t, file, Options{}); err != nil || table.Rows != rows || layout.FooterLine != rows+2 {
				t.Fatalf("%d rows: got %+v, %v", rows, layout, err)
			}
		}
	}
}

func TestTwoColumnsOfIntegersAreNotOneOfDecimals(t *testing.T) {
	for _, header := range []string{"", "x,y\n"} {
		if table, _, err := readAll(t, header+strings.Repeat("1,2\n", 30_000), Options{}); err != nil || len(table.Columns) != 2 {
			t.Errorf("with the header %q: got %.50s, %v", header, show(table), err)
		}
	}
}

func TestWidestFileIsRead(t *testing.T) {
	table, _, err := readAll(t, strings.Repeat("a,", maxColumns-1)+"a\n"+strings.Repeat("7,", maxColumns-1)+"7\n", Options{})
	if err != nil || table.Columns[maxColumns-1].Name != "a_65536" {
		t.Errorf("got %v", err)
	}
}

func TestLimitsStopTheReading(t *testing.T) {
	for _, c := range []struct{ start, repeated, want string }{
		{"", "1", "line 1: the row is longer than the limit of 8 MB"},
		{"x,y\n" + strings.Repeat("1,2\n", 9), "1", "line 11: the row is longer"},
		{"x,y\n1,2\n3,\"", "4,5\n", "line 3: the row is longer"},
		{"", strings.Repeat("1,", maxColumns) + "1\n", "line 1: there are more columns than the limit of 65536"},
	} {
		rest := strings.NewReader(strings.Repeat(c.repeated, 2*maxRowBytes/len(c.repeated)))
		reader, err := NewReader("f.csv", io.MultiReader(strings.NewReader(c.start), rest), Options{})
		if err == nil {
			_, err = reader.Read(t.Context(), nil)
		}
		if err == nil || !strings.Contains(err.Error(), c.want) || rest.Len() == 0 {
			t.Errorf("with %d bytes left: got %v, want %q", rest.Len(), err, c.want)
		}
	}
}
