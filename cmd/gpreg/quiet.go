package main

import "github.com/spf13/cobra"

// quietFlag belongs to every command that prints notes beside its result.
type quietFlag struct{ quiet bool }

func (f *quietFlag) register(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.quiet, "quiet", "q", false, "print no progress or notes, only warnings and errors")
}

func (f *quietFlag) notef(streams *streams, format string, arguments ...any) {
	if !f.quiet {
		streams.notef(format, arguments...)
	}
}
