package display

import (
	"strings"
	"testing"
)

func TestLongFormulasWrapWithinTheirColumn(t *testing.T) {
	long := []string{
		"x",
		strings.Repeat("1.234e-11*cement*log(age - 0.5)/(water + 3) - ", 5) + "7",
		strings.Repeat("a_long_name", 12),
	}
	for _, width := range []int{30, 80} {
		front := Table{Header: []string{"size", "formula"}, WrapAt: width}
		for _, formula := range long {
			front.Rows = append(front.Rows, []string{"1000", formula})
		}
		var out strings.Builder
		if err := front.write(&out, true); err != nil {
			t.Fatal(err)
		}
		for _, line := range strings.Split(strings.TrimSpace(out.String()), "\n")[1:] {
			if len(line) > width || !strings.HasPrefix(line, "1000  ") && !strings.HasPrefix(line, "        ") || strings.HasSuffix(line, "1.234e") {
				t.Errorf("width %d: bad line %q", width, line)
			}
		}
		for _, formula := range long {
			if !strings.Contains(strings.Join(strings.Fields(out.String()), ""), strings.ReplaceAll(formula, " ", "")) {
				t.Errorf("%s is not whole in\n%s", formula, &out)
			}
		}
	}
}

func TestFormulasGoBelowFiguresThatFillTheWidth(t *testing.T) {
	figures := strings.Repeat("1", 25)
	front := Table{Header: []string{"rmse", "formula"}, WrapAt: 30, Rows: [][]string{{figures, "1.5*cement*water + log(age - 0.5)"}}}
	var out strings.Builder
	want := "rmse\n      formula\n" + figures + "\n      1.5*cement*water\n        + log(age - 0.5)\n"
	if err := front.write(&out, true); err != nil || strings.TrimSpace(out.String()) != strings.TrimSpace(want) {
		t.Errorf("got %q, %v", &out, err)
	}
}

func TestLongFormulasGoBelowTheirFiguresIfThatSavesLines(t *testing.T) {
	figures, long := strings.Repeat("1", 36), strings.Repeat("1.5*cement*water + ", 5)+"7"
	front := Table{Header: []string{"rmse", "formula"}, WrapAt: 60, Rows: [][]string{{figures, "x"}, {figures, long}}}
	var out strings.Builder
	want := " formula\n" + figures + "  x\n" + figures + "\n      1.5*cement*water + 1.5*cement*water\n" +
		"        + 1.5*cement*water + 1.5*cement*water\n        + 1.5*cement*water + 7\n"
	if err := front.write(&out, true); err != nil || !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %v and\n%s", err, &out)
	}
}

func TestALongEquationGetsALineForEachTerm(t *testing.T) {
	const formula = "-1.5e-7*cement*log(age - 0.5) + 20*(water + slag) - ash"
	for _, c := range []struct {
		left  string
		width int
		want  string
	}{
		{"y", 59, "y = " + formula},
		{"y", 58, "y = -1.5e-7*cement*log(age - 0.5)\n  + 20*(water + slag)\n  - ash"},
		{"収率", 40, "収率 = -1.5e-7*cement*log(age - 0.5)\n     + 20*(water + slag)\n     - ash"},
		{"compressive strength", 40, "compressive strength\n    = -1.5e-7*cement*log(age - 0.5)\n    + 20*(water + slag)\n    - ash"},
	} {
		if got := strings.Join(Equation(c.left, formula, c.width), "\n"); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}
