package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"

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

// The linker sets these in make dist, since go build records neither in a linked git worktree.
var linkedVersion, linkedCommit string

// build is what is known of the source of a binary. Either field may be empty.
type build struct{ version, commit string }

func thisBuild() build {
	var recorded build
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded.version = strings.TrimPrefix(info.Main.Version, "(devel)")
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				recorded.commit = setting.Value
			}
		}
	}
	return build{cmp.Or(linkedVersion, recorded.version), cmp.Or(linkedCommit, recorded.commit)}
}

func version() string { return cmp.Or(thisBuild().version, "devel") }

var releaseTag = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)

// identity is the same for two binaries only if their source is the same. It is a release's tag, or else the commit.
// If neither identifies the source, it is the checksum of the binary at the path that executable returns.
func (b build) identity(executable func() (string, error)) (string, error) {
	switch {
	case strings.HasSuffix(b.version, "dirty"):
	case releaseTag.MatchString(b.version):
		return b.version, nil
	case b.commit != "":
		return fmt.Sprintf("at commit %.12s", b.commit), nil
	case b.version != "":
		return b.version, nil
	}
	path, err := executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("of no known commit (binary %.6x)", sum.Sum(nil)), err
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
	return fmt.Sprintf("gpreg %s (%s; commit %.12s; %s %s/%s)",
		version(), backEnds(), cmp.Or(thisBuild().commit, "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
