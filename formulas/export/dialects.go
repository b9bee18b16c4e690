package export

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/internal/shell"
	"github.com/gpreg/gpreg/tree"
)

// sqlErf is the trapezoid rule, with a step of 1/4, on erf(x) = 2/pi * integral of exp(-t^2) sin(2xt)/t.
// It is good to 1e-15 below 6, and from there on erf is 1. PostgreSQL has the function only from version 16.
const sqlErf = `CASE WHEN abs({a}) >= 6 THEN sign({a})*1.0 WHEN abs({a}) < 1e-9 THEN {A}*1.1283791670955126 ` +
	`ELSE /* erf */ 2/pi()*({A}/4 + (SELECT sum(exp(-column1*column1/16.0)*sin(column1*{A}/2)/column1) ` +
	`FROM (VALUES (1), (2), (3), (4), (5), (6), (7), (8), (9), (10), (11), (12), ` +
	`(13), (14), (15), (16), (17), (18), (19), (20), (21), (22), (23)) AS terms)) END`

// SQLite gives NULL for a division by zero and outside a function's domain, but it overflows to infinity, which is 9e999.
var sqlite = &dialect{
	syntax: syntax{
		operators: usualOperators(strings.ToLower, operators{
			tree.Pow: "pow({a}, {b})", tree.Min: "min({a}, {b})", tree.Max: "max({a}, {b})",
			tree.Log: "ln({a})", tree.Erf: sqlErf, tree.Step: "CAST({A} >= 0 AS real)",
		}),
		number: decimal, pi: "pi()", finite: "nullif(nullif({a}, 9e999), -9e999)",
	},
	title:      "SQLite 3.35 or later, with its math functions",
	identifier: func(name string) string { return quoted(shell.Printable(name), `"`) },
	literal: func(text string) string {
		return splice(text, "'", " || ", strconv.IsGraphic, func(r rune) string { return fmt.Sprintf("char(%d)", r) })
	},
	// A cast alone would make 0 of the empty cells and words that .import leaves as text.
	readNumber: "CASE WHEN CAST({a} AS real) = {a} AND abs(CAST({a} AS real)) < 9e999 THEN CAST({a} AS real) END",
	// A Julian day has too few digits left for the time, but it stands for whole milliseconds.
	readDays: "round((julianday({a}) - 2440587.5)*86400000)/86400000",
	readClock: "round((julianday(CASE WHEN {a} LIKE '__:%' THEN '1970-01-01 ' || {a} ELSE {a} END)" +
		" - 2440587.5)*86400000)/86400000",
	truth:    "CAST({a} AS real)",
	mean:     "CASE WHEN count({a}) OVER {window} = {rows} THEN avg({a}) OVER {window} END",
	rowOrder: "source.rowid",
}

// The logarithms of the least and the greatest float64, drawn slightly in.
const (
	lnLeast    = "-745"
	lnGreatest = "709.782712893"
)

// inRange returns the end of a CASE that gives a result, unless the logarithm of its size shows that it would
// underflow, which gives 0, or overflow, which gives NULL.
func inRange(logarithm, result string) string {
	return fmt.Sprintf("WHEN %s < %s THEN 0 WHEN %[1]s < %[3]s THEN %s END", logarithm, lnLeast, lnGreatest, result)
}

// PostgreSQL raises an error outside a function's domain, on overflow and on underflow, so each operator is guarded.
// Its least and greatest pass over NULL.
var postgres = &dialect{
	syntax: syntax{
		operators: usualOperators(strings.ToLower, operators{
			tree.Add: "CASE WHEN sign({a}) <> sign({b}) OR abs({a}) < 1.7976931348623157e308 - abs({b}) THEN {A} + {B} END",
			tree.Sub: "CASE WHEN sign({a}) = sign({b}) OR abs({a}) < 1.7976931348623157e308 - abs({b}) THEN {A} - {B} END",
			tree.Mul: "CASE WHEN {A} = 0 OR {B} = 0 THEN {A}*{B} " + inRange("ln(abs({a})) + ln(abs({b}))", "{A}*{B}"),
			tree.Div: "CASE WHEN {B} = 0 THEN NULL WHEN {A} = 0 THEN {A}/{B} " +
				inRange("ln(abs({a})) - ln(abs({b}))", "{A}/{B}"),
			tree.Pow: "CASE WHEN {A} = 0 THEN CASE WHEN {B} >= 0 THEN power({a}, {b}) END " +
				"WHEN {A} < 0 AND {B} <> floor({b}) THEN NULL " +
				inRange("{B}::numeric*ln(abs({a}))::numeric", "power({a}, {b})"),
			tree.Min:   "CASE WHEN {A} < {B} THEN {a} WHEN {A} >= {B} THEN {b} END",
			tree.Max:   "CASE WHEN {A} > {B} THEN {a} WHEN {A} <= {B} THEN {b} END",
			tree.Erf:   sqlErf,
			tree.Step:  "({A} >= 0)::integer::float8",
			tree.Asin:  "CASE WHEN abs({a}) <= 1 THEN asin({a}) END",
			tree.Acos:  "CASE WHEN abs({a}) <= 1 THEN acos({a}) END",
			tree.Sinh:  "CASE WHEN abs({a}) < " + lnGreatest + " THEN sinh({a}) END",
			tree.Cosh:  "CASE WHEN abs({a}) < " + lnGreatest + " THEN cosh({a}) END",
			tree.Exp:   "CASE " + inRange("{A}", "exp({a})"),
			tree.Log:   "CASE WHEN {A} > 0 THEN ln({a}) END",
			tree.Log10: "CASE WHEN {A} > 0 THEN log10({a}) END",
			tree.Sqrt:  "CASE WHEN {A} >= 0 THEN sqrt({a}) END",
		}),
		number: func(x float64) string { return shortest(x) + "::float8" }, pi: "pi()",
	},
	title:      "PostgreSQL 12 or later",
	identifier: postgresIdentifier,
	literal: func(text string) string {
		// What a backslash means depends on a setting.
		isPlain := func(r rune) bool { return r != '\\' && strconv.IsGraphic(r) }
		return splice(text, "'", " || ", isPlain, func(r rune) string { return fmt.Sprintf("chr(%d)", r) })
	},
	// NaN sorts above infinity.
	readNumber: "CASE WHEN abs({a}::float8) < 'Infinity' THEN {a}::float8 END",
	readDays:   postgresDays,
	readClock:  postgresDays,
	truth:      "({a})::integer::float8",
	mean:       "CASE WHEN count({a}) OVER {window} = {rows} THEN (avg(({a})::numeric) OVER {window})::float8 END",
	fence:      " OFFSET 0",
}

const postgresDays = "nullif(nullif(extract(epoch FROM {a})::float8, 'Infinity'), '-Infinity')/86400"

func postgresIdentifier(name string) string {
	if shell.Printable(name) == name {
		return quoted(name, `"`)
	}
	var escaped strings.Builder
	for _, r := range name {
		if r == '\\' || !strconv.IsGraphic(r) {
			fmt.Fprintf(&escaped, `\+%06X`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return "U&" + quoted(escaped.String(), `"`)
}
