package datasets_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/gpreg/gpreg/datasets"
)

func TestCitiesOfATable(t *testing.T) {
	const (
		quarter = 6371.0088 * math.Pi / 2 // of a great circle
		atsp    = "TYPE: ATSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n"
	)
	// The lengths are of the tour in the order of the rows, and of that tour backwards.
	for _, c := range []struct {
		file, names       string
		forward, backward float64
	}{
		{"city,lat,lon\nA,0,0\nB,0,90\nC,90,0\n", "A|B|C", 3 * quarter, 3 * quarter},
		{"Stops\n\nid;Longitude (°);Latitude (°);Long name\n7;179,500;0;A\n8;-179,500;0;B\n", "A|B", quarter / 45, quarter / 45},
		{"place,latitude,longitude\nA,0°30'S,10° W\nB,N 0.5,W 10\n", "A|B", quarter / 45, quarter / 45},
		{"Stops\n\nplace,lat,lng\nA,0°30'S,10°0'0″W\nB,0°30'N,10°0'0″W\n", "A|B", quarter / 45, quarter / 45},
		{"country,town,X [m],Y [m]\nF,\"Metz, Gare\",0,0\nF,NA,1.5,0\nD,=1+1,1.5,2\n", "Metz, Gare|NA|=1+1", 6, 6},
		{"name,x,y\nA,0,0\nA,3,0\n,3,4\nA (row 1),0,4\n", "A (row 1) (row 1)|A (row 2)|(row 3)|A (row 1)", 14, 14},
		{"id\tx\ty\n0\t0\t3\n10\t3\t0\n20\t3\t3\n", "0|10|20", 6 + math.Sqrt(18), 6 + math.Sqrt(18)},
		{"x y z\n0 0 0\n1 2 2\n", "", 6, 6},
		{"x,y\n0,3\n4,0\n", "", 10, 10},

		{"0,1,2\n4,0,8\n16,32,0\n", "", 25, 38},
		{"0,1,2,3\n1,0,1,2\n2,1,0,1\n3,2,1,0\n", "", 6, 6},
		{"-,5,7\n5,-,8\n7,8,-\n", "", 20, 20},
		{"9999 1 2\n4 9999 8\n16 32 9999\n", "", 25, 38},
		{"inf,1,2\n4,inf,8\n16,32,inf\n", "", 25, 38},
		{",A,B,C\nA,0,1.5,2\nB,4,0,8\nC,16,32,0\n", "A|B|C", 25.5, 38},
		{"km;C;A;B\nA;2;x;1,5\nB;8;4;x\nC;x;16;32\n", "A|B|C", 25.5, 38},
		{"from,X,Y,Z\nX,0,1,2\nY,4,0,8\nZ,16,32,0\n", "X|Y|Z", 25, 38},
		{",A,B,C\nAsh,0,1,2\nBow,4,0,8\nCole,16,32,0\n", "Ash|Bow|Cole", 25, 38},
		{"A,B,C\n0,1,2\n4,0,8\n16,32,0\n", "A|B|C", 25, 38},
		{"A,0,1,2\nB,4,0,8\nC,16,32,0\n", "A|B|C", 25, 38},
		{",0,1,2\n0,0,1,2\n1,4,0,8\n2,16,32,0\n", "0|1|2", 25, 38},
		{",1,2,3\n1,0,1,2\n2,4,0,8\n3,16,32,0\n", "1|2|3", 25, 38},
		{"id,11,25,31\n11,0,1,2\n25,4,0,8\n31,16,32,0\n", "11|25|31", 25, 38},
		{"1,2,3\n0,1,2\n4,0,8\n16,32,0\n", "1|2|3", 25, 38},
		{",A,B,C\nA,,,\nB,4,,\nC,16,32,\n", "A|B|C", 52, 52},
		{",A,B,C\nA,0,1,2\nB,,0,8\nC,,,0\n", "A|B|C", 11, 11},
		{"0,5,2\n0,0,8\n0,0,0\n", "", 15, 15},
		{atsp + "99 1 2\n4 99 8\n16 32 99\n", "", 25, 38},
	} {
		cities, err := datasets.ReadCities("places", strings.NewReader(c.file))
		if err != nil {
			t.Errorf("%q: %v", c.file, err)
			continue
		}
		var tour []int32
		for city := range int32(cities.Count) {
			tour = append(tour, city)
		}
		forward := cities.Length(tour)
		slices.Reverse(tour)
		backward, names := cities.Length(tour), strings.Join(cities.Names, "|")
		if names != c.names || !(math.Abs(forward-c.forward)+math.Abs(backward-c.backward) < 1e-8) ||
			cities.IsDirected != (c.forward != c.backward) || cities.Warnings != nil {
			t.Errorf("%q: got %q, %v, %v and %v", c.file, names, forward, backward, cities.Warnings)
		}
	}
}

func TestBadTablesOfCities(t *testing.T) {
	for file, want := range map[string]string{
		"":                                       "the file is empty",
		"A,48.8,2.3\nB,51.5,0.1\nC,40.4,3.7\n":   "name,latitude,longitude",
		"1,48.8,2.3\n2,51.5,0.1\n3,40.4,3.7\n":   "line 2, column 2: as a matrix",
		"name,a,b\nA,1,2\nB,3,4\nC,5,6\nD,7,8\n": "no columns of coordinates",
		"name,lat,lon\nA,139.7,35.7\nB,1,2\n":    `line 2, column 2: the latitude is "139.7", beyond 90`,
		"name,lat,lon\nA,1,2\nB,,2\nC,1,3\n":     "line 3, column 2: the latitude is missing",
		"name,lat,lon\nA,1,2\nB,5 E,2\nC,1,3\n":  `the latitude is "5 E"`,
		"name,lat,lon\nA,1,2\nB,-5 S,2\nC,1,3\n": `the latitude is "-5 S"`,
		"name,x,y\nA,1,2\nB,3,two\nC,1,3\n":      `line 3, column 3: y is "two"`,
		"name,x,y\nA,1,2\nB,3,1e300\n":           "use larger units",
		"name;x;y\nA;1,250;2\nB;3,500;4\n":       "decimal points",
		"x,y,lat,lon\n1,2,3,4\n5,6,7,8\n":        "both latitude and longitude, and x and y",
		"from x,to x,y\n1,2,3\n5,6,7\n":          `both "from x" and "to x"`,
		",A,B,C\nA,0,1,\nB,4,0,8\nC,1,3,0\n":     "line 2, column 4: a distance is missing",
		",X,Y,Z\nX,0,1,2\nY,4,0,-8\nZ,1,3,0\n":   `line 3, column 4: a distance is "-8"`,
		",B,A,D\nA,1,0,2\nB,0,4,8\nC,1,3,0\n":    "from itself",
		",1,2,3\n1,,5,6\n2,5,,7\n3,6,7,\n":       "write 0 on the diagonal",
	} {
		_, err := datasets.ReadCities("places", strings.NewReader(file))
		if text := fmt.Sprint(err); !strings.HasPrefix(text, "places") || !strings.Contains(text, want) || strings.Contains(text, "--") {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestPlaceThatLooksLikeANoteIsNotLostSilently(t *testing.T) {
	cities, err := datasets.ReadCities("places", strings.NewReader("name,x,y\nA,1,2\nB,3,4\nC,ask,ask\n"))
	if err != nil || cities.Count != 2 || !strings.Contains(fmt.Sprint(cities.Warnings), "line 4") {
		t.Errorf("got %+v, %v", cities, err)
	}
}
