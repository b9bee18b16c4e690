package regression

import (
	"context"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
)

// targets fits several columns in one run. Each has its own rows, so that a gap in one target costs the others nothing.
type targets struct{ plain }

func detectTargets(p *Problem) (kind, error) {
	if len(p.targets()) == 1 {
		return nil, nil
	}
	p.hasOwnRows = true
	return targets{}, nil
}

func (targets) finish(_ context.Context, _ *Problem, m *model.Model, _ []gp.Formula) { m.Target = "" }
