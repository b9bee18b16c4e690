package synth

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas"
)

// Variable is a column whose values are drawn at random.
type Variable struct {
	Name string

	choices   []float64 // if nil, it has a range
	low, high float64
	kind      string // "", int or log
}

// ParseVariable reads x=-5:5, n=1:9:int, k=1e-6:1:log, d=8,10,12 or g=9.8. Bounds are inclusive.
func ParseVariable(text string) (v Variable, err error) {
	name, values, _ := strings.Cut(text, "=")
	parts := strings.Split(values, ":")
	if v.Name = strings.TrimSpace(name); v.Name == "" || values == "" || len(parts) > 3 {
		return v, errors.New("write x=-5:5, n=1:9:int, k=1e-6:1:log, d=8,10,12 or g=9.8")
	}
	if valid := formulas.VariableNames([]string{v.Name})[0]; valid != v.Name {
		return v, errors.New("that name cannot be a variable; use " + valid)
	}
	if len(parts) == 1 {
		v.choices, err = parseNumbers(strings.Split(values, ","))
		return v, err
	}
	bounds, err := parseNumbers(parts[:2])
	if err != nil {
		return v, err
	}
	if v.low, v.high = bounds[0], bounds[1]; len(parts) == 3 {
		v.kind = strings.TrimSpace(parts[2])
	}
	switch {
	case v.low > v.high:
		err = errors.New("write the lower bound first")
	case v.kind == "log" && v.low <= 0:
		err = errors.New("a log range needs bounds above 0")
	case v.kind == "int" && (v.low != math.Trunc(v.low) || v.high != math.Trunc(v.high) || max(-v.low, v.high) > 1<<53):
		err = errors.New("an int range needs whole bounds, within 2^53 of 0")
	case len(parts) == 3 && v.kind != "int" && v.kind != "log":
		err = errors.New("only int or log may follow the bounds")
	}
	return v, err
}

func parseNumbers(texts []string) (values []float64, err error) {
	for _, text := range texts {
		value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if err != nil || value-value != 0 {
			return nil, fmt.Errorf("%.40q is not a finite number; write one such as 0.5 or 1e-3", text)
		}
		values = append(values, value)
	}
	return values, nil
}

func (v *Variable) draw(random *rand.Rand) float64 {
	switch {
	case v.choices != nil:
		return v.choices[random.IntN(len(v.choices))]
	case v.kind == "int":
		return float64(int64(v.low) + random.Int64N(int64(v.high)-int64(v.low)+1))
	}
	// A weighted mean cannot overflow, and float64() keeps it from being fused on some processors.
	share := random.Float64()
	between := func(low, high float64) float64 { return float64(low*(1-share)) + float64(high*share) }
	value := between(v.low, v.high)
	if v.kind == "log" {
		value = math.Exp(between(math.Log(v.low), math.Log(v.high)))
	}
	return min(max(value, v.low), v.high)
}
