package synth

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/ga/problems"
)

// Variable is a column whose values are drawn at random.
type Variable problems.Variable

// ParseVariable is problems.ParseVariable for one column, whose name suits a model.
func ParseVariable(text string) (Variable, error) {
	v, err := problems.ParseVariable(text)
	switch valid := formulas.VariableNames([]string{v.Name})[0]; {
	case err != nil:
	case v.Length > 0:
		err = errors.New("a column cannot be a vector; give each column its own --var")
	case v.Levels != nil:
		err = errors.New("a column holds only numbers; list them, as in d=8,10,12")
	case math.IsInf(v.Low, 0) || math.IsInf(v.High, 0):
		err = errors.New("a column is drawn from a range; give both bounds, as in x=-5:5")
	case v.Step != 0 || v.IsInteger && v.IsLog:
		err = errors.New("a column takes no step, and not both int and log; list its values, as in d=8,10,12")
	case valid != v.Name:
		err = errors.New("that name cannot be a variable; use " + valid)
	}
	return Variable(v), err
}

func (v *Variable) draw(random *rand.Rand) float64 {
	switch {
	case v.Choices != nil:
		return v.Choices[random.IntN(len(v.Choices))]
	case v.IsInteger:
		return float64(int64(v.Low) + random.Int64N(int64(v.High)-int64(v.Low)+1))
	}
	// A weighted mean cannot overflow, and float64() keeps it from being fused on some processors.
	share := random.Float64()
	between := func(low, high float64) float64 { return float64(low*(1-share)) + float64(high*share) }
	value := between(v.Low, v.High)
	if v.IsLog {
		value = math.Exp(between(math.Log(v.Low), math.Log(v.High)))
	}
	return min(max(value, v.Low), v.High)
}
