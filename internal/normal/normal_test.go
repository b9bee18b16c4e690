package normal_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/gpreg/gpreg/internal/normal"
)

func randomMatrix(rng *rand.Rand, rows, columns int) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, m)
	return m
}

// equations returns J'J and J'y.
func equations(j, y *mat.Dense) (a *normal.Matrix, b *normal.Vector) {
	a, b = new(normal.Matrix), new(normal.Vector)
	_, n := j.Dims()
	for row := range n {
		for column := range row + 1 {
			a.Row(row)[column] = mat.Dot(j.ColView(row), j.ColView(column))
		}
		b[row] = mat.Dot(j.ColView(row), y.ColView(0))
	}
	return a, b
}

func TestSolveAndInvertAgreeWithGonum(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for n := 1; n <= normal.Stride; n++ {
		for _, ridge := range []float64{0, 0.3} {
			a, b := equations(randomMatrix(rng, 3*n, n), randomMatrix(rng, 3*n, 1))
			var damped, wantInverse, want mat.Dense
			damped.Apply(func(i, j int, _ float64) float64 {
				if i == j {
					return a.At(i, j) * (1 + ridge)
				}
				return a.At(i, j)
			}, mat.NewDense(n, n, nil))
			if err := wantInverse.Inverse(&damped); err != nil {
				t.Fatal(err)
			}
			want.Mul(&wantInverse, mat.NewVecDense(n, b[:n]))

			var unpacked, factor, inverse normal.Matrix
			unpacked.Unpack(a.Pack(nil, n), n)
			factor.Factor(&unpacked, 0, n/2, ridge, 1e-12)
			factor.Factor(&unpacked, n/2, n, ridge, 1e-12)
			factor.Solve(b, n)
			factor.Invert(&inverse, n)
			if !mat.EqualApprox(mat.NewVecDense(n, b[:n]), &want, 1e-10) {
				t.Errorf("%d unknowns, ridge %g: solved to %v, want %v", n, ridge, b[:n], want.RawMatrix().Data)
			}
			if !mat.EqualApprox(mat.NewDense(normal.Stride, normal.Stride, inverse[:]).Slice(0, n, 0, n), &wantInverse, 1e-10) {
				t.Errorf("%d unknowns, ridge %g: the inverse differs", n, ridge)
			}
		}
	}
}

func TestUselessColumnSolvesToZeroAndSparesTheOthers(t *testing.T) {
	const rows = 20
	rng := rand.New(rand.NewPCG(2, 2))
	independent, y := randomMatrix(rng, rows, 3), randomMatrix(rng, rows, 1)
	var want mat.Dense
	if err := want.Solve(independent, y); err != nil {
		t.Fatal(err)
	}
	for name, useless := range map[string]func(first, second float64) float64{
		"repeated":    func(first, _ float64) float64 { return first },
		"combined":    func(first, second float64) float64 { return 1e6*first - 3e5*second },
		"zero":        func(_, _ float64) float64 { return 0 },
		"overflowing": func(first, second float64) float64 { return 1e200 * first * second },
	} {
		j := mat.NewDense(rows, 4, nil)
		for i := range rows {
			x := independent.RawRowView(i)
			j.SetRow(i, []float64{x[0], x[1], useless(x[0], x[1]), x[2]})
		}
		a, b := equations(j, y)
		var factor normal.Matrix
		factor.Factor(a, 0, 4, 0, 1e-12)
		factor.Solve(b, 4)
		for i, x := range []float64{want.At(0, 0), want.At(1, 0), 0, want.At(2, 0)} {
			if !(math.Abs(b[i]-x) <= 1e-10*math.Abs(x)) {
				t.Errorf("%s: unknown %d is %g, want %g", name, i, b[i], x)
			}
		}
	}
}
