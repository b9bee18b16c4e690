package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

var rulesGroup = flagGroup{"What every formula must obey", "require positive bounds rising falling max-nesting max-argument exponents cost max-cost"}

// registerRules adds the flags that the library takes as they are spelt.
func registerRules(cmd *cobra.Command, o *gp.Options) {
	text := func(value *string, name, usage string) {
		cmd.Flags().Func(name, usage, func(text string) error {
			if *value = text; strings.TrimSpace(text) == "" {
				return errors.New("give a value, or leave the flag out")
			}
			return nil
		})
		complete(cmd, name)
	}
	list := func(values *[]string, name, usage string) {
		cmd.Flags().StringSliceVar(values, name, nil, usage)
		if strings.Contains(usage, "`VARIABLES`") {
			completeList(cmd, name, columnsToComplete(0))
		} else {
			complete(cmd, name)
		}
	}
	text(&o.Template, "template", "search only for the unknown functions in this `FORMULA`, such as 'm*f(v) + g(h)'; c() is an unknown constant")
	list(&o.Require, "require", "use each of these `VARIABLES`")
	cmd.Flags().BoolVar(&o.Positive, "positive", false, "stay above 0 over the ranges of the data")
	text(&o.Bounds, "bounds", "stay within `LOW:HIGH` there; either may be left out")
	list(&o.Rising, "rising", "never fall as one of these `VARIABLES` rises")
	list(&o.Falling, "falling", "never rise as one of these `VARIABLES` rises")
	list(&o.MaxNesting, "max-nesting", "keep to this `LIST` of OUTER:INNER=LEVELS, such as sin:sin=0 or function:function=1")
	list(&o.MaxArgument, "max-argument", "keep to this `LIST` of sizes for an operator's last argument, such as exp=5 or ^=constant")
	text(&o.Exponents, "exponents", "use only exponents that are numbers within `LOW:HIGH`")
	list(&o.Costs, "cost", "count operators and variables by this `LIST` in place of 1 each, such as sin=3,x=2,constant=2")
	countFlag(cmd, &o.MaxCost, "max-cost", "allow a cost of `N`")
}

// checkLists refuses one that is given and empty, as an unset variable of the shell leaves it.
func checkLists(cmd *cobra.Command) error {
	for name := range strings.FieldsSeq(rulesGroup.names) {
		if items, err := cmd.Flags().GetStringSlice(name); err == nil && len(items) == 0 && cmd.Flags().Changed(name) {
			return usagef("--%s is empty; give a list, or leave the flag out", name)
		}
	}
	return nil
}

// nameVariables lets rules name a variable by its column.
func (t *training) nameVariables(o *gp.Options) {
	var columns, names []string
	for _, v := range t.Variables {
		if v.Level == "" {
			columns, names = append(columns, v.Column), append(names, v.Name)
		}
	}
	for _, list := range [][]string{o.Require, o.Rising, o.Falling, o.Costs} {
		for i, item := range list {
			name, _, _ := strings.Cut(item, "=")
			if column, ok := findColumn(columns, strings.TrimSpace(name)); ok && !slices.Contains(names, name) {
				list[i] = names[slices.Index(columns, column)] + item[len(name):]
			}
		}
	}
}

// checkSlopes refuses a rule on a variable from which another is derived, since a formula could break it through that one.
func (t *training) checkSlopes(o *gp.Options) error {
	for _, v := range t.Variables {
		if !slices.Contains(o.Rising, v.Name) && !slices.Contains(o.Falling, v.Name) {
			continue
		}
		_, isDerived := recipe.Unfold(t.Recipe, t.Variables, []string{v.Column}, func(model.Variable) int { return -1 })
		if at := slices.Index(isDerived, true); at >= 0 {
			return usagef("%s is derived from %s, so a formula could break --rising or --falling %[2]s through it; --ignore one of them, and put the rule on the other", t.Variables[at].Name, v.Name)
		}
	}
	return nil
}

// unmetRules returns an error if no formula for some target obeyed the rules.
func unmetRules(m *model.Model) error {
	for _, part := range m.Parts() {
		if broken := part.Broken; broken != nil {
			also := ""
			if len(broken) > 1 {
				also = ", and " + strings.Join(broken[1:], " and ") + " too"
			}
			return fmt.Errorf("%w: no formula for %.60q obeys every rule; %s failed most, and the nearest formula breaks it%s; relax it, or raise --time or --max-size",
				errInfeasible, part.Label(part.Target), broken[0], also)
		}
	}
	return nil
}
