package tour

const trials = 30

// Assembler crosses tours by edge assembly (EAX; Nagata and Kobayashi). Its zero
// value is ready. It keeps its memory between calls, so give each goroutine one.
type Assembler struct {
	finder    cycleFinder
	offspring offspring
}

// Cross tries offspring that are mother with a few edges of father, and writes the
// best to child, or a copy of mother if none is shorter. The best gains the most
// for each edge it takes, which keeps the parents' lines apart for longer.
func (a *Assembler) Cross(m *Map, child, mother, father []int32, seed uint64) {
	if m.Cities < 4 {
		copy(child, mother)
		return
	}
	o := &a.offspring
	if len(o.links) != m.Cities {
		a.finder, a.offspring = newCycleFinder(m.Cities), newOffspring(m.Cities)
	}
	o.reset(m, mother, father)
	a.finder.reset(o.links, o.father, seed)
	var best cycle
	bestMerit := 0.0
	for range trials {
		c := a.finder.next()
		if c == nil {
			break
		}
		o.assemble(c)
		if merit := float64(o.gain) / max(float64(o.inherited), 0.5); merit > bestMerit {
			best, bestMerit = c, merit
		}
	}
	if best == nil {
		copy(child, mother)
		return
	}
	o.assemble(best)
	o.appendLoop(child[:0], mother[0])
}
