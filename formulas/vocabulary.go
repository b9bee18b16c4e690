package formulas

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

// Vocabulary is the names that a formula may use, besides the usual functions and pi.
type Vocabulary struct {
	Variables   []string
	Definitions tree.Definitions
}

// Parse is the package's Parse with the user's own operators, which it does not expand.
func (v Vocabulary) Parse(text string) (tree.Tree, error) {
	p := parser{scanner: scanner{text: text}, variables: v.Variables, definitions: v.Definitions}
	return p.parse()
}

// Format is FormatRounded with the user's own operators.
func (v Vocabulary) Format(t tree.Tree, digits int) string {
	return printer{v, digits}.phrase(t).signed(sumLevel)
}

// Operators and holes are computed afresh wherever they are used, so these bound the work.
const (
	largestBody = 60
	mostUses    = 4
)

var definitionHead = regexp.MustCompile(`^\s*(\w+)\s*\(([^()]*)\)\s*=([^=].*|)$`)

// Define reads operators such as gauss(x)=exp(-x^2). Each may use those before it.
func Define(texts []string) (tree.Definitions, error) {
	if len(texts) > tree.MaxDefinitions {
		return nil, fmt.Errorf("there are %d definitions, and the limit is %d", len(texts), tree.MaxDefinitions)
	}
	var all tree.Definitions
	for _, text := range texts {
		var err error
		if all, err = define(all, text); err != nil {
			return nil, fmt.Errorf("%.60q: %w", text, err)
		}
	}
	return all, nil
}

func define(earlier tree.Definitions, text string) (tree.Definitions, error) {
	match := definitionHead.FindStringSubmatch(text)
	if match == nil {
		return nil, errors.New("write NAME(ARGUMENTS)=FORMULA, such as gauss(x)=exp(-x^2)")
	}
	name, arguments := match[1], strings.Fields(strings.ReplaceAll(match[2], ",", " "))
	names := append([]string{name}, arguments...)
	if _, isTaken := earlier.Find(name); isTaken {
		return nil, fmt.Errorf("%s is a function already; choose another name", name)
	} else if !slices.Equal(names, VariableNames(names)) {
		return nil, errors.New("the names must differ, be of letters, digits and _, and not be functions, pi or Python keywords")
	} else if len(arguments) < 1 || len(arguments) > 2 {
		return nil, errors.New("an operator takes one or two arguments")
	}
	written, err := Vocabulary{arguments, earlier}.Parse(strings.TrimSpace(match[3]))
	if err != nil {
		return nil, err
	}
	body := earlier.Expand(written)
	if len(body) > largestBody {
		return nil, fmt.Errorf("written out, it has more than %d parts; shorten it", largestBody)
	}
	for i, argument := range arguments {
		if uses := body.Uses(i); uses < 1 || uses > mostUses {
			return nil, fmt.Errorf("it uses %s %d times; use each argument from 1 to %d times", argument, uses, mostUses)
		}
	}
	return earlier.With(name, len(arguments), body), nil
}

// ParseTemplate reads a formula in which any unknown function of variables, such as f(x, y), is
// a hole. One of no variables, such as c(), is an unknown constant.
func (v Vocabulary) ParseTemplate(text string) (*tree.Template, error) {
	template := &tree.Template{FirstCall: len(v.Variables)}
	p := parser{scanner: scanner{text: text}, variables: v.Variables, definitions: v.Definitions, template: template}
	var err error
	template.Body, err = p.parse()
	return template, err
}

// hole reads the brackets after an unknown function's name.
func (p *parser) hole(name token) error {
	open, t := p.token, p.template
	p.advance()
	var variables []int
	for more := p.token.text != ")"; more; more = p.accept(",") {
		first := p.token
		if err := p.whole(); err != nil {
			return err
		}
		argument := p.pop()
		if index := int(argument.Root().Index); argument.Root().Op != tree.Var || index >= t.FirstCall {
			return p.errorAt(first, "%s is unknown, so its arguments must be columns; make one with --derive 'u=...', and write %[1]s(u)", name.text)
		} else if slices.Contains(variables, index) {
			return p.errorAt(first, "%s has the argument %s twice; keep one", name.text, p.variables[index])
		}
		variables = append(variables, int(argument.Root().Index))
	}
	if err := p.closeBracket(open); err != nil {
		return err
	}
	isNamed := func(h tree.Hole) bool { return h.Name == name.text }
	for k := 2; variables == nil && (name.text == "c" || k > 2) && slices.ContainsFunc(t.Holes, isNamed); k++ { // Each c() is another constant.
		name.text = fmt.Sprint("c_", k)
	}
	index := slices.IndexFunc(t.Holes, isNamed)
	if index < 0 {
		index, t.Holes = len(t.Holes), append(t.Holes, tree.Hole{Name: name.text, Variables: variables})
	}
	earlier := slices.DeleteFunc(slices.Clone(t.Calls), func(c tree.HoleCall) bool { return c.Hole != index })
	if arity := len(t.Holes[index].Variables); arity != len(variables) {
		return p.errorAt(name, "%s has %d arguments here and %d before; give it as many each time", name.text, len(variables), arity)
	} else if len(earlier) == mostUses {
		return p.errorAt(name, "%s is used more than %d times; rearrange the template", name.text, mostUses)
	}
	t.Calls = append(t.Calls, tree.HoleCall{Hole: index, Variables: variables})
	return p.grow(p.tree.PushVar(t.FirstCall + len(t.Calls) - 1))
}
