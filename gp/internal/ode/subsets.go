package ode

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/internal/run"
)

// regression is a linear least-squares problem whose errors are independent and of one size.
type regression struct {
	columns blas64.General
	target  []float64
	freedom float64

	squares, products []float64   // of each column with itself, and with the target
	gram              [][]float64 // the products of a column with all, once it has been chosen
}

// newRegression projects some nuisance columns out of the target and the columns, which it overwrites.
func newRegression(columns []float64, target []float64, nuisance [][]float64) *regression {
	const dependent = 1e-7
	rows := len(target)
	width := len(columns) / rows
	r := &regression{columns: blas64.General{Rows: rows, Cols: width, Stride: width, Data: columns}, target: target}
	r.freedom, r.squares, r.gram = float64(rows), make([]float64, width), make([][]float64, width)
	before := r.columnSquares()
	var basis [][]float64
	for _, q := range nuisance {
		size := floats.Norm(q, 2)
		for _, earlier := range basis {
			floats.AddScaled(q, -floats.Dot(q, earlier), earlier)
		}
		if left := floats.Norm(q, 2); left > dependent*size {
			floats.Scale(1/left, q)
			floats.AddScaled(target, -floats.Dot(target, q), q)
			blas64.Ger(-1, vector(q), vector(r.times(q)), r.columns)
			basis, r.freedom = append(basis, q), r.freedom-1
		}
	}
	r.squares, r.products = r.columnSquares(), r.times(target)
	for j, square := range r.squares {
		if !(square > dependent*dependent*before[j] && square < math.Inf(1)) {
			r.squares[j] = math.NaN()
		}
	}
	return r
}

func vector(x []float64) blas64.Vector { return blas64.Vector{N: len(x), Inc: 1, Data: x} }

func (r *regression) columnSquares() []float64 {
	squares := make([]float64, r.columns.Cols)
	for row := range slices.Chunk(r.columns.Data, len(squares)) {
		for j, x := range row {
			squares[j] += x * x
		}
	}
	return squares
}

// times returns the product of each column with x.
func (r *regression) times(x []float64) []float64 {
	products := make([]float64, r.columns.Cols)
	blas64.Gemv(blas.Trans, 1, r.columns, vector(x), 0, vector(products))
	return products
}

func (r *regression) gramOf(j int) []float64 {
	if r.gram[j] == nil {
		column := make([]float64, r.columns.Rows)
		for i := range column {
			column[i] = r.columns.Data[i*r.columns.Stride+j]
		}
		r.gram[j] = r.times(column)
	}
	return r.gram[j]
}

// subset is some columns of a regression.
type subset struct {
	members      []int
	coefficients []float64 // set once it has been expanded
	length       float64
	isExpanded   bool
}

// beam finds the best subsets of each size by a floating beam search: it adds and removes one column at a time.
type beam struct {
	*regression
	prices []float64
	width  int
	total  float64
	bySize [][]*subset // the shortest first
	seen   map[uint64]bool
	rows   [][]float64 // scratch for the Cholesky factor
}

// bestSubsets returns the best few subsets of each size. It expands every start, however poor.
func (r *regression) bestSubsets(prices []float64, starts [][]int, mostMembers, width int) [][]*subset {
	const passes = 3
	b := &beam{regression: r, prices: prices, width: width, total: floats.Dot(r.target, r.target), seen: map[uint64]bool{}}
	b.bySize = make([][]*subset, mostMembers+1)
	for range mostMembers + 2 {
		b.rows = append(b.rows, make([]float64, len(prices)))
	}
	for _, members := range starts {
		if s := (&subset{members: members}); len(members) <= mostMembers && b.expand(s) {
			b.keep(s)
		}
	}
	for range passes {
		least := math.Inf(1)
		for size := range b.bySize {
			for _, s := range slices.Clone(b.bySize[size]) {
				if !s.isExpanded {
					b.expand(s)
				}
			}
			// Two sizes without a gain leave little hope of one.
			if size >= 2 && len(b.bySize[size-2]) > 0 {
				least = min(least, b.bySize[size-2][0].length)
			}
			isWorse := func(size int) bool { return len(b.bySize[size]) == 0 || b.bySize[size][0].length > least }
			if size >= 3 && isWorse(size-1) && isWorse(size) {
				break
			}
		}
	}
	for size, all := range b.bySize {
		b.bySize[size] = slices.DeleteFunc(all, func(s *subset) bool { return s.coefficients == nil })
	}
	return b.bySize
}

func (b *beam) length(squares, price float64) float64 {
	const rounding = 1e-13
	return b.freedom/2*math.Log(max(squares, rounding*b.total)) + price
}

// bar returns the length that a subset of some size must beat.
func (b *beam) bar(size int) float64 {
	if len(b.bySize[size]) < b.width {
		return math.Inf(1)
	}
	return b.bySize[size][b.width-1].length
}

func (b *beam) keep(s *subset) {
	var key uint64
	for _, j := range s.members {
		key += run.Mix(uint64(j) + 1)
	}
	if size := len(s.members); !b.seen[key] && s.length < b.bar(size) {
		at, _ := slices.BinarySearchFunc(b.bySize[size], s, func(a, b *subset) int { return cmp.Compare(a.length, b.length) })
		b.bySize[size] = slices.Insert(b.bySize[size], at, s)
		b.bySize[size], b.seen[key] = b.bySize[size][:min(len(b.bySize[size]), b.width)], true
	}
}

// expand fits a subset, and offers its neighbours. It reports false if the columns are dependent.
func (b *beam) expand(s *subset) bool {
	const dependent = 1e-11
	s.isExpanded = true
	n := len(s.members)
	squares, products := b.rows[len(b.rows)-1], b.rows[len(b.rows)-2]
	copy(squares, b.squares)
	copy(products, b.products)
	left, price, projections := b.total, 0.0, make([]float64, n)
	for i, j := range s.members {
		if !(squares[j] > dependent*b.squares[j]) {
			return false
		}
		row, size := b.rows[i], math.Sqrt(squares[j])
		copy(row, b.gramOf(j))
		for _, earlier := range b.rows[:i] {
			floats.AddScaled(row, -earlier[j], earlier)
		}
		projections[i] = products[j] / size
		left, price = left-projections[i]*projections[i], price+b.prices[j]
		for c, x := range row {
			x /= size
			row[c], squares[c], products[c] = x, squares[c]-x*x, products[c]-x*projections[i]
		}
	}
	s.length = b.length(left, price)

	if n+1 < len(b.bySize) {
		// A logarithm for each column would take most of the time, so the cheapest price sets a first bar.
		bar := math.Exp(2 * (b.bar(n+1) - price - slices.Min(b.prices)) / b.freedom)
		for j, square := range squares {
			if after := left - products[j]*products[j]/square; square > dependent*b.squares[j] && after < bar {
				if length := b.length(after, price+b.prices[j]); length < b.bar(n+1) && !slices.Contains(s.members, j) {
					b.keep(&subset{members: append(s.members[:n:n], j), length: length})
				}
			}
		}
	}
	s.coefficients = make([]float64, n)
	inverse := make([]float64, n) // one row of the factor's inverse
	for i, j := range s.members {
		clear(inverse)
		for c := i; c < n; c++ {
			if c == i {
				inverse[c] = 1
			}
			for e := i; e < c; e++ {
				inverse[c] -= inverse[e] * b.rows[e][s.members[c]]
			}
			inverse[c] /= b.rows[c][s.members[c]]
		}
		s.coefficients[i] = floats.Dot(inverse, projections)
		length := b.length(left+s.coefficients[i]*s.coefficients[i]/floats.Dot(inverse, inverse), price-b.prices[j])
		if length < b.bar(n-1) {
			b.keep(&subset{members: slices.Delete(slices.Clone(s.members), i, i+1), length: length})
		}
	}
	return true
}
