package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/operand"
)

// operators is in the order that indexes the fused kernels.
var operators = []struct {
	name  string
	apply func(x, y *value) *value
}{{"Add", add}, {"Sub", sub}, {"Mul", mul}, {"Div", div}}

// div adds 0*y, so that an infinite divisor is not hidden.
func div(x, y *value) *value { return fma(number(0), y, quotient(x, y)) }

func minimum(x, y *value) *value { return fma(taint(x), y, lesser(x, y)) }
func maximum(x, y *value) *value { return fma(taint(x), y, greater(x, y)) }

func (g *generator) unaryKernel(field string, f func(x *value) *value) {
	g.rowwise(field, strings.ToLower(field), 1, func(x []*value) *value { return f(x[0]) })
}

func (g *generator) binaryKernel(field string, f func(x, y *value) *value) {
	g.rowwise(field, strings.ToLower(field), 2, func(x []*value) *value { return f(x[0], x[1]) })
}

func (g *generator) arithmeticKernels() {
	g.unaryKernel("Copy", func(x *value) *value { return x })
	g.unaryKernel("Neg", neg)
	g.unaryKernel("Abs", abs)
	g.unaryKernel("Floor", floor)
	g.unaryKernel("Sqrt", sqrt)
	g.binaryKernel("Min", minimum)
	g.binaryKernel("Max", maximum)
	for _, op := range operators {
		g.binaryKernel(op.name, op.apply)
	}
}

func (g *generator) fusedKernels() {
	for i, first := range operators {
		for j, second := range operators {
			index, name := fmt.Sprintf("[%d][%d]", i, j), first.name+second.name
			g.rowwise("Left"+index, "left"+name, 3, func(x []*value) *value {
				return second.apply(first.apply(x[0], x[1]), x[2])
			})
			g.rowwise("Right"+index, "right"+name, 3, func(x []*value) *value {
				return second.apply(x[0], first.apply(x[1], x[2]))
			})
			for k, outer := range operators {
				g.rowwise(fmt.Sprintf("Both%s[%d]", index, k), "both"+name+outer.name, 4, func(x []*value) *value {
					return outer.apply(first.apply(x[0], x[1]), second.apply(x[2], x[3]))
				})
			}
		}
	}
}

func (g *generator) fill() {
	g.kernel("Fill", "fill", "func(dst []float32, value float32)")
	filler := g.broadcast("value")
	g.eachBlock([]string{"dst"}, func(blocks []cursor) {
		for i := range g.vectorsPerBlock() {
			g.VMOVUPS(filler, blocks[0].at(i))
		}
	})
	g.leave()
}

// powInt reads the bits of |n| from the top: square, and multiply by the base
// if the bit is set. For a negative n the base is the reciprocal, so that no
// intermediate value leaves the range unless the result does.
func (g *generator) powInt() {
	g.kernel("PowInt", "powInt", "func(dst, a []float32, n int)")
	n := g.Load(g.Param("n"), g.GP64())
	magnitude, topBit := g.GP64(), g.GP64()
	g.MOVQ(n, magnitude)
	g.NEGQ(magnitude)
	g.CMOVQLT(n, magnitude)
	g.BSRQ(magnitude, topBit)

	g.eachBlock([]string{"dst", "a"}, func(blocks []cursor) {
		base, power := g.block(), g.block()
		for i := range base {
			g.VMOVUPS(blocks[1].at(i), base[i])
		}
		g.TESTQ(n, n)
		g.JG(operand.LabelRef("raise"))
		for i := range base {
			g.VSUBPS(base[i], base[i], power[i])
			g.VADDPS(g.constantVector(math.Float32bits(1)), power[i], power[i])
		}
		g.JE(operand.LabelRef("store"))
		for i := range base {
			g.VDIVPS(base[i], power[i], base[i])
		}

		g.Label("raise")
		for i := range base {
			g.VMOVAPS(base[i], power[i])
		}
		bit := g.GP64()
		g.MOVQ(topBit, bit)
		g.Label("bit")
		g.DECQ(bit)
		g.JS(operand.LabelRef("store"))
		for i := range base {
			g.VMULPS(power[i], power[i], power[i])
		}
		g.BTQ(bit, magnitude)
		g.JCC(operand.LabelRef("bit"))
		for i := range base {
			g.VMULPS(base[i], power[i], power[i])
		}
		g.JMP(operand.LabelRef("bit"))

		g.Label("store")
		for i := range power {
			g.VMOVUPS(power[i], blocks[0].at(i))
		}
	})
	g.leave()
}
