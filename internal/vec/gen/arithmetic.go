package main

import (
	"math"
	"strings"

	"github.com/mmcloughlin/avo/operand"

	"github.com/gpreg/gpreg/internal/vec"
)

// operators are the four from which the fused kernels are made.
var operators = []struct {
	op    vec.Op
	name  string
	apply func(x, y *value) *value
}{{vec.Add, "Add", add}, {vec.Sub, "Sub", sub}, {vec.Mul, "Mul", mul}, {vec.Div, "Div", div}}

// div adds 0*y, so that an infinite divisor is not hidden.
func div(x, y *value) *value { return fma(number(0), y, quotient(x, y)) }

func minimum(x, y *value) *value { return fma(taint(x), y, lesser(x, y)) }
func maximum(x, y *value) *value { return fma(taint(x), y, greater(x, y)) }

func unitStep(x *value) *value {
	return fma(number(0), x, and(compare(x, atLeast, number(0)), number(1)))
}

func sign(x *value) *value { return withSignOf(and(compare(x, unequal, number(0)), number(1)), x) }

func (g *generator) unaryKernel(op vec.Op, name string, f func(x *value) *value) {
	g.rowwise(op, name, 1, func(x []*value) *value { return f(x[0]) })
}

func (g *generator) binaryKernel(op vec.Op, name string, f func(x, y *value) *value) {
	g.rowwise(op, name, 2, func(x []*value) *value { return f(x[0], x[1]) })
}

// rowwiseKernels lists every kernel that is an expression of its sources.
func (g *generator) rowwiseKernels() {
	g.unaryKernel(vec.Copy, "copy", func(x *value) *value { return x })
	g.unaryKernel(vec.Neg, "neg", neg)
	g.unaryKernel(vec.Abs, "abs", abs)
	g.unaryKernel(vec.Floor, "floor", floor)
	g.unaryKernel(vec.UnitStep, "unitStep", unitStep)
	g.unaryKernel(vec.Sqrt, "sqrt", sqrt)
	g.unaryKernel(vec.Sign, "sign", sign)
	g.binaryKernel(vec.Min, "min", minimum)
	g.binaryKernel(vec.Max, "max", maximum)
	for _, plain := range operators {
		g.binaryKernel(plain.op, strings.ToLower(plain.name), plain.apply)
	}
	g.fusedKernels()

	g.unaryKernel(vec.Sin, "sin", sin)
	g.unaryKernel(vec.Cos, "cos", cos)
	g.unaryKernel(vec.Tan, "tan", tan)
	g.unaryKernel(vec.Asin, "asin", asin)
	g.unaryKernel(vec.Acos, "acos", acos)
	g.unaryKernel(vec.Atan, "atan", atan)

	g.unaryKernel(vec.Exp, "exp", exp)
	g.unaryKernel(vec.Log, "log", func(x *value) *value { return or(logarithm(x, 1), outsideLogDomain(x)) })
	g.unaryKernel(vec.Log10, "log10", func(x *value) *value { return or(logarithm(x, math.Log10E), outsideLogDomain(x)) })
	g.binaryKernel(vec.Pow, "pow", pow)
	g.unaryKernel(vec.Sinh, "sinh", sinh)
	g.unaryKernel(vec.Cosh, "cosh", cosh)
	g.unaryKernel(vec.Tanh, "tanh", tanh)
	g.unaryKernel(vec.Erf, "erf", erf)
}

func (g *generator) fusedKernels() {
	for _, first := range operators {
		for _, second := range operators {
			name := first.name + second.name
			g.rowwise(vec.Left(first.op, second.op), "left"+name, 3, func(x []*value) *value {
				return second.apply(first.apply(x[0], x[1]), x[2])
			})
			g.rowwise(vec.Right(first.op, second.op), "right"+name, 3, func(x []*value) *value {
				return second.apply(x[0], first.apply(x[1], x[2]))
			})
			for _, outer := range operators {
				g.rowwise(vec.Both(first.op, second.op, outer.op), "both"+name+outer.name, 4, func(x []*value) *value {
					return outer.apply(first.apply(x[0], x[1]), second.apply(x[2], x[3]))
				})
			}
		}
	}
}

func (g *generator) spread() {
	g.kernel("Spread", "spread", "func(blocks []float32, values []float64)")
	block := cursor{operand.Mem{Base: g.Load(g.Param("blocks").Base(), g.GP64())}, g.vectorBytes}
	source := g.Load(g.Param("values").Base(), g.GP64())
	count := g.Load(g.Param("values").Len(), g.GP64())
	g.TESTQ(count, count)
	g.JE(operand.LabelRef("done"))

	g.Label("value")
	filler := g.vector()
	g.VMOVSD(operand.Mem{Base: source}, filler.AsX())
	g.VCVTSD2SS(filler.AsX(), filler.AsX(), filler.AsX())
	g.VBROADCASTSS(filler.AsX(), filler)
	for i := range g.vectorsPerBlock() {
		g.VMOVUPS(filler, block.at(i))
	}
	g.ADDQ(operand.U8(8), source)
	g.ADDQ(operand.U32(blockBytes), block.start.Base)
	g.DECQ(count)
	g.JNE(operand.LabelRef("value"))
	g.Label("done")
	g.leave()
}

// powInt reads the bits of |n| from the top: square, and multiply by the base
// if the bit is set. For a negative n the base is the reciprocal, so that no
// intermediate value leaves the range unless the result does.
func (g *generator) powInt() {
	nextKernel := g.beginStep(vec.PowInt, "powInt")
	n, magnitude, topBit := g.GP64(), g.GP64(), g.GP64()
	g.MOVWQSX(stepField("N"), n)
	g.MOVQ(n, magnitude)
	g.NEGQ(magnitude)
	g.CMOVQLT(n, magnitude)
	g.BSRQ(magnitude, topBit)

	g.eachStepBlock(1, func(blocks []cursor) {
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
	g.endStep(nextKernel)
}
