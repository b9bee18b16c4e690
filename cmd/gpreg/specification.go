package main

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/describe"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/gp/regression"
	"github.com/gpreg/gpreg/internal/units"
)

// specificationFlags say what a formula stands for and how it is scored, alike in fit and eval.
type specificationFlags struct {
	columns columnFlags
	loss    string
	kinds   map[string]string
	define  []string

	units                  regression.Units
	dimensionlessConstants bool
}

// specificationGroup has the flag of each kind of fit.
func specificationGroup() flagGroup {
	names := "loss weights sigma"
	for _, kind := range regression.Kinds() {
		names += " " + kind.Flag
	}
	return flagGroup{"What to fit", names}
}

// register adds all but the flags of the columns to a command whose DATA is the argument at that position.
func (f *specificationFlags) register(cmd *cobra.Command, position int) {
	usage := "minimise this `LOSS`: " + strings.Join(gp.Losses(), ", ") + ", as in quantile:0.9, or a formula of target " +
		"and prediction (fit's default is least squares under the noise that it infers)"
	cmd.Flags().Func("loss", usage, func(text string) error {
		if f.loss = strings.TrimSpace(text); f.loss == "" {
			return errors.New("name a loss, or leave the flag out")
		}
		return gp.ValidateLoss(f.loss)
	})
	complete(cmd, "loss", gp.Losses()...)
	column := func(flag, usage string, set func(name string)) {
		cmd.Flags().Func(flag, usage, func(text string) error {
			if text == "" {
				return errors.New("name a column")
			}
			set(text)
			return nil
		})
		completeList(cmd, flag, columnsToComplete(position))
	}
	column("weights", "multiply each row's loss by this `COLUMN`", func(name string) { f.columns.Weights = name })
	column("sigma", "take this `COLUMN` as the target's error bars, and report reduced chi-squared",
		func(name string) { f.columns.Sigma = name })
	f.kinds = map[string]string{}
	for _, kind := range regression.Kinds() {
		column(kind.Flag, kind.Usage, func(value string) { f.kinds[kind.Flag] = value })
		if !strings.Contains(kind.Usage, "`") {
			cmd.Flag(kind.Flag).NoOptDefVal = "true"
		}
	}
	usage = "add an `OPERATOR` of one or two arguments, such as 'gauss(x)=exp(-x^2)'; can be repeated"
	cmd.Flags().Func("define", usage, func(text string) error {
		f.define = append(f.define, text)
		return nil
	})
	complete(cmd, "define")
	cmd.Flags().Func("units", "keep formulas consistent with this `LIST`, such as 'r=km,g=m/s^2,k=1', "+
		"and with units in the header; or just: header, none", f.addUnits)
	complete(cmd, "units", "header", "none")
	cmd.Flags().BoolVar(&f.dimensionlessConstants, "dimensionless-constants", false, "let no number in a formula carry a unit")
}

// unitItem ends at the first comma after any name in quotes.
var unitItem = regexp.MustCompile(`(\s*(?:"[^"]*")*[^,]*),`)

func (f *specificationFlags) addUnits(list string) error {
	f.units.FromHeader, f.units.None = list != "none", list == "none"
	if list == "none" || list == "header" {
		return nil
	} else if f.units.Given == nil {
		f.units.Given = map[string]string{}
	}
	for _, match := range unitItem.FindAllStringSubmatch(list+",", -1) {
		item := match[1]
		at := strings.LastIndex(item, "=")
		if at < 0 {
			return errors.New("write COLUMN=UNIT with commas between, such as r=km,g=m/s^2,k=1; or header, or none")
		}
		name, unit := strings.TrimSpace(item[:at]), strings.TrimSpace(item[at+1:])
		if _, err := units.Parse(unit); err != nil {
			return err
		} else if _, isGiven := f.units.Given[name]; isGiven {
			return fmt.Errorf("%.60s has two units; keep one", name)
		}
		f.units.Given[name] = unit
	}
	return nil
}

// libraryOptions joins the flags to the settings of a search.
func (f *specificationFlags) libraryOptions(search gp.Options) regression.Options {
	search.Define, search.DimensionlessConstants = f.define, f.dimensionlessConstants
	return regression.Options{
		Columns: f.columns.Columns, Kinds: f.kinds, Loss: f.loss, Units: f.units, Search: search, Version: version(),
	}
}

// noteModel gives a model's warnings, and its sentences on the noise unless a table is going to show them.
func (f *resultFlags) noteModel(streams *streams, m *model.Model) {
	if f.chosenFormat(streams) != "table" {
		f.noteAll(streams, describe.Noise(m))
	}
	streams.warn(m.Warnings)
}
