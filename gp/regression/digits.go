package regression

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/form"
	"github.com/gpreg/gpreg/internal/recipe"
)

// digitsFor returns the fewest digits at which a formula has its own RMSE, to the four digits of a table.
func digitsFor(data gp.Data, f gp.Formula) int {
	const tolerance, everyDigit = 5e-4, 17
	misfit := func(f gp.Formula) float64 {
		values := data.Predict(f)
		for i := 0; i < len(values) && data.Loss == logistic; i++ {
			values[i] = 1 / (1 + math.Exp(-values[i]))
		}
		return floats.Distance(values, data.Target, 2)
	}
	exact := misfit(f)
	for digits := model.TableDigits; digits < everyDigit; digits++ {
		if !(exact < math.Inf(1)) || math.Abs(misfit(withDigits(f, digits))-exact) <= tolerance*exact {
			return digits
		}
	}
	return everyDigit
}

func withDigits(f gp.Formula, digits int) gp.Formula {
	round := func(x float64) float64 {
		if math.Abs(x) == math.Pi { // It is printed by name.
			return x
		}
		return form.RoundTo(x, digits)
	}
	rounded := gp.Formula{Tree: slices.Clone(f.Tree)}
	for i, node := range f.Tree {
		rounded.Tree[i].Value = round(node.Value)
	}
	for k, values := range f.PerGroup {
		rounded.PerGroup = append(rounded.PerGroup, nil)
		for _, value := range values {
			rounded.PerGroup[k] = append(rounded.PerGroup[k], round(value))
		}
	}
	return rounded
}

// thinned returns evenly spaced rows of a long table, on which rounding costs about what it does on all. It leaves out
// the strays, whose errors would hide that cost.
func thinned(data gp.Data, strays []int) gp.Data {
	const mostRows = 4096
	var rows []int
	for row := 0; row < len(data.Target); row += (len(data.Target) + mostRows - 1) / mostRows {
		if _, isStray := slices.BinarySearch(strays, row); !isStray {
			rows = append(rows, row)
		}
	}
	few := gp.Data{Loss: data.Loss, Target: recipe.Gather(data.Target, rows), Groups: recipe.Gather(data.Groups, rows)}
	for _, feature := range data.Features {
		few.Features = append(few.Features, recipe.Gather(feature, rows))
	}
	return few
}
