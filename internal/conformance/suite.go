package conformance

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

var long = flag.Bool("long", false, "run as many trees on 100,003 rows as on the shorter tables")

// Suite tests one evaluator.
type Suite struct {
	Evaluator batch.Evaluator
	Accuracy  Accuracy
}

// Run runs every test.
func (s Suite) Run(t *testing.T) {
	t.Run("operators", s.testOperators)
	t.Run("special values", s.testSpecialValues)
	t.Run("deep stack", s.testDeepStack)
	t.Run("literal programs", s.testLiteralPrograms)
	t.Run("cancel", s.testCancel)
	t.Run("fit", s.testFit)
	t.Run("scan", s.testScan)
	for _, rows := range []int{1, 31, 33, 1000, 100_003} {
		count := 2000
		if rows > 1000 && !*long {
			count = 60
		}
		if testing.Short() {
			count /= 20
		}
		t.Run(fmt.Sprintf("random trees on %d rows", rows), func(t *testing.T) { s.testRandomTrees(t, rows, count) })
	}
}

// Compile returns a batch of trees.
func Compile(trees ...tree.Tree) *batch.Programs {
	var compiler rpn.Compiler
	var programs batch.Programs
	for _, t := range trees {
		compiler.Append(&programs, t)
	}
	return &programs
}

func (s Suite) load(t *testing.T, rows batch.Rows) batch.Sample {
	t.Helper()
	sample, err := s.Evaluator.Load(rows)
	must(t, err)
	t.Cleanup(sample.Release)
	return sample
}

func (s Suite) values(t *testing.T, formula tree.Tree, columns ...[]float64) []float64 {
	t.Helper()
	got := make([]float64, len(columns[0]))
	must(t, s.load(t, batch.Rows{Variables: columns, Target: got}).Values(t.Context(), Compile(formula), got))
	return got
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func applied(op tree.Op) tree.Tree {
	return tree.Call(op, []tree.Tree{tree.Variable(0), tree.Variable(1)}[:op.Arity()]...)
}

func allOps() []tree.Op { return append(tree.AllOps().Ops(), tree.Neg) }

// testOperators holds each operator to the bound, on arguments of both signs
// over many decades, and to NaN outside its domain.
func (s Suite) testOperators(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	columns := [][]float64{make([]float64, 20_000), make([]float64, 20_000)}
	for _, column := range columns {
		for i := range column {
			decades := []float64{0.5, 2, 30}[rng.IntN(3)]
			column[i] = float64(float32(math.Copysign(math.Pow(10, decades*(2*rng.Float64()-1)), rng.NormFloat64())))
		}
	}
	for _, op := range allOps() {
		checked := 0
		for i, got := range s.values(t, applied(op), columns...) {
			want := s.Accuracy.reference(applied(op), []float64{columns[0][i], columns[1][i]})
			if !want.admits(got) || math.IsNaN(want.value) && !math.IsNaN(got) {
				t.Errorf("%v(%g, %g) = %g, want %g ± %g", op, columns[0][i], columns[1][i], got, want.value, want.bound)
				break
			}
			if want.isKnown() {
				checked++
			}
		}
		if checked < len(columns[0])/2 {
			t.Errorf("%v: only %d arguments were checked", op, checked)
		}
	}
}

func (s Suite) testSpecialValues(t *testing.T) {
	bad, ordinary := []float64{math.NaN(), math.Inf(1), math.Inf(-1)}, []float64{0, 1, -2}
	for _, op := range allOps() {
		for _, other := range ordinary {
			others := slices.Repeat([]float64{other}, len(bad))
			got := s.values(t, applied(op), bad, others)
			if op.Arity() == 2 {
				got = append(got, s.values(t, applied(op), others, bad)...)
			}
			if slices.ContainsFunc(got, isFinite) {
				t.Errorf("%v with %g hides a value that is not finite: %v", op, other, got)
			}
		}
	}

	bases := []float64{-2, 0, 1.5, math.Inf(1)}
	for _, exponent := range []float64{-3, -2, 0, 1, 2, 3, 11} {
		exponents := slices.Repeat([]float64{exponent}, len(bases))
		for _, formula := range []tree.Tree{applied(tree.Pow), parse(fmt.Sprint("x^", exponent))} {
			for i, got := range s.values(t, formula, bases, exponents) {
				want := formula.Eval([]float64{bases[i], exponent})
				if !(estimate{want, 1e-5 * math.Abs(want)}).admits(got) {
					t.Errorf("%g^%g = %g, want %g", bases[i], exponent, got, want)
				}
			}
		}
	}
}

// testDeepStack runs the tree that needs the most stack.
func (s Suite) testDeepStack(t *testing.T) {
	breeder := tree.NewBreeder(tree.Shape{Ops: tree.NewOpSet(tree.Add, tree.Sub), Variables: 2})
	formula := breeder.Full(nil, rand.New(rand.NewPCG(2, 2)), 12)
	columns := [][]float64{make([]float64, 1024), make([]float64, 1024)}
	for i := range 1024 {
		columns[0][i], columns[1][i] = float64(i), float64(i*i%37)
	}
	for i, got := range s.values(t, formula, columns...) {
		if want := formula.Eval([]float64{columns[0][i], columns[1][i]}); got != want {
			t.Fatalf("row %d: got %g, want %g", i, got, want)
		}
	}
}

func (s Suite) testLiteralPrograms(t *testing.T) {
	trees, rows := RandomProblem(distinctRows, 600)
	x := tree.Variable(2)
	comb := x // whose stack is as deep as it is
	for range 16 {
		comb = tree.Call(tree.Sub, tree.Call(tree.Sin, x), comb)
	}
	trees = append(trees, x, tree.Constant(2), comb, parse("z^-3"), parse("(-2)^3"))
	var compiler rpn.Compiler
	var programs batch.Programs
	for _, formula := range trees {
		compiler.AppendLiterally(&programs, formula)
	}
	values := make([]float64, len(trees)*distinctRows)
	must(t, s.load(t, rows).Values(t.Context(), &programs, values))
	for i, formula := range trees {
		if s.checkValues(t, formula, &rows, values[i*distinctRows:][:distinctRows]); t.Failed() {
			t.Fatalf("in tree %d: %v", i, formula)
		}
	}
}

func (s Suite) testCancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	sample := s.load(t, batch.Rows{Target: []float64{1}})
	line := linearModel([]float64{1}, "1")
	for name, err := range map[string]error{
		"Loss": sample.Loss(ctx, Compile(tree.Constant(1)), batch.Scaled, make([]batch.Score, 1)),
		"Fit":  sample.Fit(ctx, newFits(thorough, line)),
		"Scan": sample.Scan(ctx, newScans([]model{line}, []batch.ScanTask{{Power: 1}}), &batch.Library{Rows: 32}),
	} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s gave %v, want the context's error", name, err)
		}
	}
}

// distinctRows is prime, so that every place in a tile meets every row.
const distinctRows = 97

// RandomProblem returns trees over every operator, and weighted rows whose
// variables repeat after distinctRows, so that the slow reference can too.
func RandomProblem(rowCount, treeCount int) ([]tree.Tree, batch.Rows) {
	rng := rand.New(rand.NewPCG(3, uint64(rowCount)))
	column := func(period int, low, high float64) []float64 {
		values := make([]float64, rowCount)
		for i := range values {
			values[i] = float64(float32(low + (high-low)*rng.Float64()))
			if i >= period {
				values[i] = values[i-period]
			}
		}
		return values
	}
	rows := batch.Rows{
		Variables: [][]float64{column(distinctRows, 0.1, 0.9), column(distinctRows, 1, 5), column(distinctRows, -3, 3)},
		Target:    column(rowCount, -1, 2),
		Weights:   column(rowCount, 0.5, 2),
	}
	arithmetic := tree.NewOpSet(tree.Add, tree.Sub, tree.Mul, tree.Div)
	trees := make([]tree.Tree, treeCount)
	for i := range trees {
		ops := []tree.OpSet{arithmetic, arithmetic | tree.NewOpSet(tree.Sin, tree.Pow), tree.AllOps()}[i%3]
		shape := tree.Shape{Ops: ops, Variables: len(rows.Variables), ConstantShare: 0.25, Low: -2, High: 3}
		trees[i] = tree.NewBreeder(shape).Ramped(nil, rng, 6)
	}
	return trees, rows
}

func (s Suite) testRandomTrees(t *testing.T, rowCount, treeCount int) {
	trees, rows := RandomProblem(rowCount, treeCount)
	sample := s.load(t, rows)
	scores := map[batch.Scaling][]batch.Score{batch.Scaled: nil, batch.Unscaled: nil}
	for scaling := range scores {
		scores[scaling] = make([]batch.Score, len(trees))
		must(t, sample.Loss(t.Context(), Compile(trees...), scaling, scores[scaling]))
	}

	const groupLen = 50
	values, known := make([]float64, groupLen*rowCount), 0
	for index, formula := range trees {
		if index%groupLen == 0 {
			must(t, sample.Values(t.Context(), Compile(trees[index:min(index+groupLen, len(trees))]...), values))
		}
		got := values[index%groupLen*rowCount:][:rowCount]
		known += s.checkValues(t, formula, &rows, got)
		checkScores(t, &rows, got, scores[batch.Unscaled][index], scores[batch.Scaled][index])
		if index%groupLen == 7 {
			var alone [1]batch.Score
			must(t, sample.Loss(t.Context(), Compile(formula), batch.Scaled, alone[:]))
			if alone[0] != scores[batch.Scaled][index] {
				t.Errorf("scores %v alone and %v in a batch", alone[0], scores[batch.Scaled][index])
			}
		}
		if t.Failed() {
			t.Fatalf("in tree %d: %v", index, formula)
		}
	}
	if total := treeCount * min(rowCount, distinctRows); known < total*8/10 {
		t.Errorf("only %d of %d values were well-conditioned", known, total)
	}
}

// checkValues returns how many distinct rows were well-conditioned.
func (s Suite) checkValues(t *testing.T, formula tree.Tree, rows *batch.Rows, got []float64) (known int) {
	wants := make([]estimate, min(len(got), distinctRows))
	for i := range wants {
		wants[i] = s.Accuracy.reference(formula, []float64{rows.Variables[0][i], rows.Variables[1][i], rows.Variables[2][i]})
		if wants[i].isKnown() {
			known++
		}
	}
	for i, value := range got {
		if want := wants[i%distinctRows]; !want.admits(value) {
			t.Errorf("row %d: got %g, want %g ± %g", i, value, want.value, want.bound)
			break
		}
	}
	return known
}

// checkScores recomputes a program's scores from the values that the device gave.
func checkScores(t *testing.T, rows *batch.Rows, values []float64, unscaled, scaled batch.Score) {
	var weight, meanF, meanY, loss float64
	for i, f := range values {
		w, y := rows.Weights[i], rows.Target[i]
		weight, meanF, meanY, loss = weight+w, meanF+w*f, meanY+w*y, loss+w*(f-y)*(f-y)
	}
	meanF, meanY, loss = meanF/weight, meanY/weight, loss/weight
	if !(loss < 1e30) {
		if math.IsNaN(loss) && !(math.IsInf(unscaled.Loss, 1) && math.IsInf(scaled.Loss, 1)) {
			t.Errorf("a program with NaN scores %v and %v", unscaled, scaled)
		}
		return
	}
	var ff, fy, yy, lineLoss float64
	for i, f := range values {
		w, df, dy := rows.Weights[i]/weight, f-meanF, rows.Target[i]-meanY
		residual := scaled.Offset + scaled.Slope*f - rows.Target[i]
		ff, fy, yy, lineLoss = ff+w*df*df, fy+w*df*dy, yy+w*dy*dy, lineLoss+w*residual*residual
	}
	if !(math.Abs(unscaled.Loss-loss) <= 1e-5*loss) {
		t.Errorf("unscaled loss %g, want %g", unscaled.Loss, loss)
	}
	if !(math.Abs(scaled.Loss-lineLoss) <= 1e-4) {
		t.Errorf("scaled loss %g, but its line gives %g", scaled.Loss, lineLoss)
	}
	if best := yy - fy*fy/ff; ff > 1e-8*meanF*meanF+1e-30 && !(math.Abs(scaled.Loss-best) <= 1e-4) {
		t.Errorf("scaled loss %g, want %g", scaled.Loss, best)
	}
}
