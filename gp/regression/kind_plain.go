package regression

import (
	"context"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

// plain fits a column of numbers as it stands.
type plain struct{}

func detectPlain(p *Problem) (kind, error) {
	// A model leaves out the default loss, but naming it keeps a search from inferring the noise.
	if p.spec.Loss == squared && !p.isSaved {
		p.spec.Loss, p.isSquared = "", p.isSearch
	}
	return plain{}, nil
}

func (plain) transform(*Problem, *recipe.Data, string) error               { return nil }
func (plain) restrict(*Problem, []*split) error                            { return nil }
func (plain) adjust(*part, *recipe.Data, *gp.Data)                         {}
func (plain) finish(context.Context, *Problem, *model.Model, []gp.Formula) {}
