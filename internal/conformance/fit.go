package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

var thorough = batch.Effort{Steps: 40, Tries: 8, Tolerance: 1e-3}

// modelRowCounts lie on both sides of a warp's chunk, a block's, and a tile.
var modelRowCounts = []int{31, 200, 2500}

func (s Suite) testFit(t *testing.T) {
	t.Run("derivatives", s.testDerivatives)
	t.Run("largest models", s.testLargestModels)
	t.Run("unfit models", s.testUnfitModels)
	t.Run("restarts", s.testRestarts)
	t.Run("frozen derivative", s.testFrozenDerivative)
	t.Run("long sample", s.testLongSample)
	for _, rows := range modelRowCounts {
		t.Run(fmt.Sprintf("laws on %d rows", rows), func(t *testing.T) { s.testLaws(t, rows) })
		t.Run(fmt.Sprintf("random models on %d rows", rows), func(t *testing.T) { s.testRandomFits(t, rows) })
	}
}

func (s Suite) isDouble() bool { return s.Accuracy.Unit == Float64.Unit }

func (s Suite) fit(t *testing.T, rows batch.Rows, effort batch.Effort, models ...model) *batch.Fits {
	t.Helper()
	fits := newFits(effort, models...)
	must(t, s.load(t, rows).Fit(t.Context(), fits))
	return fits
}

func fitted(fits *batch.Fits, i int) []float64 {
	_, constants := fits.At(i)
	return constants[:fits.Tasks[i].Free]
}

func normalsOf(fits *batch.Fits, i int) []float64 {
	free := int(fits.Tasks[i].Free)
	return fits.Normals[fits.Tasks[i].Normal:][:free*(free+1)/2]
}

// checkPoint holds a fit's error and its J'J to those of its constants, by finite differences.
func checkPoint(t *testing.T, rows *batch.Rows, m model, fits *batch.Fits, i int) {
	t.Helper()
	m.constants = slices.Clone(fitted(fits, i))
	residual := m.values(rows)
	for row, y := range rows.Target {
		residual[row] -= y
	}
	if want := dot(rows, residual, residual); !(math.Abs(fits.Errors[i]-want) <= 2*batch.MaxDoubt*want) {
		t.Errorf("%v: error %g, want %g", m.terms, fits.Errors[i], want)
	}

	const step = 1e-6
	var columns [][]float64
	normals := normalsOf(fits, i)
	for j, value := range m.constants {
		m.constants[j] = value + step
		column := m.values(rows)
		m.constants[j] = value - step
		for row, below := range m.values(rows) {
			column[row] = (column[row] - below) / (2 * step)
		}
		m.constants[j], columns = value, append(columns, column)
		for k, other := range columns {
			want, size := dot(rows, column, other), math.Sqrt(dot(rows, column, column)*dot(rows, other, other))
			if !(math.Abs(normals[k]-want) <= 1e-4*size) {
				t.Errorf("%v: J'J[%d][%d] = %g, want %g", m.terms, j, k, normals[k], want)
				return
			}
		}
		normals = normals[j+1:]
	}
}

// testDerivatives checks J'J, in which the products with the coefficient's column show the sign of each derivative.
func (s Suite) testDerivatives(t *testing.T) {
	var terms []tree.Tree
	for _, op := range allOps() {
		if op.Arity() == 1 {
			terms = append(terms, tree.Call(tree.Add, tree.Call(op, parse("b*x+c/y")), parse("y")))
			continue
		}
		// Every pairing of a constant, a variable, and results with and without a constant.
		for _, pair := range [][2]string{
			{"b", "c"}, {"b", "x"}, {"x", "b"}, {"b*y", "c"}, {"c", "b*y"}, {"b*y", "x"}, {"x", "b*y"},
			{"b*y", "c+x"}, {"x*y", "c+x"}, {"b*y", "x+x"}, {"b", "x*y"}, {"exp(b*x)", "sqrt(c*y)"},
		} {
			terms = append(terms, tree.Call(tree.Mul, tree.Call(op, parse(pair[0]), parse(pair[1])), parse("y+b*c")))
		}
	}
	for _, text := range []string{
		"(b*z+c)^2", "(b*z+c)^3", "(b*y+c)^1", "(b*z-c)^7", "b^2*x+c^3", "abs(b*z+c)",
		"sqrt(max(b*z+c, 0))", "max(b*z+c, 0)^(b+1)",
		"sin(b*x)*cos(b*y+c)/(b+c*c)", "(b*x+c*y)*((x+b)*((y-c)*(z+b)-x*c)+sin(y))",
	} {
		terms = append(terms, parse(text))
	}
	terms = append(terms, tree.Call(tree.Pow, parse("b*y+c"), tree.Constant(-3)))

	var models []model
	for _, term := range terms {
		models = append(models, model{terms: []tree.Tree{term}, linear: 1, constants: []float64{1, 0.4, 0.55}})
	}
	models = append(models,
		newModel(1, []float64{1, 0.4, 0.55, 2}, "exp(b*x)", "sin(c*z)", "d"),
		newModel(0, []float64{2, 0.4}, "a*x/(b+x)"),
		newModel(0, nil, "x*y"))
	for _, rowCount := range []int{33, 1100} {
		rows := modelRows(rowCount, true)
		fits := s.fit(t, rows, batch.Effort{}, models...)
		for i, m := range models {
			checkPoint(t, &rows, m, fits, i)
		}
	}
}

// testLargestModels has every number of free constants, and one long, deep term.
func (s Suite) testLargestModels(t *testing.T) {
	var models []model
	for free := 1; free <= batch.MaxFree; free++ {
		m := model{linear: 1, constants: []float64{1}}
		term := parse("y")
		for k := 1; k < free; k++ {
			factor := tree.Call(tree.Sin, tree.Call(tree.Mul, tree.Variable(columnCount+k), tree.Variable(k%firstLog)))
			term = tree.Call(tree.Add, factor, tree.Call(tree.Mul, term, parse("cos(x/3)")))
			m.constants = append(m.constants, 0.1*float64(k))
		}
		m.terms = []tree.Tree{term}
		models = append(models, m)
	}
	long := parse("b*x")
	for range 100 {
		long = tree.Call(tree.Sin, tree.Call(tree.Add, parse("c*x*cos(y)/50"), long))
	}
	models = append(models, model{terms: []tree.Tree{long}, linear: 1, constants: []float64{1, 0.4, 0.55}})
	rows := modelRows(700, true)
	fits := s.fit(t, rows, batch.Effort{}, models...)
	for i, m := range models {
		checkPoint(t, &rows, m, fits, i)
	}
}

func (s Suite) testUnfitModels(t *testing.T) {
	rows := modelRows(200, false)
	rows.Target = slices.Clone(rows.Variables[0])
	unfit := []model{
		linearModel([]float64{1}, "log(z)"),
		linearModel([]float64{1, 1, 0.5}, "x", "sqrt(c-y)"),
		linearModel([]float64{1, 1000}, "1/exp(b*y)"),
		linearModel([]float64{1}, "x-x"),
		newModel(0, []float64{1}, "log(a*z)"),
	}
	fits := s.fit(t, rows, thorough, append(unfit, linearModel([]float64{1e200}, "x"))...)
	for i, m := range unfit {
		if !math.IsInf(fits.Errors[i], 1) || !slices.Equal(fitted(fits, i), m.constants) {
			t.Errorf("%v: error %g at %v, want +Inf at its start", m.terms, fits.Errors[i], fitted(fits, i))
		}
	}
	if coef := fitted(fits, len(unfit))[0]; !(math.Abs(coef-1) < 1e-5) {
		t.Errorf("a coefficient that overflowed at first became %g, want 1", coef)
	}
}

// testFrozenDerivative has a whole power of a negative number, which has a value but no slope by its exponent.
func (s Suite) testFrozenDerivative(t *testing.T) {
	rows := modelRows(200, false)
	law := linearModel([]float64{1, 3, 2, 0.4}, "z^c", "exp(d*y)")
	rows.Target = law.values(&rows)
	fits := s.fit(t, rows, thorough, law.startingAt(2, 1, 2, 0.3))
	if got := fitted(fits, 0); got[2] != 2 || !(math.Abs(got[0]-1) < 1e-4 && math.Abs(got[3]-0.4) < 1e-4) {
		t.Errorf("got %v, want [1 3 2 0.4]", got)
	}
	if n := normalsOf(fits, 0); [4]float64{n[3], n[4], n[5], n[8]} != [4]float64{} || !(n[9] > 0) {
		t.Errorf("J'J is %v, want zeros for the third constant", n)
	}
}

func (s Suite) testLaws(t *testing.T, rowCount int) {
	byRatio := linearModel([]float64{2, 0.02, 2.5}, "1/(1+b*y^c)")
	byRatio.byRatio = 1 << 1
	laws := []model{
		linearModel([]float64{2, -3, 0.5}, "x*y", "z^2", "1"),
		linearModel([]float64{3, 1.5, -0.7}, "exp(b*logx+c*logy)"),
		linearModel([]float64{2, 0.7, 0.3}, "y*sin(b*z+c)"),
		linearModel([]float64{2}, "y*sin(x/20)"), // Small arguments expose an absolute error in sin.
		linearModel([]float64{1, 4, 1.3, 0.6}, "cos(c*z)", "x/(d+y)"),
		linearModel([]float64{5, 0.3}, "z*log(1+b*x*y)"),
		linearModel([]float64{2, 0.4, 1.7}, "z*(x+b*y)^c"),
		linearModel([]float64{2, 0.8}, "y*tan(b*x)"),
		newModel(0, []float64{2, 0.8}, "a*y/(b+y)"),
		byRatio,
	}
	floor, closeness := 1e-13, 2e-4
	if s.isDouble() {
		floor, closeness = 1e-28, 1e-10
	}
	for i, law := range laws {
		rows := modelRows(rowCount, i%2 == 0)
		rows.Target = law.values(&rows)
		start := slices.Clone(law.constants)
		for j := range start {
			start[j] *= 1.15
			if j < law.linear {
				start[j] = 1
			}
		}
		fits := s.fit(t, rows, thorough, law.startingAt(start...))
		if loss := fits.Errors[0] / dot(&rows, rows.Target, rows.Target); !(loss < floor) {
			t.Errorf("%v: relative error %g, want under %g", law.terms, loss, floor)
		}
		for j, want := range law.constants {
			if got := fitted(fits, 0)[j]; !(math.Abs(got-want) <= closeness*math.Abs(want)) {
				t.Errorf("%v: constant %d is %g, want %g", law.terms, j, got, want)
			}
		}
	}
}

// testLongSample has more than a span of rows, which a device shares out within each pass of a fit.
func (s Suite) testLongSample(t *testing.T) {
	law := linearModel([]float64{1, 4, 1.3, 0.6}, "cos(c*z)", "x/(d+y)")
	rows := modelRows(batch.SpanTiles<<10+1500, true)
	rows.Target = law.values(&rows)
	for row := range rows.Target {
		rows.Target[row] += 0.01 * float64(row%3-1)
	}
	fits := s.fit(t, rows, thorough, linearModel([]float64{1}, "log(z)"), law.startingAt(1, 1, 1.5, 0.7))
	if !math.IsInf(fits.Errors[0], 1) {
		t.Errorf("a model with no value on some rows has the error %g", fits.Errors[0])
	}
	checkPoint(t, &rows, law, fits, 1)
	for j, want := range law.constants {
		if got := fitted(fits, 1)[j]; !(math.Abs(got-want) < 2e-3*want) {
			t.Errorf("constant %d is %g, want %g", j, got, want)
		}
	}
}

// modelCount keeps the slow reference in float64 within about a second.
func modelCount(rowCount int) int {
	count := min(2000, 200_000/rowCount)
	if testing.Short() {
		return count / 10
	} else if !*long {
		return count / 2
	}
	return count
}

// references has a function for each count of rows, so that the suites of all evaluators share the slow work.
var references sync.Map

// reference returns the random models, fitted and scanned in float64.
func reference(t *testing.T, rowCount int) (*batch.Fits, *batch.Scans) {
	solve, _ := references.LoadOrStore(rowCount, sync.OnceValues(func() (*batch.Fits, *batch.Scans) {
		rows, fits, scans, library := RandomModels(rowCount, modelCount(rowCount))
		sample := Suite{Evaluator: rpn.NewEvaluator(run.Double, run.NewPool(1))}.load(t, rows)
		must(t, errors.Join(sample.Fit(t.Context(), fits), sample.Scan(t.Context(), scans, library)))
		return fits, scans
	}))
	return solve.(func() (*batch.Fits, *batch.Scans))()
}

// testRandomFits is statistical, since rounding can send a fit down another valley.
func (s Suite) testRandomFits(t *testing.T, rowCount int) {
	rows, models, _, _ := randomModels(rowCount, modelCount(rowCount))
	got := s.fit(t, rows, ordinary, models...)
	want, _ := reference(t, rowCount)
	sample, agreed := s.load(t, rows), 0
	for i, m := range models {
		if math.Abs(got.Errors[i]-want.Errors[i]) <= 0.01*want.Errors[i] {
			agreed++
		}
		if i%20 == 7 {
			alone := newFits(ordinary, m)
			must(t, sample.Fit(t.Context(), alone))
			isSame := alone.Errors[0] == got.Errors[i] && slices.Equal(fitted(alone, 0), fitted(got, i))
			if !isSame || !slices.Equal(alone.Normals, normalsOf(got, i)) {
				t.Errorf("%v: error %g alone and %g in a batch", m.terms, alone.Errors[0], got.Errors[i])
			}
		}
	}
	checkAgreement(t, agreed, len(models), 0.88)
}

// checkAgreement allows for chance, by three standard deviations.
func checkAgreement(t *testing.T, agreed, total int, share float64) {
	t.Helper()
	t.Logf("%d of %d agree with float64", agreed, total)
	if n := float64(total); float64(agreed) < share*n-3*math.Sqrt(n*share*(1-share)) {
		t.Errorf("that is less than %g%%", 100*share)
	}
}

// testRestarts fits one program from two starts, which must end as two programs would.
func (s Suite) testRestarts(t *testing.T) {
	rows, wave := modelRows(40, true), linearModel([]float64{2, 3}, "sin(b*z)")
	rows.Target = wave.values(&rows)
	far, near := wave.startingAt(1, 0.3), wave.startingAt(1, 2.8)
	want, got := s.fit(t, rows, ordinary, far, near, wave), newFits(ordinary, far)
	copy(got.Repeat(), near.constants)
	got.Add(got.Tasks[0])
	wave.compile(&got.Programs)
	got.Add(got.Tasks[0])
	must(t, s.load(t, rows).Fit(t.Context(), got))
	isSame := slices.Equal(got.Constants, want.Constants) && slices.Equal(got.Errors, want.Errors)
	if !isSame || got.Errors[1] > 1e-6*got.Errors[0] {
		t.Errorf("got %v with the errors %v, want %v with %v", got.Constants, got.Errors, want.Constants, want.Errors)
	}
}
