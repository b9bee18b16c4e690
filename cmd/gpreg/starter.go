package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/problem"
	"github.com/gpreg/gpreg/ga/problems"
	"github.com/gpreg/gpreg/internal/shell"
)

func newStarterCommand(streams *streams) *cobra.Command {
	var options quietFlag
	cmd := &cobra.Command{
		Use:   "starter FILE.c",
		Short: "Write a C file to begin your own problem from",
		Long: `Write a C file to begin your own problem from. It works as it is, and its
comments show what else it may hold. The name - prints it.`,
		Example: `  gpreg starter my.c
  gpreg es --problem my.c`,
		Args: arguments("FILE.c"),
		RunE: func(_ *cobra.Command, args []string) error { return runStarter(streams, &options, args[0]) },
	}
	options.register(cmd)
	return cmd
}

func runStarter(streams *streams, options *quietFlag, path string) error {
	if path == "-" {
		_, err := io.WriteString(streams.out, problems.Starter())
		return err
	}
	if !problem.IsCFile(path) {
		return exit.Usagef("the name of a C file ends in .c; use %s.c", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and is unchanged; choose another name", path)
	} else if err == nil {
		_, err = file.WriteString(problems.Starter())
		err = cmp.Or(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; name a file in a directory that you can write to", path, infile.WithoutPath(err))
	}
	options.notef(streams, "Wrote %s. Run it with: gpreg es --problem %s", path, shell.Quote(path))
	return nil
}
