package outcome

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/ga"
	"github.com/gpreg/gpreg/internal/spell"
)

// IsFeasible reports whether a solution meets every constraint. A violation of NaN does not.
func IsFeasible(s ga.Solution) bool { return s.Violation == 0 }

// jsonGenome is a string of bits, or an array of numbers or of cities.
func jsonGenome(s ga.Solution) any {
	switch {
	case s.Values != nil:
		return numbers(s.Values)
	case s.Tour != nil:
		return s.Tour
	}
	return s.Bits
}

func numbers(values []float64) []spell.Number {
	var converted []spell.Number
	for _, value := range values {
		converted = append(converted, spell.Number(value))
	}
	return converted
}

// AppendGenome spells a genome with every digit, as one cell that needs no quotes.
func AppendGenome(text []byte, s ga.Solution) []byte {
	if s.Values == nil && s.Tour == nil {
		return append(text, s.Bits...)
	}
	for _, value := range s.Values {
		text = append(spell.Number(value).AppendTo(text), ' ')
	}
	for _, city := range s.Tour {
		text = append(strconv.AppendInt(text, int64(city), 10), ' ')
	}
	return text[:len(text)-1]
}

// genomeLines spells the start of a genome for people, and says whether more follows.
func genomeLines(s ga.Solution, width int) (lines []string, cut bool) {
	const mostLines = 5
	room := mostLines*width + 1 // No more genes than this can show, so the rest are not spelt.
	var words []string
	for line := range slices.Chunk([]byte(s.Bits[:min(len(s.Bits), room)]), width) {
		words = append(words, string(line))
	}
	for _, value := range s.Values[:min(len(s.Values), room)] {
		words = append(words, spell.Number(value).Rounded())
	}
	for _, city := range s.Tour[:min(len(s.Tour), room)] {
		words = append(words, strconv.Itoa(city))
	}
	if lines = display.FillLines(words, width); len(lines) <= mostLines {
		return lines, false
	}
	last := lines[mostLines-1]
	last = last[:min(len(last), width-len("..."))]
	if s.Bits == "" {
		last = last[:strings.LastIndex(last, " ")+1]
	}
	return append(lines[:mostLines-1], last+"..."), true
}
