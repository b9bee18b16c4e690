package recipe

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

// stream returns the variables of new data, as a model of d would see them.
func stream(t *testing.T, d *Data, file string) (values [][]float64, batches, outside int) {
	t.Helper()
	reader := open(t, strings.ReplaceAll(file, " ", "\n"), Options(d.Recipe, datasets.Options{}))
	if err := NameColumns(d.Recipe, reader, d.TargetName); err != nil {
		t.Fatal(err)
	}
	values = make([][]float64, len(d.Variables))
	for batch, err := range Stream(t.Context(), d.Recipe, reader, d.Variables, nil) {
		if err != nil {
			t.Fatal(err)
		}
		for j := range values {
			values[j] = append(values[j], batch.Values[j]...)
		}
		batches, outside = batches+1, outside+batch.Outside
	}
	return values, batches, outside
}

func TestWindowsReachAcrossBatches(t *testing.T) {
	const rows, span = 45_000, 20_000
	var file strings.Builder
	file.WriteString("x,y")
	random, x := rand.New(rand.NewPCG(1, 2)), make([]float64, rows)
	for row := range x {
		x[row] = random.Float64()
		fmt.Fprintf(&file, " %v,%v", x[row], random.Float64())
	}
	d, err := train(t, file.String(), Choice{Derive: []Derivation{{"far", fmt.Sprintf("lag(x, %d)", span)}, {"usual", "mean(lag(x), 7)"}}})
	if err != nil || !slices.Equal(d.Features[1], x[:rows-span]) {
		t.Fatalf("got %v, or the wrong lags", err)
	}
	values, batches, _ := stream(t, d, file.String())
	for j, v := range d.Variables {
		if batches < 3 || !slices.Equal(values[j][span:], d.Features[j]) {
			t.Errorf("%s differs in %d batches", v.Name, batches)
		}
	}
}

func TestMeanForgetsWhatHasPassed(t *testing.T) {
	values := []float64{1, 2, 1e30, 4, 5, math.NaN(), 7, 8, 9, 10, 12, 1, 2}
	for size := 1; size <= 5; size++ {
		w := window{size: size}
		for row, value := range values {
			want := math.NaN()
			if row+1 >= size {
				want = 0
				for _, past := range values[row+1-size : row+1] {
					want += past
				}
			}
			if got, want := w.mean(value), want/float64(size); fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("size %d, row %d: got %v, want %v", size, row, got, want)
			}
		}
	}
}

func TestNewDataIsReadByTheRecipe(t *testing.T) {
	for _, c := range []struct {
		file       string
		choice     Choice
		next, want string
	}{
		{"s,y no,1 yes,2 no,3", Choice{}, "s YES no maybe NA", "[[1 0 NaN NaN]] 0"},
		{"été,y a,1 ö,2 a,3", Choice{}, "e\u0301te\u0301 o\u0308", "[[1]] 0"},
		{"d,y 13/01/2024,1 14/01/2024,2", Choice{}, "d 01/02/2024", "[[19]] 0"},
		{"x;y 1,5;1 2,5;2", Choice{}, "y;x 1;1,234", "[[1.234]] 0"},
		{"x;y 1,5;1 2,5;2", Choice{}, "Title x,y 1.234,1", "[[1.234]] 0"},
		{"x,y 1,1 2,2 3,3", Choice{Where: "x > 1"}, "x 0 5 NA", "[[0 5 NaN]] 1"},
		{"x,y 1,1 2,2 3,3", Choice{Where: "y > 1"}, "x 0 5", "[[0 5]] 0"},
		{"x,y 1,1 2,2 4,3", Choice{Derive: derive("p", "lag(x)"), Features: []string{"p"}}, "x,y 1,1 , 5,2 7,3", "[[NaN NaN 1 5]] 0"},
		{"1,5,2 2,7,4", Choice{}, "8,9", "[[8] [9]] 0"},
		{"a,b,c 1,5,2 2,7,4", Choice{Names: []string{"p", "q", "r"}}, "b,a 9,8", "[[8] [9]] 0"},
		{"a,b,c 1,5,2 2,7,4", Choice{Names: []string{"p", "q", "r"}}, "q,p 9,8", "[[8] [9]] 0"},
	} {
		d, err := train(t, c.file, c.choice)
		if err == nil {
			err = Check(d.Recipe, d.Variables)
		}
		if err != nil {
			t.Fatal(err)
		}
		if values, _, outside := stream(t, d, c.next); fmt.Sprint(values, outside) != c.want {
			t.Errorf("%q after %q: got %v and %d outside, want %s", c.next, c.file, values, outside, c.want)
		}
	}
}

func TestScoringTakesAnotherConditionOrTarget(t *testing.T) {
	d, err := train(t, "s,x,y a,1,2 b,2,4 a,3,7", Choice{})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range [][3]string{
		{`site == "n" and day > "2024-01-01"`, "y", "y[8] from s_b[0] x[4];...from line 5 on are skipped"},
		{`s != "a"`, "y", "y[6] from"},
		{`x != "a"`, "y", "x holds numbers"},
		{`y != "a"`, "y", `the target "y" is read as words`},
		{"x > 0", "s", "s[0 1 0] from"},
	} {
		r, reader := *d.Recipe, open(t, "x,y,s,site,day\n1,2,a,n,2024-01-01\n3,6,b,w,2024-01-02\n4,8,a,n,2024-01-03\nThe end\n", datasets.Options{})
		if err := SetWhere(&r, c[0], reader, d.Variables); err != nil {
			t.Fatal(err)
		}
		if got := outcome(Read(t.Context(), &r, reader, c[1], d.Variables)); !holds(got, c[2]) {
			t.Errorf("%s: got %s, want %s", c[0], got, c[2])
		}
	}
}
