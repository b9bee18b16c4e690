package main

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
		front := table{header: []string{"size", "formula"}, wrapAt: width}
		for _, formula := range long {
			front.rows = append(front.rows, []string{"1000", formula})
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
