package datasets

import (
	"maps"
	"math"
	"slices"
)

// point has 0 for a third coordinate that the file does not give.
type point [3]float64

// metric is a rule of TSPLIB. The whole part of what distance returns is the distance.
// It takes pointers since copying the points would cost more than the arithmetic.
type metric struct {
	axes     int
	distance func(a, b *point) float64
}

var metrics = map[string]metric{
	"EUC_2D": {2, euclidean}, "EUC_3D": {3, euclidean},
	"MAN_2D": {2, manhattan}, "MAN_3D": {3, manhattan},
	"MAX_2D": {2, maximum}, "MAX_3D": {3, maximum},
	"CEIL_2D": {2, func(a, b *point) float64 { return math.Ceil(math.Sqrt(squaredDistance(a, b))) }},
	"ATT":     {2, func(a, b *point) float64 { return math.Ceil(math.Sqrt(squaredDistance(a, b) / 10)) }},
	"GEO":     {2, geographic},
}

// Here and in geographic, float64() keeps a product from being fused with a sum,
// which would round differently on some processors.
func squaredDistance(a, b *point) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return float64(x*x) + float64(y*y) + float64(z*z)
}

func euclidean(a, b *point) float64 { return math.Sqrt(squaredDistance(a, b)) + 0.5 }

func manhattan(a, b *point) float64 {
	return math.Abs(a[0]-b[0]) + math.Abs(a[1]-b[1]) + math.Abs(a[2]-b[2]) + 0.5
}

func maximum(a, b *point) float64 {
	return max(math.Abs(a[0]-b[0]), math.Abs(a[1]-b[1]), math.Abs(a[2]-b[2])) + 0.5
}

// geographic gives kilometres between points of latitude and longitude.
func geographic(a, b *point) float64 {
	const earthRadius = 6378.388
	latitudeA, latitudeB := radians(a[0]), radians(b[0])
	q1, q2, q3 := math.Cos(radians(a[1])-radians(b[1])), math.Cos(latitudeA-latitudeB), math.Cos(latitudeA+latitudeB)
	cosine := (float64((1+q1)*q2) - float64((1-q1)*q3)) / 2
	return float64(earthRadius*math.Acos(max(-1, min(cosine, 1)))) + 1
}

// radians converts DDD.MM, degrees and minutes, with the pi that the published optima assume.
func radians(angle float64) float64 {
	degrees, minutes := math.Modf(angle)
	return 3.141592 * (degrees + 5*minutes/3) / 180
}

func (p *tsplibParser) readCoordinates() {
	byLabel := map[int]point{}
	var low, high point // the corners of a box around the cities
	for p.advanceInSection() {
		label, city := p.readCity()
		if len(byLabel) == 0 {
			low, high = city, city
		}
		for axis, value := range city {
			low[axis], high[axis] = min(low[axis], value), max(high[axis], value)
		}
		switch _, repeated := byLabel[label]; {
		case repeated:
			p.failf("city %d is listed twice; give each city a number of its own", label)
		case len(byLabel) == p.Count:
			p.failf("there are more cities than the DIMENSION of %d; correct it, or delete the extra ones", p.Count)
		case p.metric.distance(&low, &high) >= math.MaxInt32+1:
			p.failf("the cities span more than %d, the longest distance allowed; use larger units", math.MaxInt32)
		}
		byLabel[label] = city
	}
	labels := slices.Sorted(maps.Keys(byLabel))
	if len(labels) < p.Count {
		missing := 1
		for _, label := range labels {
			if label == missing {
				missing++
			}
		}
		p.failf("the section ends after %d of %d cities, without city %d; add what is missing, or correct DIMENSION",
			len(labels), p.Count, missing)
	}
	p.Labels, p.isGeographic = labels, p.header[weightTypeKey] == "GEO"
	for _, label := range labels {
		p.points = append(p.points, byLabel[label])
	}
}

func (p *tsplibParser) readCity() (label int, city point) {
	weightType := p.header[weightTypeKey]
	for axis, word := range p.words[1:min(len(p.words), 1+p.metric.axes)] {
		city[axis] = p.number(word)
		if weightType == "GEO" && math.Abs(city[axis]) > 360 {
			p.failf("%.40q is not a latitude or longitude; write degrees and minutes as DDD.MM, or use EUC_2D", word)
		}
	}
	if len(p.words) != 1+p.metric.axes {
		p.failf("%.40q is not a city of %s; write its number and %d coordinates, with spaces between them",
			p.text, weightType, p.metric.axes)
	}
	return p.wholeNumber(p.words[0], "the city's number", 0), city
}

// Places returns where to draw each city on a map, by label, or nil if the file does not
// say that of them all. The first coordinate runs east and the second north, to one scale.
func (c *Cities) Places() map[int][2]float64 {
	places := map[int][2]float64{}
	for _, label := range c.Labels {
		if place, ok := c.display[label]; ok {
			places[label] = place
		}
	}
	if len(places) == c.Count {
		return places
	} else if c.points == nil {
		return nil
	}
	latitude := 0.0
	for _, city := range c.points {
		latitude += radians(city[0]) / float64(c.Count)
	}
	for i, city := range c.points {
		if c.isGeographic {
			city = point{radians(city[1]) * math.Cos(latitude), radians(city[0])}
		}
		places[c.Labels[i]] = [2]float64{city[0], city[1]}
	}
	return places
}

// readDisplay passes over faulty lines, since coordinates that are only for drawing must not stop a search.
func (p *tsplibParser) readDisplay() {
	p.display = map[int][2]float64{}
	for p.advanceInSection() {
		if len(p.words) < 3 {
			continue
		}
		label, hasLabel := readPlain(p.words[0], '.')
		x, hasX := readPlain(p.words[1], '.')
		y, hasY := readPlain(p.words[2], '.')
		if hasLabel && label == math.Trunc(label) && 0 <= label && label <= math.MaxInt32 && hasX && hasY {
			p.display[int(label)] = [2]float64{x, y}
		}
	}
}
