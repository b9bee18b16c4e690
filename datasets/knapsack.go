package datasets

import (
	"io"
	"math"
	"slices"
)

// Knapsack is an instance of the 0-1 knapsack problem. No number in it is negative.
type Knapsack struct {
	Capacity        float64
	Values, Weights []float64 // one of each for every item
}

// ReadKnapsack reads the number of items, the capacity, and then each item's value
// and weight, with spaces or line breaks between them. A last line with a 0 or a 1
// for each item, which is a solution in Pisinger's files, is ignored.
//
// Errors give name, the line and a remedy.
func ReadKnapsack(name string, source io.Reader) (*Knapsack, error) {
	var p knapsackParser
	if err := readInstance(name, source, p.parse); err != nil {
		return nil, err
	}
	return &p.Knapsack, nil
}

type knapsackParser struct {
	*instanceText
	Knapsack
	items, numbersRead int
	total              float64
}

func (p *knapsackParser) parse(text *instanceText) {
	p.instanceText = text
	if isText(p.words[0]) {
		p.failf("%.40q is not how a knapsack file starts; "+
			"write the number of items and the capacity, with a space between them", p.text)
	}
	for ; !p.complete(); p.advance() {
		p.checkLayout()
		for _, word := range p.words {
			p.readNumber(word)
			p.numbersRead++
		}
	}
	isNotBit := func(word string) bool { return word != "0" && word != "1" }
	if len(p.words) == p.items && !slices.ContainsFunc(p.words, isNotBit) {
		p.advance()
	}
	if p.words != nil {
		p.failSurplus(p.text)
	}
}

func (p *knapsackParser) complete() bool { return p.items > 0 && len(p.Weights) == p.items }

// checkLayout refuses lines whose numbers are likely not to be pairs of a value and a weight.
func (p *knapsackParser) checkLayout() {
	switch count := len(p.words); {
	case count == 0:
		p.failf("the file ends after %d of its %d items; add the rest, or correct the first number",
			len(p.Weights), p.items)
	case count > 2 && count == p.items:
		p.failf("there is one number for each item here, after %d of the %d items; "+
			"give every item a line with its value and weight", len(p.Weights), p.items)
	case count > 1 && count%2 == 1:
		p.failf("there are %d numbers here; "+
			"write the number of items and the capacity, then only a value and a weight on each line", count)
	case count > 1 && p.numbersRead%2 == 1:
		p.failf("a number is missing before this line; " +
			"write the number of items and the capacity, then a value and a weight on each line")
	}
}

func (p *knapsackParser) readNumber(word string) {
	if p.numbersRead == 0 {
		p.items = p.wholeNumber(word, "the number of items", 1)
		return
	}
	if p.complete() {
		p.failSurplus(word)
	}
	number := p.number(word)
	switch p.total += number; {
	case number < 0:
		p.failf("%.40q is negative; the capacity, values and weights must be 0 or more", word)
	case math.IsInf(p.total, 0):
		p.failf("the numbers are too large to add up; use larger units")
	case p.numbersRead == 1:
		p.Capacity = number
	case p.numbersRead%2 == 0:
		p.Values = append(p.Values, number)
	default:
		p.Weights = append(p.Weights, number)
	}
}

func (p *knapsackParser) failSurplus(text string) {
	p.failf("%.40q is left over after item %d, the last; delete it, or correct the first number", text, p.items)
}
