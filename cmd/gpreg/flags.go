package main

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Flags here leave their variable at zero when absent, which the library reads
// as its default. So they refuse a zero, which would not mean what it says.

// valueFlag adds a flag whose text is parsed by set. The shell is offered the given values, in place of file names.
func valueFlag(cmd *cobra.Command, name, usage string, set func(text string) error, values ...string) {
	cmd.Flags().Func(name, usage, set)
	complete(cmd, name, values...)
}

// stringFlag takes any text, and offers the shell the given values.
func stringFlag(cmd *cobra.Command, value *string, name, usual, usage string, values ...string) {
	cmd.Flags().StringVar(value, name, usual, usage)
	complete(cmd, name, values...)
}

// listFlag takes a list with commas, and offers the shell nothing.
func listFlag(cmd *cobra.Command, list *[]string, name, usage string) {
	cmd.Flags().StringSliceVar(list, name, nil, usage)
	complete(cmd, name)
}

func storing(value *string) func(string) error {
	return func(text string) error { *value = text; return nil }
}

func appending(list *[]string) func(string) error {
	return func(text string) error { *list = append(*list, text); return nil }
}

func countFlag[N int | int64](cmd *cobra.Command, count *N, name, usage string) {
	valueFlag(cmd, name, usage, func(text string) (err error) {
		*count, err = parseCount[N](text)
		return err
	})
}

func parseCount[N int | int64](text string) (N, error) {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || value < 1 || value > 1<<53 || float64(N(value)) != value {
		return 0, errors.New("use a whole number from 1, such as 50 or 1e6")
	}
	return N(value), nil
}

// optionalCountFlag is for a count that may be 0, and so is nil when absent.
func optionalCountFlag(cmd *cobra.Command, count **int, name, usage string) {
	valueFlag(cmd, name, usage, func(text string) error {
		value, err := parseCount[int](text)
		if err != nil && numberOr(text, math.NaN()) != 0 {
			return errors.New("use a whole number from 0")
		}
		*count = &value
		return nil
	})
}

// numberFlag is for a number that may be 0, and so is nil when absent.
func numberFlag(cmd *cobra.Command, number **float64, name, usage string) {
	valueFlag(cmd, name, usage, func(text string) error {
		value, ok := parseFinite(text)
		if !ok {
			return errors.New("use a finite number, such as 0.5 or 1e-3")
		}
		*number = &value
		return nil
	})
}

func positiveFlag(cmd *cobra.Command, number *float64, name, usage string) {
	valueFlag(cmd, name, usage, func(text string) error {
		value, ok := parseFinite(text)
		if !ok || value <= 0 {
			return errors.New("use a number above 0, such as 0.1 or 1e-3")
		}
		*number = value
		return nil
	})
}

// numberOr returns absent for no text, and NaN for text that is not a number.
func numberOr(text string, absent float64) float64 {
	if text = strings.TrimSpace(text); text == "" {
		return absent
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return value
	}
	return math.NaN()
}

func parseFinite(text string) (value float64, ok bool) {
	value = numberOr(text, math.NaN())
	return value, !math.IsNaN(value) && !math.IsInf(value, 0)
}

func timeFlag(cmd *cobra.Command, duration *time.Duration, name, usage string) {
	valueFlag(cmd, name, usage, func(text string) (err error) {
		if seconds, err := strconv.ParseFloat(text, 64); err == nil && !math.IsInf(seconds, 0) {
			text = strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
		}
		if *duration, err = time.ParseDuration(text); err != nil || *duration <= 0 {
			return errors.New("use a positive time, such as 10, 500ms, 5m or 1h30m")
		}
		return nil
	})
}

func choiceFlag(cmd *cobra.Command, choice *string, name, usage string, choices ...string) {
	list := strings.Join(choices, ", ")
	valueFlag(cmd, name, fmt.Sprintf(usage, list), func(text string) error {
		if !slices.Contains(choices, text) {
			return errors.New("choose from " + list)
		}
		*choice = text
		return nil
	}, choices...)
}

// textFlag is for a flag whose value is never blank.
func textFlag(cmd *cobra.Command, name, usage string, take func(text string) error) {
	cmd.Flags().Func(name, usage, func(text string) error {
		if strings.TrimSpace(text) == "" {
			return errors.New("give a value, or leave the flag out")
		}
		return take(text)
	})
	if name != "model" && name != "table" { // The shell completes their file names.
		complete(cmd, name)
	}
}

func pathFlag(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().Func(name, usage, setPath(path, "name a file"))
}

func setPath(path *string, advice string) func(string) error {
	return func(text string) error {
		if text == "" || text == "-" {
			return errors.New(advice)
		}
		*path = text
		return nil
	}
}

// seedFlag draws a seed for when the flag is absent, small enough for any reader of JSON to hold exactly.
func seedFlag(cmd *cobra.Command, seed *uint64, usage string) {
	*seed = rand.Uint64N(1 << 53)
	valueFlag(cmd, "seed", usage, func(text string) error { return parseSeed(seed, text) })
}

func parseSeed(seed *uint64, text string) (err error) {
	if *seed, err = strconv.ParseUint(text, 10, 64); err != nil {
		return errors.New("use a whole number from 0 to 2^64 - 1")
	}
	return nil
}

// explainLeadingSign explains the error that follows from a formula that looks like a flag.
func explainLeadingSign(_ *cobra.Command, err error) error {
	if strings.HasPrefix(err.Error(), "unknown shorthand flag") {
		return fmt.Errorf("%w; put a formula that starts with - in brackets, as in '(-x)'", err)
	}
	return err
}

// complete offers a flag's values to the shell, in place of file names.
func complete(cmd *cobra.Command, name string, values ...string) {
	must(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)))
}

// completeList offers values for the last item of a list with commas.
func completeList(cmd *cobra.Command, name string, values func(args []string) []string) {
	offer := func(_ *cobra.Command, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		for _, value := range values(args) {
			if strings.HasPrefix(earlier+value, typed) {
				offers = append(offers, earlier+value)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
	must(cmd.RegisterFlagCompletionFunc(name, offer))
}

// must is for errors that only a misspelt flag name in this package can cause.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

type flagGroup struct {
	title string
	names string // separated by spaces
}

// groupFlags makes help list a command's flags under headings. Those in no group come
// last. Commands may share groups, so a flag that the command lacks is passed over.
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
