package tour

// Directed is a map whose distances depend on the direction, so that none of its operators turns part of a tour round.
type Directed struct{ m Map }

// NewDirected makes the map of one or more cities. distance must be safe to call from several goroutines.
func NewDirected(cities int, distance func(from, to int) int32) *Directed {
	distance = withoutTolls(cities, distance)
	m := Map{Cities: cities, Near: min(cities-1, maxNear), rowLength: int32(cities)}
	m.compute = func(a, b int32) int64 { return int64(distance(int(a), int(b))) }
	for from := range cities {
		var nearest shortlist
		for to := range cities {
			d := distance(from, to)
			if to != from {
				nearest.offer(int32(to), d)
			}
			if cities <= maxTabulated {
				m.Distances = append(m.Distances, d)
			}
		}
		m.Neighbours = append(m.Neighbours, nearest.cities[:m.Near]...)
	}
	return &Directed{m}
}

// Improve shortens a tour by letting two runs of cities that follow each other change places. That is the one
// 3-opt move that reverses nothing, and it includes Or-opt. scratch has room for every city, and may hold anything.
func (d *Directed) Improve(tour, scratch []int32) {
	s := localSearch{Map: &d.m, tour: tour, state: scratch}
	for position, city := range tour {
		s.state[city] = int32(position)<<1 | awake
	}
	for moved := true; moved; {
		moved = false
		for city := range int32(s.Cities) {
			for s.state[city]&awake != 0 && s.exchangeRuns(city) {
				moved = true
			}
			s.state[city] &^= awake
		}
	}
}

// exchangeRuns tries to turn a, afterA ... b, afterB ... c, afterC into a, afterB ... c, afterA ... b, afterC.
func (s *localSearch) exchangeRuns(a int32) bool {
	afterA := s.next(a, 1)
	ahead := func(city int32) int { return s.wrap(s.position(city) - s.position(afterA)) }
	for _, afterB := range s.neighbours(a) {
		first := s.distance(a, afterA) - s.distance(a, afterB)
		if first <= 0 {
			break
		}
		b := s.next(afterB, -1)
		for _, afterC := range s.neighbours(b) {
			second := first + s.distance(b, afterB) - s.distance(b, afterC)
			if second <= 0 {
				break
			}
			if c := s.next(afterC, -1); ahead(afterC) > ahead(afterB) && second+s.distance(c, afterC) > s.distance(c, afterA) {
				start, split, end := s.position(afterA), ahead(afterB), ahead(afterC)
				s.reverseRun(start, split)
				s.reverseRun(s.wrap(start+split), end-split)
				s.reverseRun(start, end)
				for _, city := range [...]int32{afterA, b, afterB, c, afterC} {
					s.state[city] |= awake
				}
				return true
			}
		}
	}
	return false
}

// reverseRun turns round count cities from a position on.
func (s *localSearch) reverseRun(start, count int) { s.swapEnds(start, s.wrap(start+count-1), count/2) }
