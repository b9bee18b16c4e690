package genetic

import (
	"context"
	"math"
	"unsafe"
)

// Alignment divides the size and the address of every genome, so that a card loads 16 bytes at a time.
const Alignment = 16

func Align(bytes int64) int64 { return (bytes + Alignment - 1) &^ (Alignment - 1) }

// Genome is the bytes of one individual: packed bits, the lowest first and the
// spare ones zero; reals, and then any step sizes; or int32 cities.
type Genome []byte

// ObjectivesOf returns where a genome keeps its count objectives, if there are several: at its very end.
func ObjectivesOf(g Genome, count int) []float64 { return View[float64](g[len(g)-8*count:]) }

// View returns memory as values of a type without pointers.
func View[T any, Bytes ~[]byte](memory Bytes) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(*new(T))))
}

// Bytes is the reverse of View: it returns the memory of values that hold no pointers.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}

// Allocate returns zeroed memory that View can show as any type.
func Allocate(bytes int64) []byte { return Bytes(make([]uint64, (bytes+7)/8))[:bytes:bytes] }

func Convert[To, From float32 | float64](values []From) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = To(value)
	}
	return converted
}

// RealBytes returns values as a card or a worker process reads them, in float64 or else in float32.
func RealBytes(values []float64, isDouble bool) []byte {
	if isDouble {
		return Bytes(values)
	}
	return Bytes(Convert[float32](values))
}

// Layout is where the parts of a deme lie, in bytes. The best genome so far comes
// first. It is the same on every device.
type Layout struct {
	GeneBytes, Stride             int64 // of a genome, without and with its step sizes or controls, and its objectives
	GenomesAt, ScoresAt, OrdersAt int64
	FrontAt                       int64 // with several objectives: a count of float64s, and the best front so far
	Bytes                         int64
}

// Arrange sets the layout, once the rest of the plan is made.
func (p *Plan) Arrange(geneBytes int64) {
	l, slots := &p.Layout, int64(p.Slots())
	l.GeneBytes = Align(geneBytes)
	l.Stride = l.GeneBytes
	if p.Mutation == SelfAdaptive {
		l.Stride *= 2
	} else if p.Crossover == Differential {
		l.Stride += Align(int64(unsafe.Sizeof(Controls{})))
	}
	l.Stride += Align(8 * int64(p.Objectives))
	l.GenomesAt = l.Stride
	l.ScoresAt = l.GenomesAt + slots*l.Stride
	l.OrdersAt = l.ScoresAt + slots*int64(unsafe.Sizeof(Score{}))
	l.Bytes = l.OrdersAt
	if !p.Swaps {
		l.Bytes += Align(2 * slots * 4)
	}
	if p.Objectives > 0 {
		l.FrontAt = l.Bytes
		l.Bytes += Align(8 + 8*int64(p.Objectives)*int64(p.Parents))
	}
	if p.Selection == Metropolis {
		l.Bytes += p.annealingBytes()
	}
}

// Deme is a population that breeds by itself: an island, or a whole run.
//
// Genomes never move. They lie in slots, and an order gives the slot at each
// position: first the parents, then the room for children. Each stage of
// replacement reads one of two orders, its side, and writes the other.
type Deme struct {
	*Plan
	Memory []byte
	Scores []Score // by slot
	orders []int32
}

// Deme returns a view of memory, which has the layout's size.
func (p *Plan) Deme(memory []byte) *Deme {
	d := p.Ranking(memory[p.ScoresAt:])
	d.Memory = memory
	return d
}

// Ranking returns a view without genomes, of a deme's memory from ScoresAt on.
func (p *Plan) Ranking(tail []byte) *Deme {
	return &Deme{p, nil, View[Score](tail[:p.OrdersAt-p.ScoresAt]), View[int32](tail[p.OrdersAt-p.ScoresAt:])}
}

func (d *Deme) Best() Genome { return d.Memory[:d.Stride] }

func (d *Deme) Genome(slot int) Genome {
	return d.Memory[d.GenomesAt+int64(slot)*d.Stride:][:d.Stride:d.Stride]
}

// Side returns the side that holds the parents of a generation.
func (p *Plan) Side(generation int64) int {
	if p.Swaps {
		return int(generation & 1)
	}
	return int(generation * int64(p.StageCount) & 1)
}

// Order returns the slots by position. A plan that swaps keeps no order.
func (d *Deme) Order(side int) []int32 { return d.orders[side*d.Slots():][:d.Slots()] }

func (d *Deme) Slot(side, position int) int {
	parents := int(d.Parents)
	switch {
	case !d.Swaps:
		return int(d.orders[side*(parents+int(d.Offspring))+position])
	case position < parents:
		return position + side*parents
	}
	return position - side*parents
}

const (
	// Unborn is the generation of a deme that has no population yet. The first population is generation 0.
	Unborn = -1
	// Never is the Halted generation of a deme that is still running.
	Never = math.MaxInt64
)

// Record is the progress of one deme.
type Record struct {
	Seed uint64
	Goal float64 // the objective that halts it
	Best Score

	Generation, Evaluations int64
	Improved, Halted        int64 // the generations of its last improvement, and at which it stopped
}

// NewRecord returns the record of a deme that has not begun.
func NewRecord(seed uint64, goal float64) Record {
	return Record{Seed: seed, Goal: goal, Best: Worst(), Generation: Unborn, Improved: Unborn, Halted: Never}
}

// Backend holds demes on a device, and breeds them there. The islands of one run are neighbours, and
// there is a record for each deme.
type Backend interface {
	// Advance breeds each deme until it reaches a generation or halts. If ctx ends
	// first, every deme still has a best genome, and can go on.
	Advance(ctx context.Context, records []Record, generation int64) error
	// Migrate copies each island's best parents over the next one's worst, unless they have halted.
	Migrate(records []Record) error

	// Read returns some bytes of a deme, which are valid until it next changes. Write replaces some.
	Read(deme int, from, to int64) ([]byte, error)
	Write(deme int, from int64, memory []byte) error
	Close() error
}
