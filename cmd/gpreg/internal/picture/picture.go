// Package picture chooses the plots that best show a result: a formula with its rows, classes, trajectories, a front of
// several objectives, a route or a convergence. The terminal, --plot and the report all show the same ones.
package picture

import (
	"fmt"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
)

// Part is the model of one target or class, with its rows.
type Part struct {
	Model    *model.Model
	Training gp.Data
	HeldOut  *gp.Data // or nil
}

// share is that of the new measurements that a band should hold.
const share = 0.95

// mostPlots keeps a picture of many targets or states legible.
const mostPlots = 12

// OfFit returns a plot for each target, or one for all the classes.
func OfFit(m *model.Model, parts []Part) (*plot.Picture, error) {
	var fits []*fit
	for _, part := range parts {
		f, err := newFit(part)
		if err != nil {
			return nil, err
		}
		fits = append(fits, f)
	}
	if m.Classes != nil {
		return &plot.Picture{Plots: []*plot.Plot{newClassifier(m, fits).plot()}}, nil
	}
	picture := &plot.Picture{}
	if len(fits) > mostPlots {
		picture.Note, fits = fmt.Sprintf("The first %d of %d targets are shown.", mostPlots, len(fits)), fits[:mostPlots]
	}
	for _, f := range fits {
		if f.Model.Class != "" {
			picture.Plots = append(picture.Plots, newClassifier(f.Model, []*fit{f}).plot())
		} else {
			picture.Plots = append(picture.Plots, f.plot())
		}
	}
	return picture, nil
}
