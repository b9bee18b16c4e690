package problem

import "math/rand/v2"

// closeFit is the loss below which a formula may be a law, with true poles and edges.
const closeFit = 1e-3

// Probes returns points near the rows, by column, to catch a pole or a hole in a
// formula that the rows themselves miss. Those of the first half lie towards
// other rows. Those of the second lie away from them, where new rows may fall,
// though never across zero.
func (p *Problem) Probes(count int) [][]float64 {
	const inward, outward = 0.2, 0.1
	rng := rand.New(rand.NewPCG(1, 1))
	columns := make([][]float64, len(p.Features))
	for i := range count {
		row, other, reach := rng.IntN(p.Rows()), rng.IntN(p.Rows()), inward
		if i >= count/2 {
			reach = -outward
		}
		// Holes open first at the edges of the data.
		if j := i % (count / 2) / 2; j < min(len(p.Features), count/8) {
			row = p.Features[j].edgeRows[i%2]
		}
		for j := range p.Features {
			c := &p.Features[j]
			x := c.Values[row]
			moved := x + (c.Values[other]-x)*reach*rng.Float64()
			if c.Min >= 0 {
				moved = max(moved, x*(1-2*outward))
			} else if c.Max <= 0 {
				moved = min(moved, x*(1-2*outward))
			}
			columns[j] = append(columns[j], moved)
		}
	}
	return columns
}

// Bounds returns how many of the probes a formula of the given loss must pass, and
// the range that its values must keep to there.
func (p *Problem) Bounds(probes int, loss float64) (count int, low, high float64) {
	margin := 0.5 * (p.Target.Max - p.Target.Min)
	if loss < closeFit {
		probes, margin = probes/2, 6*margin
	}
	return probes, p.Target.Min - margin, p.Target.Max + margin
}
