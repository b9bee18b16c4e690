package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

type flagGroup struct {
	title string
	names string // separated by spaces
}

// groupFlags makes help list a command's flags under headings. Those in no group come
// last. Commands may share groups, so a flag that this one lacks is passed over.
func groupFlags(cmd *cobra.Command, groups ...flagGroup) {
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		var usage strings.Builder
		fmt.Fprintf(&usage, "Usage:\n  %s\n\nExamples:\n%s\n", cmd.UseLine(), cmd.Example)
		listed := map[string]bool{}
		list := func(title string, names []string) {
			flags := pflag.FlagSet{SortFlags: false}
			for _, name := range names {
				if flag := cmd.Flags().Lookup(name); flag != nil && !listed[name] {
					flags.AddFlag(flag)
					listed[name] = true
				}
			}
			fmt.Fprintf(&usage, "\n%s:\n%s", title, flags.FlagUsagesWrapped(80))
		}
		for _, group := range groups {
			list(group.title, strings.Fields(group.names))
		}
		var all []string
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { all = append(all, flag.Name) })
		list("Other flags", all)
		_, err := fmt.Fprint(cmd.OutOrStderr(), usage.String())
		return err
	})
}
