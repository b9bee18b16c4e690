package conformance

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// The columns of every model's rows come first among these names, and then its constants.
var names = strings.Fields("x y z logx logy a b c d e f g")

const (
	firstLog    = 3
	columnCount = 5
	fixedCoef   = 1.5
)

// model is a sum of terms, whose variables from columnCount on are its free constants.
type model struct {
	terms     []tree.Tree
	linear    int // the first constants are the coefficients of as many terms; the others have fixedCoef
	constants []float64
	byRatio   uint32
	site      tree.Tree // a term or a subtree, or nil for the whole model
}

// parse reads a formula over names, or over the columns and some other names.
func parse(text string, others ...string) tree.Tree {
	variables := names
	if others != nil {
		variables = slices.Concat(names[:columnCount], others)
	}
	t, err := formulas.Parse(text, variables)
	if err != nil {
		panic(err)
	}
	return t
}

// linearModel gives every term a free coefficient.
func linearModel(constants []float64, terms ...string) model {
	return newModel(len(terms), constants, terms...)
}

func newModel(linear int, constants []float64, terms ...string) model {
	m := model{linear: linear, constants: constants}
	for _, term := range terms {
		m.terms = append(m.terms, parse(term))
	}
	return m
}

func (m model) startingAt(constants ...float64) model {
	m.constants = constants
	return m
}

// values computes the model in float64, on rows that come from modelRows.
func (m model) values(rows *batch.Rows) []float64 {
	values, row := make([]float64, rows.Len()), append(make([]float64, columnCount), m.constants...)
	for i := range values {
		if i >= distinctRows {
			values[i] = values[i-distinctRows]
			continue
		}
		for j, column := range rows.Variables {
			row[j] = column[i]
		}
		for k, term := range m.terms {
			coef := fixedCoef
			if k < m.linear {
				coef = m.constants[k]
			}
			values[i] += coef * term.Eval(row)
		}
	}
	return values
}

// compile appends the model to a batch, and returns the instruction of its site.
func (m model) compile(programs *batch.Programs) (site int) {
	site = batch.WholeModel
	var emit func(t tree.Tree) batch.Operand
	argument := func(t tree.Tree) batch.Operand {
		operand := emit(t)
		if site == batch.WholeModel && slices.Equal(t, m.site) {
			operand = programs.Emit(batch.Copy, operand, 0, 0)
			site = operand.Index()
		}
		return operand
	}
	emit = func(t tree.Tree) batch.Operand {
		root := t.Root()
		switch {
		case root.Op == tree.Const:
			return programs.Constant(root.Value)
		case root.Op == tree.Var && root.Index >= columnCount:
			return batch.NewOperand(batch.Constant, int(root.Index)-columnCount)
		case root.Op == tree.Var:
			return batch.NewOperand(batch.Variable, int(root.Index))
		}
		first, second := t.Args()
		if second == nil {
			return programs.Emit(batch.Opcode(root.Op), argument(first), 0, 0)
		}
		power := second.Root()
		if root.Op == tree.Pow && power.Op == tree.Const && power.Value == math.Trunc(power.Value) {
			return programs.Emit(batch.PowInt, argument(first), 0, batch.Operand(int16(power.Value)))
		}
		return programs.Emit(batch.Opcode(root.Op), argument(first), argument(second), 0)
	}

	for _, value := range m.constants {
		programs.Constant(value)
	}
	for k, term := range m.terms {
		coef := batch.NewOperand(batch.Constant, k)
		if k >= m.linear {
			coef = programs.Constant(fixedCoef)
		}
		if at := programs.EmitTerm(emit(term), coef); site == batch.WholeModel && slices.Equal(term, m.site) {
			site = at
		}
	}
	programs.FinishModel()
	return site
}

func newFits(effort batch.Effort, models ...model) *batch.Fits {
	fits := &batch.Fits{Effort: effort}
	for _, m := range models {
		m.compile(&fits.Programs)
		linear, free := uint16(m.linear), uint16(len(m.constants))
		fits.Add(batch.FitTask{Bar: math.MaxFloat32, ByRatio: m.byRatio, Linear: linear, Free: free})
	}
	return fits
}

func (m model) addScan(scans *batch.Scans, task batch.ScanTask) {
	task.Site, task.Free = int16(m.compile(&scans.Programs)), uint8(len(m.constants))
	scans.Add(task)
}

// modelRows returns rows with x in (0.1, 0.9), y in (1, 5), z in (-3, 3), and no target yet.
func modelRows(count int, weighted bool) batch.Rows {
	_, rows := RandomProblem(count, 0)
	for _, column := range rows.Variables[:columnCount-firstLog] {
		logs := make([]float64, count)
		for i, x := range column {
			logs[i] = math.Log(x)
		}
		rows.Variables = append(rows.Variables, logs)
	}
	if !weighted {
		rows.Weights = nil
	}
	return rows
}

// dot returns the weighted product of two columns.
func dot(rows *batch.Rows, u, v []float64) (sum float64) {
	for i := range u {
		weight := 1.0
		if rows.Weights != nil {
			weight = rows.Weights[i]
		}
		sum += weight * u[i] * v[i]
	}
	return sum
}

// newLibrary returns the values of some parts, all of one cost.
func newLibrary(rows *batch.Rows, parts []tree.Tree) *batch.Library {
	room := batch.RoundUp(len(parts), batch.LibraryWidth)
	library := &batch.Library{Rows: batch.RoundUp(rows.Len(), 32), Costs: slices.Repeat([]float32{3}, room), CoreGroups: 2}
	library.Values = make([]float32, room*library.Rows)
	for k, part := range parts {
		for i, value := range (model{terms: []tree.Tree{part}, linear: 1, constants: []float64{1}}).values(rows) {
			library.Column(k)[i*batch.LibraryWidth] = float32(value)
		}
	}
	return library
}

// randomParts returns distinct, bounded functions of the variables.
func randomParts(rng *rand.Rand, count int) []tree.Tree {
	parts := make([]tree.Tree, count)
	for k := range parts {
		line := func() tree.Tree {
			return tree.Call(tree.Mul, tree.Constant(rng.NormFloat64()), tree.Variable(rng.IntN(firstLog)))
		}
		wave := tree.Call([]tree.Op{tree.Sin, tree.Cos, tree.Tanh}[k%3], tree.Call(tree.Add, line(), line()))
		parts[k] = tree.Call(tree.Mul, wave, tree.Variable(rng.IntN(firstLog)))
	}
	return parts
}

// Factors of random terms, in which u and v stand for variables and p and q for new constants.
var factorShapes = strings.Fields(`u z u^2 1/y exp(p*logx+q*logy) exp(p*u) sin(p*u+q) cos(p*u) (z+p*y)
	1/(y+p*x) log(y+p*x) sqrt(y+p*x) (y+p*x)^q tanh(p*u) (u*v+q/y)`)

// randomModel returns a model of the kind that a search meets.
func randomModel(rng *rand.Rand) model {
	m := model{linear: 1 + rng.IntN(6)}
	m.constants = slices.Repeat([]float64{1}, m.linear)
	unused := rng.Perm(len(factorShapes)) // a simplified form has no two terms alike
	for range m.linear {
		var term tree.Tree
		for k := range 1 + rng.IntN(2) {
			factor := parse(factorShapes[unused[0]], "u", "v", "p", "q")
			unused = unused[1:]
			for i, node := range factor {
				if node.Op == tree.Var && node.Index >= columnCount+2 && len(m.constants) < batch.MaxDirections-4 {
					factor[i] = tree.Variable(columnCount + len(m.constants))[0]
					m.constants = append(m.constants, 0.3+0.6*rng.Float64())
				} else if node.Op == tree.Var && node.Index >= columnCount {
					factor[i] = tree.Variable(rng.IntN(firstLog))[0]
				}
			}
			term = append(term, factor...)
			if k > 0 {
				term = term.Push(tree.Mul)
			}
		}
		m.terms = append(m.terms, term)
	}
	return m
}

func randomTask(rng *rand.Rand, m *model) batch.ScanTask {
	if term := m.terms[rng.IntN(len(m.terms))]; rng.IntN(3) > 0 {
		m.site = term.Subtree(rng.IntN(len(term)))
	}
	task := batch.ScanTask{
		Price: 0.05, Seed: rng.Uint32(), Kept: (rng.Uint32() | rng.Uint32()) & (1<<len(m.constants) - 1),
		Join: batch.Join(rng.IntN(3)), Power: 1, Share: uint8(60 + rng.IntN(196)),
		FirstLog: firstLog, Logs: uint8(rng.IntN(5) / 2),
	}
	if task.Join == batch.MultiplyPart {
		task.Power = int8(rng.IntN(5) - 2)
	}
	task.Secant, task.Offset = task.Power != 1 && rng.IntN(2) == 0, task.Join == batch.AddPart && rng.IntN(2) == 0
	return task
}

func randomModels(rowCount, count int) (batch.Rows, []model, []batch.ScanTask, *batch.Library) {
	rng := rand.New(rand.NewPCG(4, uint64(rowCount)))
	rows := modelRows(rowCount, true)
	rows.Target = linearModel([]float64{1, 0.5, 2}, "x*y", "sin(z)*y", "exp(-x*y)").values(&rows)
	for i := range rows.Target {
		rows.Target[i] += 0.1 * rng.NormFloat64()
	}
	models, tasks := make([]model, count), make([]batch.ScanTask, count)
	for i := range models {
		models[i] = randomModel(rng)
		tasks[i] = randomTask(rng, &models[i])
	}
	return rows, models, tasks, newLibrary(&rows, randomParts(rng, 300))
}

func newScans(models []model, tasks []batch.ScanTask) *batch.Scans {
	scans := new(batch.Scans)
	for i, m := range models {
		m.addScan(scans, tasks[i])
	}
	return scans
}

// ordinary is the effort of a search.
var ordinary = batch.Effort{Steps: 8, Tries: 4, Tolerance: 0.003}

// RandomModels returns noisy rows, and requests to fit and to scan random models on them.
func RandomModels(rowCount, count int) (batch.Rows, *batch.Fits, *batch.Scans, *batch.Library) {
	rows, models, tasks, library := randomModels(rowCount, count)
	return rows, newFits(ordinary, models...), newScans(models, tasks), library
}
