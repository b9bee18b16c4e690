package genetic

import (
	"math"

	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/vec"
)

// RNG is a counter-based source of random numbers. It uses 32-bit arithmetic,
// which is cheap on a card and in vector registers, and any draw can be made
// without those before it, so that threads can share out a genome.
type RNG struct{ Counter, Key uint32 }

// NewRNG returns the generator of one piece of work in one generation of a deme.
func NewRNG(seed uint64, generation int64, index int) RNG {
	const golden = 0x9e3779b97f4a7c15
	bits := run.Mix(run.Mix(seed+uint64(generation)*golden) + uint64(index)*golden)
	return RNG{uint32(bits), uint32(bits >> 32)}
}

// At returns the draw that lies i ahead.
func (d RNG) At(i int) uint32 { return vec.Hash(d.Counter+uint32(i)*vec.HashStep, d.Key) }

// Skip returns the generator that begins count draws ahead.
func (d RNG) Skip(count int) RNG { return RNG{d.Counter + uint32(count)*vec.HashStep, d.Key} }

// Fork returns the i'th of any number of independent generators.
func (d RNG) Fork(i int) RNG {
	counter := d.At(^i)
	return RNG{counter, d.Key + counter}
}

func (d *RNG) Next() uint32 {
	bits := d.At(0)
	d.Counter += vec.HashStep
	return bits
}

func (d *RNG) Next64() uint64 { return uint64(d.Next())<<32 | uint64(d.Next()) }

// Below returns a number from 0 to n-1, or 0 if n is 0.
func (d *RNG) Below(n int) int { return int(uint64(d.Next()) * uint64(n) >> 32) }

// Uniform returns a number between 0 and 1, and never either.
func (d *RNG) Uniform() float64 { return vec.Fraction[float64](d.Next()) }

// Chance is a probability in units of 2^-31, so that every device decides alike.
type Chance uint32

func ChanceOf(probability float64) Chance { return Chance(math.Round(probability * (1 << 31))) }

func (d *RNG) Happens(chance Chance) bool { return Chance(d.Next()>>1) < chance }

// These name the forks of a pair's generator. The second parent or child uses the fork after the first's.
const (
	SelectFork  = 0
	CrossFork   = 2
	MutateFork  = 3
	ImproveFork = 5

	// OwnStartFork gives the generator of a user's initialisation, from that of the built-in one.
	OwnStartFork = 1
)

// Mutation visits a genome in segments, which threads can share out.
const (
	SegmentBits  = 10
	SegmentGenes = 1 << SegmentBits

	// DrawsPerMutation is how many draws the change to one gene may use.
	DrawsPerMutation = 2
)

// Gaps holds the chance, in units of 2^-32, that 1, 2, 4... genes in a row all
// escape mutation. One draw then gives the distance to the next that does not.
type Gaps [SegmentBits + 1]uint32

// GapsOf returns the table for a rate of mutation for each gene.
func GapsOf(rate float64) (g Gaps) {
	for level := range g {
		g[level] = uint32(min(math.Pow(1-rate, float64(int(1)<<level))*(1<<32), math.MaxUint32))
	}
	return g
}

// Gap returns how many genes to pass over. Any number from SegmentGenes up means all.
func (d *RNG) Gap(g *Gaps) int {
	draw := d.Next()
	if draw < g[SegmentBits] {
		return SegmentGenes
	}
	gap, spared := 0, uint32(math.MaxUint32)
	for level := SegmentBits - 1; level >= 0; level-- {
		longer := uint32(uint64(spared) * uint64(g[level]) >> 32)
		passes := uint32((int64(draw) - int64(longer)) >> 63) // This is a mask, since a branch would be unpredictable.
		gap, spared = 2*gap+int(passes&1), spared^(spared^longer)&passes
	}
	return gap
}

// These index a generation's generators that belong to no pair. Later stages count down from StageIndex.
const (
	PairingIndex = -1
	StageIndex   = -2
)
