package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// accumulator returns a block of zeros: one running sum for each vector, so
// that no addition waits for its neighbour.
func (g *generator) accumulator() []reg.VecVirtual { return g.zeros(g.vectorsPerBlock()) }

// zeros returns count new registers, cleared.
func (g *generator) zeros(count int) []reg.VecVirtual {
	vectors := make([]reg.VecVirtual, count)
	for i := range vectors {
		vectors[i] = g.vector()
		g.VXORPS(vectors[i], vectors[i], vectors[i])
	}
	return vectors
}

// addVectors adds the second half of sums to the first, until one is left.
func (g *generator) addVectors(sums []reg.VecVirtual) reg.VecVirtual {
	for half := len(sums) / 2; half > 0; half /= 2 {
		for i := range half {
			g.VADDPS(sums[half+i], sums[i], sums[i])
		}
	}
	return sums[0]
}

// addHalves returns the sum of an octet's halves.
func (g *generator) addHalves(octet reg.VecVirtual) reg.VecVirtual {
	sum := g.XMM()
	g.VEXTRACTF128(operand.U8(1), octet, sum)
	g.VADDPS(sum, octet.AsX(), sum)
	return sum
}

// total adds up an accumulator, into the first element of a register. It halves
// the block again and again, which is the same order at any width.
func (g *generator) total(sums []reg.VecVirtual) reg.Register {
	octet := g.addVectors(g.splitOctets(g.addVectors(sums)))
	sum, upper := g.addHalves(octet), g.XMM()
	g.VMOVHLPS(sum, sum, upper)
	g.VADDPS(upper, sum, sum)
	g.VMOVSHDUP(sum, upper)
	g.VADDSS(upper, sum, sum)
	return sum
}

// leaveWith ends a kernel that returns the totals of the accumulators.
func (g *generator) leaveWith(accumulators ...[]reg.VecVirtual) {
	for i, sums := range accumulators {
		g.VMOVSS(g.total(sums), g.address(g.ReturnIndex(i)))
	}
	g.leave()
}

func (g *generator) squaredError() {
	g.kernel("SquaredError", "squaredError", "func(f, y, w []float32) float32")
	sum := g.accumulator()
	g.eachBlock([]string{"f", "y", "w"}, func(blocks []cursor) {
		f, y, w := blocks[0], blocks[1], blocks[2]
		for i := range sum {
			residual, weighted := g.load(f.at(i)), g.vector()
			g.VSUBPS(y.at(i), residual, residual)
			g.VMULPS(w.at(i), residual, weighted)
			g.VFMADD231PS(weighted, residual, sum[i])
		}
	})
	g.leaveWith(sum)
}

func (g *generator) moments() {
	g.kernel("Moments", "moments", "func(f, y, w []float32, shift float32) (sum, squares, cross float32)")
	shift := g.broadcast("shift")
	sum, squares, cross := g.accumulator(), g.accumulator(), g.accumulator()
	g.eachBlock([]string{"f", "y", "w"}, func(blocks []cursor) {
		f, y, w := blocks[0], blocks[1], blocks[2]
		for i := range sum {
			d, weighted := g.load(f.at(i)), g.vector()
			g.VSUBPS(shift, d, d)
			g.VMULPS(w.at(i), d, weighted)
			g.VADDPS(weighted, sum[i], sum[i])
			g.VFMADD231PS(d, weighted, squares[i])
			g.VFMADD231PS(y.at(i), weighted, cross[i])
		}
	})
	g.leaveWith(sum, squares, cross)
}
