package datasets

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
)

// Cities is an instance of the travelling-salesman problem.
type Cities struct {
	Count      int
	Labels     []int    // the file's number for each city, in rising order; those of a table count its rows from 1
	Names      []string // nil unless a table names them; no two are the same
	IsDirected bool     // whether some distance depends on the direction
	Warnings   []Warning

	// These are of a TSPLIB file.
	points       []point // nil if the file gives a matrix of distances
	metric       metric
	matrix       matrix
	isGeographic bool

	// These are of a table. Distance gives what exact does, but at most ceiling, and times scale.
	exact          func(from, to int) float64
	ceiling, scale float64

	display map[int][2]float64 // by label
}

var tsplibKeyword = regexp.MustCompile(`(?i)\bEDGE_WEIGHT_(TYPE|SECTION)\b|\bNODE_COORD_SECTION\b|\bDIMENSION\s*:\s*\d`)

// ReadCities reads a TSPLIB file, or else any table that a Reader can. A table has a place in each row, with its
// latitude and longitude, its x and y, or its distance to each place.
//
// Errors give name, the line if there is one to blame, and a remedy.
func ReadCities(name string, source io.Reader) (*Cities, error) {
	const headBytes = 1 << 16
	content, err := io.ReadAll(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	// Without its zeros, UTF-16 shows the same keywords.
	head := bytes.ReplaceAll(content[:min(len(content), headBytes)], []byte{0}, nil)
	if len(bytes.TrimSpace(head)) == 0 || tsplibKeyword.Match(head) {
		return ReadTSPLIB(name, bytes.NewReader(content))
	}
	return readCityTable(name, content)
}

// Distance returns a whole distance from one city to another, which count from 0. That of a TSPLIB file is rounded by
// its rules. It is never negative. Several goroutines may call it at once.
func (c *Cities) Distance(i, j int) int32 {
	switch {
	case i == j:
		return 0
	case c.exact != nil:
		return int32(math.Round(min(c.exact(i, j), c.ceiling) * c.scale))
	case c.IsDirected:
		return c.matrix.weights[i*c.Count+j]
	case c.points == nil:
		return c.matrix.at(min(i, j), max(i, j))
	}
	return int32(c.metric.distance(&c.points[min(i, j)], &c.points[max(i, j)]))
}

// IsScaled reports whether Distance is in units of its own, since the file's are too large or have fractions.
func (c *Cities) IsScaled() bool { return c.exact != nil && !math.IsInf(c.ceiling, 1) }

// Length returns the length of a round trip through every city, in the file's own units. It is summed from
// city 0, so its rounding does not depend on where the tour starts.
func (c *Cities) Length(tour []int32) (length float64) {
	start := slices.Index(tour, 0)
	for i := range tour {
		from, to := int(tour[(start+i)%len(tour)]), int(tour[(start+i+1)%len(tour)])
		if c.exact != nil && from != to {
			length += c.exact(from, to)
		} else {
			length += float64(c.Distance(from, to))
		}
	}
	return length
}

// scaleWithin makes whole numbers of about nine digits out of the distances up to a ceiling.
func (c *Cities) scaleWithin(ceiling float64) {
	_, exponent := math.Frexp(ceiling)
	c.ceiling, c.scale = ceiling, math.Ldexp(1, min(30-exponent, 1000))
}
