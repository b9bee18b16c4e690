package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpreg/gpreg/internal/vec"
)

// random follows vec.Hash and vec.Fraction.
func (g *generator) random() {
	g.kernel("Random", "random", "func(dst []float32, counter, key uint32)")
	lanes := g.vectorBytes / 4
	firstSteps := g.StaticGlobal("hashSteps")
	for lane := range lanes {
		g.AppendDatum(operand.U32(uint32(lane) * vec.HashStep))
	}
	g.DataAttributes(build.RODATA | build.NOPTR)

	counters, key := g.broadcast("counter"), g.broadcast("key")
	g.VPADDD(firstSteps, counters, counters)
	foldDown := func(x reg.VecVirtual, shift uint8) reg.VecVirtual {
		folded := g.vector()
		g.VPSRLD(operand.U8(shift), x, folded)
		g.VXORPS(x, folded, folded)
		return folded
	}
	g.eachBlock([]string{"dst"}, func(blocks []cursor) {
		for i := range g.vectorsPerBlock() {
			x := foldDown(counters, 16)
			g.VPADDD(g.constantVector(uint32(lanes)*vec.HashStep), counters, counters)
			g.VPMULLD(g.constantVector(vec.HashFirst), x, x)
			x = foldDown(x, 15)
			g.VPADDD(key, x, x)
			g.VPMULLD(g.constantVector(vec.HashSecond), x, x)
			x = foldDown(x, 15)
			g.VPSRLD(operand.U8(8), x, x)
			g.VORPS(g.constantVector(1), x, x)
			g.VCVTDQ2PS(x, x)
			g.VMULPS(g.constantVector(math.Float32bits(1.0/(1<<24))), x, x)
			g.VMOVUPS(x, blocks[0].at(i))
		}
	})
	g.leave()
}
