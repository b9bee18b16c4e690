package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

// Flags here leave their variable at zero when absent, which the library reads
// as its default. So they refuse a zero, which would not mean what it says.

func countFlag[N int | int64](cmd *cobra.Command, count *N, name, usage string) {
	cmd.Flags().Func(name, usage, func(text string) (err error) {
		*count, err = parseCount[N](text)
		return err
	})
	complete(cmd, name)
}

func parseCount[N int | int64](text string) (N, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value < 1 || value > 1<<53 || float64(N(value)) != value {
		return 0, errors.New("use a whole number from 1, such as 50 or 1e6")
	}
	return N(value), nil
}

func timeFlag(cmd *cobra.Command, duration *time.Duration, usage string) {
	cmd.Flags().Func("time", usage, func(text string) (err error) {
		if seconds, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(seconds, 0) {
			text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
		}
		if *duration, err = time.ParseDuration(text); err != nil || *duration <= 0 {
			return errors.New("use a positive time, such as 10, 500ms, 5m or 1h30m")
		}
		return nil
	})
	complete(cmd, "time")
}

func choiceFlag(cmd *cobra.Command, choice *string, name, usage string, choices ...string) {
	list := strings.Join(choices, ", ")
	cmd.Flags().Func(name, fmt.Sprintf(usage, list), func(text string) error {
		if !slices.Contains(choices, text) {
			return errors.New("choose from " + list)
		}
		*choice = text
		return nil
	})
	complete(cmd, name, choices...)
}

// complete offers a flag's values to the shell, in place of file names.
func complete(cmd *cobra.Command, name string, values ...string) {
	must(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// completeList is complete for the last item of a list with commas.
func completeList(cmd *cobra.Command, name string, values func(args []string) []string) {
	must(cmd.RegisterFlagCompletionFunc(name, func(_ *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		var offers []string
		for _, value := range values(args) {
			if strings.HasPrefix(earlier+value, typed) {
				offers = append(offers, earlier+value)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}))
}

// must is for errors that only a misspelt flag name in this package can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
