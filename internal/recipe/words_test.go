package recipe

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

// fileOf has a column w of some words, which bars part, each in two rows.
func fileOf(words string) string {
	file := "w,y\n"
	for row, word := range strings.Split(words+"|"+words, "|") {
		file += fmt.Sprintf("%q,%d\n", word, row)
	}
	return file
}

func trainOnWords(t *testing.T, words string, choice Choice) *Data {
	t.Helper()
	choice.Categories = []string{"w"}
	survey, err := NewSurvey(t.Context(), open(t, fileOf(words), choice.Options), choice, false)
	if err != nil {
		t.Fatal(err)
	}
	d, err := survey.Training()
	if err != nil {
		t.Fatal(err)
	}
	return d
}

func codesOf(warnings []Warning) (codes []string) {
	for _, warning := range warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}

func TestSpellingsOfOneWordAreOneLevel(t *testing.T) {
	for words, want := range map[string]string{
		"Pass|PASS|Fail|fail":                 "[Fail Pass] [levels_merged]",
		"ja|Ja|NEIN|nein":                     "[ja nein] [levels_merged]",
		"Y|y|N|N":                             "[N Y] [levels_merged]",
		"Été|ÉTÉ|San Remo|san  remo":          "[San Remo Été] [levels_merged]",
		"1.0|1|2,0|2|3":                       "[1 2 3] [levels_merged]",
		"BB|Bb|bb":                            "[BB Bb bb] [similar_levels]",
		"AABB|aabb|AaBb":                      "[AABB AaBb aabb] [similar_levels]",
		"Co|CO|water":                         "[CO Co water] [similar_levels]",
		"5 mPa|5 MPa":                         "[5 MPa 5 mPa] [similar_levels]",
		"2.1|2.10|007|7":                      "[007 2.1 2.10 7] [similar_levels]",
		"1|1,000|10|100":                      "[1 1,000 10 100] []",
		"90071992547409921|90071992547409922": "[90071992547409921 90071992547409922] []",
	} {
		d := trainOnWords(t, words, Choice{})
		if got := fmt.Sprint(d.Recipe.Levels["w"], codesOf(d.Warnings)); got != want {
			t.Errorf("%s: got %s, want %s", words, got, want)
		}
	}
	// So many spellings would pass for free text.
	checkTraining(t, []trainingCase{{"s,y off,1 Off,2 OFF,3 on,4 On,5 ON,6", Choice{}, "from s_on[0 0 0 1 1 1];"}})
}

func TestConditionsTakeAnySpellingOfAWord(t *testing.T) {
	for _, c := range [][3]string{{"red|Red|blue|green", `w != "RED"`, "[2 3 6 7]"}, {"Aa|AA|aa", `w != "aa"`, "[0 1 3 4]"}, {"1.0|2|3", `w != "1"`, "[1 2 4 5]"}} {
		d := trainOnWords(t, c[0], Choice{Where: c[1]})
		again, err := Read(t.Context(), d.Recipe, open(t, fileOf(c[0]), datasets.Options{}), "y", d.Variables)
		if err != nil || fmt.Sprint(d.Target) != c[2] || fmt.Sprint(again.Target) != c[2] {
			t.Errorf("%s: got %v, and then %s; want %s", c[1], d.Target, outcome(again, err), c[2])
		}
	}
}

func TestNewWordsFindTheirLevels(t *testing.T) {
	for _, c := range [][3]string{
		{"10|20", "20.0|10,0", "[1 0 1 0] []"},
		{"10|20", "020|+10|200", "[1 0 1 0] [levels_matched rows_dropped]"},
		{"1.1|1.10", "1.10|1.100", "[1 1] [rows_dropped]"},
		{"007|B12", "7|b12", "[1 1] [levels_matched rows_dropped]"},
		{"Co|Fe", "CO", "[0 0] [levels_matched]"},
		{"dry|wet", "WET| Dry", "[1 0 1 0] []"},
	} {
		d := trainOnWords(t, c[0], Choice{})
		next, err := Read(t.Context(), d.Recipe, open(t, fileOf(c[1]), datasets.Options{}), "y", d.Variables)
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(next.Features[0], codesOf(next.Warnings)); got != c[2] {
			t.Errorf("%s after %s: got %s, want %s", c[1], c[0], got, c[2])
		}
	}
}
