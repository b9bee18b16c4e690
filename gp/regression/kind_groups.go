package regression

import (
	"slices"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/gp"
	"github.com/gpreg/gpreg/internal/recipe"
)

const groupsUsage = "let constants differ between the experiments that this `COLUMN` names"

// groups fits one form to several experiments, each of which may have its own constants.
type groups struct {
	plain
	indicators []model.Variable // of every group in the file
}

func configureGroups(o *Options, column string) {
	o.Group = column
	delete(o.Kinds, "group") // A model has a field for it.
}

func detectGroups(p *Problem) (kind, error) {
	if p.spec.Group == "" {
		return nil, nil
	}
	return groups{indicators: p.indicators}, nil
}

// restrict leaves a search only the groups that have rows for every equation, since the others could have no constants.
func (g groups) restrict(p *Problem, splits []*split) error {
	if !p.isSearch {
		return nil
	}
	var kept []string
	column := p.spec.Group
	for place, group := range p.withGaps.rows.Recipe.Levels[column] {
		lacksGroup := func(s *split) bool { return !slices.Contains(s.rows.Others[column], float64(place)) }
		if lacksGroup(&p.withGaps) {
			return p.noRowsOf("group", group)
		}
		if !slices.ContainsFunc(splits, lacksGroup) {
			kept = append(kept, group)
		}
	}
	isDropped := func(v model.Variable) bool { return !slices.Contains(kept, v.Level) }
	p.indicators = slices.DeleteFunc(slices.Clone(g.indicators), isDropped)
	for _, s := range splits {
		s.rows = s.rows.WithLevels(column, kept)
		if s.held != nil {
			s.held = s.held.WithLevels(column, kept)
		}
	}
	return nil
}

func (groups) adjust(p *part, rows *recipe.Data, table *gp.Data) { table.Groups = p.groupsOf(rows) }

// groupsOf numbers the group of each row, and is nil if there are no groups.
func (p *Problem) groupsOf(rows *recipe.Data) (numbers []int) {
	for _, group := range rows.Others[p.spec.Group] {
		numbers = append(numbers, int(group))
	}
	return numbers
}
