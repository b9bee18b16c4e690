package rpn

import (
	"context"
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/normal"
	"github.com/gpreg/gpreg/internal/vec"
)

// The numbers that a scan's steps use, besides whole ones.
const (
	tiny        = 1e-30
	leastWanted = 0.02 // a site is taken to need at least this share of its value
	mostWanted  = 50
)

var scanNumbers = []float64{tiny, leastWanted}

// scanner is a workspace's memory for Scan.
type scanner[T vec.Float] struct {
	// columns names the directions, then the target and the sensitivity.
	columns []uint32
	// The operands of the work on all rows at once: those columns, the probes, the
	// winning part, and numbers.
	operands []vec.Operand[T]
	memory   []T
	blocks   []T
	numbers  []float64
	steps    []vec.Step

	gram, factor         normal.Matrix
	values, costs        []T // of the library
	converted, costsCopy []T
	scores               []T
}

// Where a scanner's operands lie.
const (
	maxProbes       = batch.MaxDirections + 2
	firstProbe      = maxProbes
	winnerOperand   = firstProbe + maxProbes
	firstMultiplier = winnerOperand + 1
	maxMultipliers  = maxProbes * (maxProbes + 1) / 2
)

func (s *sample[T]) Scan(ctx context.Context, scans *batch.Scans, library *batch.Library) error {
	return s.eachModel(ctx, &scans.Programs, func(w *workspace[T], i int) {
		sc, task := &w.scanner, &scans.Tasks[i]
		if i == 0 {
			sc.prepare(library)
		}
		w.begin(&scans.Programs, i, int(task.Free), int(task.Site))
		w.linearise(task)
		sc.gram.Clear(len(sc.columns))
		for tile := range s.tiling.Tiles() {
			w.runTile(tile, sc.columns, &sc.gram)
			for k, column := range sc.columns {
				copy(sc.operands[k].Values()[tile*s.tiling.Stride:], w.operands[column].Values()[:s.paddedRows(tile)])
			}
		}
		scans.Results[i] = sc.search(s.kernels, task, library)
	})
}

func (sc *scanner[T]) prepare(library *batch.Library) {
	sc.values, sc.costs = converted(library.Values, &sc.converted), converted(library.Costs, &sc.costsCopy)
	sc.scores = slices.Grow(sc.scores[:0], len(sc.costs))[:len(sc.costs)]
	if sc.operands == nil {
		sc.operands, sc.blocks = make([]vec.Operand[T], firstMultiplier), alignedSlice[T](maxMultipliers*vec.Block)
		for i := range maxMultipliers {
			sc.operands = append(sc.operands, vec.Repeated(sc.blocks[i*vec.Block:][:vec.Block]))
		}
	}
	if len(sc.memory) < firstMultiplier*library.Rows {
		sc.memory = alignedSlice[T](firstMultiplier * library.Rows)
	}
	for i := range firstMultiplier {
		sc.operands[i] = vec.Column(sc.memory[i*library.Rows:][:library.Rows])
	}
}

// converted returns values as T, in scratch if they must be copied.
func converted[T vec.Float](values []float32, scratch *[]T) []T {
	if same, ok := any(&values).(*[]T); ok {
		return *same
	}
	*scratch = (*scratch)[:0]
	for _, value := range values {
		*scratch = append(*scratch, T(value))
	}
	return *scratch
}

// linearise extends the tape to the columns of the linear model:
// target = a sum of directions + c * sensitivity * part.
func (w *workspace[T]) linearise(task *batch.ScanTask) {
	value, adjoint, target := w.columns+siteValueColumn, w.columns+siteAdjointColumn, w.columns+residualColumn
	gain, sensitivity := w.columns+firstScanColumn, w.columns+firstScanColumn+1
	columns := w.scanner.columns[:0]
	if task.Join != batch.ReplaceSite {
		columns = append(columns, gain)
	}
	if task.Offset {
		columns = append(columns, adjoint)
	}
	firstKept := len(columns)
	for j := range uint32(task.Free) {
		if task.Kept>>j&1 != 0 {
			columns = append(columns, w.columns+j)
		}
	}

	w.emit(vec.Mul, gain, adjoint, value)
	if task.Secant {
		ratio := w.secantRatio(task.Power, gain, target)
		for _, column := range append(columns[firstKept:], gain) {
			w.emit(vec.Mul, column, column, ratio)
		}
	}
	if task.Power != 0 && task.Power != 1 {
		w.emit(vec.Div, gain, gain, wholeNumber(int(task.Power)))
	}
	for k := range uint32(task.Logs) {
		log := int(task.FirstLog) + int(k)
		w.used, columns = append(w.used, log), append(columns, sensitivity+1+k)
		w.emit(vec.Mul, sensitivity+1+k, gain, w.variables+uint32(log))
	}

	switch {
	case task.Join == batch.MultiplyPart:
		sensitivity = gain
	case task.Power == 1:
		sensitivity = adjoint
	case task.Power == -1:
		w.emit(vec.Mul, sensitivity, gain, value)
	default:
		w.fuse(vec.Right(vec.Mul, vec.Div), sensitivity, gain, value, value)
	}
	if task.Join == batch.ReplaceSite {
		w.emit(vec.Add, target, target, gain) // the part must do the site's present work too
	}
	w.scanner.columns = append(columns, target, sensitivity)
}

// secantRatio records, for each row, the ratio of the secant to the tangent.
func (w *workspace[T]) secantRatio(power int8, gain, residual uint32) uint32 {
	const wanted, other = firstSpare, firstSpare + 1
	one, two := wholeNumber(1), wholeNumber(2)
	// wanted = 1 + residual/gain, in a way that survives the padding's 0/0.
	w.fuse(vec.Left(vec.Mul, vec.Add), other, gain, gain, w.adjoints.number(tiny))
	w.fuse(vec.Left(vec.Mul, vec.Div), wanted, residual, gain, other)
	w.emit(vec.Add, wanted, wanted, one)
	w.emit(vec.Max, wanted, wanted, w.adjoints.number(leastWanted))
	w.emit(vec.Min, wanted, wanted, wholeNumber(mostWanted))
	switch power {
	case 2:
		w.fuse(vec.Right(vec.Add, vec.Div), wanted, two, wanted, one)
	case -2:
		w.fuse(vec.Right(vec.Add, vec.Div), other, two, wanted, one)
		w.fuse(vec.Left(vec.Mul, vec.Mul), wanted, wanted, wanted, other)
	case 0: // the logarithmic mean of wanted and 1, by Carlson's bound
		w.emit(vec.Sqrt, other, wanted, 0)
		w.fuse(vec.Right(vec.Mul, vec.Add), wanted, wanted, other, wholeNumber(4))
		w.fuse(vec.Left(vec.Add, vec.Div), wanted, wanted, one, wholeNumber(6))
	}
	return wanted
}

// search ranks the library against the columns, and solves for the winner.
func (sc *scanner[T]) search(kernels *vec.Kernels[T], task *batch.ScanTask, library *batch.Library) batch.ScanResult {
	count := len(sc.columns) - 2 // the number of directions
	rounding, _ := precision[T]()
	// A direction that the others all but span would only add rounding errors.
	sc.factor.Factor(&sc.gram, 0, count, 0, 50*rounding)
	sc.factor.Factor(&sc.gram, count, count+1, 4*rounding, 0)
	explained, unit := sc.factor.Row(count), 1/math.Sqrt(sc.gram.Row(count + 1)[count+1])
	result := batch.ScanResult{Part: -1}
	if explained[count] == 0 || !isFinite(unit) || unit == 0 {
		return result
	}
	sc.makeProbes(kernels, count, unit, library.Rows)

	probes, best := sc.memory[firstProbe*library.Rows:], T(math.MaxFloat32)
	groups := len(sc.costs) / batch.LibraryWidth
	for first, end := 0, 0; first < groups; first = end + 1 {
		for end = first; end < groups && task.Scans(end, library.CoreGroups); {
			end++
		}
		from, to := first*batch.LibraryWidth, end*batch.LibraryWidth
		if from == to {
			continue
		}
		parts := sc.values[from*library.Rows:]
		kernels.Scan(sc.scores[from:to], sc.costs[from:to], parts, probes, library.Rows, count+2, T(task.Price))
		for k, score := range sc.scores[from:to] {
			if score < best {
				best, result.Part = score, int32(from+k)
			}
		}
	}
	if result.Part < 0 {
		return result
	}

	result.Score = float32(float64(best) / (explained[count] * explained[count]))
	overlaps, novel := sc.measureWinner(kernels, library, int(result.Part), count)
	coef := overlaps[count] / explained[count] / novel
	var steps normal.Vector
	for k := range count {
		steps[k] = explained[k] - coef*overlaps[k]
	}
	sc.factor.Backward(&steps, count)
	for k, step := range steps[:count] {
		result.Steps[k] = float32(step)
	}
	if result.Coef = float32(coef * unit); !isFinite(float64(result.Coef)) {
		result.Part = -1
	}
	return result
}

// probeOf returns the operand of column k's probe. The weights come first, and
// then the target, which is the last column.
func probeOf(k, count int) uint32 { return uint32(firstProbe + 1 + (k+1)%(count+1)) }

// makeProbes makes the directions and the target orthonormal, by the rows of the
// Cholesky factor, and multiplies each by the sensitivity at unit length.
func (sc *scanner[T]) makeProbes(kernels *vec.Kernels[T], count int, unit float64, rows int) {
	sc.steps, sc.numbers = sc.steps[:0], sc.numbers[:0]
	number := func(x float64) uint32 {
		sc.numbers = append(sc.numbers, x)
		return uint32(firstMultiplier + len(sc.numbers) - 1)
	}
	emit := func(op vec.Op, dst, a, b, c uint32) {
		sc.steps = append(sc.steps, vec.Step{Op: op, Dst: dst, A: a, B: b, C: c})
	}
	sensitivity := uint32(count + 1)
	emit(vec.Mul, sensitivity, sensitivity, number(unit), 0)
	emit(vec.Mul, firstProbe, sensitivity, sensitivity, 0)
	for k := range count + 1 {
		probe, row := probeOf(k, count), sc.factor.Row(k)
		if row[k] == 0 {
			emit(vec.Copy, probe, number(0), 0, 0)
			continue
		}
		emit(vec.Left(vec.Mul, vec.Mul), probe, uint32(k), number(row[k]), sensitivity)
		for j := range k {
			emit(vec.Right(vec.Mul, vec.Sub), probe, probe, probeOf(j, count), number(row[j]*row[k]))
		}
	}
	kernels.Spread(sc.blocks, sc.numbers)
	kernels.Run(sc.steps, sc.operands, rows)
}

// measureWinner returns the products of a part with the probes of the directions
// and the target, and the squared length of what the directions leave of it.
func (sc *scanner[T]) measureWinner(kernels *vec.Kernels[T], library *batch.Library,
	part, count int) (*normal.Vector, float64) {
	winner, weights, values := sc.operands[winnerOperand].Values(), sc.operands[firstProbe].Values(), library.Column(part)
	for i := range winner {
		winner[i] = T(values[i*batch.LibraryWidth])
	}
	_, whole, _ := kernels.Moments(winner, weights, weights, 0)

	sc.columns = sc.columns[:0]
	for k := range count + 1 {
		sc.columns = append(sc.columns, probeOf(k, count))
	}
	sc.columns = append(sc.columns, winnerOperand)
	sc.gram.Clear(count + 2)
	kernels.Gram(sc.gram[:], normal.Stride, sc.operands, sc.columns, library.Rows)
	overlaps, novel := sc.gram.Row(count+1), float64(whole)
	for _, overlap := range overlaps[:count] {
		novel -= overlap * overlap
	}
	return overlaps, max(novel, 0) + 1e-6*float64(whole)
}
