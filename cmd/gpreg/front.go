package main

import (
	"fmt"
	"math"
	"strconv"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

func newModel(data *training, result *gp.Result) *model.Model {
	settings := result.Settings
	m := &model.Model{
		FormatVersion: model.FormatVersion, Version: version(),
		Engine: settings.Engine, Device: settings.Device, Math: settings.Math, Seed: settings.Seed,
		Generations: result.Generations, Evaluations: result.Evaluations,
		Seconds: secondsSince(settings.Start),
		Stopped: string(result.Stopped), Warnings: data.savedWarnings(result.Warnings),
		Data: data.path, Target: data.TargetName, Rows: len(data.Target), Variables: data.Variables,
		Reading: *data.Recipe, Notes: data.Notes,
		DataHash: result.DataHash, Settings: newFitSettings(settings),
		Best: data.savedFormula(result.Best),
	}
	for _, formula := range result.Front {
		m.Front = append(m.Front, data.savedFormula(formula))
	}
	return m
}

func (t *training) savedFormula(f gp.Formula) model.Formula {
	return model.Formula{Text: formulas.Format(f.Tree, recipe.Names(t.Variables)), Size: f.Tree.Size(), RMSE: model.Score(f.RMSE), R2: model.Score(f.R2)}
}

// savedWarnings returns the data's warnings and then more. JSON gets a list, never null.
func (t *training) savedWarnings(more []gp.Warning) []model.Warning {
	warnings := append([]model.Warning{}, t.Warnings...)
	for _, warning := range more {
		warnings = append(warnings, model.Warning{Code: warning.Code, Message: warning.Message})
	}
	return warnings
}

type frontRecord struct {
	Size    int    `csv:"size"`
	RMSE    number `csv:"rmse"`
	R2      number `csv:"r2"`
	Best    bool   `csv:"best"`
	Formula string `csv:"formula"`
}

const tableDigits = 4

func printFit(streams *streams, flags *formatFlags, m *model.Model) error {
	if flags.format == "formula" {
		_, err := fmt.Fprintln(streams.out, m.Best.Text)
		return err
	}
	names := recipe.Names(m.Variables)
	var records []frontRecord
	front := table{
		header: []string{"size", "rmse", "r2", "best", "formula"},
		align:  tw.Alignment{tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignRight, tw.AlignLeft},
		footer: fmt.Sprintf("* %s = %s", m.Target, m.Best.Text),
		wrapAt: streams.outWidth,
	}
	for _, formula := range m.Front {
		parsed, err := m.Tree(formula)
		if err != nil {
			return err
		}
		best, mark := formula.Text == m.Best.Text, ""
		if best {
			mark = "*"
		}
		records = append(records, frontRecord{formula.Size, number(formula.RMSE), number(formula.R2), best, formula.Text})
		front.rows = append(front.rows, []string{
			strconv.Itoa(formula.Size), showScore("%.4g", formula.RMSE), showScore("%.5f", formula.R2), mark,
			formulas.FormatRounded(parsed, names, tableDigits),
		})
	}
	return flags.print(streams, report{document: m, records: records, table: front})
}

func showScore(format string, score model.Score) string {
	switch text := fmt.Sprintf(format, score); {
	case math.IsNaN(float64(score)) || math.IsInf(float64(score), 0):
		return "-"
	case text == fmt.Sprintf(format, math.Copysign(0, -1)): // A mean's R2 can round to just below zero.
		return text[1:]
	default:
		return text
	}
}
