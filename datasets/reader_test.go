package datasets

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"runtime"
	"strings"
	"testing"
)

// readXY reads the columns named x and y.
func readXY(ctx context.Context, file string) ([][]float64, error) {
	reader, err := NewReader("f.csv", strings.NewReader(file))
	if err != nil {
		return nil, err
	}
	x, errX := reader.Find("x")
	y, errY := reader.Find("y")
	if err := errors.Join(errX, errY); err != nil {
		return nil, err
	}
	values, _, err := reader.Read(ctx, []int{x, y})
	return values, err
}

func TestHarmlessDifferencesReadAlike(t *testing.T) {
	want := [][]float64{{1, 3}, {2, -0.5}}
	for name, file := range map[string]string{
		"plain":            "x,y\n1,2\n3,-0.5\n",
		"BOM and CRLF":     "\ufeffx,y\r\n1,2\r\n3,-0.5\r\n",
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split("x,y\n1,2\n3,-0.5\n", ""), "\x00") + "\x00",
		"no final newline": "x,y\n1,2\n3,-5e-1",
		"blank lines":      "\n \nx,y\n\n1,2\n \t\r\n3,-.5\n\n  ",
		"spaces":           " x ,\ty\n 1 , +2\n3, \"-0.5\"\n",
		"unused columns":   "y,n,,n,x\n2,\"a,\nb\",,NaN,1\n-0.5,é,,,3\n",
		"quoted semicolon": "x,y,\"a;b;c;d\"\n1,2,\n3,-0.5,\n",
	} {
		if got, err := readXY(t.Context(), file); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestErrorsGivePlaceAndRemedy(t *testing.T) {
	long := "x,y\n" + strings.Repeat("1,2\n", 50000)
	for file, want := range map[string]string{
		"":                       "f.csv: the file is empty;",
		"x,y\n\n":                "f.csv: there is a header but no data;",
		"1,2.5\n3,4\n":           "f.csv: line 1: the first row holds no column names;",
		"x,y\n1,2\n\n3\n":        "f.csv: line 4: the number of cells is 1 here but 2 in the header;",
		"x,y\n1,2,5\n":           "line 2: the number of cells is 3 here but 2 in the header; write numbers without commas",
		"x,y\n1,two\n":           `f.csv: line 2, column 2 ("y"): "two" is not a number;`,
		"x,y\n\"1,234\",2\n":     `"1,234" is not a number;`,
		"x,y\n2024_01,2\n":       `"2024_01" is not a number;`,
		"x,y\n ,2\n":             `line 2, column 1 ("x"): the cell is empty;`,
		"x,y\n1,2\n\"\"\n":       "line 3: the number of cells is 1 here but 2 in the header;",
		"x,y\nNaN,2\n":           `"NaN" is not a finite number;`,
		"x,y\n1,-inf\n":          `"-inf" is not a finite number;`,
		"x,y\n1,1e999\n":         `"1e999" is not a finite number;`,
		"n,x,y\n\"a\nb\",1,?\n":  "line 3, column 3",
		"x,y,x\n1,2,3\n":         `columns 1 and 3 are both named "x";`,
		"X,y\n1,2\n":             `f.csv has no column "x"; did you mean "X"?`,
		"a,y\n1,2\n":             `its columns are "a", "y"`,
		"x;y\n1,5;2\n":           "separated by semicolons;",
		"\"x\";\"y\"\n1;2\n":     "separated by semicolons;",
		"x\ty\n1\t2\n":           "separated by tabs;",
		"x,y\r1,2\r":             "bare carriage return;",
		"x,y\n1,\"2\n3,4\n":      "line 2: a quote is stray or never closed;",
		"PK\x03\x04\x14\x00\xff": "not a text file;",
		"x,y,\xb5m\n1,2,3\n":     "line 1: the text is not UTF-8;",
		long + "3,4\xe9\n5,6\n":  "line 50002: the text is not UTF-8;",
	} {
		if _, err := readXY(t.Context(), file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", file, err, want)
		}
	}
}

func TestReadStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := readXY(ctx, "x,y\n1,2\n"); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLongColumnIsCopiedOnce(t *testing.T) {
	const rows = 300_001
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	var builder columnBuilder
	for i := range rows {
		builder.add(float64(i))
	}
	column := builder.take()
	runtime.ReadMemStats(&after)

	if len(column) != rows {
		t.Fatalf("got %d rows", len(column))
	}
	for i, value := range column {
		if value != float64(i) {
			t.Fatalf("row %d is %v", i, value)
		}
	}
	// Twice, and once more under the race detector; append alone would take five times.
	if times := float64(after.TotalAlloc-before.TotalAlloc) / (8 * rows); times > 3.2 {
		t.Errorf("allocated %.1f times the column", times)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{"x,y\n1,2\n", "x,y\n\"1\n", "\xff\xfex", " \n\"\"\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		values, err := readXY(t.Context(), file)
		if err != nil && !strings.HasPrefix(err.Error(), "f.csv") {
			t.Errorf("the file is not named in: %v", err)
		}
		if err == nil && (len(values[0]) == 0 || len(values[0]) != len(values[1])) {
			t.Errorf("got columns %v", values)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	file := []byte("x,y\n")
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		file = fmt.Appendf(file, "%.8g,%v\n", random.Float64(), random.NormFloat64())
	}
	b.SetBytes(int64(len(file)))
	for b.Loop() {
		reader, err := NewReader("f.csv", bytes.NewReader(file))
		if err != nil {
			b.Fatal(err)
		}
		if _, _, err := reader.Read(b.Context(), []int{0, 1}); err != nil {
			b.Fatal(err)
		}
	}
}
