package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpreg/gpreg/internal/vec"
)

const (
	scanRowBytes = 4 * vec.ScanWidth
	scanUnroll   = 4 // rows

	// A pass over a group takes as many probes as there are registers for their sums. It leaves enough probes for the
	// last pass to hide the latency of an addition.
	mostSums   = 12
	enoughSums = 8
)

// scanner writes Scan.
type scanner struct {
	*generator
	vectors    int          // in a row of a group
	group      reg.Register // the address of the group's first row
	probe      reg.Register // the address of the next probe
	probeBytes reg.Register
	probesLeft reg.Register

	whole, overlap, novel cursor // in the frame
}

func (g *generator) scan() {
	g.kernel("Scan", "scan", "func(scores, costs, parts, probes []float32, rows, count int, price float32)")
	local := func() cursor { return cursor{g.AllocLocal(scanRowBytes), g.vectorBytes} }
	s := scanner{
		generator: g, vectors: scanRowBytes / g.vectorBytes,
		group: g.Load(g.Param("parts").Base(), g.GP64()),
		probe: g.GP64(), probeBytes: g.Load(g.Param("rows"), g.GP64()), probesLeft: g.GP64(),
		whole: local(), overlap: local(), novel: local(),
	}
	g.SHLQ(operand.U8(2), s.probeBytes)
	part := g.GP64()
	g.XORL(part.As32(), part.As32())

	g.Label("group")
	g.CMPQ(part, g.address(g.Param("scores").Len()))
	g.JGE(operand.LabelRef("done"))
	g.Load(g.Param("probes").Base(), s.probe)
	g.Load(g.Param("count"), s.probesLeft)
	s.passes("first", 2, true)
	g.Label("more")
	g.TESTQ(s.probesLeft, s.probesLeft)
	g.JE(operand.LabelRef("score"))
	s.passes("later", (mostSums-enoughSums)/s.vectors+1, false)

	g.Label("score")
	s.score(part)
	groupBytes := g.GP64()
	g.IMUL3Q(operand.U8(vec.ScanWidth), s.probeBytes, groupBytes)
	g.ADDQ(groupBytes, s.group)
	g.ADDQ(operand.U8(vec.ScanWidth), part)
	g.JMP(operand.LabelRef("group"))
	g.Label("done")
	g.leave()
}

// passes writes a pass of each size from fewest up, and the choice among them.
func (s *scanner) passes(name string, fewest int, isFirst bool) {
	mostProbes, enoughProbes := mostSums/s.vectors, enoughSums/s.vectors
	size := s.GP64()
	s.LEAQ(operand.Mem{Base: s.probesLeft, Disp: -enoughProbes}, size)
	s.CMPQ(s.probesLeft, operand.U8(mostProbes))
	s.CMOVQLE(s.probesLeft, size)
	for probes := mostProbes; probes >= fewest; probes-- {
		label := fmt.Sprint(name, probes)
		if probes > fewest {
			s.CMPQ(size, operand.U8(probes))
			s.JL(operand.LabelRef(label + "Skipped"))
		}
		s.record(s.project(label, probes, isFirst), isFirst)
		s.SUBQ(operand.U8(probes), s.probesLeft)
		s.JMP(operand.LabelRef("more"))
		if probes > fewest {
			s.Label(label + "Skipped")
		}
	}
}

// project returns the dot products of the group's parts with the next probes,
// and moves on past those. The very first probe weighs the parts' squares.
func (s *scanner) project(label string, probes int, isFirst bool) [][]reg.VecVirtual {
	sums, columns := make([][]reg.VecVirtual, probes), make([]operand.Mem, probes)
	var pointers []reg.Register // each reaches three probes
	for k := range probes {
		sums[k] = s.zeros(s.vectors)
		if k%3 == 0 {
			pointers = append(pointers, s.GP64())
			s.MOVQ(s.probe, pointers[k/3])
			columns[k] = operand.Mem{Base: pointers[k/3]}
		} else {
			columns[k] = operand.Mem{Base: pointers[k/3], Index: s.probeBytes, Scale: uint8(k % 3)}
		}
		s.ADDQ(s.probeBytes, s.probe)
	}
	parts, rows := s.GP64(), s.Load(s.Param("rows"), s.GP64())
	s.MOVQ(s.group, parts)

	s.Label(label)
	for row := range scanUnroll {
		values := make([]reg.VecVirtual, s.vectors)
		for i := range values {
			values[i] = s.load(operand.Mem{Base: parts, Disp: row*scanRowBytes + i*s.vectorBytes})
		}
		for k, column := range columns {
			x := s.vector()
			s.VBROADCASTSS(column.Offset(4*row), x)
			for i, p := range values {
				factor := x
				if isFirst && k == 0 {
					factor = s.vector()
					s.VMULPS(x, p, factor)
				}
				s.VFMADD231PS(factor, p, sums[k][i])
			}
		}
	}
	s.ADDQ(operand.U32(scanUnroll*scanRowBytes), parts)
	for _, pointer := range pointers {
		s.ADDQ(operand.U8(4*scanUnroll), pointer)
	}
	s.SUBQ(operand.U8(scanUnroll), rows)
	s.JG(operand.LabelRef(label))
	return sums
}

// record folds the sums of a pass into whole, overlap and novel.
func (s *scanner) record(sums [][]reg.VecVirtual, isFirst bool) {
	for i := range s.vectors {
		novel, known := s.vector(), sums
		if isFirst {
			s.VMOVUPS(sums[0][i], s.whole.at(i))
			s.VMOVUPS(sums[1][i], s.overlap.at(i))
			novel, known = sums[0][i], sums[2:]
		} else {
			s.VMOVUPS(s.novel.at(i), novel)
		}
		for _, sum := range known {
			s.VFNMADD231PS(sum[i], sum[i], novel)
		}
		s.VMOVUPS(novel, s.novel.at(i))
	}
}

// score writes the scores of the group that starts at part.
func (s *scanner) score(part reg.Register) {
	constant := func(x float32) operand.Mem { return s.constantVector(math.Float32bits(x)) }
	groupOf := func(name string) cursor {
		return cursor{operand.Mem{Base: s.Load(s.Param(name).Base(), s.GP64()), Index: part, Scale: 4}, s.vectorBytes}
	}
	scores, costs, price := groupOf("scores"), groupOf("costs"), s.broadcast("price")
	one, margin := s.load(constant(1)), s.load(constant(1e-5))
	for i := range s.vectors {
		divisor := s.zeros(1)[0]
		s.VMAXPS(s.novel.at(i), divisor, divisor) // in this order a NaN is kept
		s.VFMADD231PS(s.whole.at(i), margin, divisor)
		s.VADDPS(constant(1e-30), divisor, divisor)
		explained, left := s.load(s.overlap.at(i)), s.load(constant(1.00002))
		s.VMULPS(explained, explained, explained)
		s.VDIVPS(divisor, explained, explained)
		s.VSUBPS(explained, left, left)

		isSound := s.vector()
		s.setMask(isSound, (*build.Context).VCMPPS, atLeast, constant(-0.01), left)
		s.VMAXPS(margin, left, left)
		s.choose(left, isSound, left, one)
		penalty := s.load(costs.at(i))
		s.VFMADD213PS(one, price, penalty)
		s.VMULPS(penalty, left, left)
		s.VMOVUPS(left, scores.at(i))
	}
}
