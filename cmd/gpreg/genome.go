package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpreg/gpreg/ga"
)

// isFeasible is false for a violation of NaN too.
func isFeasible(s ga.Solution) bool { return s.Violation == 0 }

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

func numbers(values []float64) []number {
	var converted []number
	for _, value := range values {
		converted = append(converted, number(value))
	}
	return converted
}

// appendGenome spells a genome with every digit, as one cell that needs no quotes.
func appendGenome(text []byte, s ga.Solution) []byte {
	if s.Values == nil && s.Tour == nil {
		return append(text, s.Bits...)
	}
	for _, value := range s.Values {
		text = append(number(value).appendTo(text), ' ')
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
		words = append(words, number(value).rounded())
	}
	for _, city := range s.Tour[:min(len(s.Tour), room)] {
		words = append(words, strconv.Itoa(city))
	}
	if lines = fillLines(words, width); len(lines) <= mostLines {
		return lines, false
	}
	last := lines[mostLines-1]
	last = last[:min(len(last), width-len("..."))]
	if s.Bits == "" {
		last = last[:strings.LastIndex(last, " ")+1]
	}
	return append(lines[:mostLines-1], last+"..."), true
}
