package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/display"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/picture"
	"github.com/gpreg/gpreg/cmd/gpreg/internal/plot"
)

// modelView is the page of a model: what its formulas do together, and then each of them.
type modelView struct {
	Run
	Kind, Title string
	Confusion   *confusionView // of more than two classes
	System      *systemView    // if the formulas were integrated
	Parts       []*fitView
	Leads       []lead
	LeftOut     string // says what the leads' plots leave out
}

// lead opens the page: a plot beside the formulas that it shows.
type lead struct {
	Figure *figure // nil if there are too many
	Parts  []*fitView
}

// HTML returns the page.
func (f *Fit) HTML() (_ []byte, err error) {
	m, parts := f.Model, f.Parts
	if parts == nil {
		parts = []*Fit{f}
	}
	v := &modelView{Run: f.Run, Kind: "Symbolic regression"}
	if f.IsGiven {
		v.Kind = "Evaluation"
	}
	var opening *plot.Picture
	if m.Parts()[0].Trajectory == nil {
		var rows []picture.Part
		for _, part := range parts {
			rows = append(rows, part.Part)
		}
		if opening, err = picture.OfFit(m, rows); err != nil {
			return nil, err
		}
	} else {
		system := picture.System{Model: m, StdErrs: f.StdErrs}
		opening, v.System, parts = system.Picture(), newSystemView(system), nil
		for _, part := range m.Shown() {
			parts = append(parts, &Fit{Part: picture.Part{Model: part}, IsGiven: f.IsGiven})
		}
		if len(parts) == 1 {
			parts[0].Trace = f.Trace
		}
	}
	v.LeftOut = opening.Note
	var subjects []string
	for i, part := range parts {
		var shown *plot.Plot
		if i < len(opening.Plots) {
			shown = opening.Plots[i]
		}
		view, err := part.view(shown)
		if err != nil {
			return nil, err
		}
		if v.System != nil {
			view.describeState(m.Parts()[picture.StateOf(m, part.Model)])
		}
		if shown != nil {
			v.Leads = append(v.Leads, lead{Figure: newFigure(shown, leadSize)})
		} else if m.Classes == nil { // One plot shows all the classes.
			v.Leads = append(v.Leads, lead{})
		}
		last := &v.Leads[len(v.Leads)-1]
		last.Parts = append(last.Parts, view)
		if len(parts) > 1 {
			view.Suffix = fmt.Sprint("-", i+1)
		}
		v.Parts, subjects = append(v.Parts, view), append(subjects, view.Label)
	}
	if m.Classes != nil && len(parts) > 1 {
		if v.Confusion, err = confusion(m.Classes, parts); err != nil {
			return nil, err
		}
	}
	if v.Confusion != nil || len(m.Classes) == 2 {
		subjects = []string{m.Target}
	}
	if c := m.Classification; c != nil && v.Confusion != nil {
		facts := []Fact{{"Accuracy", showScore(&c.Accuracy)}, {"Mean AUC", showScore(&c.AUC)}, {"Rows", display.Count(m.Rows)}}
		if c.Test != nil {
			facts = slices.Insert(facts, 2,
				Fact{"Held-out accuracy", showScore(&c.Test.Accuracy)}, Fact{"Held-out mean AUC", showScore(&c.Test.AUC)})
		}
		v.Confusion.Facts = facts
	}
	v.Title = display.Shorten(strings.Join(subjects, ", "), 80) + " from " + filepath.Base(infile.Name(m.Data))
	return render("fit.html", v)
}
