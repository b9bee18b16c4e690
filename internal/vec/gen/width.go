package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpreg/gpreg/internal/vec"
)

// The size of a vec.Block of float32.
const (
	blockRows  = vec.Block
	blockBytes = 4 * blockRows
)

// An octet is eight float32: all of an AVX2 vector, and half of an AVX-512 one.
const octetBytes = 32

// width is all that differs between instruction sets: the registers, and the
// few operations that are not spelled alike. A mask is an ordinary vector whose
// elements have every bit set or none.
//
// Every width must give the same results, so that a seed does. None may use an
// instruction that rounds differently, or take a sum in another order.
type width struct {
	name        string
	vectorBytes int
	registers   int
	spec        reg.Spec

	floor          func(c *build.Context, dst, x operand.Op)
	compare        func(c *build.Context, predicate operand.U8, mask, x, y operand.Op)
	greaterInteger func(c *build.Context, mask, x, y operand.Op)
	choose         func(c *build.Context, dst, mask, yes, no operand.Op)

	// joinOctets loads each octet of dst from an address of its own, and
	// repeatOctet loads all from one.
	joinOctets  func(c *build.Context, dst reg.VecVirtual, octets []operand.Mem)
	repeatOctet func(c *build.Context, dst reg.VecVirtual, octet operand.Mem)
	splitOctets func(c *build.Context, x reg.VecVirtual) []reg.VecVirtual
}

var avx2 = width{
	name:        "avx2",
	vectorBytes: 32,
	registers:   16,
	spec:        reg.S256,

	floor: func(c *build.Context, dst, x operand.Op) {
		const downQuietly = 9
		c.VROUNDPS(operand.U8(downQuietly), x, dst)
	},
	compare: func(c *build.Context, predicate operand.U8, mask, x, y operand.Op) {
		c.VCMPPS(predicate, y, x, mask)
	},
	greaterInteger: func(c *build.Context, mask, x, y operand.Op) { c.VPCMPGTD(y, x, mask) },
	choose:         func(c *build.Context, dst, mask, yes, no operand.Op) { c.VBLENDVPS(mask, yes, no, dst) },

	joinOctets:  func(c *build.Context, dst reg.VecVirtual, octets []operand.Mem) { c.VMOVUPS(octets[0], dst) },
	repeatOctet: func(c *build.Context, dst reg.VecVirtual, octet operand.Mem) { c.VMOVUPS(octet, dst) },
	splitOctets: func(_ *build.Context, x reg.VecVirtual) []reg.VecVirtual { return []reg.VecVirtual{x} },
}

// avx512 passes its masks through K1.
var avx512 = width{
	name:        "avx512",
	vectorBytes: 64,
	registers:   32,
	spec:        reg.S512,

	floor: func(c *build.Context, dst, x operand.Op) {
		const downQuietly = 9
		c.VRNDSCALEPS(operand.U8(downQuietly), x, dst)
	},
	compare: func(c *build.Context, predicate operand.U8, mask, x, y operand.Op) {
		c.VCMPPS(predicate, y, x, reg.K1)
		c.VPMOVM2D(reg.K1, mask)
	},
	greaterInteger: func(c *build.Context, mask, x, y operand.Op) {
		c.VPCMPGTD(y, x, reg.K1)
		c.VPMOVM2D(reg.K1, mask)
	},
	choose: func(c *build.Context, dst, mask, yes, no operand.Op) {
		c.VPMOVD2M(mask, reg.K1)
		c.VBLENDMPS(yes, no, reg.K1, dst)
	},

	joinOctets: func(c *build.Context, dst reg.VecVirtual, octets []operand.Mem) {
		c.VBROADCASTF32X8(octets[0], dst)
		c.VINSERTF32X8(operand.U8(1), octets[1], dst, dst)
	},
	repeatOctet: func(c *build.Context, dst reg.VecVirtual, octet operand.Mem) { c.VBROADCASTF32X8(octet, dst) },
	splitOctets: func(c *build.Context, x reg.VecVirtual) []reg.VecVirtual {
		low, high := c.YMM(), c.YMM()
		c.VMOVAPS(x.AsY(), low)
		c.VEXTRACTF32X8(operand.U8(1), x, high)
		return []reg.VecVirtual{low, high}
	},
}

// vectorsPerBlock is how many times a loop's body is unrolled.
func (w width) vectorsPerBlock() int { return blockBytes / w.vectorBytes }

func (w width) octetsPerVector() int { return w.vectorBytes / octetBytes }

// vector returns a new register, for avo to place.
func (g *generator) vector() reg.VecVirtual { return g.Vec(g.spec) }

// block returns new registers for one block.
func (g *generator) block() []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, g.vectorsPerBlock())
	for i := range vectors {
		vectors[i] = g.vector()
	}
	return vectors
}
