package model

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

//go:embed testdata/version1.json
var version1 string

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
	var want bytes.Buffer
	if err := json.Compact(&want, []byte(version1)); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(m); err != nil || !bytes.Equal(got, want.Bytes()) {
		t.Errorf("got %s, %v", got, err)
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
	data, err := datasets.NewReader("f.csv", strings.NewReader("name\na\nb\n"))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := m.Predict(t.Context(), constant, data); err != nil || !slices.Equal(got, []float64{13440, 13440}) {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(version1)
	f.Add(version1[:200])
	f.Fuzz(func(t *testing.T, file string) {
		m, err := Read("m.json", strings.NewReader(file))
		if err != nil {
			return
		}
		if picked, err := m.Pick(m.Best.Size); err != nil || picked.Text != m.Best.Text {
			t.Errorf("picking the best gave %v, %v", picked, err)
		}
	})
}
