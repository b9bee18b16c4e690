package datasets

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for cell, want := range map[string]float64{
		"3504.": 3504, "+.5": 0.5, "1E-30": 1e-30, "1.5D+02": 150, "1.234-100": 1.234e-100, "1'234.5": 1234.5, "12,34,567": 1234567,
		"1\u202f234": 1234, "-$5": -5, "$-5": -5, "5 €": 5, "(1,000)": -1000, "5-": -5, "\u22121e\u22122": -0.01, "1.1%": 0.011, "１２": 12,
	} {
		if got, ok := readNumber(cell, '.'); !ok || got != want {
			t.Errorf("%q: got %v, %v", cell, got, ok)
		}
	}
	for _, cell := range strings.Fields("- . e5 1e nan inf 1e999 0x10 2024_01 1-2 2.5-100 3d 1d2 --5 1,23 0,123 1,2345 1.2.3 5%% <5") {
		if got, ok := readNumber(cell, '.'); ok {
			t.Errorf("%q was read as %v", cell, got)
		}
	}
}

func TestNumbersAreRoundedAsStrconvDoes(t *testing.T) {
	// Ties, their neighbours, and the ends of the fast way.
	cells := strings.Fields("9007199254740993 9007199254740995 4503599627370496.5 4503599627370496.501 4503599627370497.499 9999999999999999999 .9999999999999999999 99999999999999999999")
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(14), 10)
		at := random.IntN(len(digits))
		cells = append(cells, digits[:at]+"."+digits[at:],
			strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(30)-15), "fg"[random.IntN(2)], random.IntN(22)-1, 64))
	}
	for _, cell := range cells {
		want, _ := strconv.ParseFloat(cell, 64)
		pointed, _ := readNumber(cell, '.')
		if other, _ := readNumber(strings.Replace(cell, ".", ",", 1), ','); pointed != want || other != want {
			t.Fatalf("%s: got %v and %v", cell, pointed, other)
		}
	}
}

func TestDates(t *testing.T) {
	for text, want := range map[string]float64{
		"1970-01-14": 13, "1970/1/14": 13, "14.01.1970": 13, "14.01.70": 13, "14/01/70": 13, "14-Jan-70": 13, "January 14, 1970": 13, "1970-02": 31, "02/02/1970": 32,
		"1970-01-02T06:00:00Z": 1.25, "1970-01-02 08:00:00+02:00": 1.25, "1970-01-02 06:00:00.000": 1.25, "6:00 PM": 0.75, "1969-12-31": -1,
	} {
		if got, ok := ParseDate(text); !ok || got != want {
			t.Errorf("%s: got %v, %v", text, got, ok)
		}
	}
	for _, text := range []string{"", "2020", "01/02/2024", "2024-02-30", "18.00.00", "May"} {
		if got, ok := ParseDate(text); ok {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}
