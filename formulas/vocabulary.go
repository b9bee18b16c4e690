package formulas

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

// Vocabulary is the names that a formula may use, besides the usual functions and pi.
type Vocabulary struct {
	Variables   []string
	Definitions tree.Definitions
}

// Parse is like the function Parse, but knows the user's own operators. It does not expand them.
func (v Vocabulary) Parse(text string) (tree.Tree, error) {
	return grammar.Parse(text, v.Variables, v.Definitions)
}

// Format is FormatRounded with the user's own operators.
func (v Vocabulary) Format(t tree.Tree, digits int) string {
	return printer{v, digits}.phrase(t).signed(grammar.Sum)
}

// largestBody bounds the work, since an operator is computed afresh wherever it is used.
const largestBody = 60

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
	if op, _ := earlier.Find(name); op.IsOwn() || tree.IsReserved(name) {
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
		if uses := body.Uses(i); uses < 1 || uses > grammar.MostUses {
			return nil, fmt.Errorf("it uses %s %d times; use each argument from 1 to %d times",
				argument, uses, grammar.MostUses)
		}
	}
	return earlier.With(name, len(arguments), body), nil
}

// ParseTemplate reads a formula in which any unknown function of variables, such as f(x, y), is
// a hole. One of no variables, such as c(), is an unknown constant.
func (v Vocabulary) ParseTemplate(text string) (*tree.Template, error) {
	return grammar.ParseTemplate(text, v.Variables, v.Definitions)
}
