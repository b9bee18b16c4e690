package grammar_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/grammar"
)

// Package ga/internal/formula tests what vectors mean, and their errors.

func TestChainIsAStepForEachLink(t *testing.T) {
	parsed, err := grammar.ParseVectors("0 ≤ x[1:] + y < 4", xyz)
	if err != nil || parsed.Tree != nil || len(parsed.Steps) != 3 {
		t.Fatalf("got %v, %v", parsed, err)
	}
	for i, want := range []grammar.Step{{Op: grammar.Slice, Position: 6}, {Op: "<=", Text: "0 ≤ x[1:] + y", Position: 3}, {Op: "<", Text: "x[1:] + y < 4", Position: 15}} {
		if got := parsed.Steps[i]; got.Op != want.Op || got.Text != want.Text || got.Position != want.Position {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestOnlyParseVectorsTakesVectors(t *testing.T) {
	for _, text := range []string{"x[0]", "[1, 2]", "sum(x)", "min(x)"} {
		_, vectorsErr := grammar.ParseVectors(text, xyz)
		if _, err := grammar.ParseExpression(text, xyz); err == nil || vectorsErr != nil {
			t.Errorf("%s: got %v and %v", text, err, vectorsErr)
		}
	}
}

func TestErrorCountsCharacters(t *testing.T) {
	_, err := formulas.Parse("π + w", []string{"π"})
	if fault, _ := errors.AsType[*grammar.Error](err); fault == nil || fault.Text != "π + w" || fault.Position != 5 || !errors.Is(err, grammar.ErrUnknownName) {
		t.Errorf("got %#v", err)
	}
}

func TestNamesIn(t *testing.T) {
	if got := grammar.NamesIn("1e5*mean + sum(x[n:])/pi - sin (x) <= yield"); !slices.Equal(got, []string{"mean", "x", "n", "yield"}) {
		t.Errorf("got %v", got)
	}
}
