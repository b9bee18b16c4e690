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

// width is all that differs between instruction sets: the registers, and the
// few operations that are not spelled alike. A mask is an ordinary vector whose
// elements have every bit set or none.
type width struct {
	name        string
	vectorBytes int
	registers   int
	spec        reg.Spec

	floor          func(c *build.Context, dst, x operand.Op)
	compare        func(c *build.Context, predicate operand.U8, mask, x, y operand.Op)
	greaterInteger func(c *build.Context, mask, x, y operand.Op)
	choose         func(c *build.Context, dst, mask, yes, no operand.Op)
	// addLanes returns the sum of x's lanes of four elements.
	addLanes func(c *build.Context, x reg.VecVirtual) reg.VecVirtual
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
	addLanes: func(c *build.Context, x reg.VecVirtual) reg.VecVirtual {
		sum := c.XMM()
		c.VEXTRACTF128(operand.U8(1), x, sum)
		c.VADDPS(sum, x.AsX(), sum)
		return sum
	},
}

// vectorsPerBlock is how many times a loop's body is unrolled.
func (w width) vectorsPerBlock() int { return blockBytes / w.vectorBytes }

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
