package datasets

import "math"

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
