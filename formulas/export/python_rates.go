package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
)

// pythonRates writes a model of rates as the function that SciPy's solve_ivp takes.
func pythonRates(whole *program) (string, error) {
	m := whole.model
	given := []string{m.Time}
	for _, part := range m.Parts() {
		given = append(given, part.Target)
	}
	// A solver has no earlier rows, so a column that needs them is an input.
	steps, err := newPlan(m, whole.formula, whole.options, target{}, given...)
	if err != nil {
		return "", err
	}
	scalar := *whole.language
	scalar.reserved, scalar.step = among("np state"), nil
	scalar.read = map[kind]string{numbers: "np.float64(_at({name}, {t}))", words: "[_at({name}, {t})]"}
	scalar.read[supplied], scalar.read[dates] = scalar.read[numbers], scalar.read[words]
	scalar.file = func(p *program) (string, error) {
		time, states := p.values[0], p.values[1:len(given)]
		for kind, read := range p.read {
			p.read[kind] = fill(read, "t", time.name)
		}
		inputs := slices.DeleteFunc(p.inputs(), func(v *value) bool { return v.kind == argument })
		about := func(v *value) string { return "    # " + v.name + " is " + v.about + ".\n" }
		return pythonStarts(p, given[1:]) + fill(`

@np.errstate(all="ignore")
def rates({parameters}):
    """Return the rate of each of STATES, for scipy.integrate.solve_ivp(rates, span, start{args})."""
{about}    {t}, [{states}] = np.float64({t}), np.asarray(state, dtype=np.float64)
{steps}    return np.hstack([{rates}])`,
			"parameters", strings.Join(append([]string{time.name, "state"}, namesOf(inputs)...), ", "),
			"args", map[bool]string{true: ", args=inputs"}[len(inputs) > 0],
			"about", strings.Join(each(append([]*value{time}, inputs...), about), "")+
				map[bool]string{true: "    # Each input is a value, or a function of the time.\n"}[len(inputs) > 0],
			"t", time.name, "states", strings.Join(namesOf(states), ", "),
			"steps", p.lines("    {name} = {value}", "    {name} = {value}", "#"),
			"rates", list(p.results, func(r model.Output) string { return p.printer.value(r.Tree).text }),
		), nil
	}
	return scalar.write(steps)
}

func pythonStarts(p *program, states []string) string {
	text := "STATES = [" + list(states, p.quote) + "]\n"
	runs := each(p.model.Starts(), func(starts []model.Start) string {
		line := fmt.Sprintf("    (%s, [%s]),", decimal(starts[0].Time),
			list(starts, func(s model.Start) string { return decimal(s.Value) }))
		if starts[0].Group != "" {
			line += fmt.Sprintf("  # In the group %q.", starts[0].Group)
		}
		return line + "\n"
	})
	if len(runs) == 0 {
		return text
	}
	return text + "\n# The time and the fitted states at the start of each run.\nSTARTS = [\n" + strings.Join(runs, "") + "]\n"
}
