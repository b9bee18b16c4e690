package grammar_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/grammar"
)

var xyz = []string{"x", "y", "z"}

// spellOut writes each step as a call. It fails if a tree uses a step that is not before it.
func spellOut(e grammar.Expression) string {
	names := slices.Clone(xyz)
	for _, step := range e.Steps {
		var parts []string
		for _, argument := range step.Args {
			parts = append(parts, formulas.Format(argument, names))
		}
		if step.Rows > 0 {
			parts = append(parts, fmt.Sprint(step.Rows))
		} else if len(parts) == 1 {
			parts = append(parts, "'"+step.Text+"'")
		}
		// Steps may share an argument, so the text could double with each.
		names = append(names, fmt.Sprintf("%s(%.200s)", step.Op, strings.Join(parts, ", ")))
	}
	return formulas.Format(e.Tree, names)
}

func TestExpressionsBindAsPythons(t *testing.T) {
	for text, want := range map[string]string{
		"x + 1 > 2*y":            ">(x + 1, 2*y)",
		"x > 0 or y > 0 and z":   "or(>(x, 0), and(>(y, 0), z))",
		"(x || y) && z":          "and(or(x, y), z)",
		"not x ≥ 1 & y":          "and(==(>=(x, 1), 0), y)",
		"0 < x <= 5":             "and(<(0, x), <=(x, 5))",
		`x = "a b" | y != 'it"'`: `or(==(x, 'a b'), !=(y, 'it"'))`,
		"2*(x > 1) - lag(y)":     "2*>(x, 1) - lag(y, 1)",
		"mean(lag(x, 2) - y, 3)": "mean(lag(x, 2) - y, 3)",
		"max(x, -lag(z, 12))":    "max(x, -lag(z, 12))",
	} {
		if got, err := grammar.ParseExpression(text, xyz); err != nil || spellOut(got) != want {
			t.Errorf("%s: got %v, %v, want %s", text, got, err, want)
		}
	}
}

func TestExpressionErrors(t *testing.T) {
	for text, want := range map[string]string{
		"x >":                               "ends too soon",
		"mean(x)":                           "write mean(x, 3)",
		"lag(x, -1)":                        "a whole number of rows",
		"lag(x, 1000001)":                   "from 1 to 1000000",
		"lag(x, 2":                          "never closed",
		`"a" == x`:                          "text in quotes can only follow a column",
		`x + 1 == "a"`:                      "text in quotes can only follow a column",
		strings.Repeat("lag(", 1e6):         "nested more than",
		strings.Repeat("not ", 1e4) + "x":   "too many comparisons",
		strings.Repeat("x and ", 1e4) + "x": "too many comparisons",
	} {
		if _, err := grammar.ParseExpression(text, xyz); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", text, err, want)
		}
	}
	for _, text := range []string{"x > 1", "lag(x)", "x and y"} {
		if _, err := formulas.Parse(text, xyz); err == nil {
			t.Errorf("Parse took %q", text)
		}
	}
}

func FuzzParseExpression(f *testing.F) {
	for _, seed := range []string{"-x^2/(pi - .5)", `not 0 < x <= 5 or y == "a" && z != 'b'`, "mean(lag(x, 2) - y, 3) ≥ min(x, !z)", "lag(", `x == "`} {
		f.Add(seed)
	}
	positioned := regexp.MustCompile(`^position \d+: .+; `)
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := grammar.ParseExpression(text, xyz)
		if plain, plainErr := formulas.Parse(text, xyz); plainErr == nil && (err != nil || parsed.Steps != nil || !slices.Equal(plain, parsed.Tree)) {
			t.Fatalf("a plain formula gave %v, %v", parsed, err)
		}
		if err == nil && spellOut(parsed) == "" || err != nil && !positioned.MatchString(err.Error()) {
			t.Errorf("got %v, %v", parsed, err)
		}
	})
}
