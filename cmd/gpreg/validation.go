package main

import (
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
)

// validationFlags name the rows that test a fit, and have no part in it.
type validationFlags struct {
	share           float64
	split, testFile string
}

func (f *validationFlags) register(cmd *cobra.Command, group *string) {
	cmd.Flags().Func("holdout", "test on this `SHARE` of the rows, such as 0.2, and fit the rest", func(text string) error {
		if f.share = numberOr(text, math.NaN()); !(f.share > 0 && f.share < 1) {
			return errors.New("use a share between 0 and 1, such as 0.2")
		}
		return nil
	})
	const splitUsage = "hold out `ROWS` that are random (the default), last, or whole groups, as in group:COLUMN"
	cmd.Flags().Func("split", splitUsage, func(text string) error {
		column, isGroup := strings.CutPrefix(text, "group:")
		f.split, *group = text, ""
		if isGroup && column != "" {
			*group = column
		} else if text != "random" && text != "last" {
			return errors.New("use random, last or group:COLUMN")
		}
		return nil
	})
	cmd.Flags().StringVar(&f.testFile, "test", "", "test on the rows of this `FILE`")
	complete(cmd, "holdout")
	complete(cmd, "split", "random", "last", "group:")
}

func (f *validationFlags) check(data string) error {
	switch {
	case f.share == 0 && f.split != "":
		return exit.Usagef("--split would have no effect; add --holdout 0.2")
	case f.testFile == "-" && data == "-":
		return exit.Usagef("DATA and --test cannot both be standard input; name a file for one")
	}
	return nil
}
