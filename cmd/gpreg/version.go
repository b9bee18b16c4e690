package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/gpukernels"
)

func newVersionCommand(streams *streams) *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version and the kind of build",
		Args:              arguments(),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(streams.out, versionLine())
			return err
		},
	}
}

// version is the tag or commit that go build recorded.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

func versionLine() string {
	build := "CPU only"
	if gpukernels.Built {
		build = "CPU and GPU"
	}
	return fmt.Sprintf("gpreg %s (%s, %s, %s/%s)", version(), build, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
