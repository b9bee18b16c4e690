package export

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

// In these templates {A} is an argument in brackets.
var latexOperators = operators{
	tree.Add: "+", tree.Sub: "-", tree.Mul: `\,`, tree.Div: `\frac{{a}}{{b}}`, tree.Pow: "^", tree.Neg: "-",
	tree.Min: `\min\left({a}, {b}\right)`, tree.Max: `\max\left({a}, {b}\right)`,
	tree.Sin: `\sin{A}`, tree.Cos: `\cos{A}`, tree.Tan: `\tan{A}`,
	tree.Asin: `\arcsin{A}`, tree.Acos: `\arccos{A}`, tree.Atan: `\arctan{A}`,
	tree.Sinh: `\sinh{A}`, tree.Cosh: `\cosh{A}`, tree.Tanh: `\tanh{A}`,
	tree.Exp: `\exp{A}`, tree.Log: `\ln{A}`, tree.Log10: `\log_{10}{A}`, tree.Erf: `\operatorname{erf}{A}`,
	tree.Sqrt: `\sqrt{{a}}`, tree.Abs: `\left|{a}\right|`, tree.Floor: `\left\lfloor {a}\right\rfloor`,
	tree.Step: `\operatorname{step}{A}`,
}

// writeLaTeX gives a whole document, so that it compiles as it is.
func writeLaTeX(p *plan) (string, error) {
	packages, legend := "amsmath", p.legend()
	body := ""
	for i, part := range p.model.Parts() {
		body += "\\[\n  " + latexLabel(part) + " = " + p.latex(p.results[i].Tree).text + "\n\\]\n"
	}
	if p.options.Front && p.model.Targets != nil {
		return "", errors.New("the model has a front for each of several targets; choose one with --target")
	} else if p.options.Front {
		var err error
		if body, legend, err = latexFront(p); err != nil {
			return "", err
		}
		packages += ",longtable"
	}
	if len(legend) > 0 {
		body += "where\n\\begin{itemize}\n"
		for _, v := range legend {
			body += `  \item $` + latexName(v.name) + "$ is " + latexProse(v.about) + "\n"
		}
		body += "\\end{itemize}\n"
	}
	preamble := "\\documentclass{article}\n\\usepackage{" + packages + "}\n"
	return preamble + "\\begin{document}\n" + body + "\\end{document}\n", nil
}

func latexLabel(m *model.Model) string {
	if m.Time != "" {
		return `\frac{d\,` + latexTarget(m.Target) + `}{d\,` + latexTarget(m.Time) + "}"
	}
	return latexTarget(m.Label(m.Target))
}

func latexFront(p *plan) (table string, legend []*value, err error) {
	front := slices.Clone(p.model.Front)
	if !slices.ContainsFunc(front, func(f model.Formula) bool { return f.Text == p.formula.Text }) {
		front = append(front, p.formula)
		slices.SortStableFunc(front, func(a, b model.Formula) int { return cmp.Compare(a.Size, b.Size) })
	}
	hasTest := slices.ContainsFunc(front, func(f model.Formula) bool { return f.Test != nil })
	columns, titles := `rrrp{0.52\linewidth}`, "Size & RMSE & $R^2$"
	if hasTest {
		columns, titles = `rrrrp{0.4\linewidth}`, titles+" & Test RMSE"
	}
	// In one chunk, and with no running head, the columns line up on the first run.
	table = "\\setcounter{LTchunksize}{999}\n\\begin{longtable}{" + columns + "}\n  \\hline\n  " +
		titles + " & Formula for $" + latexLabel(p.model) + "$ \\\\\n  \\hline\n"
	for _, formula := range front {
		row, err := newPlan(p.model, formula, p.options, target{hasWindows: true, isDocument: true})
		if err != nil {
			return "", nil, err
		}
		cells := []string{strconv.Itoa(formula.Size), latexScore(formula.RMSE), latexScore(formula.R2)}
		if formula.Text == p.formula.Text {
			cells[0] = `\textbf{` + cells[0] + "}"
		}
		if formula.Test != nil {
			cells = append(cells, latexScore(formula.Test.RMSE))
		} else if hasTest {
			cells = append(cells, "--")
		}
		cells = append(cells, `\raggedright $`+row.latex(row.results[0].Tree).text+"$")
		table += "  " + strings.Join(cells, " & ") + " \\tabularnewline[1ex]\n"
		for _, v := range row.legend() {
			if !slices.Contains(namesOf(legend), v.name) {
				legend = append(legend, v)
			}
		}
	}
	return table + "  \\hline\n\\end{longtable}\n", legend, nil
}

func latexScore(score model.Score) string {
	x, _ := strconv.ParseFloat(fmt.Sprintf("%.4g", score), 64)
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return "--"
	}
	return "$" + latexNumber(x).text + "$"
}

func latexNumber(x float64) phrase {
	number := atom(strings.Replace(shortest(x), "pi", `\pi`, 1))
	if mantissa, exponent, ok := strings.Cut(number.text, "e"); ok {
		number = phrase{text: mantissa + ` \times 10^{` + exponent + "}", level: grammar.Product}
	}
	if math.Signbit(x) {
		number.level = grammar.Product
	}
	return number
}

func bracketed(p phrase) string { return `\left(` + p.text + `\right)` }

// factor brackets a phrase that binds too loosely, or has a sign where none may be.
func factor(p phrase, needed grammar.Level, allowsSign bool) string {
	if p.level < needed || !allowsSign && strings.HasPrefix(p.text, "-") {
		return bracketed(p)
	}
	return p.text
}

func (p *plan) latex(t tree.Tree) phrase {
	root := t.Root()
	switch root.Op {
	case tree.Const:
		return latexNumber(root.Value)
	case tree.Var:
		return atom(latexName(p.values[root.Index].name))
	}
	first, second := t.Args()
	a, b, spelling := p.latex(first), phrase{}, latexOperators[root.Op]
	if second != nil {
		b = p.latex(second)
	}
	switch root.Op {
	case tree.Neg:
		return phrase{text: spelling + factor(a, grammar.Product, false), level: grammar.Product}
	case tree.Add, tree.Sub:
		return phrase{text: a.text + " " + spelling + " " + factor(b, grammar.Product, false), level: grammar.Sum}
	case tree.Mul:
		right := factor(b, grammar.Product, false)
		// Side by side, 2 and 3 would read as 23, and 2 and a fraction as a mixed number.
		if right[0]-'0' <= 9 || strings.HasPrefix(right, `\frac`) {
			spelling = ` \cdot `
		}
		return phrase{text: factor(a, grammar.Product, true) + spelling + right, level: grammar.Product}
	case tree.Pow:
		return phrase{text: factor(a, grammar.Atom, false) + spelling + "{" + b.text + "}", level: grammar.Power}
	}
	joined := atom(fill(spelling, "a", a.text, "b", b.text, "A", bracketed(a)))
	if !strings.HasPrefix(spelling, `\left`) {
		joined.level = grammar.Power // a power of it needs brackets
	}
	return joined
}
