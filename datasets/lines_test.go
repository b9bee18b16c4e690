package datasets_test

import (
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

func TestLineCountsBlankLinesAndLongCells(t *testing.T) {
	reader, err := datasets.NewReader("data.csv", strings.NewReader("line,note\n\n3,\n4,\"two\nlines\"\n6,\n7,\n  \n9,\n"))
	if err != nil {
		t.Fatal(err)
	}
	values, rows, err := reader.Read(t.Context(), []int{0})
	if err != nil || rows != 5 {
		t.Fatalf("got %d rows, %v", rows, err)
	}
	for row, want := range values[0] {
		if got := reader.Line(row); got != int(want) {
			t.Errorf("row %d is on line %d, want %v", row, got, want)
		}
	}
}
