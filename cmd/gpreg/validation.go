package main

import (
	"errors"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/exit"
)

// registerHoldout adds the flags that name the rows that test a fit, and have no part in it.
func (o *fitOptions) registerHoldout(cmd *cobra.Command) {
	valueFlag(cmd, "holdout", "test on this `SHARE` of the rows, such as 0.2, and fit the rest", func(text string) error {
		o.asked.Holdout = numberOr(text, math.NaN())
		if !(o.asked.Holdout > 0 && o.asked.Holdout < 1) {
			return errors.New("use a share between 0 and 1, such as 0.2")
		}
		return nil
	})
	const splitUsage = "hold out `ROWS` that are random (the default), last, or whole groups, as in group:COLUMN"
	valueFlag(cmd, "split", splitUsage, func(text string) error {
		column, isGroup := strings.CutPrefix(text, "group:")
		o.split, o.asked.HeldGroup = text, ""
		if isGroup && column != "" {
			o.asked.HeldGroup = column
		} else if text != "random" && text != "last" {
			return errors.New("use random, last or group:COLUMN")
		}
		return nil
	}, "random", "last", "group:")
	cmd.Flags().StringVar(&o.testFile, "test", "", "test on the rows of this `FILE`")
}

func (o *fitOptions) checkHoldout() error {
	switch {
	case o.asked.Holdout == 0 && o.split != "":
		return exit.Usagef("--split would have no effect; add --holdout 0.2")
	case o.testFile == "-" && o.data == "-":
		return exit.Usagef("DATA and --test cannot both be standard input; name a file for one")
	}
	return nil
}
