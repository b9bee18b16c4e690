package export

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gpreg/gpreg/datasets"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// Text that would be obeyed somewhere.
var hostile = []string{
	"<script>", "=1+1", `a"; DROP TABLE t`, "*/", "\x1b[31mred\a", `it's \`, "??/", `\input{x} $&#^_~%`, "{a} {name}", "math.Pi power(",
	"coding: utf-7", "\u202eright", "温度 é Δ", "-- [x] `y` &amp; :v", `"""`,
}

// Names that are valid in a formula, but mean something in a target.
var awkward = strings.Fields(`np sp math data row predict Predict int double func range type NAN M_PI pow unix select T t
	_finite checked present time float64 formula expression prediction column1 step1 source abs_ len float`)

// table is the rows that every target is given. Its columns are typed by kinds.
type table struct {
	columns []string
	kinds   []kind
	rows    [][]string
}

func (t *table) add(column string, of kind, cells ...string) {
	t.columns, t.kinds = append(t.columns, column), append(t.kinds, of)
	for row := range t.rows {
		t.rows[row] = append(t.rows[row], cells[row%len(cells)])
	}
}

func (t *table) csv() []byte {
	var text bytes.Buffer
	csv.NewWriter(&text).WriteAll(append([][]string{t.columns}, t.rows...))
	return text.Bytes()
}

// suite is one model with many formulas, so that each tool runs once.
type suite struct {
	table
	model *model.Model
	want  [][]float64 // by formula of the front, then row
}

var derivations = [][2]string{
	{"ratio", "x/y"}, {"two", "2"}, {"big", "ratio > 1"}, {"between", "-1 < x <= y"}, {"same", "x == y"}, {"mixed", "(x != 2)*y + (y >= 0.5)"},
	{"conjoined", "x > 0 and log(y) < 0"}, {"disjoined", "x > 0 or 1/y"}, {"denied", "not x"}, {"small", "x < pi"}, {"overflow", "exp(1000*x) > 1"},
	{"isnorth", `shop == "north"`}, {"notnone", `shop != "none"`}, {"isna", `code == "NA"`}, {"isodd", `odd == "it's \"`},
	{"late", `day >= "2024-03-01"`}, {"later", "2*day + ratio"},
	{"before", "lag(x, 2)"}, {"usual", "mean(y, 3)"}, {"nested", "x - mean(lag(x*y) > 0, 2)"}, {"ramp", "lag(1, 3)"}, {"after", "before + 1"},
}

var edgeCases = strings.Split(`2.5; -pi; 1/2*x; 1/0 + x; 2^-1*x; (-8)^(1/3) + x; 1e308*10*x; -x^2; (-x)^2; -2^x; 2^x^y; (2^x)^y; x^-y; x - -2; x - (y - z); x/(y/z); x/-y;
	-(-x); -(x + y); x - -y*z; x^y; x^0; log(x)^0; 1^log(x); 0^x; (-2)^x; x^0.2; x^(1/3); x^1.5; x^-2; 1/exp(1000*x); exp(-exp(1000*x)); exp(-1000*x);
	atan(1/x); tanh(1e308*x); erf(1e308*x); 1/log(x); 1/(1e308 + 1e308*abs(y)); 1/(-1e308 - 1e308*abs(y)); 1e-300*x*1e-300; 1e-300*x/1e300; 1e300/(1e-300*x); 1/cosh(1000*x);
	1/sinh(1000*x); 0.5^(1e308*x); x^2000; min(log(x), y); max(y, sqrt(x)); min(1e308*x, 1); max(-1e308*x, 1); min(2, 3)^-1; min(abs(log(x)), 0); x/x; 0*log(x);
	sqrt(x)^2; abs(sqrt(x)); exp(log(x)); asin(x); acos(x); log10(x); floor(x); floor(x)/floor(y); erf(x); erf(2*z + 3); 1e12*erf(1e-12*x); 1e6*erf(1e-6*x); erf(erf(x));
	step(x); step(-x); step(x - y)/step(y); step(log(x)); step(1e308*x); -step(x - 2)^2;
	shop_north + 2*shop_none; code_na + 2*code_aa; odd_a + 2*odd_b; day; hour; 100*shop_north + before*day + z`, ";")

var theSuite = sync.OnceValue(func() *suite {
	const rows = 24
	s := &suite{table: table{rows: make([][]string, rows)}, model: &model.Model{Target: strings.Join(hostile, "\n"), Data: strings.Join(hostile, "\r"), Rows: rows}}
	m, random := s.model, rand.New(rand.NewPCG(1, 2))
	column := func(name string, of kind, cells ...string) {
		for len(cells) < rows && of == numbers {
			cells = append(cells, fmt.Sprintf("%.6f", 4*random.Float64()-1))
		}
		s.add(name, of, cells...)
	}
	column("x", numbers, "0", "0", "2", "-2", "-1", "", "-999", "3", "1", "-0.5", "ND", "-3")
	column("y", numbers, "0", "-1", "2", "3", "0.5", "0", "4", "", "0", "-2", "1", "0.2")
	column("z", numbers)
	column("shop", words, "north", "south", "NORTH", "east", "", "NA", "none", "ND", "n/a")
	column("code", words, "NA", "aa", "AA", "Aa", "", "na", "?")
	column("odd", words, hostile...)
	column("sold on", dates, "2024-01-31", "2024-03-01", "", "1969-07-20 20:17:40", "2024-02-29T06:00:00", "1999-12-31", "2100-03-01")
	column("hour", dates, "06:00", "23:59:30", "")
	m.Variables = []model.Variable{
		{Name: "x", Column: "x"}, {Name: "y", Column: "y"}, {Name: "z", Column: "z"},
		{Name: "shop_north", Column: "shop", Level: "north"}, {Name: "shop_none", Column: "shop", Level: "none"},
		{Name: "code_na", Column: "code", Level: "NA"}, {Name: "code_aa", Column: "code", Level: "aa"},
		{Name: "odd_a", Column: "odd", Level: hostile[4]}, {Name: "odd_b", Column: "odd", Level: hostile[5]},
		{Name: "day", Column: "sold on", Origin: "2024-01-01"}, {Name: "hour", Column: "hour", Origin: "1970-01-01 05:00:00"},
	}
	m.Reading = model.Reading{
		Missing: []string{"-999", "ND", "1999-12-31", hostile[0] + `"\`}, Verbatim: []string{"code"},
		Levels: map[string][]string{"shop": {"none", "north", "south"}, "code": {"AA", "NA", "aa"}, "odd": hostile[1:]},
		Inputs: []model.Variable{m.Variables[0], m.Variables[1], {Name: "shop", Column: "shop"}, {Name: "code", Column: "code"}, {Name: "odd", Column: "odd"}, m.Variables[9]},
	}
	texts := slices.Clone(edgeCases)
	for _, d := range derivations {
		m.Reading.Derive = append(m.Reading.Derive, recipe.Derivation{Name: d[0], Formula: d[1]})
		m.Variables, texts = append(m.Variables, model.Variable{Name: d[0], Column: d[0]}), append(texts, d[0])
	}
	odd := slices.Concat(hostile, awkward)
	sum := "isnorth + conjoined + exp(x^y)"
	for i, name := range formulas.VariableNames(odd) {
		if strings.HasPrefix(name, "x") {
			name = fmt.Sprint("hostile", i)
		}
		column(odd[i], numbers)
		m.Variables, sum = append(m.Variables, model.Variable{Name: name, Column: odd[i]}), fmt.Sprintf("%s + %d*erf(%s)", sum, i+1, name)
	}
	texts = append(texts, sum, strings.Repeat("sin(z + ", 40)+"x"+strings.Repeat(")", 40))
	for _, text := range slices.Concat(texts, randomFormulas(s, random)) {
		m.Front = append(m.Front, model.Formula{Text: strings.TrimSpace(text)})
		s.want = append(s.want, s.predict(m.Front[len(m.Front)-1]))
	}
	// The targets that cannot look back are given those columns.
	for _, name := range []string{"before", "usual", "nested", "ramp"} {
		s.add(name, supplied, each(s.predict(model.Formula{Text: name}), func(x float64) string { return strings.TrimSuffix(fmt.Sprint(x), "NaN") })...)
	}
	return s
})

func (s *suite) predict(formula model.Formula) (values []float64) {
	reader, err := s.model.NewReader("suite.csv", bytes.NewReader(s.csv()), datasets.Options{Separator: ",", Header: 1, Footer: new(0)}, s.columns)
	if err != nil {
		panic(err)
	}
	defer reader.Close()
	for batch, err := range s.model.Predict(context.Background(), formula, reader) {
		if err != nil {
			panic(err)
		}
		values = append(values, batch.Values...)
	}
	return values
}

// randomFormulas has each operator at least so many times, in formulas that are mostly defined.
func randomFormulas(s *suite, random *rand.Rand) (texts []string) {
	const leastUses = 15
	names, uses := []string{"x", "y", "z"}, map[tree.Op]int{}
	var columns [][]float64
	for _, name := range names {
		columns = append(columns, s.predict(model.Formula{Text: name}))
	}
	breeder := tree.NewBreeder(tree.Shape{Ops: tree.AllOps(), Variables: len(names), MaxSize: 16, ConstantShare: 0.3, Low: -3, High: 3})
	for slices.ContainsFunc(tree.AllOps().Ops(), func(op tree.Op) bool { return uses[op] < leastUses }) {
		t := breeder.Grow(nil, random, 5)
		if random.IntN(4) == 0 {
			t = t.Push(tree.Neg)
		}
		t = tree.Call(tree.Add+tree.Op(random.IntN(5)), t, breeder.Grow(nil, random, 4))
		if isWellConditioned(t, columns, random) {
			texts = append(texts, formulas.Format(t, names))
			for _, node := range t {
				uses[node.Op]++
			}
		}
	}
	return texts
}

// isWellConditioned reports whether a tree has a value on some rows, and on every row bears errors in its functions' last digits.
func isWellConditioned(t tree.Tree, columns [][]float64, random *rand.Rand) bool {
	defined := 0
	for i := range columns[0] {
		row := []float64{columns[0][i], columns[1][i], columns[2][i]}
		exact := t.Eval(row)
		for range 16 {
			if !agree(shaken(t, row, random), exact, 1e-11) {
				return false
			}
		}
		if !math.IsNaN(exact) {
			defined++
		}
	}
	return defined >= len(columns[0])/3
}

func shaken(t tree.Tree, row []float64, random *rand.Rand) float64 {
	first, second := t.Args()
	if first == nil {
		return t.Eval(row)
	}
	y := 0.0
	if second != nil {
		y = shaken(second, row, random)
	}
	return t.Root().Op.Apply(shaken(first, row, random), y) * (1 + 4e-15*(random.Float64()-0.5))
}

// agree is relative, but for values so near 0 that they may be what a cancellation left.
func agree(got, want, tolerance float64) bool {
	return math.IsNaN(got) && math.IsNaN(want) || math.Abs(got-want) <= tolerance*max(math.Abs(want), 1e-3)
}

// exports returns the code of every formula.
func (s *suite) exports(t *testing.T, options Options) (codes []string) {
	for _, formula := range s.model.Front {
		code, err := Generate(s.model, formula, options)
		if err != nil {
			t.Fatalf("%s: %v", formula.Text, err)
		}
		codes = append(codes, code.Text)
	}
	return codes
}
