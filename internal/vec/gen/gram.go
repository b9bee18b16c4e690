package main

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These are the sides of a tile of the Gram matrix, in vectors. Its eight vectors keep two multipliers busy, and little
// of it falls outside the triangle. An entry's partial sums are one octet at any width, so a wider vector serves more
// lines of the matrix.
const (
	tileHeight = 2
	tileWidth  = 4
)

// gram walks down each strip of tileWidth entries, from the diagonal.
func (g *generator) gram() {
	g.kernel("Gram", "gram", "func(sums []float64, stride int, operands []Operand[float32], columns []uint32, rows int)")
	stride := g.address(g.Param("stride"))
	lines := tileHeight * g.octetsPerVector()
	last := g.Load(g.Param("columns").Len(), g.GP64())
	g.DECQ(last)
	g.JS(operand.LabelRef("done"))

	// A tile that overhangs the matrix repeats the last column.
	valuesFrom := func(first reg.Register, count int) []reg.Register {
		operands := g.Load(g.Param("operands").Base(), g.GP64())
		columns := g.Load(g.Param("columns").Base(), g.GP64())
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
	products := g.tileProducts(valuesFrom(i, lines), across)
	sums := g.Load(g.Param("sums").Base(), g.GP64())
	for _, vectors := range products {
		for _, line := range g.splitOctets(g.foldFour(vectors)) {
			address, wide := operand.Mem{Base: sums, Index: entry, Scale: 8}, g.YMM()
			g.VCVTPS2PD(g.addHalves(line), wide)
			g.VADDPD(address, wide, wide)
			g.VMOVUPD(wide, address)
			g.ADDQ(stride, entry)
		}
	}
	g.ADDQ(operand.U8(lines), i)
	g.CMPQ(i, last)
	g.JLE(operand.LabelRef("tile"))

	g.ADDQ(operand.U8(tileWidth), j)
	g.CMPQ(j, last)
	g.JLE(operand.LabelRef("strip"))
	g.Label("done")
	g.leave()
}

// tileProducts returns, for each pair of columns, an octet of partial sums of
// their dot product.
func (g *generator) tileProducts(down, across []reg.Register) [][]reg.VecVirtual {
	products := make([][]reg.VecVirtual, tileHeight)
	for i := range products {
		products[i] = g.zeros(len(across))
	}
	row := g.GP64()
	g.XORL(row.As32(), row.As32())

	g.Label("block")
	for offset := 0; offset < blockBytes; offset += octetBytes {
		octetOf := func(column reg.Register) operand.Mem {
			return operand.Mem{Base: column, Index: row, Scale: 4, Disp: offset}
		}
		var xs []reg.VecVirtual
		for columns := range slices.Chunk(down, g.octetsPerVector()) {
			var octets []operand.Mem
			for _, column := range columns {
				octets = append(octets, octetOf(column))
			}
			xs = append(xs, g.loadOctets(octets...))
		}
		for j, column := range across {
			y := g.loadOctets(octetOf(column))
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

// foldFour sums each run of four elements in four vectors, and puts the sums side
// by side. It transposes as it adds, which is cheaper than VHADDPS.
func (g *generator) foldFour(x []reg.VecVirtual) reg.VecVirtual {
	// fold adds two selections, each of two elements from a and two from b.
	fold := func(a, b reg.VecVirtual, first, second operand.U8) reg.VecVirtual {
		sum, other := g.vector(), g.vector()
		g.VSHUFPS(first, b, a, sum)
		g.VSHUFPS(second, b, a, other)
		g.VADDPS(other, sum, sum)
		return sum
	}
	const low, high, even, odd = 0b01_00_01_00, 0b11_10_11_10, 0b10_00_10_00, 0b11_01_11_01
	return fold(fold(x[0], x[1], low, high), fold(x[2], x[3], low, high), even, odd)
}
