package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A tile of the Gram matrix. Its eight sums keep two multipliers busy on six
// loads, and little of it falls outside the triangle.
const (
	tileHeight = 2
	tileWidth  = 4
)

// gram walks down each strip of tileWidth entries, from the diagonal.
func (g *generator) gram() {
	g.kernel("Gram", "gram", "func(sums []float64, stride int, operands []Operand[float32], columns []uint32, rows int)")
	stride := g.address(g.Param("stride"))
	operands := g.Load(g.Param("operands").Base(), g.GP64())
	columns := g.Load(g.Param("columns").Base(), g.GP64())
	last := g.Load(g.Param("columns").Len(), g.GP64())
	g.DECQ(last)
	g.JS(operand.LabelRef("done"))

	// A tile that overhangs the matrix repeats the last column.
	valuesFrom := func(first reg.Register, count int) []reg.Register {
		pointers := make([]reg.Register, count)
		for k := range pointers {
			position := first
			if k > 0 {
				position = g.GP64()
				g.LEAQ(operand.Mem{Base: first, Disp: k}, position)
				g.CMPQ(position, last)
				g.CMOVQGT(last, position)
			}
			pointers[k] = g.operandValues(operands, operand.Mem{Base: columns, Index: position, Scale: 4})
		}
		return pointers
	}

	i, j, entry := g.GP64(), g.GP64(), g.GP64()
	g.XORL(j.As32(), j.As32())
	g.Label("strip")
	across := valuesFrom(j, tileWidth)
	g.MOVQ(j, i)
	g.MOVQ(j, entry)
	g.IMULQ(stride, entry)
	g.ADDQ(j, entry)

	g.Label("tile")
	products := g.tileProducts(valuesFrom(i, tileHeight), across)
	sums := g.Load(g.Param("sums").Base(), g.GP64())
	for _, line := range products {
		address, wide := operand.Mem{Base: sums, Index: entry, Scale: 8}, g.YMM()
		g.VCVTPS2PD(g.fourTotals(line), wide)
		g.VADDPD(address, wide, wide)
		g.VMOVUPD(wide, address)
		g.ADDQ(stride, entry)
	}
	g.ADDQ(operand.U8(tileHeight), i)
	g.CMPQ(i, last)
	g.JLE(operand.LabelRef("tile"))

	g.ADDQ(operand.U8(tileWidth), j)
	g.CMPQ(j, last)
	g.JLE(operand.LabelRef("strip"))
	g.Label("done")
	g.leave()
}

// tileProducts returns, for each pair of columns, a vector of partial sums of
// their dot product.
func (g *generator) tileProducts(down, across []reg.Register) [][]reg.VecVirtual {
	products := make([][]reg.VecVirtual, len(down))
	for i := range products {
		products[i] = g.zeros(len(across))
	}
	row := g.GP64()
	g.XORL(row.As32(), row.As32())
	load := func(column reg.Register, vector int) reg.VecVirtual {
		x := g.vector()
		g.VMOVUPS(operand.Mem{Base: column, Index: row, Scale: 4, Disp: vector * g.vectorBytes}, x)
		return x
	}

	g.Label("block")
	for vector := range g.vectorsPerBlock() {
		var xs []reg.VecVirtual
		for _, column := range down {
			xs = append(xs, load(column, vector))
		}
		for j, column := range across {
			y := load(column, vector)
			for i, x := range xs {
				g.VFMADD231PS(x, y, products[i][j])
			}
		}
	}
	g.ADDQ(operand.U8(blockRows), row)
	g.CMPQ(row, g.address(g.Param("rows")))
	g.JL(operand.LabelRef("block"))
	return products
}

// fourTotals returns the sums of the elements of four vectors, side by side. It
// transposes as it adds, which is cheaper than VHADDPS.
func (g *generator) fourTotals(x []reg.VecVirtual) reg.VecVirtual {
	// fold adds two selections, each of two elements from a and two from b.
	fold := func(a, b reg.VecVirtual, first, second operand.U8) reg.VecVirtual {
		sum, other := g.vector(), g.vector()
		g.VSHUFPS(first, b, a, sum)
		g.VSHUFPS(second, b, a, other)
		g.VADDPS(other, sum, sum)
		return sum
	}
	const low, high, even, odd = 0b01_00_01_00, 0b11_10_11_10, 0b10_00_10_00, 0b11_01_11_01
	return g.addLanes(g.Context, fold(fold(x[0], x[1], low, high), fold(x[2], x[3], low, high), even, odd))
}
