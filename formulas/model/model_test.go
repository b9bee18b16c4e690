package model

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

//go:embed testdata/version1.json
var version1 string

//go:embed testdata/version1_recipe.json
var fullRecipe string

//go:embed testdata/version1_steered.json
var steered string

//go:embed testdata/version1_classes.json
var classes string

//go:embed testdata/version1_spellings.json
var spellings string

func mustRead(t *testing.T, file string) *Model {
	t.Helper()
	m, err := Read("m.json", strings.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestVersion1IsWrittenAsItIsRead(t *testing.T) {
	m := mustRead(t, "\ufeff"+version1)
	if !math.IsNaN(float64(m.Front[0].R2)) {
		t.Errorf("null was read as %v", m.Front[0].R2)
	}
	for _, file := range []string{version1, fullRecipe, steered, classes} {
		var want, got bytes.Buffer
		if err := json.Compact(&want, []byte(file)); err != nil {
			t.Fatal(err)
		}
		encoder := json.NewEncoder(&got)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(mustRead(t, file)); err != nil || got.String() != want.String()+"\n" {
			t.Errorf("got %s, %v", &got, err)
		}
	}
}

func TestAddedFieldsAreIgnored(t *testing.T) {
	if m := mustRead(t, strings.Replace(version1, `"rows"`, `"later": [{}], "rows"`, 1)); m.Rows != 8 {
		t.Errorf("got %d rows", m.Rows)
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	edit := func(old, new string) string { return strings.Replace(version1, old, new, 1) }
	const foreign = "m.json: this is not a gpreg model;"
	for _, c := range []struct{ file, want string }{
		{"", foreign},
		{"x,y\n1,2\n", foreign},
		{`{"name": "other"}`, foreign},
		{`{"format_version": 1, "best": {"fitness": 3}}`, foreign},
		{`{"format_version": 2, "best": 3}`, "format version 2, and this gpreg reads up to 1; upgrade"},
		{version1[:90], "damaged (line 5: unexpected end of JSON input)"},
		{version1 + version1, "damaged (line 26: "},
		{edit(`"rows": 8`, `"rows": "8"`), "rows cannot be a JSON string"},
		{edit(`"best"`, `"bset"`), "the formula is empty"},
		{edit("*axis_au", "*axis"), `unknown name "axis"`},
		{edit(`"13440"`, `"13440*2"`), "has size 3, not 1"},
		{edit(`"name": "mass"`, `"name": "axis_au"`), `"axis_au" is repeated`},
		{edit(`"name": "mass"`, `"name": "pi"`), `"pi" is repeated or not allowed`},
		{edit(`, "column": "mass"`, ""), `"mass" has no column`},
	} {
		if _, err := Read("m.json", strings.NewReader(c.file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestPickedConstantNeedsNoColumn(t *testing.T) {
	m := mustRead(t, version1)
	if _, err := m.Pick(2); err == nil || !strings.HasSuffix(err.Error(), "choose from 1, 5") {
		t.Errorf("Pick(2): %v", err)
	}
	constant, err := m.Pick(1)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := predict(t, m, constant, "name\na\nb\n"); err != nil || !slices.Equal(got, []float64{13440, 13440}) {
		t.Errorf("got %v, %v", got, err)
	}
}

// The release that saved this model kept every spelling apart, and gave these predictions.
func TestSpellingsThatAModelKeptApartStayApart(t *testing.T) {
	m := mustRead(t, spellings)
	got, err := predict(t, m, m.Best, "x,state,grade\n1,open,1\n2,Open,1.0\n3,SHUT,2\n4,OPEN,2\n")
	if err != nil || fmt.Sprint(got) != "[4.5 4 3 NaN]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func predict(t *testing.T, m *Model, formula Formula, file string) (values []float64, err error) {
	data, err := m.NewReader("f.csv", strings.NewReader(file), datasets.Options{}, nil)
	if err != nil {
		return nil, err
	}
	defer data.Close()
	for batch, err := range m.Predict(t.Context(), formula, data) {
		if err != nil {
			return nil, err
		}
		for row, value := range batch.Values {
			if line, reason := batch.Explain(row); math.IsInf(value, 0) || math.IsNaN(value) && (line < 1 || reason == "") {
				t.Errorf("row %d gives %v, explained by line %d: %s", row, value, line, reason)
			}
		}
		values = append(values, batch.Values...)
	}
	return values, nil
}

const sales = `shop;sold on;price (€);staff
south;03/01/2024;1,500;2
north;04/01/2024;2,500;-9
South;05/01/2024;3,500;4
east;06/01/2024;4,500;6
north;07/01/2024;5,500;8
`

func TestFullRecipeIsApplied(t *testing.T) {
	m := mustRead(t, fullRecipe)
	got, err := predict(t, m, m.Best, sales)
	if want := "[NaN NaN 1306.5 NaN 460.5]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v, want %s", got, err, want)
	}
	staff, _ := m.Pick(1)
	if got, err := predict(t, m, staff, sales); err != nil || fmt.Sprint(got) != "[2 NaN 4 6 8]" {
		t.Errorf("without the missing value: got %v, %v", got, err)
	}
}

func TestDamagedRecipesAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`"level": "south"`, `"level": "west"`, `unknown level "west"`},
		{`, "level": "south"`, "", "has no level"},
		{`"2024-01-01"`, `"01/02/2024"`, "cannot have the origin"},
		{"lag(price, 1)", "lag(cost, 1)", `unknown name "cost"`},
		{"staff > 2", "(staff > 2", "never closed"},
		{`"utf-8"`, `"runes"`, "unknown --encoding"},
		{`"name": "before", "formula"`, `"name": "price", "formula"`, "already a column"},
	} {
		_, err := Read("m.json", strings.NewReader(strings.Replace(fullRecipe, c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), "damaged") || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(version1)
	f.Add(version1[:200])
	f.Add(fullRecipe)
	f.Add(steered)
	f.Add(classes)
	f.Add(withNoise(`{"deviation": 1, "power": 1, "degrees_of_freedom": 9, "quantiles": [[0.1, -1], [0.9, 2]]}`))
	f.Fuzz(func(t *testing.T, file string) {
		m, err := Read("m.json", strings.NewReader(file))
		if err != nil {
			return
		}
		if picked, err := m.Pick(m.Best.Size); m.Targets == nil && (err != nil || picked.Text != m.Best.Text) {
			t.Errorf("picking the best gave %v, %v", picked, err)
		}
		if iv, err := m.NewInterval(m.Best, 0.9); err == nil && len(iv.outputs) != len(m.Parts()) {
			t.Errorf("got intervals for %d outputs", len(iv.outputs))
		}
		for _, data := range []string{sales, "mass,axis (AU)\n1,1\n2,\n3,x\n4,-1\n5,4\n"} {
			if got, err := predict(t, m, m.Best, data); err == nil && len(got) != 5 && m.Reading.Encoding == "" && m.Reading.Missing == nil {
				t.Errorf("five rows gave %v", got)
			}
		}
	})
}
