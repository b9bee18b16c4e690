package export

import (
	"fmt"
	"go/format"
	"go/token"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/tree"
)

var golang = &language{
	syntax: syntax{
		operators: usualOperators(func(name string) string { return "math." + strings.ToUpper(name[:1]) + name[1:] },
			operators{
				tree.Pow: "math.Pow({a}, {b})", tree.Min: "math.Min({a}, {b})", tree.Max: "math.Max({a}, {b})",
				tree.Step: "atleast({a}, 0.0)",
			}),
		number: decimal, pi: "math.Pi", power: powerKeepingNaN("raised({a}, {b})"),
		finite: "checked({a})", runtime: "checked({a})",
	},
	helpers:   goHelpers,
	reserved:  func(name string) bool { return token.IsKeyword(name) || goWords(name) },
	quote:     strconv.Quote,
	read:      map[kind]string{numbers: "present({name})", supplied: "checked({name})"},
	indicator: "indicator({words}, {level}, []string{{levels}})",
	file:      goFile,
}

// A parameter may be named time, since the body never needs that package.
var goWords = among("math string float64 Predict")

func goFile(p *program) (string, error) {
	types := map[kind]string{numbers: "float64", supplied: "float64", words: "string", dates: "time.Time"}
	parameters := list(p.inputs(), func(v *value) string { return v.name + " " + types[v.kind] })
	about, returned := "NaN", "float64"
	result := list(p.results, func(r model.Output) string { return p.printer.value(r.Tree).text })
	if len(p.results) > 1 {
		about, returned = p.order()+", with NaN", fmt.Sprintf("[%d]float64", len(p.results))
		result = returned + "{" + result + "}"
	}
	body := "// Predict returns " + about + " where there is no prediction. " +
		"Pass NaN, \"\" or the zero time for a missing value.\n" + p.parameters("\t") +
		"func Predict(" + parameters + ") " + returned + " {\n" +
		p.lines("\t{name} = {value}", "\t{name} := {value}", "//") + "\treturn " + result + "\n}"
	code, imports := strings.Join(append([]string{body}, p.helpersOf(body)...), "\n\n"), ""
	for _, name := range []string{"math", "slices", "strings", "time"} {
		if regexp.MustCompile(`\b` + name + `\.`).MatchString(bare(code)) {
			imports += strconv.Quote(name) + "\n"
		}
	}
	if imports != "" {
		imports = "import (\n" + imports + ")\n\n"
	}
	source, err := format.Source([]byte(p.header("//") + "\npackage model\n\n" + imports + code + "\n"))
	return string(source), err
}

var goHelpers = map[string]string{
	"checked": `
func checked(x float64) float64 {
	if math.IsInf(x, 0) {
		return math.NaN()
	}
	return x
}`,
	"raised": `
func raised(x, y float64) float64 {
	if math.IsNaN(x) || math.IsNaN(y) {
		return math.NaN()
	}
	return math.Pow(x, y)
}`,
	"present": `
func present(x float64) float64 {
	if slices.Contains([]float64{{numbers}, math.Inf(1), math.Inf(-1)}, x) {
		return math.NaN()
	}
	return x
}`,
	"truth": `
func truth(isTrue, isMissing bool) float64 {
	switch {
	case isMissing:
		return math.NaN()
	case isTrue:
		return 1
	}
	return 0
}`,
	"compare": `
func {name}(a, b float64) float64 {
	return truth(a {symbol} b, math.IsNaN(a) || math.IsNaN(b))
}`,
	"both": `
func both(a, b float64) float64 {
	isTrue := a != 0 && b != 0
	return truth(isTrue, isTrue && (math.IsNaN(a) || math.IsNaN(b)))
}`,
	"either": `
func either(a, b float64) float64 {
	isTrue := math.Abs(a) > 0 || math.Abs(b) > 0
	return truth(isTrue, !isTrue && (math.IsNaN(a) || math.IsNaN(b)))
}`,
	"matches": `
func matches(cell, word string) float64 {
	return truth(cell == word, cell == "")
}`,
	"filled": `
func filled(cell string) string {
	usual := []string{{blanks}}
	if slices.Contains(usual, strings.ToUpper(cell)) || slices.Contains([]string{{missing}}, cell) {
		return ""
	}
	return cell
}`,
	"indicator": `
// indicator heeds case only where it tells two levels apart.
func indicator(word, level string, levels []string) float64 {
	found := 0
	for _, known := range levels {
		if word == known {
			return truth(word == level, false)
		}
		if strings.EqualFold(word, known) {
			found++
		}
	}
	return truth(strings.EqualFold(word, level), found != 1)
}`,
	"days1970": `
func days1970(t time.Time) float64 {
	days := (float64(t.Unix()) + float64(t.Nanosecond())/1e9) / 86400
	if t.IsZero() || slices.Contains([]float64{{dates}}, days) {
		return math.NaN()
	}
	return days
}`,
}
