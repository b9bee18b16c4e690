package datasets_test

import (
	"maps"
	"math"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

func TestPlaces(t *testing.T) {
	const matrix = "EDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n5\n"
	const degree = math.Pi / 180
	for file, want := range map[string]map[int][2]float64{
		"EDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n7 1 2\n3 4 5": {3: {4, 5}, 7: {1, 2}},
		"EDGE_WEIGHT_TYPE: GEO\nNODE_COORD_SECTION\n1 50 0\n2 70 10": {1: {0, 50 * degree}, 2: {5 * degree, 70 * degree}},

		matrix + "DISPLAY_DATA_SECTION\n1 1 2\n2 3 4": {1: {1, 2}, 2: {3, 4}},
		matrix + "DISPLAY_DATA_SECTION\n1 1 2\n2 3 ?": nil,
		matrix: nil,
	} {
		cities, err := datasets.ReadTSPLIB("cities.tsp", strings.NewReader("DIMENSION: 2\n"+file))
		if err != nil {
			t.Fatal(err)
		}
		isNear := func(a, b [2]float64) bool { return math.Hypot(a[0]-b[0], a[1]-b[1]) < 1e-6 }
		if got := cities.Places(); !maps.EqualFunc(got, want, isNear) || (got == nil) != (want == nil) {
			t.Errorf("%q: got %v, want %v", file, got, want)
		}
	}
}
