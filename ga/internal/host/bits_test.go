package host

import (
	"fmt"
	"testing"

	"github.com/gpreg/gpreg/internal/genetic"
)

var bitLengths = []int{1, 2, 31, 32, 33, 63, 64, 65, 127, 129, 200}

func bitAt(g genetic.Genome, i int) bool { return g[i/8]>>(i%8)&1 == 1 }

// bitFamily has random parents, and children full of what an earlier generation left.
func bitFamily(length, seed int) genetic.Family {
	f := genetic.Family{RNG: testRNG(seed)}
	for twin := range 2 {
		f.Parents[twin], f.Children[twin] = newGenome((length+7)/8), newGenome((length+7)/8)
		bitOperators{&genetic.Plan{Length: int32(length)}}.initialise([]genetic.Individual{{Genome: f.Parents[twin], RNG: f.RNG.Fork(twin)}})
		fill(f.Children[twin], 0xff)
	}
	return f
}

// checkCrossed compares children with their parents one bit at a time, the spare bits too.
func checkCrossed(t *testing.T, f genetic.Family, length int, isExchanged func(bit int) bool) {
	t.Helper()
	for twin, child := range f.Children {
		for i := range 8 * len(child) {
			parent := f.Parents[twin]
			if isExchanged(i) {
				parent = f.Parents[1-twin]
			}
			if bitAt(child, i) != (i < length && bitAt(parent, i)) {
				t.Fatalf("length %d: bit %d of child %d is wrong", length, i, twin)
			}
		}
	}
}

func TestExchangeEqualsBitByBitAtEveryPairOfCuts(t *testing.T) {
	for _, length := range bitLengths {
		f := bitFamily(length, 0)
		for i := range words(f.Parents[0]) { // so that every bit shows where it came from
			words(f.Parents[1])[i] = ^words(f.Parents[0])[i] & below(length, i)
		}
		for start := 1; start <= length; start++ {
			for end := start; end <= length; end++ {
				fill(f.Children[0], 0xff)
				fill(f.Children[1], 0xff)
				exchangeBits(&f, start, end)
				checkCrossed(t, f, length, func(bit int) bool { return start <= bit && bit < end })
			}
		}
	}
}

func TestBitCrossoversFollowTheirDraws(t *testing.T) {
	for _, length := range bitLengths {
		for seed := range 50 {
			rng := testRNG(seed)
			first, second := 1+rng.Below(length-1), 1+rng.Below(length-1)
			for crossover, isExchanged := range map[genetic.Crossover]func(int) bool{
				genetic.OnePoint: func(bit int) bool { return bit >= first },
				genetic.TwoPoint: func(bit int) bool { return bit >= first != (bit >= second) },
				genetic.Uniform:  func(bit int) bool { return testRNG(seed).At(bit/32)>>(bit%32)&1 == 1 },
			} {
				f := bitFamily(length, seed)
				bitOperators{&genetic.Plan{Length: int32(length), Crossover: crossover}}.cross([]genetic.Family{f})
				checkCrossed(t, f, length, isExchanged)
			}
		}
	}
}

func TestBitMutationsFlipEveryBitAtTheirRate(t *testing.T) {
	for _, c := range []struct {
		mutation         genetic.Mutation
		length, children int
		rate             float64
	}{
		{genetic.BitFlip, 37, 5000, 0.5},
		{genetic.BitFlip, 70, 20, 1},
		{genetic.BitFlip, 2*genetic.SegmentGenes + 5, 1000, 0.03},
		{genetic.BitFlip, genetic.SegmentGenes + 1, 20_000, 0.001},
		{genetic.OneBit, 67, 5000, 1.0 / 67},
	} {
		name := fmt.Sprint(c)
		o := bitOperators{&genetic.Plan{Length: int32(c.length), Mutation: c.mutation, Gaps: genetic.GapsOf(c.rate)}}
		genome := newGenome(c.length/8 + 1)
		counts, weights, flips := make([]float64, 8*len(genome)), make([]float64, 8*len(genome)), 0.0
		fill(weights[:c.length], 1)
		for child := range c.children {
			clear(genome)
			o.mutate([]genetic.Individual{{Genome: genome, RNG: testRNG(child)}})
			for i := range counts {
				if bitAt(genome, i) {
					counts[i], flips = counts[i]+1, flips+1
				}
			}
		}
		checkNear(t, name+": the rate", flips/float64(c.length*c.children), c.rate, 0.02)
		checkCounts(t, name, counts, weights)
	}
}
