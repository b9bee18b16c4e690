package datasets

import (
	"errors"
	"strings"
	"testing"
)

func TestRowsThatStartWithAHash(t *testing.T) {
	for file, want := range map[string]string{
		"well,v\nA,1\n# 7,2\nA,3\n":            "well['A' '# 7' 'A'] v[1 2 3]",
		"well,v\n# 1,1\n# 2,2\n":               "well['# 1' '# 2'] v[1 2]",
		"well,v\nA,1\n# B,2\nA,3\n":            "well['A' 'A'] v[1 3] | commented_rows: ...on line 3;...",
		"t v\n# 0 0\n1 1\n# 2 2\n3 3\n#4 4\n":  "t[1 3] v[1 3] | commented_rows: ...on lines 2, 4 and 6;...",
		"# 5,6\nt,v\n1,1\n# paused, ok\n3,3\n": "t[1 3] v[1 3]",
		"t,v\n1,1\n#ÜBERLAUF!,2\n#SPILL!,3\n":  "t[1 NaN NaN] v[1 2 3]",
	} {
		wantOutcome(t, file, Options{}, want)
	}
}

func TestPointsThatMayPartThousands(t *testing.T) {
	for file, want := range map[string]string{
		"n\tv\n640\t1\n2.048\t2\n":     `f: line 3, column 1 ("n"): "2.048" is ambiguous...`,
		"n|v\n64|1\n120.500|2\n":       `f: line 3, column 1 ("n"): "120.500" is ambiguous...`,
		"n\tv\n640\t0,5\n2.048\t2\n":   "n[640 2048] v[0.5 2]",
		"n\tv\n640\t0.5\n2.048\t2\n":   "n[640 2.048] v[0.5 2]",
		"n\tv\n1.125\t1\n2.500\t2\n":   "n[1.125 2.5] v[1 2]",
		"n\tv\n1\t1\n1.125\t2\n2\t3\n": "n[1 1.125 2] v[1 2 3]",
		"n v\n1 1\n1.414 2\n20 3\n":    "n[1 1.414 20] v[1 2 3]",
		"n v\n1 1\n1.414 2\n900 3\n":   `f: line 3, column 1 ("n"): "1.414" is ambiguous...`,
		"n\tv\n6400\t1\n2.048\t2\n":    "n[6400 2.048] v[1 2]",
		"n,v\n640,1\n2.048,2\n":        "n[640 2.048] v[1 2]",
	} {
		wantOutcome(t, file, Options{}, want)
	}
}

func TestSpellingThatShowsOnlyAfterTheHead(t *testing.T) {
	for _, c := range []struct {
		options     Options
		kind        Kind
		early, late string
		want        float64 // of the late cell, or 0 for a fault
	}{
		{Options{UsualDates: DayFirst}, Date, "03/02/1970", "02/13/1970", 0},
		{Options{UsualDates: MonthFirst}, Date, "03/02/1970", "13/02/1970", 0},
		{Options{UsualDates: DayFirst}, Date, "03/02/1970", "13/02/1970", 43},
		{Options{UsualDates: DayFirst}, Date, "02/02/1970", "02/13/1970", 43},
		{Options{UsualDecimal: ","}, Number, "1.250", "1.5", 0},
		{Options{UsualDecimal: "."}, Number, "1,250", "1,5", 0},
		{Options{UsualDecimal: ","}, Number, "1,250", "1,5", 1.5},
		{Options{UsualDecimal: "."}, Number, "125", "1,5", 1.5},
	} {
		padding := "\t" + strings.Repeat("7", 200) + "\n"
		file := "a\tb\n" + strings.Repeat(c.early+padding, 2*headBytes/len(padding)) + c.late + padding
		values, _, err := streamed(t, file, c.options, Request{0, c.kind})
		if c.want == 0 && !errors.Is(err, ErrAmbiguous) || c.want != 0 && (err != nil || values[len(values)-1] != c.want) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}

func TestTwoDigitYearsStayTogether(t *testing.T) {
	for _, c := range []struct {
		firstYear   int
		cells, want string
	}{
		{0, "31/12/68 31/12/69 31/12/70", "d[-366 -1 364] | two_digit_years: ...from 1930 to 2029;..."},
		{0, "31-Dec-20 31-Dec-45 31-Dec-68 31-Dec-69", "d[-17898 -8767 -366 -1] | two_digit_years: ...from 1920 to 2019;..."},
		{0, "31/12/69 31/12/24", "d[-1 20088]"},
		{0, "31/12/24 31/12/50", "d[20088 29584] | two_digit_years: ...from 1969 to 2068;..."},
		{1930, "31/12/68", "d[-366]"},
	} {
		wantOutcome(t, "d\n"+strings.ReplaceAll(c.cells, " ", "\n"), Options{FirstYear: c.firstYear}, c.want)
	}
}
