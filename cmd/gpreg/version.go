package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/rpn"
)

func newVersionCommand(streams *streams) *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version, the back ends and the commit",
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

// linkedCommit is set by make dist, since go build records no commit in a linked git worktree.
var linkedCommit = "unknown"

func commit() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return setting.Value
			}
		}
	}
	return linkedCommit
}

// backEnds names the kernels that this processor runs, and CUDA if it is built in. It opens no card.
func backEnds() string {
	names := "CPU " + map[string]string{"avx512": "AVX-512", "avx2": "AVX2", "go": "plain Go"}[rpn.Kernels()]
	if gpukernels.Built {
		names += ", CUDA"
	}
	return names
}

func versionLine() string {
	return fmt.Sprintf("gpreg %s (%s; commit %.12s; %s %s/%s)", version(), backEnds(), commit(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
