package datasets

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestKnapsackLayoutsReadAlike(t *testing.T) {
	want := &Knapsack{Capacity: 10.5, Values: []float64{4, 0.25, 1}, Weights: []float64{5, 7, 0}}
	for _, file := range []string{
		"3 10.5\n4 5\n0.25 7\n1 0",
		"\ufeff3 10.5\r\n4 5\r\n0.25 7\r\n1 0\r\n1 0 1 \r\n\r\n",
		"\n3\n10.5\n\n4\t5\r2.5e-1\t7\r1\t0\r",
		"3 10.5 4 5 0.25 7 1 0",
		"3\n10.5\n4\n5\n0.25\n7\n1\n0\n",
	} {
		if got, err := ReadKnapsack("a", strings.NewReader(file)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", file, got, err)
		}
	}
}

func TestKnapsackErrorsGivePlaceAndRemedy(t *testing.T) {
	for file, want := range map[string]string{
		"":                         "the file is empty",
		"NAME: a\n":                `line 1: "NAME: a" is not how a knapsack file starts`,
		"0 10\n":                   `line 1: the number of items is "0"`,
		"1.5 10\n":                 `line 1: the number of items is "1.5"`,
		"2000000000 10\n1 2\n":     "line 2: the file ends after 1 of its 2000000000 items",
		"2 10\n1 2\n3":             "line 3: the file ends after 1 of its 2 items",
		"2 10\n1\n3 4\n5\n":        "line 3: a number is missing",
		"2 10\n1 5 1\n2 1 1\n":     "line 2: there are 3 numbers",
		"4 10\n1 2 3 4\n5 6 7 8\n": "line 2: there is one number for each item",
		"4 9\n1 2\n3 4\n1 0 0 1\n": "line 4: there is one number for each item here, after 2 of the 4",
		"1 10\n1 2\n3 4\n":         `line 3: "3 4" is left over`,
		"1 10\n1 2 3 4\n":          `line 2: "3" is left over`,
		"1 10\n1 2\n1\n0\n":        `line 4: "0" is left over`,
		"2 10\n1 2\n3 4\n1 0 1\n":  `line 4: "1 0 1" is left over`,
		"1 10\n1 -2\n":             `line 2: "-2" is negative`,
		"1 10\n1,5 2\n":            `line 2: "1,5" is not a number`,
		"1 inf\n1 2\n":             `line 1: "inf" is not a finite number`,
		"2 1\n1e308 1\n1e308 1\n":  "line 3: the numbers are too large",
		"1 10\n1 2\n\xff":          "line 3: the text is not UTF-8",
	} {
		_, err := ReadKnapsack("a", strings.NewReader(file))
		checkInstanceError(t, file, err, want)
	}
}

func FuzzReadKnapsack(f *testing.F) {
	for _, seed := range []string{"3 10.5\n4 5\n0.25 7\n1 0\n1 0 1\n", "1\r10\r1e2\t2", "2 10\n1 2\n3", "\xff\xfe1\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		got, err := ReadKnapsack("a", strings.NewReader(file))
		if err != nil {
			checkInstanceError(t, file, err, "")
			return
		}
		if len(got.Values) == 0 || len(got.Values) != len(got.Weights) || min(got.Capacity, slices.Min(got.Values), slices.Min(got.Weights)) < 0 {
			t.Fatalf("got %v", got)
		}
		clean := fmt.Sprintln(len(got.Values), got.Capacity)
		for i, value := range got.Values {
			clean += fmt.Sprintln(value, got.Weights[i])
		}
		if again, err := ReadKnapsack("a", strings.NewReader(clean)); err != nil || !reflect.DeepEqual(again, got) {
			t.Errorf("got %v, but once saved %v, %v", got, again, err)
		}
	})
}
