package export

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/tree"
)

var sympy = &language{
	syntax: syntax{
		operators: usualOperators(func(name string) string { return "sp." + name }, operators{
			tree.Pow: "**", tree.Log10: "sp.log({a}, 10)", tree.Abs: "sp.Abs({a})", tree.Step: "sp.Heaviside({a}, 1)",
			// Left to itself, SymPy may drop an argument, and with it a row's lack of a value.
			tree.Min: "sp.Min({a}, {b}, evaluate=False)", tree.Max: "sp.Max({a}, {b}, evaluate=False)",
		}),
		number: exactIfWhole, pi: "sp.pi", runtime: "sp.S({a})",
	},
	prefix:  "_",
	helpers: sympyHelpers,
	reserved: among("sp math datetime row formula expression predict len float str isinstance " +
		"ArithmeticError OverflowError TypeError"),
	quote: strconv.Quote,
	read: map[kind]string{
		numbers: "_number(row[{column}])", words: "row[{column}]", dates: "row[{column}]",
		supplied: `math.nan if _blank(row[{column}]) else float(row[{column}])`,
	},
	indicator: "_level({words}, {level}, [{levels}])",
	step: func(p *program, v *value, i int) string {
		if x, ok := constantOf(v.args[i]); ok {
			return decimal(x)
		} else if len(v.args[i]) == 1 {
			return p.printer.phrase(v.args[i]).text
		}
		return sympyValue(p, v.args[i])
	},
	file: sympyFile,
}

// sympyValue computes one tree on its own, so that a fault in another costs it nothing.
func sympyValue(p *program, t tree.Tree) string {
	used := namesOf(p.uses(t))
	lambda := strings.TrimSpace("lambda "+strings.Join(used, ", ")) + ": " + p.printer.phrase(t).text
	return p.call("value", append([]string{lambda}, used...)...)
}

// exactIfWhole keeps x**2 a polynomial.
func exactIfWhole(x float64) string {
	if x == math.Floor(x) && x < 1e4 {
		return shortest(x)
	}
	return decimal(x)
}

func sympyFile(p *program) (string, error) {
	variables := p.uses(p.allResults())
	names, symbols := namesOf(variables), ""
	for _, v := range variables {
		symbols += fmt.Sprintf("%s = sp.Symbol(%[1]q, real=True)  # %s\n", v.name, v.about)
	}
	formula := list(p.results, func(r model.Output) string { return p.printer.phrase(r.Tree).text })
	result := p.call("value", append([]string{"formula"}, names...)...)
	if len(p.results) > 1 {
		formula = "sp.Tuple(" + formula + ")"
		result = pythonDict(p, func(r model.Output) string { return sympyValue(p, r.Tree) })
	}
	body := fill(`def formula({names}):
    return {formula}


{symbols}expression = sp.S(formula({names}))


def predict(row):
    """Return the prediction for a dict of the original columns, or NaN if there is none."""
{lines}    return {result}`,
		"names", strings.Join(names, ", "), "formula", formula, "symbols", symbols,
		"lines", p.lines("    {name} = {value}", "    {name} = {value}", "#"), "result", result)
	return pythonModule(p, body, "sympy as sp"), nil
}

var sympyHelpers = merged(map[string]string{
	"value": `
def _value(function, *values):
    """Evaluate a formula as it is written. Every step must be real and finite."""
    at = {sp.Dummy(): x for x in values}
    with sp.evaluate(False):
        written = sp.S(function(*at))

    def walk(node):
        x = float(node.func(*[sp.Float(walk(arg)) for arg in node.args]) if node.args else at.get(node, node))
        if not math.isfinite(x):
            raise OverflowError
        return x

    try:
        return walk(written)
    except (ArithmeticError, TypeError):
        return math.nan`,
	"days1970": `
def _days1970(cell):
    return _day(cell)`,
	"filled": `
def _filled(cell):
    return "" if _blank(cell) else cell`,
	"matches": `
def _matches(cell, word):
    return float(_word(cell) == word) if _word(cell) else math.nan`,
	"compare": `
def _{name}(a, b):
    return math.nan if math.isnan(a) or math.isnan(b) else float(a {symbol} b)`,
	"both": `
def _both(a, b):
    return 0.0 if a == 0 or b == 0 else math.nan if math.isnan(a) or math.isnan(b) else 1.0`,
	"either": `
def _either(a, b):
    return 1.0 if abs(a) > 0 or abs(b) > 0 else float(a + b)`,
}, cellHelpers)
