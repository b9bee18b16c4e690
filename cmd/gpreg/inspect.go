package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/internal/recipe"
)

type inspectOptions struct {
	formatFlags
	quietFlag
	columns columnFlags
	data    string
}

func newInspectCommand(streams *streams) *cobra.Command {
	var options inspectOptions
	cmd := &cobra.Command{
		Use:   "inspect DATA",
		Short: "Show how a table is read",
		Long: `Show how fit would read a table: its dialect and rows, and each column's kind,
range, missing cells and role. It takes the same flags for reading as fit does.`,
		Example: `  gpreg inspect data.csv
  gpreg inspect lab.xlsx --sheet Results --missing -999 --target yield`,
		Args: arguments("DATA"),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.data = args[0]
			return runInspect(cmd.Context(), streams, &options)
		},
	}
	options.formatFlags.register(cmd)
	options.quietFlag.register(cmd)
	options.columns.register(cmd)
	groupFlags(cmd, flagGroup{"Common flags", "target format quiet"}, columnsGroup, fileGroup)
	return cmd
}

// runInspect shows the columns even when a fault in one would stop a fit, and then fails with that fault.
func runInspect(ctx context.Context, streams *streams, options *inspectOptions) error {
	survey, err := options.columns.survey(ctx, streams, options.data, true)
	if err != nil {
		return err
	}
	data, fault := survey.Training()
	found := newInspection(options.data, survey, data)
	if errors.Is(fault, recipe.ErrNothingToFit) {
		found.Warnings, fault = append(found.Warnings, recipe.Warning{Code: "nothing_to_fit", Message: fault.Error()}), nil
	}
	err = options.print(streams, found.report(streams))
	if format := options.chosenFormat(streams); format == "tsv" || format == "csv" {
		options.notef(streams, "%s", found.summary())
	}
	for _, note := range found.Notes {
		options.notef(streams, "%s", note)
	}
	streams.warn(found.Warnings)
	return cmp.Or(fault, err)
}
