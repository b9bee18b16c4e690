package formula

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

// Comparison is one link of a constraint, which applies to each element.
type Comparison struct {
	// Lead is the side that should be greater less the other, and for an equality the left less the right.
	Lead                 *Value
	IsEquality, IsStrict bool
	text                 string

	difference *Value  // Lead, before any narrowing
	share      float64 // of the tolerance, by which an equality's sides may differ
	constant   float64 // the largest size in a side that is constant, or 0
}

func newComparison(link grammar.Step, left, right *Value) Comparison {
	if link.Op[0] == '<' {
		left, right = right, left
	}
	c := Comparison{Lead: left, IsEquality: link.Op == "==", IsStrict: len(link.Op) == 1, share: 1}
	if !right.is(0) {
		c.Lead = Apply(tree.Sub, left, right)
	}
	c.text, c.difference = strings.Join(strings.Fields(link.Text), " "), c.Lead
	for _, row := range slices.Concat(left.rows(), right.rows()) {
		for i := 0; row.kind == constant && i < len(row.numbers); i++ {
			c.constant = max(c.constant, math.Abs(row.numbers[i]))
		}
	}
	return c
}

// Narrowed holds an equality to a thousandth of its constant side, if that is less than the tolerance. Otherwise a
// volume of 0 would meet volume == 50e-6. Lead is magnified to match, so that one tolerance still serves all leads.
func (c Comparison) Narrowed(tolerance float64) Comparison {
	const relative, least = 1e-3, 1e-14 // A lesser constant, such as cos(pi/2), may be a rounded 0.
	if band := relative * c.constant; c.IsEquality && c.constant >= least && band < tolerance {
		c.share = band / tolerance
		c.Lead = Apply(tree.Div, c.difference, Scalar(c.share))
	}
	return c
}

// Slack returns the value that is 0 or more where the comparison holds.
func (c Comparison) Slack(tolerance float64) *Value {
	switch {
	case c.IsEquality:
		return Apply(tree.Sub, Scalar(c.share*tolerance), Apply(tree.Abs, c.difference))
	case c.IsStrict:
		return Apply(tree.Sub, c.Lead, Scalar(leastNormal))
	}
	return c.Lead
}

// Labels names each element.
func (c Comparison) Labels() (labels []string) {
	if c.Lead.IsScalar() {
		return []string{c.text}
	}
	for i := range c.Lead.Count() {
		place := fmt.Sprint(i)
		if c.Lead.kind == matrix {
			place = fmt.Sprintf("%d, %d", i/c.Lead.length, i%c.Lead.length)
		}
		labels = append(labels, fmt.Sprintf("%s [%s]", c.text, place))
	}
	return labels
}
