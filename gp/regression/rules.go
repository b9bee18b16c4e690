package regression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/recipe"
)

// resolveRules lets the rules of a search name a variable by its column. It refuses a rule on the slope of a variable
// from which another is derived, since a formula could break the rule through the other.
func (p *Problem) resolveRules() error {
	var columns, names []string
	o, variables := &p.options.Search, p.rows.Variables
	for _, v := range variables {
		if v.Level == "" {
			columns, names = append(columns, v.Column), append(names, v.Name)
		}
	}
	for _, list := range []*[]string{&o.Require, &o.Rising, &o.Falling, &o.Costs} {
		*list = slices.Clone(*list)
		for i, item := range *list {
			name, _, _ := strings.Cut(item, "=")
			if column, ok := findColumn(columns, strings.TrimSpace(name)); ok && !slices.Contains(names, name) {
				(*list)[i] = names[slices.Index(columns, column)] + item[len(name):]
			}
		}
	}
	for _, v := range variables {
		if !slices.Contains(o.Rising, v.Name) && !slices.Contains(o.Falling, v.Name) {
			continue
		}
		unfolding := recipe.Unfold(p.rows.Recipe, variables, []string{v.Column}, func(model.Variable) int { return -1 })
		if at := slices.Index(unfolding.IsStuck, true); at >= 0 {
			return recipe.Usagef("%s is derived from %s, so a formula could break --rising or --falling %[2]s through it; "+
				"--ignore one of them, and put the rule on the other", variables[at].Name, v.Name)
		}
	}
	return nil
}

// checkOperatorNames keeps a word from being both an operator and a variable.
func (p *Problem) checkOperatorNames() error {
	vocabulary := p.vocabulary()
	for _, name := range vocabulary.Variables {
		if op, _ := vocabulary.Definitions.Find(name); op.IsOwn() {
			return fmt.Errorf("--define: %s is also a column of %s; give the operator another name", name, p.source.label())
		}
	}
	return nil
}
