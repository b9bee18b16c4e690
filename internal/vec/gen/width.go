package main

import (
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

// width is an instruction set. This file has all that differs between them: the registers, and the few operations
// that are not spelt alike. A mask is an ordinary vector whose elements have every bit set or none.
//
// Every width must give the same results, so that a seed does. None may use an
// instruction that rounds differently, or take a sum in another order.
type width struct {
	name        string
	vectorBytes int
	registers   int
	spec        reg.Spec
}

var (
	avx2   = width{name: "avx2", vectorBytes: 32, registers: 16, spec: reg.S256}
	avx512 = width{name: "avx512", vectorBytes: 64, registers: 32, spec: reg.S512}
)

func (g *generator) floor(dst, x operand.Op) {
	const downQuietly = operand.U8(9)
	if g.width == avx2 {
		g.VROUNDPS(downQuietly, x, dst)
	} else {
		g.VRNDSCALEPS(downQuietly, x, dst)
	}
}

// setMask writes a comparison whose result is a mask. AVX-512 can only pass that through K1.
func (g *generator) setMask(mask operand.Op, comparison instruction, sources ...operand.Op) {
	if g.width == avx2 {
		comparison(g.Context, append(sources, mask)...)
	} else {
		comparison(g.Context, append(sources, reg.K1)...)
		g.VPMOVM2D(reg.K1, mask)
	}
}

func (g *generator) choose(dst, mask, yes, no operand.Op) {
	if g.width == avx2 {
		g.VBLENDVPS(mask, yes, no, dst)
	} else {
		g.VPMOVD2M(mask, reg.K1)
		g.VBLENDMPS(yes, no, reg.K1, dst)
	}
}

// loadOctets returns a vector whose octets come from an address each, or all from one.
func (g *generator) loadOctets(octets ...operand.Mem) reg.VecVirtual {
	x := g.vector()
	if g.width == avx2 {
		g.VMOVUPS(octets[0], x)
	} else {
		g.VBROADCASTF32X8(octets[0], x)
	}
	if len(octets) > 1 {
		g.VINSERTF32X8(operand.U8(1), octets[1], x, x)
	}
	return x
}

func (g *generator) splitOctets(x reg.VecVirtual) []reg.VecVirtual {
	if g.width == avx2 {
		return []reg.VecVirtual{x}
	}
	low, high := g.YMM(), g.YMM()
	g.VMOVAPS(x.AsY(), low)
	g.VEXTRACTF32X8(operand.U8(1), x, high)
	return []reg.VecVirtual{low, high}
}

// vectorsPerBlock is how many times a loop's body is unrolled.
func (w width) vectorsPerBlock() int { return blockBytes / w.vectorBytes }

func (w width) octetsPerVector() int { return w.vectorBytes / octetBytes }

// vector returns a new register, for avo to place.
func (g *generator) vector() reg.VecVirtual { return g.Vec(g.spec) }

// load returns a new register with the vector at an address.
func (g *generator) load(address operand.Mem) reg.VecVirtual {
	x := g.vector()
	g.VMOVUPS(address, x)
	return x
}

// block returns new registers for one block.
func (g *generator) block() []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, g.vectorsPerBlock())
	for i := range vectors {
		vectors[i] = g.vector()
	}
	return vectors
}
