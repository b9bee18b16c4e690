package export

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpreg/gpreg/formulas/model"
	"github.com/gpreg/gpreg/internal/shell"
	"github.com/gpreg/gpreg/tree"
)

// writeDot draws the formula's tree below its target, with arguments in order from the left.
func writeDot(p *plan) (string, error) {
	var text strings.Builder
	text.WriteString("digraph formula {\n  ordering=out;\n  edge [arrowhead=none];\n")
	if legend := each(p.legend(), func(v *value) string { return dotText(v.name+" is "+v.about) + `\l` }); len(legend) > 0 {
		fmt.Fprintf(&text, "  label=\"%s\";\n", strings.Join(legend, ""))
	}
	for k, r := range p.results {
		p.draw(&text, r, strings.Repeat("_", k))
	}
	return text.String() + "}\n", nil
}

// draw ends the name of each node with a suffix, which keeps several trees apart.
func (p *plan) draw(text *strings.Builder, r model.Output, suffix string) {
	id := func(i int) string { return fmt.Sprint("n", i, suffix) }
	fmt.Fprintf(text, "  target%s [label=\"%s\", shape=plaintext];\n  target%[1]s -> %[3]s;\n",
		suffix, dotText(r.Name), id(len(r.Tree)-1))
	for i, node := range slices.Backward(r.Tree) {
		label, shape := node.Op.String(), "ellipse"
		switch node.Op {
		case tree.Const:
			label, shape = shortest(node.Value), "plaintext"
		case tree.Var:
			label, shape = p.values[node.Index].name, "box"
		case tree.Neg:
			label = "-"
		}
		fmt.Fprintf(text, "  %s [label=\"%s\", shape=%s];\n", id(i), dotText(label), shape)
		if node.Op.Arity() == 2 {
			fmt.Fprintf(text, "  %s -> %s;\n", id(i), id(i-1-int(r.Tree[i-1].Len)))
		}
		if node.Op.Arity() > 0 {
			fmt.Fprintf(text, "  %s -> %s;\n", id(i), id(i-1))
		}
	}
}

// Graphviz reads entities even in a plain label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotText(text string) string { return dotEscapes.Replace(shell.Printable(text)) }
