package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/gp"
)

var rulesGroup = flagGroup{"What every formula must obey",
	"require positive bounds rising falling max-nesting max-argument exponents cost max-cost"}

// registerRules adds the flags that the library takes as they are spelt.
func registerRules(cmd *cobra.Command, o *gp.Options) {
	text := func(value *string, name, usage string) {
		cmd.Flags().Func(name, usage, func(text string) error {
			*value = text
			if strings.TrimSpace(text) == "" {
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
	text(&o.Template, "template",
		"search only for the unknown functions in this `FORMULA`, such as 'm*f(v) + g(h)'; c() is an unknown constant")
	list(&o.Require, "require", "use each of these `VARIABLES`")
	cmd.Flags().BoolVar(&o.Positive, "positive", false, "stay above 0 over the ranges of the data")
	text(&o.Bounds, "bounds", "stay within `LOW:HIGH` there; either may be left out")
	list(&o.Rising, "rising", "never fall as one of these `VARIABLES` rises")
	list(&o.Falling, "falling", "never rise as one of these `VARIABLES` rises")
	list(&o.MaxNesting, "max-nesting",
		"keep to this `LIST` of OUTER:INNER=LEVELS, such as sin:sin=0 or function:function=1")
	list(&o.MaxArgument, "max-argument",
		"keep to this `LIST` of sizes for an operator's last argument, such as exp=5 or ^=constant")
	text(&o.Exponents, "exponents", "use only exponents that are numbers within `LOW:HIGH`")
	list(&o.Costs, "cost", "count operators and variables by this `LIST` in place of 1 each, such as sin=3,x=2,constant=2")
	countFlag(cmd, &o.MaxCost, "max-cost", "allow a cost of `N`")
}

// checkLists refuses a list of rules that is given but empty, as an unset variable of the shell leaves it.
func checkLists(cmd *cobra.Command) error {
	for name := range strings.FieldsSeq(rulesGroup.names) {
		if items, err := cmd.Flags().GetStringSlice(name); err == nil && len(items) == 0 && cmd.Flags().Changed(name) {
			return exit.Usagef("--%s is empty; give a list, or leave the flag out", name)
		}
	}
	return nil
}
