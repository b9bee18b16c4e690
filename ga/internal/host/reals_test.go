package host

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/vec"
)

const (
	manyGenes = 20_001
	realBound = 1000.0 // so far out that almost no gene is clamped
)

func realsOf[T vec.Float](plan genetic.Plan) *realOperators[T] {
	plan.Length = manyGenes
	plan.Arrange(8 * manyGenes)
	return newRealOperators[T](&genetic.Problem{Low: slices.Repeat([]float64{-realBound}, manyGenes), High: slices.Repeat([]float64{realBound}, manyGenes)}, &plan)
}

func (o *realOperators[T]) level(value T) genetic.Genome {
	genome := newGenome(int(o.Stride))
	fill(o.genes(genome), value)
	return genome
}

// checkDistribution tests values against a cumulative distribution.
func checkDistribution(t *testing.T, name string, values []float64, cumulative func(float64) float64) {
	t.Helper()
	counts := make([]float64, 20)
	for _, value := range values {
		share := cumulative(value)
		if !(share >= 0 && share <= 1) {
			t.Fatalf("%s: %v is out of range", name, value)
		}
		counts[min(int(20*share), 19)]++
	}
	checkCounts(t, name, counts, evenly(20))
}

func TestRealCrossovers(t *testing.T) {
	t.Run("float32", testRealCrossovers[float32])
	t.Run("float64", testRealCrossovers[float64])
}

func testRealCrossovers[T vec.Float](t *testing.T) {
	const index = 2.0
	// With parents at -1 and 1, a gene's size is the spread of the children.
	daughter := func(crossover genetic.Crossover) (genes []float64) {
		o := realsOf[T](genetic.Plan{Crossover: crossover, CrossoverPower: 1 / (index + 1)})
		f := genetic.Family{Parents: [2]genetic.Genome{o.level(-1), o.level(1)}, Children: [2]genetic.Genome{o.level(9), o.level(9)}, RNG: testRNG(0)}
		o.cross([]genetic.Family{f})
		for i, gene := range o.genes(f.Children[0]) {
			if genes = append(genes, float64(gene)); math.Abs(float64(gene+o.genes(f.Children[1])[i])) > 1e-4 {
				t.Fatalf("crossover %d moves the mean of gene %d", crossover, i)
			}
		}
		return genes
	}

	var spreads []float64
	kinds := make([]float64, 3)
	for _, gene := range daughter(genetic.SBX) {
		if gene == -1 {
			kinds[0]++
			continue
		}
		kinds[1+int(math.Copysign(0.5, gene)+0.5)]++
		spreads = append(spreads, math.Abs(gene))
	}
	checkCounts(t, "genes that sbx keeps, spreads and exchanges", kinds, []float64{2, 1, 1})
	checkDistribution(t, "sbx", spreads, func(spread float64) float64 {
		if spread < 1 {
			return math.Pow(spread, index+1) / 2
		}
		return 1 - math.Pow(spread, -index-1)/2
	})

	checkDistribution(t, "blend", daughter(genetic.Blend), func(x float64) float64 { return (x + 2) / 4 })

	kinds = make([]float64, 3)
	for _, gene := range daughter(genetic.Uniform) {
		kinds[1+slices.Index([]float64{-1, 1}, gene)]++
	}
	checkCounts(t, "uniform", kinds, []float64{0, 1, 1})

	if genes := slices.Compact(daughter(genetic.Arithmetic)); len(genes) != 1 || !(math.Abs(genes[0]) < 1) {
		t.Errorf("an arithmetic child is not between its parents: %d values from %v", len(genes), genes[0])
	}
}

func TestRealMutationsHaveTheirRateAndShape(t *testing.T) {
	const rate, index, sigma = 0.4, 5.0, 0.01
	for mutation, cumulative := range map[genetic.Mutation]func(float64) float64{
		genetic.Gaussian: distuv.Normal{Sigma: sigma}.CDF,
		genetic.Polynomial: func(x float64) float64 {
			return 0.5 + math.Copysign(1-math.Pow(1-math.Abs(x), index+1), x)/2
		},
	} {
		o := realsOf[float32](genetic.Plan{Mutation: mutation, Gaps: genetic.GapsOf(rate), MutationPower: 1 / (index + 1), Sigma: sigma})
		genome := o.level(0)
		o.mutate([]genetic.Individual{{Genome: genome, RNG: testRNG(0)}})
		var changes []float64
		for _, gene := range o.genes(genome) {
			if gene != 0 {
				changes = append(changes, float64(gene)/(2*realBound))
			}
		}
		checkNear(t, "the rate", float64(len(changes))/manyGenes, rate, 0.03)
		checkDistribution(t, "changes", changes, cumulative)
	}
}

func TestSmallMutationStillMovesAnInteger(t *testing.T) {
	o := realsOf[float32](genetic.Plan{Integers: manyGenes, Mutation: genetic.Gaussian, Gaps: genetic.GapsOf(1), Sigma: 1e-9})
	genome := o.level(0)
	o.mutate([]genetic.Individual{{Genome: genome, RNG: testRNG(0)}})
	if slices.ContainsFunc(o.genes(genome), func(gene float32) bool { return gene != 1 && gene != -1 }) {
		t.Error("a gene did not move by one")
	}
}

func TestSelfAdaptationChangesEachStepAndThenUsesIt(t *testing.T) {
	const ownRate, commonRate = 0.3, 0.5
	o := realsOf[float32](genetic.Plan{Mutation: genetic.SelfAdaptive, OwnRate: ownRate, CommonRate: commonRate})
	genome, rng := o.level(0), testRNG(0)
	fill(o.steps(genome), 1)
	o.mutate([]genetic.Individual{{Genome: genome, RNG: rng}})
	var growths, moves []float64
	for i, step := range o.steps(genome) {
		growths, moves = append(growths, math.Log(float64(step))), append(moves, float64(o.genes(genome)[i]/step))
	}
	checkDistribution(t, "steps", growths, distuv.Normal{Mu: commonRate * normal(&rng), Sigma: ownRate}.CDF)
	checkDistribution(t, "moves", moves, distuv.UnitNormal.CDF)
}
