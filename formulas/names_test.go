package formulas

import (
	"strings"
	"testing"
)

func TestVariableNames(t *testing.T) {
	for columns, want := range map[string]string{
		"E|log_Re|_x|step":           "E log_Re _x step",
		"sin|pi|None|Max.|log10":     "sin_ pi_ None_ max_ log10_",
		"a b|a_b|a-b|T|T":            "a_b_2 a_b a_b_3 T T_2",
		"sin|sin_":                   "sin_2 sin_",
		"Température|fat %|m²|λ|2nd": "temperature fat_pct m2 lambda_ x2nd",
		"温度||x1|\x1b[31m":            "x1_2 x2 x1 x31m",
	} {
		if got := strings.Join(VariableNames(strings.Split(columns, "|")), " "); got != want {
			t.Errorf("%q: got %s, want %s", columns, got, want)
		}
	}
}
