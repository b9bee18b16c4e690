package report

import (
	"html/template"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/tree"
)

type constantRow struct {
	Name                           template.HTML
	Group, Value, StdErr, Relative string
}

type formRow struct {
	Count  int
	Math   template.HTML
	IsBest bool
}

// describeUncertainty adds the standard errors and the bootstrap, if the model has them.
func (v *fitView) describeUncertainty() {
	const mostForms = 8
	if tuning := v.Model.Best.Tuning; tuning != nil {
		if tuning.Symbolic != "" {
			v.Symbolic = v.typesetForm(v.Model.LeftSide(), tuning.Symbolic)
		}
		for _, c := range tuning.Constants {
			v.Constants = append(v.Constants, v.newConstantRow(c, ""))
		}
		for _, c := range v.Model.Best.PerGroup {
			constant := model.Constant{Name: c.Name, Value: c.Value, StdErr: model.Score(orNaN(c.StdErr))}
			if at := slices.IndexFunc(v.Model.Best.Units, func(q model.Quantity) bool { return q.Name == c.Name }); at >= 0 {
				constant.Unit = v.Model.Best.Units[at].Unit
			}
			v.Constants = append(v.Constants, v.newConstantRow(constant, display.Shorten(c.Group, 40)))
		}
	}
	if bootstrap := v.Model.Bootstrap; bootstrap != nil {
		for i, form := range bootstrap.Forms {
			if i < mostForms || form.IsBest {
				v.Forms = append(v.Forms, formRow{form.Count, v.typesetForm("", form.Symbolic), form.IsBest})
			}
		}
	}
}

func (v *fitView) newConstantRow(c model.Constant, group string) constantRow {
	digits := 6
	if !v.Model.IsExact() {
		digits = c.Digits(digits)
	}
	value := strings.TrimSpace(rounded(c.Value, digits) + " " + c.Unit)
	name := template.HTML(symbol(c.Name).math())
	r := constantRow{name, group, value, rounded(float64(c.StdErr), 2), "–"}
	if percent := 100 * math.Abs(float64(c.StdErr)/c.Value); plot.IsFinite(percent) {
		r.Relative = rounded(percent, 2) + "%"
	}
	return r
}

var word = regexp.MustCompile(`\b[A-Za-z_]\w*`)

// typesetForm sets a formula whose constants have names of their own.
func (v *fitView) typesetForm(left, text string) template.HTML {
	names := slices.DeleteFunc(word.FindAllString(text, -1), func(name string) bool {
		return tree.IsReserved(name) || name == "pi"
	})
	parsed, err := formulas.Parse(text, names)
	if err != nil {
		return template.HTML(escape(text))
	}
	return typesetter{spelt(v.Model, names), 4}.equation(left, parsed)
}
