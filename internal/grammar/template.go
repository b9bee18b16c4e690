package grammar

import (
	"fmt"
	"slices"

	"github.com/gpreg/gpreg/tree"
)

// MostUses is how often a hole, or an own operator's argument, may be used. Each use is computed afresh.
const MostUses = 4

// ParseTemplate is Parse in which any unknown function of variables is a hole.
func ParseTemplate(text string, variables []string, definitions tree.Definitions) (*tree.Template, error) {
	template := &tree.Template{FirstCall: len(variables)}
	p := parser{scanner: scanner{text: text}, variables: variables, definitions: definitions, template: template}
	var err error
	template.Body, err = p.parse()
	return template, err
}

// hole reads the brackets after an unknown function's name.
func (p *parser) hole(name token) {
	open, t := p.advance(), p.template
	var variables []int
	for more := p.token.text != ")"; more; more = p.accept(",") {
		first := p.token
		p.whole()
		argument := p.pop()
		if index := int(argument.Root().Index); argument.Root().Op != tree.Var || index >= t.FirstCall {
			p.failAt(first, "%s is unknown, so its arguments must be columns; "+
				"make one with --derive 'u=...', and write %[1]s(u)", name.text)
		} else if slices.Contains(variables, index) {
			p.failAt(first, "%s has the argument %s twice; keep one", name.text, p.variables[index])
		}
		variables = append(variables, int(argument.Root().Index))
	}
	p.closeBracket(open)
	isNamed := func(h tree.Hole) bool { return h.Name == name.text }
	// Each c() is another constant: c, c_2, c_3 and so on.
	isConstant := variables == nil && name.text == "c"
	for k := 2; isConstant && slices.ContainsFunc(t.Holes, isNamed); k++ {
		name.text = fmt.Sprint("c_", k)
	}
	index := slices.IndexFunc(t.Holes, isNamed)
	if index < 0 {
		index, t.Holes = len(t.Holes), append(t.Holes, tree.Hole{Name: name.text, Variables: variables})
	}
	earlier := slices.DeleteFunc(slices.Clone(t.Calls), func(c tree.HoleCall) bool { return c.Hole != index })
	if arity := len(t.Holes[index].Variables); arity != len(variables) {
		p.failAt(name, "%s has %d arguments here and %d before; give it as many each time",
			name.text, len(variables), arity)
	} else if len(earlier) == MostUses {
		p.failAt(name, "%s is used more than %d times; rearrange the template", name.text, MostUses)
	}
	t.Calls = append(t.Calls, tree.HoleCall{Hole: index, Variables: variables})
	p.grow(name.position(), p.tree.PushVar(t.FirstCall+len(t.Calls)-1))
}
