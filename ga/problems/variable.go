package problems

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/tree"
)

// Variable is a number or a vector that a search chooses. Its bounds are inclusive.
type Variable struct {
	Name             string
	Length           int // 0 for a scalar
	Low, High        float64
	IsInteger, IsLog bool
	Choices          []float64 // if set, the only values that it takes; one alone makes it a constant
	Levels           []string  // the words of a category, whose value is an index of these
}

var (
	identifier  = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	vectorShape = regexp.MustCompile(`^(.*?)\s*\[(.*)\]$`)
)

// ParseVariable reads x=-5:5, n=1:9:int, k=1e-6:1:log, d=8,10,12, metal=steel,brass, b=binary or g=9.8.
// A name such as x[20] makes it a vector. An error does not repeat the text.
func ParseVariable(text string) (v Variable, err error) {
	name, values, _ := strings.Cut(text, "=")
	if strings.TrimSpace(values) == "binary" {
		values = "0:1:int"
	}
	parts := strings.Split(values, ":")
	if v.Name = strings.TrimSpace(name); v.Name == "" || values == "" || len(parts) > 3 {
		return v, errors.New("write x=-5:5, n=1:9:int, k=1e-6:1:log, d=8,10,12 or g=9.8")
	}
	if match := vectorShape.FindStringSubmatch(v.Name); match != nil {
		v.Name = match[1]
		if v.Length, err = strconv.Atoi(strings.TrimSpace(match[2])); err != nil || v.Length < 1 {
			return v, errLength
		}
	}
	if len(parts) == 1 {
		items := strings.Split(values, ",")
		if v.Levels = wordsOf(items); v.Levels == nil {
			if v.Choices, err = parseNumbers(items); err != nil {
				return v, err
			}
		}
		return v, v.check()
	}
	bounds, err := parseNumbers(parts[:2])
	if err != nil {
		return v, err
	}
	v.Low, v.High = bounds[0], bounds[1]
	if len(parts) == 3 {
		kind := strings.TrimSpace(parts[2])
		v.IsInteger, v.IsLog = kind == "int", kind == "log"
		if !v.IsInteger && !v.IsLog {
			return v, errors.New("only int or log may follow the bounds")
		}
	}
	return v, v.check()
}

// wordsOf returns nil unless there are several items that all begin with a letter, so a mistyped number is no category.
func wordsOf(items []string) (words []string) {
	for _, item := range items {
		if item = strings.TrimSpace(item); len(items) == 1 || !isWord(item) {
			return nil
		} else if !slices.Contains(words, item) {
			words = append(words, item)
		}
	}
	return words
}

func isWord(text string) bool { return strings.IndexFunc(text, unicode.IsLetter) == 0 }

var errLength = fmt.Errorf("a vector's length is a whole number from 1 to %d; write x[20]=-5:5", genetic.MostVariables)

func (v Variable) check() error {
	for _, number := range append([]float64{v.Low, v.High}, v.Choices...) {
		if number-number != 0 {
			return fmt.Errorf("%v is not a finite number; write one such as 0.5 or 1e-3", number)
		}
	}
	switch {
	case v.Length < 0 || v.Length > genetic.MostVariables:
		return errLength
	case v.Length > 0 && len(v.Levels) > 0:
		return errors.New("a vector holds only numbers; give each category its own variable")
	case v.Low > v.High:
		return errors.New("write the lower bound first")
	case v.IsLog && v.IsInteger, len(v.Choices) > 0 && (v.IsLog || v.IsInteger):
		return errors.New("a variable is only one of int, log and a list; choose one")
	case v.IsLog && v.Low <= 0:
		return errors.New("a log range needs bounds above 0")
	case v.IsInteger && (v.Low != math.Trunc(v.Low) || v.High != math.Trunc(v.High) || max(-v.Low, v.High) > 1<<53):
		return errors.New("an int range needs whole bounds, within 2^53 of 0")
	}
	return checkName(v.Name)
}

func checkName(name string) error {
	if !identifier.MatchString(name) {
		return fmt.Errorf("a name has only letters, digits and _, and does not start with a digit; write %.60s",
			formulas.VariableNames([]string{name})[0])
	} else if tree.IsReserved(name) || name == "pi" {
		return errTaken(name)
	}
	return nil
}

func errTaken(name string) error {
	return fmt.Errorf("%s already has a meaning in expressions; use %[1]s_", name)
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
