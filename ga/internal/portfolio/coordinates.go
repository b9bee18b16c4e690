package portfolio

import (
	"cmp"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/genetic"
)

// gridSizes are the points of a line's first grid, sweep after sweep.
var gridSizes = [...]int{12, 32, 96}

// refinements is how many rounds of parabolas follow the grid.
const refinements = 6

// coordinates is a global line search along each variable in turn, through the incumbent. It solves a separable
// function however many minima that has. A line gets a jittered grid, and the lowest dips of that get parabolas.
type coordinates struct {
	*space
	*lineState
	best  *incumbent
	genes []float64
}

type lineState struct {
	Lines   int // that have been finished
	Round   int
	Base    []float64
	Samples []sample  // in order along the line
	Batch   []float64 // the places to score next
}

type sample struct {
	Place float64
	Score genetic.Score
}

func (c *coordinates) gene() int     { return c.Lines % c.Length }
func (c *coordinates) sweep() int    { return c.Lines / c.Length }
func (c *coordinates) gridSize() int { return gridSizes[c.sweep()%len(gridSizes)] }

func (c *coordinates) isResting() bool { return len(c.Batch) == 0 }

func (c *coordinates) ask() (count int, wantsConstraints bool) {
	if c.isResting() {
		c.beginLine()
	}
	c.genes = append(c.genes[:0], c.Base...)
	return len(c.Batch), false
}

func (c *coordinates) beginLine() {
	i, count, random := c.gene(), c.gridSize(), c.random(byCoordinates, c.Lines)
	c.Base, c.Round = append(c.Base[:0], c.best.Genes...), 0
	c.Samples = append(c.Samples[:0], sample{c.Base[i], c.best.Score})
	from, to := 0.0, 1.0
	// Every other round of sweeps looks closely around the incumbent, for ripples that are finer than any grid.
	if c.sweep()/len(gridSizes)%2 == 1 && c.width(i) > 0 && !c.isCategory(i) {
		centre, reach := (c.Base[i]-c.Low[i])/c.width(i), math.Pow(10, -0.5-2*random.Float64())
		if i < c.Integers {
			reach = max(reach, 2/c.width(i))
		}
		from, to = max(centre-reach, 0), min(centre+reach, 1)
	}
	offset := random.Float64()
	c.propose(c.at(i, from))
	for k := range count {
		c.propose(c.at(i, from+(to-from)*(float64(k)+offset)/float64(count)))
	}
	c.propose(c.at(i, to))
	if len(c.Batch) == 0 { // The gene is fixed, and a batch cannot be empty.
		c.Batch = append(c.Batch, c.Base[i])
	}
}

func (c *coordinates) find(place float64) (int, bool) {
	return slices.BinarySearchFunc(c.Samples, place, func(s sample, place float64) int { return cmp.Compare(s.Place, place) })
}

func (c *coordinates) propose(place float64) {
	if _, isKnown := c.find(place); !isKnown && (len(c.Batch) == 0 || c.Batch[len(c.Batch)-1] != place) {
		c.Batch = append(c.Batch, place)
	}
}

func (c *coordinates) point(k int) []float64 {
	c.genes[c.gene()] = c.Batch[k]
	return c.genes
}

func (c *coordinates) tell(results []result) (nanoseconds float64) {
	for k, r := range results {
		if at, isKnown := c.find(c.Batch[k]); !isKnown {
			c.Samples = slices.Insert(c.Samples, at, sample{c.Batch[k], r.Score})
		}
	}
	c.Batch, c.Round = c.Batch[:0], c.Round+1
	if c.Round <= refinements {
		dips := c.dips()
		for _, k := range dips[:min(len(dips), max(c.gridSize()>>c.Round, 1))] {
			c.propose(c.nearest(c.gene(), vertex(c.Samples[k-1], c.Samples[k], c.Samples[k+1])))
		}
	}
	if c.isResting() {
		c.Lines++
	}
	return 100 * float64(len(results))
}

// dips returns the inner samples that are local minima, the lowest first.
func (c *coordinates) dips() (dips []int) {
	for k := 1; k < len(c.Samples)-1; k++ {
		if score := c.Samples[k].Score; score.Beats(c.Samples[k-1].Score) && !c.Samples[k+1].Score.Beats(score) {
			dips = append(dips, k)
		}
	}
	slices.SortStableFunc(dips, func(a, b int) int { return genetic.Compare(c.Samples[a].Score, c.Samples[b].Score) })
	return dips
}

// vertex returns the lowest place of the parabola through a dip and its neighbours.
// Where they differ in violation, it halves the wider gap.
func vertex(a, b, c sample) float64 {
	left, right := b.Place-a.Place, c.Place-b.Place
	if a.Score.Violation == b.Score.Violation && c.Score.Violation == b.Score.Violation {
		fall, rise := (a.Score.Objective-b.Score.Objective)*right, (c.Score.Objective-b.Score.Objective)*left
		return b.Place + (fall*right-rise*left)/(2*(fall+rise))
	}
	if left > right {
		return b.Place - left/2
	}
	return b.Place + right/2
}
