package regression

import (
	"errors"
	"strings"
	"testing"
)

func TestMistakenOptionsAreUsageErrors(t *testing.T) {
	for want, o := range map[string]Options{
		`no kind of fit called "lot"`: {Kinds: map[string]string{"lot": "x"}},
		"between 0 and 1":             {Holdout: 20},
		"use one":                     {Holdout: 0.2, Test: &Source{}},
		"a column has one role":       {Columns: Columns{Targets: []string{"y"}}, Kinds: map[string]string{"group": "y"}},
	} {
		_, err := Fit(t.Context(), NewSource("data", strings.NewReader("x,y\n1,2\n2,3\n")), o)
		if !errors.As(err, new(UsageError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
