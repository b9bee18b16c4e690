package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/gp"
)

var rulesGroup = flagGroup{"What every formula must obey",
	"require positive bounds rising falling max-nesting max-argument exponents cost max-cost"}

// registerRules adds the flags that the library takes as they are spelt.
func registerRules(cmd *cobra.Command, o *gp.Options) {
	textFlag(cmd, "template", "search only for the unknown functions in this `FORMULA`, such as 'm*f(v) + g(h)'; "+
		"c() is an unknown constant", storing(&o.Template))
	columnsFlag(cmd, &o.Require, "require", "use each of these `VARIABLES`", 0)
	cmd.Flags().BoolVar(&o.Positive, "positive", false, "stay above 0 over the ranges of the data")
	textFlag(cmd, "bounds", "stay within `LOW:HIGH` there; either may be left out", storing(&o.Bounds))
	columnsFlag(cmd, &o.Rising, "rising", "never fall as one of these `VARIABLES` rises", 0)
	columnsFlag(cmd, &o.Falling, "falling", "never rise as one of these `VARIABLES` rises", 0)
	listFlag(cmd, &o.MaxNesting, "max-nesting",
		"keep to this `LIST` of OUTER:INNER=LEVELS, such as sin:sin=0 or function:function=1")
	listFlag(cmd, &o.MaxArgument, "max-argument",
		"keep to this `LIST` of sizes for an operator's last argument, such as exp=5 or ^=constant")
	textFlag(cmd, "exponents", "use only exponents that are numbers within `LOW:HIGH`", storing(&o.Exponents))
	listFlag(cmd, &o.Costs, "cost",
		"count operators and variables by this `LIST` in place of 1 each, such as sin=3,x=2,constant=2")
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
