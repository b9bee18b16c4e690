package units

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/tree"
)

var (
	symbolAndPower = regexp.MustCompile(`([\pL°%‰\p{Sc}]+)(-?\d+)?`)
	juxtaposed     = regexp.MustCompile(`([\w)])(?:\s+|\.)([u(])`)
	counted        = regexp.MustCompile(`(^|[/(*])\s*([\d.]+)\s*(u\d+(?:\^(?:-?[\d.]+|\([^()]*\)))?)`) // as in L/100km
	afterSlash     = regexp.MustCompile(`/[^/]*\*`)
	innermost      = regexp.MustCompile(`\([^()]*\)`)
	bareFraction   = regexp.MustCompile(`\^-?\d+/\d`)
)

// Parse reads a unit such as km, m/s^2, kg*m^-3, W m-2 or J/(mol·K). A pure number is 1 or -.
func Parse(text string) (Unit, error) {
	plain := respell(text)
	if plain == "-" {
		return Unit{}, nil
	}
	var names []string
	var symbols []Unit
	var unknown error
	plain = symbolAndPower.ReplaceAllStringFunc(plain, func(word string) string {
		match := symbolAndPower.FindStringSubmatch(word)
		unit, ok := lookUp(match[1])
		if !ok && unknown == nil {
			unknown = fmt.Errorf("unknown unit %.40q; "+
				"use symbols such as m, kg, s, N or kPa, minding their case, or 1 for a pure number", match[1])
		}
		names, symbols = append(names, "u"+strconv.Itoa(len(names))), append(symbols, unit)
		return strings.TrimSuffix(names[len(names)-1]+"^"+match[2], "^")
	})
	if unknown != nil {
		return Unit{}, unknown
	}
	plain = juxtaposed.ReplaceAllString(counted.ReplaceAllString(plain, "$1($2*$3)"), "$1*$2")
	if bareFraction.MatchString(plain) {
		return Unit{}, fmt.Errorf("the unit %.40q is ambiguous; put a fractional power in brackets, as in Hz^(1/2)", text)
	} else if hasProductAfterSlash(plain) {
		return Unit{}, fmt.Errorf("the unit %.40q is ambiguous; "+
			"put all that follows the / in brackets, as in J/(kg*K), or write J*K/kg", text)
	}
	parsed, err := formulas.Parse(plain, names)
	var unit Unit
	if err == nil {
		unit, err = product(parsed, symbols)
	}
	if err != nil {
		return Unit{}, fmt.Errorf("%.40q is not a unit; write one such as km, m/s^2 or kg*m^-3, or 1 for a pure number",
			text)
	}
	return unit, nil
}

func hasProductAfterSlash(text string) bool {
	if at := innermost.FindStringIndex(text); at != nil {
		return afterSlash.MatchString(text[at[0]:at[1]]) || hasProductAfterSlash(text[:at[0]]+"u"+text[at[1]:])
	}
	return afterSlash.MatchString(text)
}

func product(t tree.Tree, symbols []Unit) (Unit, error) {
	first, second := t.Args()
	switch root := t.Root(); {
	case root.Op == tree.Var:
		return symbols[root.Index], nil
	case t.IsConstant() && t.Eval(nil) == 1:
		return Unit{}, nil
	case t.IsConstant() && t.Eval(nil) > 0:
		size := t.Eval(nil)
		return Unit{decades: math.Log10(size), powers: []power{{strconv.FormatFloat(size, 'f', -1, 64), 1}}}, nil
	case root.Op == tree.Pow && second.IsConstant() && math.Abs(second.Eval(nil)) < 100:
		base, err := product(first, symbols)
		return base.To(second.Eval(nil)), err
	case root.Op == tree.Mul || root.Op == tree.Div:
		left, leftErr := product(first, symbols)
		right, rightErr := product(second, symbols)
		exponent := map[tree.Op]float64{tree.Mul: 1, tree.Div: -1}[root.Op]
		return left.Times(right, exponent), errors.Join(leftErr, rightErr)
	}
	return Unit{}, errors.ErrUnsupported
}
