package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/cmd/gpreg/internal/infile"
)

// modelView is the page of a model: what its formulas do together, and then each of them.
type modelView struct {
	Run
	Kind, Title string
	Confusion   *confusionView // of more than two classes
	System      *systemView    // if the formulas were integrated
	Parts       []*fitView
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
	if m.Parts()[0].Trajectory != nil {
		v.System, parts = newSystemView(m), nil
		for _, part := range m.Shown() {
			parts = append(parts, &Fit{Model: part, IsGiven: f.IsGiven})
		}
		if len(parts) == 1 {
			parts[0].Trace = f.Trace
		}
	}
	var subjects []string
	for i, part := range parts {
		view, err := part.view()
		if err != nil {
			return nil, err
		}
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
		facts := []Fact{{"Accuracy", showScore(&c.Accuracy)}, {"Mean AUC", showScore(&c.AUC)}, {"Rows", Count(m.Rows)}}
		if c.Test != nil {
			facts = slices.Insert(facts, 2,
				Fact{"Held-out accuracy", showScore(&c.Test.Accuracy)}, Fact{"Held-out mean AUC", showScore(&c.Test.AUC)})
		}
		v.Confusion.Facts = facts
	}
	v.Title = shorten(strings.Join(subjects, ", "), 80) + " from " + filepath.Base(infile.Name(m.Data))
	return render("fit.html", v)
}
