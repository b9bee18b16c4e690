package main

import (
	"slices"
	"strconv"

	"github.com/olekukonko/tablewriter/tw"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
	"github.com/gpreg/gpreg/tree"
)

// evaluation is the result of eval: a model without the fields that describe a search.
type evaluation struct {
	FormatVersion int                   `json:"format_version"`
	Version       string                `json:"version"`
	Warnings      []model.Warning       `json:"warnings"`
	Data          string                `json:"data"`
	DataHash      string                `json:"data_hash"`
	Target        string                `json:"target"`
	Rows          int                   `json:"rows"`
	Variables     []model.Variable      `json:"variables"`
	Ranges        map[string][2]float64 `json:"ranges"`
	Reading       model.Reading         `json:"reading"`
	Notes         []string              `json:"notes,omitempty"`
	Best          model.Formula         `json:"best"`
	Front         []model.Formula       `json:"front"`
}

func newEvaluation(s *subject, scored gp.Formula, tuning *model.Tuning, warnings ...gp.Warning) *evaluation {
	e := &evaluation{
		FormatVersion: model.FormatVersion, Version: version(), Warnings: s.savedWarnings(warnings),
		Data: s.path, Target: s.TargetName, Rows: len(s.Target), Variables: append([]model.Variable{}, s.Variables...),
		DataHash: s.numbers().Hash(), Ranges: s.ranges(), Reading: *s.Recipe, Notes: s.Notes, Best: s.savedFormula(scored),
	}
	e.Front = []model.Formula{e.Best}
	e.Best.Tuning = tuning
	return e
}

// newTuning takes the formula whose last variables are the constants.
func (t *training) newTuning(tuned *gp.Refitted, symbolic tree.Tree) *model.Tuning {
	tuning := &model.Tuning{
		Constants: []model.Constant{}, RSS: model.Score(tuned.RSS), AIC: model.Score(tuned.AIC), BIC: model.Score(tuned.BIC),
		Symbolic: formulas.Format(symbolic, append(recipe.Names(t.Variables), constantNames(tuned.Constants)...)), CovarianceRoot: tuned.CovarianceRoot,
	}
	for _, c := range tuned.Constants {
		tuning.Constants = append(tuning.Constants, model.Constant{Name: c.Name, Value: c.Value, StdErr: model.Score(c.StdErr)})
	}
	return tuning
}

type scoreRecord struct {
	Rows    int    `csv:"rows"`
	Size    int    `csv:"size"`
	RMSE    number `csv:"rmse"`
	R2      number `csv:"r2"`
	Formula string `csv:"formula"`
}

// constantRecord repeats the formula's figures, so that a refit is still one table.
type constantRecord struct {
	Rows     int    `csv:"rows"`
	Size     int    `csv:"size"`
	RMSE     number `csv:"rmse"`
	R2       number `csv:"r2"`
	Formula  string `csv:"formula"`
	RSS      number `csv:"rss"`
	AIC      number `csv:"aic"`
	BIC      number `csv:"bic"`
	Constant string `csv:"constant"`
	Value    number `csv:"value"`
	StdErr   number `csv:"stderr"`
}

func (e *evaluation) report() report {
	best := e.Best
	record := scoreRecord{e.Rows, best.Size, number(best.RMSE), number(best.R2), best.Text}
	figures := table{
		header: []string{"rows", "size", "rmse", "r2"},
		align:  slices.Repeat(tw.Alignment{tw.AlignRight}, 4),
		rows:   [][]string{{strconv.Itoa(e.Rows), strconv.Itoa(best.Size), showScore("%.6g", best.RMSE), showScore("%.6g", best.R2)}},
		footer: e.Target + " = " + best.Text,
	}
	if best.Tuning == nil {
		return report{document: e, records: []scoreRecord{record}, table: figures}
	}

	figures.header = append(figures.header, "rss", "aic", "bic")
	figures.align = append(figures.align, tw.AlignRight, tw.AlignRight, tw.AlignRight)
	figures.rows[0] = append(figures.rows[0], showScore("%.6g", best.RSS), showScore("%.2f", best.AIC), showScore("%.2f", best.BIC))
	constants := table{
		header: []string{"constant", "value", "stderr"},
		align:  tw.Alignment{tw.AlignLeft, tw.AlignRight, tw.AlignRight},
		below:  &figures,
	}
	var records []constantRecord
	for _, c := range best.Constants {
		records = append(records, constantRecord{
			record.Rows, record.Size, record.RMSE, record.R2, record.Formula,
			number(best.RSS), number(best.AIC), number(best.BIC), c.Name, number(c.Value), number(c.StdErr),
		})
		constants.rows = append(constants.rows, []string{c.Name, showScore("%.7g", model.Score(c.Value)), showScore("%.4g", c.StdErr)})
	}
	return report{document: e, records: records, table: constants}
}
