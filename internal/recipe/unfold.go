package recipe

import (
	"slices"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

// Unfolding makes the variables that are derived from states move with those states as they are integrated.
// Read from the file instead, they would lead the states along the data.
type Unfolding struct {
	// IsStuck marks the variables that depend on a state but cannot be written out, as a lag or a comparison cannot.
	IsStuck []bool

	variables []Variable
	parts     []tree.Tree // for each variable, and nil where it stays as it is
	fromData  []string    // the variables that some rate takes from the file all the same
}

// Unfold writes out the variables that are derived from some states. place gives the index that a column is to have in
// the trees, or -1 if it is not to be had.
func Unfold(r *Recipe, variables []Variable, states []string, place func(Variable) int) *Unfolding {
	p, _ := r.compile() // Any recipe in use has been compiled before.
	moves := func(v Variable) bool {
		sources := p.sources(p.derived[v.Column], true)
		isSource := func(state string) bool { _, ok := sources[state]; return ok }
		return !slices.Contains(states, v.Column) && slices.ContainsFunc(states, isSource)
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
	u := &Unfolding{variables: variables}
	for _, v := range variables {
		u.parts, u.IsStuck = append(u.parts, written[v.Column]), append(u.IsStuck, moves(v) && written[v.Column] == nil)
	}
	return u
}

// Apply returns a copy of a rate, in terms of the states.
func (u *Unfolding) Apply(rate tree.Tree) tree.Tree {
	unfolded := rate.Substitute(0, u.parts) // It is nil if it would be too long.
	for j, v := range u.variables {
		if (u.IsStuck[j] || unfolded == nil && u.parts[j] != nil) && rate.Uses(j) > 0 && !slices.Contains(u.fromData, v.Name) {
			u.fromData = append(u.fromData, v.Name)
		}
	}
	if unfolded == nil {
		return slices.Clone(rate)
	}
	return unfolded
}

// Warnings names any variables that Apply has had to leave as the file has them.
func (u *Unfolding) Warnings() []Warning {
	if u.fromData == nil {
		return nil
	}
	return []Warning{{"states_from_data", "the integration takes " + strings.Join(u.fromData, ", ") + " from the data, " +
		"and not from the integrated states, so it follows the data too well; derive by plain arithmetic from the states"}}
}
