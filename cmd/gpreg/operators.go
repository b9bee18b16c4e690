package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/tree"
)

// operatorFlags choose what formulas are made of.
type operatorFlags struct {
	only, add, drop tree.OpSet
}

func (f *operatorFlags) register(cmd *cobra.Command) {
	spaced := func(set tree.OpSet) string { return strings.ReplaceAll(set.String(), ",", " ") }
	operatorsFlag(cmd, &f.only, "ops", "use only this `LIST` of operators (default "+spaced(gp.DefaultOperators())+")")
	operatorsFlag(cmd, &f.add, "add-ops", "also use this `LIST`, from "+spaced(tree.AllOps()&^gp.DefaultOperators()))
	operatorsFlag(cmd, &f.drop, "drop-ops", "do not use this `LIST`")
}

func operatorsFlag(cmd *cobra.Command, set *tree.OpSet, name, usage string) {
	cmd.Flags().Func(name, usage, func(list string) error {
		listed, err := tree.ParseOpSet(list)
		if err == nil && listed == 0 {
			return errors.New("list some operators, from " + tree.AllOps().String())
		}
		*set |= listed
		return err
	})
	completeList(cmd, name, func([]string) []string { return strings.Split(tree.AllOps().String(), ",") })
}

// set returns 0 if no flag was given, which leaves the choice to a checkpoint or the default.
func (f *operatorFlags) set() (tree.OpSet, error) {
	if *f == (operatorFlags{}) {
		return 0, nil
	}
	set := f.only
	if set == 0 {
		set = gp.DefaultOperators()
	}
	if set = (set | f.add) &^ f.drop; set == 0 {
		return 0, errors.New("--drop-ops leaves no operator; keep at least one")
	}
	return set, nil
}
