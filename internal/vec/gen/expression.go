package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

// value is a node of an expression over one block: an input, a constant, or an
// instruction applied to other values. A node used twice is computed once.
type value struct {
	args       []*value
	forms      []form // the ways to encode the instruction; none for a leaf
	isConstant bool
	bits       uint32
}

// form is one encoding of an instruction.
type form struct {
	memory     int // the argument that may stay in memory, or none
	overwrites int // the argument whose register takes the result, or none
	emit       emitter
}

type emitter func(g *generator, dst operand.Op, args []operand.Op)

const none = -1

func bits(b uint32) *value { return &value{isConstant: true, bits: b} }

func number(x float64) *value { return bits(math.Float32bits(float32(x))) }

// instruction is a method of avo's, which takes its operands in Go's order:
// the sources backwards, then the destination.
type instruction func(c *build.Context, operands ...operand.Op)

// node returns an instruction with one form, in which the argument with the index memory may stay in memory.
func node(memory int, emit emitter, args ...*value) *value {
	return &value{args: args, forms: []form{{memory, none, emit}}}
}

func unary(op instruction, x *value) *value {
	return node(0, func(g *generator, dst operand.Op, args []operand.Op) { op(g.Context, args[0], dst) }, x)
}

func binary(op instruction, x, y *value) *value {
	return node(1, func(g *generator, dst operand.Op, args []operand.Op) { op(g.Context, args[1], args[0], dst) }, x, y)
}

func commutative(op instruction, x, y *value) *value {
	v := binary(op, x, y)
	emit := func(g *generator, dst operand.Op, args []operand.Op) { op(g.Context, args[0], args[1], dst) }
	v.forms = append(v.forms, form{0, none, emit})
	return v
}

func add(x, y *value) *value      { return commutative((*build.Context).VADDPS, x, y) }
func sub(x, y *value) *value      { return binary((*build.Context).VSUBPS, x, y) }
func mul(x, y *value) *value      { return commutative((*build.Context).VMULPS, x, y) }
func quotient(x, y *value) *value { return binary((*build.Context).VDIVPS, x, y) }
func sqrt(x *value) *value        { return unary((*build.Context).VSQRTPS, x) }

// lesser and greater return y if either argument is NaN.
func lesser(x, y *value) *value  { return binary((*build.Context).VMINPS, x, y) }
func greater(x, y *value) *value { return binary((*build.Context).VMAXPS, x, y) }

func and(x, y *value) *value { return commutative((*build.Context).VANDPS, x, y) }
func or(x, y *value) *value  { return commutative((*build.Context).VORPS, x, y) }
func xor(x, y *value) *value { return commutative((*build.Context).VXORPS, x, y) }

func addInteger(x, y *value) *value  { return commutative((*build.Context).VPADDD, x, y) }
func subInteger(x, y *value) *value  { return binary((*build.Context).VPSUBD, x, y) }
func minSigned(x, y *value) *value   { return commutative((*build.Context).VPMINSD, x, y) }
func minUnsigned(x, y *value) *value { return commutative((*build.Context).VPMINUD, x, y) }
func toFloat(x *value) *value        { return unary((*build.Context).VCVTDQ2PS, x) }
func toInteger(x *value) *value      { return unary((*build.Context).VCVTTPS2DQ, x) }

func shiftLeft(x *value, count operand.U8) *value {
	return node(none, func(g *generator, dst operand.Op, args []operand.Op) { g.VPSLLD(count, args[0], dst) }, x)
}

func floor(x *value) *value {
	return node(0, func(g *generator, dst operand.Op, args []operand.Op) { g.floor(dst, args[0]) }, x)
}

// Predicates for compare. Only unequal holds for a NaN.
const (
	below   operand.U8 = 0x11
	atLeast operand.U8 = 0x1d
	above   operand.U8 = 0x1e
	unequal operand.U8 = 0x04
)

// compare returns a mask.
func compare(x *value, predicate operand.U8, y *value) *value {
	return node(1, func(g *generator, dst operand.Op, args []operand.Op) {
		g.setMask(dst, (*build.Context).VCMPPS, predicate, args[1], args[0])
	}, x, y)
}

// greaterInteger returns a mask, comparing with sign.
func greaterInteger(x, y *value) *value {
	return node(1, func(g *generator, dst operand.Op, args []operand.Op) {
		g.setMask(dst, (*build.Context).VPCMPGTD, args[1], args[0])
	}, x, y)
}

// choose returns yes where the sign bit of mask is set, and no elsewhere.
func choose(mask, yes, no *value) *value {
	emit := func(g *generator, dst operand.Op, args []operand.Op) { g.choose(dst, args[1], args[2], args[0]) }
	// The mask comes after no, which is usually the long computation, so that
	// it does not occupy registers meanwhile.
	return node(2, emit, no, mask, yes)
}

// fma returns x*y + z, rounded once.
func fma(x, y, z *value) *value {
	return fused((*build.Context).VFMADD132PS, (*build.Context).VFMADD213PS, (*build.Context).VFMADD231PS, x, y, z)
}

// fms returns x*y - z, rounded once.
func fms(x, y, z *value) *value {
	return fused((*build.Context).VFMSUB132PS, (*build.Context).VFMSUB213PS, (*build.Context).VFMSUB231PS, x, y, z)
}

func fused(op132, op213, op231 instruction, x, y, z *value) *value {
	encode := func(op instruction, memory, register, overwrites int) form {
		return form{memory, overwrites, func(g *generator, dst operand.Op, args []operand.Op) {
			op(g.Context, args[memory], args[register], dst)
		}}
	}
	return &value{args: []*value{x, y, z}, forms: []form{
		encode(op213, 2, 1, 0),
		encode(op213, 2, 0, 1),
		encode(op132, 1, 2, 0),
		encode(op132, 0, 2, 1),
		encode(op231, 1, 0, 2),
		encode(op231, 0, 1, 2),
	}}
}

const signBit = 1 << 31

func neg(x *value) *value    { return xor(x, bits(signBit)) }
func abs(x *value) *value    { return and(x, bits(signBit-1)) }
func signOf(x *value) *value { return and(x, bits(signBit)) }

// taint is zero, or NaN where x is not finite. Adding it to a result keeps a
// failure from being hidden.
func taint(x *value) *value { return sub(x, x) }

// clamp limits x to [low, high], which must straddle zero. It works on the
// bits, leaving the multipliers free, and turns NaN into a limit.
func clamp(x *value, low, high float64) *value {
	return minUnsigned(minSigned(x, number(high)), number(low))
}

// polynomial returns c[0] + c[1]*x + c[2]*x^2 + ...
func polynomial(x *value, c []float64) *value {
	sum := number(c[len(c)-1])
	for i := len(c) - 2; i >= 0; i-- {
		sum = fma(sum, x, number(c[i]))
	}
	return sum
}

// oddPolynomial returns x + c[0]*x^3 + c[1]*x^5 + ...
func oddPolynomial(x *value, c []float64) *value {
	square := mul(x, x)
	return fma(polynomial(square, c), mul(square, x), x)
}
