package recipe

import (
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// Unfold writes out the variables that are derived from some states, which an integrator moves away from the file's
// values. place gives the index of a column in the result, or -1 if it is not to be had. A part is nil where the variable
// stays. isStuck marks those that depend on a state and must stay all the same, as a lag or a comparison does.
func Unfold(r *Recipe, variables []Variable, states []string, place func(Variable) int) (parts []tree.Tree, isStuck []bool) {
	p, _ := r.compile() // as has been done for any recipe in use
	moves := func(v Variable) bool {
		sources := p.sources(p.derived[v.Column], true)
		return !slices.Contains(states, v.Column) && slices.ContainsFunc(states, func(state string) bool { _, ok := sources[state]; return ok })
	}
	written := map[string]tree.Tree{}
	for _, d := range r.Derive {
		c := p.derived[d.Name]
		if !moves(Variable{Column: d.Name}) || c.Steps != nil {
			continue
		}
		inputs, isWhole := make([]tree.Tree, len(c.variables)), true
		for j, v := range c.variables {
			if c.Tree.Uses(j) == 0 {
				continue
			} else if moves(v) {
				inputs[j] = written[v.Column]
			} else if at := place(v); at >= 0 {
				inputs[j] = tree.Variable(at)
			}
			isWhole = isWhole && inputs[j] != nil
		}
		if isWhole {
			written[d.Name] = c.Tree.Substitute(0, inputs)
		}
	}
	for _, v := range variables {
		parts, isStuck = append(parts, written[v.Column]), append(isStuck, moves(v) && written[v.Column] == nil)
	}
	return parts, isStuck
}
