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
	Length           int     // 0 for a scalar
	Low, High        float64 // a real one that has a guess may have infinite bounds
	IsInteger, IsLog bool
	Step             float64   // if set, it takes only Low, Low + Step and so on
	IsPermutation    bool      // it is a vector of the numbers from 0, in some order
	Choices          []float64 // if set, the only values that it takes; one alone makes it a constant
	Levels           []string  // the words of a category, whose value is an index of these
}

var (
	identifier  = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)
	vectorShape = regexp.MustCompile(`^(.*?)\s*\[(.*)\]$`)
)

// mostSteps limits a range in steps, each of which is listed.
const mostSteps = 1_000_000

// ParseVariable reads x=-5:5, n=1:9:int, k=1e-6:1:log, n=1:4096:int:log, t=0:2:0.25, d=8,10,12, metal=steel,brass,
// b=binary, g=9.8, p[20]=permutation, or, to go with a guess, x=0:inf or just x.
// A name such as x[20] makes it a vector. An error does not repeat the text.
func ParseVariable(text string) (v Variable, err error) {
	name, values, hasValues := strings.Cut(text, "=")
	if v.Name, v.Length, err = parseName(name); err != nil {
		return v, err
	}
	switch values = strings.TrimSpace(values); {
	case values == "binary":
		values = "0:1:int"
	case values == "permutation":
		v.IsPermutation = true
		return v, v.check()
	case !hasValues && identifier.MatchString(v.Name):
		values = "-inf:inf"
	}
	parts := strings.Split(values, ":")
	if v.Name == "" || values == "" || len(parts) > 4 {
		return v, errors.New("write x=-5:5, n=1:9:int, k=1e-6:1:log, t=0:2:0.25, d=8,10,12 or g=9.8")
	}
	if len(parts) == 1 {
		items := strings.Split(values, ",")
		if v.Levels = wordsOf(items); v.Levels == nil {
			if v.Choices, err = parseNumbers(items); err != nil && isWord(values) && len(items) == 1 {
				return v, fmt.Errorf("%.40q is not a number; write binary, permutation, a range such as -5:5, "+
					"or several words with commas", values)
			} else if err != nil {
				return v, err
			}
		}
		return v, v.check()
	}
	if v.Low, err = parseBound(parts[0]); err != nil {
		return v, err
	} else if v.High, err = parseBound(parts[1]); err != nil {
		return v, err
	}
	for _, kind := range parts[2:] {
		kind = strings.TrimSpace(kind)
		switch step, _ := strconv.ParseFloat(kind, 64); {
		case kind == "int" && !v.IsInteger:
			v.IsInteger = true
		case kind == "log" && !v.IsLog:
			v.IsLog = true
		case step > 0 && v.Step == 0:
			v.Step = step
		default:
			return v, errors.New("only int, log, int:log or a step above 0 may follow the bounds")
		}
	}
	return v, v.check()
}

// parseName reads x, or x[20] with its length.
func parseName(text string) (name string, length int, err error) {
	match := vectorShape.FindStringSubmatch(strings.TrimSpace(text))
	if match == nil {
		return strings.TrimSpace(text), 0, nil
	}
	if length, err = strconv.Atoi(strings.TrimSpace(match[2])); err != nil || length < 1 {
		return match[1], 0, errLength
	}
	return match[1], length, nil
}

func parseBound(text string) (float64, error) {
	if bound, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && !math.IsNaN(bound) {
		return bound, nil
	}
	return 0, fmt.Errorf("%.40q is not a number; write one such as 0.5 or 1e-3, or inf for no bound", text)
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
	for _, number := range append([]float64{max(v.Low, 0), min(v.High, 0), v.Step}, v.Choices...) {
		if number-number != 0 {
			return fmt.Errorf("%v is not a finite number; write one such as 0.5 or 1e-3", number)
		}
	}
	switch {
	case v.Length < 0 || v.Length > genetic.MostVariables:
		return errLength
	case v.Length > 0 && len(v.Levels) > 0:
		return errors.New("a vector holds only numbers; give each category its own variable")
	case v.IsPermutation && (v.Length < 2 || v.IsLog || v.Step != 0 || len(v.Choices) > 0):
		return errors.New("a permutation has only a length, of 2 or more; write p[20]=permutation")
	case v.Step != 0 && (v.Step < 0 || v.Step > v.High-v.Low):
		return errors.New("the step must fit between the bounds, and comes last; write t=0:2:0.25")
	case v.Low > v.High:
		return errors.New("write the lower bound first")
	case (len(v.Choices) > 0 || v.Step != 0) && (v.IsLog || v.IsInteger), len(v.Choices) > 0 && v.Step != 0:
		return errors.New("a list or a step already gives every value; leave out int and log")
	case v.isUnbounded() && (v.IsLog || v.IsInteger || v.Step != 0):
		return errors.New("a range with int, log or a step needs finite bounds; give wide ones, as in k=1e-12:1e12:log")
	case v.Step != 0 && (v.High-v.Low)/v.Step > mostSteps:
		return fmt.Errorf("that makes more than %d steps; use a longer step, or none", mostSteps)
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
