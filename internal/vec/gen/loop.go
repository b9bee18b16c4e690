package main

import (
	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// cursor is the address of one block.
type cursor struct {
	start       operand.Mem
	vectorBytes int
}

// at returns the address of the block's i'th vector.
func (c cursor) at(i int) operand.Mem { return c.start.Offset(i * c.vectorBytes) }

// eachBlock loops over the named slice parameters, and gives body a cursor for
// each. The first sets the number of rows. Any other that is shorter stays on
// its first block.
func (g *generator) eachBlock(names []string, body func(blocks []cursor)) {
	rows := g.Load(g.Param(names[0]).Len(), g.GP64())
	stride := g.GP64()
	g.MOVL(operand.U32(blockBytes), stride.As32())

	blocks := make([]cursor, len(names))
	advances := []operand.Op{stride}
	for i, name := range names {
		pointer := g.Load(g.Param(name).Base(), g.GP64())
		blocks[i] = cursor{operand.Mem{Base: pointer}, g.vectorBytes}
		if i == 0 {
			continue
		}
		advance := g.GP64()
		g.XORL(advance.As32(), advance.As32())
		g.CMPQ(g.address(g.Param(name).Len()), rows)
		g.CMOVQGE(stride, advance)
		advances = append(advances, advance)
	}
	g.loopOverBlocks(rows, blocks, advances, body)
}

// loopOverBlocks counts rows down, and moves each cursor on by its advance.
func (g *generator) loopOverBlocks(rows reg.Register, blocks []cursor, advances []operand.Op, body func(blocks []cursor)) {
	g.Label("block")
	body(blocks)
	for i, block := range blocks {
		g.ADDQ(advances[i], block.start.Base)
	}
	g.SUBQ(operand.U8(blockRows), rows)
	g.JG(operand.LabelRef("block"))
}

// broadcast returns a vector filled with the named float32 parameter.
func (g *generator) broadcast(name string) reg.VecVirtual {
	v := g.vector()
	g.VBROADCASTSS(g.address(g.Param(name)), v)
	return v
}

// address returns where a parameter or a result lies in the frame.
func (g *generator) address(c gotypes.Component) operand.Mem { return must(c.Resolve()).Addr }
