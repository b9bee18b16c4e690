package datasets

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

const triangleFile = `NAME: triangle
TYPE: TSP
DIMENSION: 3
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 3 0
3 0 4
EOF
`

func editedTriangle(oldAndNew ...string) string {
	return strings.NewReplacer(oldAndNew...).Replace(triangleFile)
}

func matrixFile(format, weights string) string {
	return "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: " + format + "\nEDGE_WEIGHT_SECTION\n" + weights + "\n"
}

// checkDistances compares the upper triangle with want, row by row.
func checkDistances(t *testing.T, file string, want ...int32) *Cities {
	t.Helper()
	cities, err := ReadTSPLIB("a.tsp", iotest.OneByteReader(strings.NewReader(file)))
	if err != nil {
		t.Fatalf("%q: %v", file, err)
	}
	var got []int32
	for i := range cities.Count {
		for j := i + 1; j < cities.Count; j++ {
			got = append(got, cities.Distance(i, j))
			if cities.Distance(j, i) != cities.Distance(i, j) || cities.Distance(i, i) != 0 {
				t.Errorf("%q: cities %d and %d are not symmetric about a diagonal of 0", file, i, j)
			}
		}
	}
	if !slices.Equal(got, want) || len(cities.Labels) != cities.Count {
		t.Errorf("%q: got %v with labels %v, want %v", file, got, cities.Labels, want)
	}
	return cities
}

func checkInstanceError(t *testing.T, file string, err error, want string) {
	t.Helper()
	if err == nil || !strings.HasPrefix(err.Error(), "a: "+want) || !strings.Contains(err.Error(), "; ") {
		t.Errorf("%q: got %v, want %q and a remedy", file, err, want)
	}
}

func TestMetricsRoundAsTSPLIBDoes(t *testing.T) {
	for _, c := range []struct {
		metric, a, b string
		want         int32
	}{
		{"EUC_2D", "0 0", "1.5 2", 3}, {"EUC_2D", "0 0", "1 1", 1}, {"EUC_2D", "0 0", "2147483647 0", 2147483647},
		{"EUC_3D", "1 1 1", "3 4 7", 7}, {"CEIL_2D", "0 0", "1 1", 2}, {"CEIL_2D", "0 0", "3 4", 5},
		{"MAN_2D", "0 0", "-1.3 2.3", 4}, {"MAN_3D", "0 0 0", "1 -2 3", 6},
		{"MAX_2D", "0 0", "1 -2.5", 3}, {"MAX_3D", "0 0 0", "1 2 -7.4", 7},
		{"ATT", "0 0", "30 10", 10}, {"ATT", "0 0", "10 0", 4},
		{"GEO", "0 -0.30", "0 0.30", 112}, {"GEO", "0.59 0", "0 0", 110}, {"GEO", "8.1 7.7", "8.1 7.7", 1}, {"GEO", "90 0", "-90 0", 20039},
	} {
		checkDistances(t, fmt.Sprintf("DIMENSION: 2\nEDGE_WEIGHT_TYPE: %s\nNODE_COORD_SECTION\n1 %s\n2 %s", c.metric, c.a, c.b), c.want)
	}
}

func TestEveryMatrixFormatReadsAlike(t *testing.T) {
	for format, weights := range map[string]string{
		"FULL_MATRIX":    "0 12 13 14\n12 0 23 24\n13 23 0 34\n14 24 34 9999",
		"UPPER_ROW":      "12 13 14\n23 24\n34\nDISPLAY_DATA_SECTION\n1 0.5 0\n2 1 1\n3 2 2\n4 3 3\nEOF",
		"LOWER_COL":      "12 13 14 23 24 34\nNODE_COORD_SECTION\n1 0 0",
		"LOWER_ROW":      "12\n13 23\n14 24 34",
		"UPPER_COL":      "12.0 1.3e1 23 14 24 34",
		"UPPER_DIAG_ROW": "0 12 13 14 0 23 24 0 34 0",
		"LOWER_DIAG_COL": "999 12 13 14 999 23 24 999 34 999",
		"LOWER_DIAG_ROW": "0 12 0 13 23\n0 14 24 34 0",
		"UPPER_DIAG_COL": "0\n12\n0\n13\n23\n0\n14\n24\n34\n0",
	} {
		checkDistances(t, matrixFile(format, weights), 12, 13, 14, 23, 24, 34)
	}
}

func TestTSPLIBAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(triangleFile)
	for _, file := range []string{
		utf16, "\ufeff" + triangleFile, strings.ToLower(triangleFile), triangleFile + "notes",
		editedTriangle("\n", "\r\n"), editedTriangle("\n", "\r"), editedTriangle("\n", " \n\n "),
		editedTriangle(": ", " : "), editedTriangle(": ", ":"), editedTriangle(": ", " "), editedTriangle(" ", "\t"),
		editedTriangle("\nEOF\n", ""), editedTriangle("SECTION", "SECTION :"), editedTriangle("3 0 4", "003 0.0 4.0e+00"),
		editedTriangle("TSP", "TSP (by Zoë)\nCOMMENT: one\nCOMMENT: DIMENSION: 9\nEDGE_WEIGHT_FORMAT: FUNCTION"),
		editedTriangle("1 0 0", "3 0 4", "3 0 4", "1 0 0"),
	} {
		checkDistances(t, file, 3, 4, 5)
	}
}

func TestCitiesKeepTheirLabels(t *testing.T) {
	cities := checkDistances(t, editedTriangle("1 0 0", "70 0 0", "2 3 0", "0 3 0"), 5, 3, 4)
	if want := []int{0, 3, 70}; !slices.Equal(cities.Labels, want) {
		t.Errorf("got %v, want %v", cities.Labels, want)
	}
}

func TestTSPLIBErrorsGivePlaceAndRemedy(t *testing.T) {
	const huge = "DIMENSION: 2000000000"
	for file, want := range map[string]string{
		" \n":                                   "the file is empty",
		"x,y\n1,2\n":                            `line 1: "x,y" is not how a TSPLIB file starts`,
		"2 10\n1 2\n3 4\n":                      `line 1: "2 10" is not how`,
		"PK\x03\x04\x00":                        "line 1: this is not a text file",
		"NAME: a\r\nCOMMENT: Gr\xf6\r\n":        "line 2: the text is not UTF-8",
		"NAME: a\n":                             "line 1: the file ends without its NODE_COORD_SECTION",
		editedTriangle("TSP", "CVRP"):           `line 2: TYPE "CVRP"`,
		editedTriangle("TSP", "TOUR"):           "line 2: TYPE TOUR",
		editedTriangle("TSP", "CVRP"):           `line 2: TYPE "CVRP"`,
		editedTriangle("TSP", "TSP,,"):          `line 2: "TYPE: TSP,," looks like a row of CSV`,
		editedTriangle(": 3", ": 0"):            `line 3: DIMENSION is "0"`,
		editedTriangle(": 3", ": 2"):            "line 8: there are more cities",
		editedTriangle("EUC_2D", "XRAY1"):       `line 4: EDGE_WEIGHT_TYPE "XRAY1"`,
		editedTriangle("DIMENSION", "SIZE"):     "line 5: there is no DIMENSION",
		editedTriangle("DIMENSION: 3", huge):    "line 9: the section ends after 3 of 2000000000",
		editedTriangle("EOF", huge):             "line 9: DIMENSION was 3",
		editedTriangle("2 3 0\n", ""):           "line 8: the section ends after 2 of 3 cities, without city 2",
		editedTriangle("2 3 0", "1 3 0"):        "line 7: city 1 is listed twice",
		editedTriangle("2 3 0", "2.5 3 0"):      `line 7: the city's number is "2.5"`,
		editedTriangle("3 0\n", "3\n"):          `line 7: "2 3" is not a city`,
		editedTriangle("3 0\n", "3 0 1\n"):      `line 7: "2 3 0 1" is not a city`,
		editedTriangle("3 0\n", "NaN 0\n"):      `line 7: "NaN" is not a finite`,
		editedTriangle("4", "4,5", "\n", "\r"):  `line 8: "4,5" is not a number; write points`,
		editedTriangle("4", "3e9"):              "line 8: the cities span",
		editedTriangle("4", "-1e308"):           "line 8: the cities span",
		editedTriangle("SECTION\n", "SECTION "): `line 5: "1 0 0" follows`,

		editedTriangle("4", "400", "EUC_2D", "GEO"):   `line 8: "400" is not a latitude`,
		editedTriangle("NODE_COORD_SECTION\n", ""):    `line 5: "1 0 0" is not of the form`,
		editedTriangle("EOF", "FIXED_EDGES_SECTION"):  "line 9: FIXED_EDGES_SECTION is not supported",
		editedTriangle("EOF", "NODE_COORD_SECTION"):   "line 9: this is a second",
		editedTriangle("EOF", "EDGE_WEIGHT_SECTION"):  "line 9: EDGE_WEIGHT_SECTION would be ignored",
		matrixFile("FUNCTION", "1"):                   "line 4: no EDGE_WEIGHT_FORMAT",
		matrixFile("UPPER_ROW", "1 2 3\n4 5"):         "line 6: the section ends after 5 of the 6",
		matrixFile("UPPER_ROW", "1 2 3 4 5 6\n7"):     "line 6: there are more than the 6",
		matrixFile("UPPER_ROW", "1 -2"):               `line 5: a distance is "-2"`,
		matrixFile("UPPER_ROW", "1 2.5"):              `line 5: a distance is "2.5"`,
		matrixFile("UPPER_ROW", "2147483648"):         `line 5: a distance is "2147483648"`,
		matrixFile("FULL_MATRIX", "0 1 2 3\n7 0 4 5"): "line 6: city 2 is 7 from city 1, but 1 the other way",
		matrixFile("UPPER_DIAG_ROW", "0 1 0 2 3 0"):   "line 5: city 2 is 3 from itself",

		strings.Replace(matrixFile("FULL_MATRIX", "0 1"), "DIMENSION: 4", huge, 1): "line 5: the section ends after 2 of",
	} {
		_, err := ReadTSPLIB("a", strings.NewReader(file))
		checkInstanceError(t, file, err, want)
	}
}

func TestFailedReadIsNotTakenForTheEnd(t *testing.T) {
	failure := errors.New("disk failed")
	source := io.MultiReader(strings.NewReader(editedTriangle("EOF\n", "")), iotest.ErrReader(failure))
	if _, err := ReadTSPLIB("a", source); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func FuzzReadTSPLIB(f *testing.F) {
	f.Add(triangleFile)
	f.Add(editedTriangle("EUC_2D", "GEO"))
	f.Add(matrixFile("UPPER_DIAG_ROW", "0 12 13 14 0 23 24 0 34 0"))
	f.Fuzz(func(t *testing.T, file string) {
		cities, err := ReadTSPLIB("a", strings.NewReader(file))
		if err != nil {
			return
		}
		for pair := range cities.Count * cities.Count {
			if distance := cities.Distance(pair/cities.Count, pair%cities.Count); distance < 0 {
				t.Fatalf("a distance is %d", distance)
			}
		}
	})
}
