package datasets

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// axis is a coordinate, and the words by which a header may name it.
type axis struct{ name, words string }

var (
	latitude  = axis{"latitude", "lat latitude latitud latitudine breite breitengrad decimallatitude"}
	longitude = axis{"longitude", "lon lng long longitude longitud longitudine länge längengrad decimallongitude"}
	axisX     = axis{"x", "x xcoord coordx xpos posx easting"}
	axisY     = axis{"y", "y ycoord coordy ypos posy northing"}
	axisZ     = axis{"z", "z zcoord coordz zpos posz"}
)

// cityAxes are the columns of the coordinates: x, y and perhaps z, or longitude and latitude.
type cityAxes struct {
	columns  []int
	isSphere bool
}

// columnsNamed returns the columns whose names hold one of some words.
func (t *cityTable) columnsNamed(words string) (columns []int) {
	isWanted := func(word string) bool { return slices.Contains(strings.Fields(words), word) }
	isMark := func(letter rune) bool { return !unicode.IsLetter(letter) && !unicode.IsDigit(letter) }
	for column, name := range t.header {
		if slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(name), isMark), isWanted) {
			columns = append(columns, column)
		}
	}
	return columns
}

// findAxes returns nil if the header names no pair of coordinates.
func (t *cityTable) findAxes() (*cityAxes, error) {
	found := map[axis][]int{}
	for _, a := range []axis{latitude, longitude, axisX, axisY, axisZ} {
		// A column such as "long name" has no numbers.
		found[a] = slices.DeleteFunc(t.columnsNamed(a.words), func(column int) bool {
			return !strings.ContainsAny(strings.Join(t.texts[column], ""), "0123456789")
		})
	}
	axes := &cityAxes{isSphere: len(found[latitude]) > 0 && len(found[longitude]) > 0}
	used := []axis{longitude, latitude}
	switch isPlane := len(found[axisX]) > 0 && len(found[axisY]) > 0; {
	case isPlane && axes.isSphere && !slices.Equal(found[axisX], found[longitude]):
		return nil, fmt.Errorf("%s has both latitude and longitude, and x and y; delete or rename one pair", t.name)
	case axes.isSphere:
	case isPlane:
		used = []axis{axisX, axisY, axisZ}
	default:
		return nil, nil
	}
	for _, a := range used {
		if columns := found[a]; len(columns) > 1 {
			return nil, fmt.Errorf("%s: both %.60q and %.60q could be the %s; delete or rename one of them",
				t.name, t.header[columns[0]], t.header[columns[1]], a.name)
		}
		axes.columns = append(axes.columns, found[a]...)
	}
	if axes.columns[0] == axes.columns[1] {
		return nil, fmt.Errorf("%s: %.60q holds two coordinates; give each a column", t.name, t.header[axes.columns[0]])
	}
	return axes, nil
}

func (t *cityTable) asPoints(axes *cityAxes) (*Cities, error) {
	points := make([]point, t.Rows)
	for row := range points {
		for i, column := range axes.columns {
			var err error
			if axes.isSphere {
				points[row][i], err = t.degrees(row, column, i == 1)
			} else {
				points[row][i], err = t.number(row, column, "xyz"[i:][:1])
			}
			if err != nil {
				return nil, err
			}
		}
	}
	c := &Cities{Count: t.Rows, Names: t.placeNames(axes), display: map[int][2]float64{}}
	if axes.isSphere {
		c.placeOnEarth(points)
	} else {
		c.exact = func(from, to int) float64 { return math.Sqrt(squaredDistance(&points[from], &points[to])) }
		for i, p := range points {
			c.display[i+1] = [2]float64{p[0], p[1]}
		}
	}
	reach := 0.0
	for city := range points {
		reach = max(reach, c.exact(0, city))
	}
	c.scaleWithin(2 * reach)
	return c, nil
}

// placeOnEarth measures great circles in kilometres, between points of longitude and latitude in degrees.
func (c *Cities) placeOnEarth(degrees []point) {
	const meanRadius, radian = 6371.0088, math.Pi / 180
	units, middle := make([]point, len(degrees)), point{}
	for i, p := range degrees {
		east, north := p[0]*radian, p[1]*radian
		units[i] = point{math.Cos(north) * math.Cos(east), math.Cos(north) * math.Sin(east), math.Sin(north)}
		middle = point{middle[0] + units[i][0], middle[1] + units[i][1], middle[2] + north/float64(len(degrees))}
	}
	c.exact = func(from, to int) float64 {
		return 2 * meanRadius * math.Asin(min(math.Sqrt(squaredDistance(&units[from], &units[to]))/2, 1))
	}
	// The map is centred on the places, which may lie on both sides of the date line.
	for i, p := range degrees {
		east := math.Remainder(p[0]*radian-math.Atan2(middle[1], middle[0]), 2*math.Pi)
		c.display[i+1] = [2]float64{east * math.Cos(middle[2]), p[1] * radian}
	}
}

// angle matches -2.35, 2.35° W, W 2.35 and 2°21'07"W, once a decimal comma is a point. Its parts are a side, a sign,
// degrees, minutes, seconds and a side.
var angle = regexp.MustCompile(`^([NSEW]?) ?([-−+]?)([\d.]+(?:E[-+]\d+)?) ?` +
	`(?:[°º] ?(?:([\d.]+) ?['′’] ?(?:([\d.]+) ?(?:["″”]|''))?)?)? ?([NSEW]?)$`)

// degrees reads a latitude or a longitude. Neither has thousands, so its mark is never in doubt.
func (t *cityTable) degrees(row, column int, isLatitude bool) (float64, error) {
	what, sides, most := "the longitude", "EW", 360.0
	if isLatitude {
		what, sides, most = "the latitude", "NS", 90
	}
	text := t.texts[column][row]
	if text == "" {
		return 0, t.errorAt(row, column, "%s is missing; fill it in, or delete the row", what)
	}
	parts := angle.FindStringSubmatch(strings.ToUpper(strings.Replace(text, ",", ".", 1)))
	value, isSound := 0.0, parts != nil
	for i, unit := range []float64{1, 60, 3600} {
		if isSound && parts[3+i] != "" {
			part, err := strconv.ParseFloat(parts[3+i], 64)
			value, isSound = value+part/unit, err == nil && (i == 0 || part < 60)
		}
	}
	// A side stands for the sign, so it comes alone.
	if !isSound || !slices.Contains([]string{"", "+", "-", "−", sides[:1], sides[1:]}, parts[1]+parts[2]+parts[6]) {
		return 0, t.errorAt(row, column, "%s is %.40q; write degrees, such as -12.5 or 12°30'%c", what, text, sides[1])
	}
	if value > most {
		return 0, t.errorAt(row, column, "%s is %.40q, beyond %g degrees; "+
			"check that the two columns are not swapped, or call them x and y", what, text, most)
	}
	if strings.ContainsAny(parts[1]+parts[2]+parts[6], "-−SW") {
		return -value, nil
	}
	return value, nil
}

// placeNames picks the column that names the places best, or returns nil. One of numbers needs a header such as id.
func (t *cityTable) placeNames(axes *cityAxes) (best []string) {
	names := t.columnsNamed("name names nom nombre nome label")
	places := t.columnsNamed("place city town location site stop station address customer node point id no nr")
	bestRank := 0
	for column, texts := range t.texts {
		isName, isPlace := slices.Contains(names, column), slices.Contains(places, column)
		hasWords := slices.ContainsFunc(texts, func(text string) bool { return text != "" && !isNumber(text) })
		if slices.Contains(axes.columns, column) || slices.Max(texts) == "" || !isName && !isPlace && !hasWords {
			continue
		}
		isDistinct := len(slices.Compact(slices.Sorted(slices.Values(texts)))) == len(texts)
		rank := 1
		for _, merit := range []bool{hasWords && isName, hasWords && isPlace, isDistinct, hasWords} {
			if rank *= 2; merit { // Each counts for more than all that follow.
				rank++
			}
		}
		if rank > bestRank {
			best, bestRank = distinctPlaces(texts), rank
		}
	}
	return best
}
