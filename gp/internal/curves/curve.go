package curves

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/multistart"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// curve is an entry of the table, parsed.
type curve struct {
	name       string
	parameters []string
	spellings  []tree.Tree  // of variable 0
	bounds     [][2]float64 // by parameter
	peaks      []int        // the parameters that are the places of peaks
	orders     [][2]int     // pairs of parameters, of which the first is the greater
}

var allCurves = sync.OnceValue(func() (all []*curve) {
	for _, e := range table {
		all = append(all, e.parse())
	}
	return all
})

var identifier = regexp.MustCompile(`[A-Za-z]\w*`)

func (e entry) parse() *curve {
	c := &curve{name: e.name}
	for _, name := range identifier.FindAllString(e.formula, -1) {
		if _, isFunction := tree.ParseOp(name); !isFunction && name != "x" && !slices.Contains(c.parameters, name) {
			c.parameters, c.bounds = append(c.parameters, name), append(c.bounds, [2]float64{math.Inf(-1), math.Inf(1)})
		}
	}
	for text := range strings.SplitSeq(e.formula, ";") {
		t, err := formulas.Parse(text, append([]string{"x"}, c.parameters...))
		if err != nil {
			panic(fmt.Sprintf("the curve %q: %v", e.name, err))
		}
		c.spellings = append(c.spellings, t.VariablesToParameters(1, make([]float64, len(c.parameters))))
	}
	for condition := range strings.SplitSeq(e.conditions, ", ") {
		if name, isPeak := strings.CutPrefix(condition, "peak at "); isPeak {
			c.peaks = append(c.peaks, slices.Index(c.parameters, name))
			continue
		}
		chain, arePositive := strings.CutSuffix(condition, " > 0")
		names := strings.Split(chain, " > ")
		for i, name := range names {
			j := slices.Index(c.parameters, name)
			if arePositive {
				c.bounds[j][0] = 0
			}
			if i > 0 {
				c.orders = append(c.orders, [2]int{slices.Index(c.parameters, names[i-1]), j})
			}
		}
	}
	return c
}

// isAllowed reports whether a spelling keeps to some operators and a size.
func isAllowed(t tree.Tree, ops tree.OpSet, maxSize int) bool {
	return t.Size() <= maxSize && !slices.ContainsFunc(t, func(n tree.Node) bool {
		return n.Op.Arity() > 0 && n.Op != tree.Neg && !ops.Has(n.Op)
	})
}

// canonical returns the conventional parameters among all that give t's curve, or nil if none meet the conditions.
func (c *curve) canonical(t tree.Tree, rows batch.Rows) []float64 {
	return multistart.Plainest(t, rows, c.sorted(t.Parameters()), c.holds)
}

// sorted puts parameters in the order of the conditions. Parameters whose names end in one digit move together.
func (c *curve) sorted(values []float64) []float64 {
	values = slices.Clone(values)
	for range c.orders {
		for _, pair := range c.orders {
			if values[pair[0]] >= values[pair[1]] {
				continue
			}
			first, second := c.parameters[pair[0]], c.parameters[pair[1]]
			for j, name := range c.parameters {
				stem, isPartner := strings.CutSuffix(name, first[len(first)-1:])
				if k := slices.Index(c.parameters, stem+second[len(second)-1:]); isPartner && k >= 0 {
					values[j], values[k] = values[k], values[j]
				}
			}
		}
	}
	return values
}

func (c *curve) holds(values []float64) bool {
	for j, bounds := range c.bounds {
		if values[j] <= bounds[0] {
			return false
		}
	}
	return !slices.ContainsFunc(c.orders, func(pair [2]int) bool { return values[pair[0]] <= values[pair[1]] })
}
