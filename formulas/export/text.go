package export

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/tree"
)

// namer hands out distinct identifiers.
type namer struct {
	isReserved  func(name string) bool
	ignoresCase bool
	taken       map[string]bool
}

func (n *namer) take(stem string) string {
	const longest = 48 // PostgreSQL cuts names at 63
	if stem = formulas.VariableNames([]string{stem})[0]; stem[0] == '_' {
		stem = "x" + stem
	}
	stem = stem[:min(len(stem), longest)]
	if n.isReserved != nil && n.isReserved(stem) {
		stem += "_"
	}
	for name, count := stem, 2; ; name, count = stem+"_"+strconv.Itoa(count), count+1 {
		key := name
		if n.ignoresCase {
			key = strings.ToLower(name)
		}
		if !n.taken[key] {
			n.taken[key] = true
			return name
		}
	}
}

// rename gives every value a name of its own. The formula's variables choose first.
func (p *plan) rename(n *namer) {
	n.taken = map[string]bool{}
	first := p.uses(p.allResults())
	for _, v := range first {
		v.name = n.take(v.name)
	}
	for _, v := range p.values {
		if !slices.Contains(first, v) {
			v.name = n.take(v.name)
		}
	}
}

func namesOf(values []*value) []string { return each(values, func(v *value) string { return v.name }) }

func each[T any](items []T, spell func(T) string) []string {
	spelt := make([]string, len(items))
	for i, item := range items {
		spelt[i] = spell(item)
	}
	return spelt
}

// merged adds the entries of more to all, and returns it.
func merged[M ~map[K]string, K comparable](all, more M) M {
	maps.Copy(all, more)
	return all
}

func list[T any](items []T, spell func(T) string) string {
	return strings.Join(each(items, spell), ", ")
}

// fill replaces each {key} of a template. It makes one pass, so a user's text is never taken for a key.
func fill(template string, pairs ...string) string {
	pairs = slices.Clone(pairs)
	for i := 0; i < len(pairs); i += 2 {
		pairs[i] = "{" + pairs[i] + "}"
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// shortest spells a number as formulas do, with pi by its name.
func shortest(x float64) string { return formulas.Format(tree.Constant(x), nil) }

// decimal spells a number so that no language takes it for an integer.
func decimal(x float64) string {
	text := strings.Replace(shortest(x), "pi", "3.141592653589793", 1)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// splice writes a string for a language that has no escapes, by joining literals and characters.
func splice(text, quote, joint string, isPlain func(rune) bool, character func(rune) string) string {
	var parts []string
	for runes := []rune(text); len(runes) > 0 || parts == nil; {
		const longest = 120 // Excel takes 255 units of UTF-16
		plain := 0
		for plain < min(len(runes), longest) && isPlain(runes[plain]) {
			plain++
		}
		if plain == 0 && len(runes) > 0 {
			parts, runes = append(parts, character(runes[0])), runes[1:]
		} else {
			parts, runes = append(parts, quoted(string(runes[:plain]), quote)), runes[plain:]
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return "(" + strings.Join(parts, joint) + ")"
}

func quoted(text, quote string) string {
	return quote + strings.ReplaceAll(text, quote, quote+quote) + quote
}
