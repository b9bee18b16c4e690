package shooting

// This file has the filter's inner loops written out for up to four states, where looping costs more than the sums.

const mostSmall = 4

// size is a type whose length is the number of states. Each gets its own code, without the branches on that length.
type size interface {
	[1]struct{} | [2]struct{} | [3]struct{} | [4]struct{}
}

// smallLoops has the loops for each number of states, from 1.
var smallLoops = [mostSmall]loops{
	loopsOf[[1]struct{}](), loopsOf[[2]struct{}](), loopsOf[[3]struct{}](), loopsOf[[4]struct{}](),
}

func loopsOf[S size]() loops { return loops{sandwichSmall[S], correctSmall[S], advanceSmall[S]} }

// vector is a struct, which unlike an array can stay in registers. Only its first n entries count.
type vector struct{ a, b, c, d float64 }

func load(n int, from []float64, at, stride int) (v vector) {
	v.a = from[at]
	if n > 1 {
		v.b = from[at+stride]
	}
	if n > 2 {
		v.c = from[at+2*stride]
	}
	if n > 3 {
		v.d = from[at+3*stride]
	}
	return v
}

func (v vector) store(n int, to []float64) {
	to[0] = v.a
	if n > 1 {
		to[1] = v.b
	}
	if n > 2 {
		to[2] = v.c
	}
	if n > 3 {
		to[3] = v.d
	}
}

func (v vector) dot(n int, w vector) float64 {
	sum := v.a * w.a
	if n > 1 {
		sum += v.b * w.b
	}
	if n > 2 {
		sum += v.c * w.c
	}
	if n > 3 {
		sum += v.d * w.d
	}
	return sum
}

func sandwichSmall[S size](p, a, _ []float64, _, rowStride, columnStride int) {
	n := len(*new(S))
	p = p[:n*n]
	// A row beyond the last stands for the last, and is not used.
	p0, p1, p2, p3 := load(n, p, 0, 1), load(n, p, min(1, n-1)*n, 1), load(n, p, min(2, n-1)*n, 1), load(n, p, (n-1)*n, 1)
	var rows [mostSmall]vector
	for i := range n {
		row := load(n, a, i*rowStride, columnStride)
		half := vector{row.dot(n, p0), row.dot(n, p1), row.dot(n, p2), row.dot(n, p3)}
		rows[i] = row
		for j := range i + 1 {
			sum := rows[j].dot(n, half)
			p[i*n+j], p[j*n+i] = sum, sum
		}
	}
}

// correctSmall and advanceSmall keep the offsets of each column together.
func correctSmall[S size](offsets, gains, innovations []float64, k int, precision, residual float64) {
	n := len(*new(S))
	g := load(n, gains, 0, 1)
	for j := range innovations {
		own := offsets[j*n : j*n+n : j*n+n]
		x, e := load(n, own, 0, 1), -own[k]
		if j == len(innovations)-1 {
			e += residual
		}
		innovations[j] = e * precision
		vector{x.a + g.a*e, x.b + g.b*e, x.c + g.c*e, x.d + g.d*e}.store(n, own)
	}
}

func advanceSmall[S size](offsets, a, forcing, _ []float64, _, width int) {
	n := len(*new(S))
	a = a[:n*n]
	a0, a1, a2, a3 := load(n, a, 0, 1), load(n, a, min(1, n-1)*n, 1), load(n, a, min(2, n-1)*n, 1), load(n, a, (n-1)*n, 1)
	for j := range width {
		own := offsets[j*n : j*n+n : j*n+n]
		x, f := load(n, own, 0, 1), load(n, forcing, j, width)
		vector{f.a + a0.dot(n, x), f.b + a1.dot(n, x), f.c + a2.dot(n, x), f.d + a3.dot(n, x)}.store(n, own)
	}
}
