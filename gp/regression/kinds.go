package regression

import (
	"context"
	"maps"
	"slices"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

// A kind is what one kind of fit does differently from a plain one. Several can apply at once, as groups and rates do.
// Each embeds plain, and has only the methods that it needs. They are called in this order.
type kind interface {
	// transform changes rows that have just been read, which may have gaps: the training rows, and then any test file's.
	transform(p *Problem, rows *recipe.Data, fileName string) error
	// restrict checks or narrows the rows that are left once those with gaps are dropped. There is one split for all the
	// equations, or one for each. It is called again whenever the rows are chosen anew.
	restrict(p *Problem, splits []*split) error
	// adjust changes the table that an equation is fitted to or scored on. It may replace columns, but not write to them.
	adjust(p *part, rows *recipe.Data, table *gp.Data)
	// finish adds to the model, given the best formula of each equation.
	finish(ctx context.Context, p *Problem, m *model.Model, best []gp.Formula)
}

// Kind is a row of the table of kinds.
type Kind struct {
	// Flag is the key of Options.Kinds, and the flag of fit and eval, that asks for the kind. It is empty if the data
	// decides. Usage is the help of that flag, which takes a column if the help has `COLUMN`, and is otherwise a
	// switch.
	Flag, Usage string

	// configure, if set, turns the value of the flag into other options before the data is read.
	configure func(o *Options, value string)
	// detect, if set, returns nil unless the kind applies to a problem whose rows are read. It may change the problem's
	// equations and specification. The value of the flag is in p.spec.Kinds, for a saved model too.
	detect func(p *Problem) (kind, error)
}

// kinds are applied in this order. To add one, write a kind_*.go and give it a row here.
// A saved model predicts its formulas as they stand, so a kind that rescales the target also rescales the predictions.
// To keep the target's own scale, set a loss or a template instead.
var kinds = []Kind{
	{detect: detectPlain},
	{Flag: "group", Usage: groupsUsage, configure: configureGroups, detect: detectGroups},
	{detect: detectClasses},
	{detect: detectTargets},
	{Flag: "ode", Usage: ratesUsage, configure: configureRates, detect: detectRates},
}

// Kinds lists the kinds of fit that a flag asks for.
func Kinds() []Kind {
	return slices.DeleteFunc(slices.Clone(kinds), func(k Kind) bool { return k.Flag == "" })
}

// unknownKind returns one of some flags that no kind has, or else "".
func unknownKind(values map[string]string) string {
	for flag := range values {
		if !slices.ContainsFunc(Kinds(), func(k Kind) bool { return k.Flag == flag }) {
			return flag
		}
	}
	return ""
}

// configured returns the options as the kinds that they ask for change them.
func (o Options) configured() Options {
	o.Kinds = maps.Clone(o.Kinds)
	for _, k := range kinds {
		if value := o.Kinds[k.Flag]; value != "" && k.configure != nil {
			k.configure(&o, value)
		}
	}
	return o
}

func (p *Problem) detectKinds() error {
	for _, k := range kinds {
		if k.detect == nil {
			continue
		}
		found, err := k.detect(p)
		if err != nil {
			return err
		}
		if found != nil {
			p.kinds = append(p.kinds, found)
		}
	}
	return nil
}
