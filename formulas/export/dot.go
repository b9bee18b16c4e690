package export

import (
	"fmt"
	"strings"

	"github.com/gpreg/gpreg/tree"
)

// writeDot draws the formula's tree below its target, with arguments in order from the left.
func writeDot(p *plan) (string, error) {
	var text strings.Builder
	text.WriteString("digraph formula {\n  ordering=out;\n  edge [arrowhead=none];\n")
	if legend := each(p.legend(), func(v *value) string { return dotText(v.name+" is "+v.about) + `\l` }); len(legend) > 0 {
		fmt.Fprintf(&text, "  label=\"%s\";\n", strings.Join(legend, ""))
	}
	fmt.Fprintf(&text, "  target [label=\"%s\", shape=plaintext];\n  target -> n%d;\n", dotText(p.model.Target), len(p.result)-1)
	for i := len(p.result) - 1; i >= 0; i-- {
		node := p.result[i]
		label, shape := node.Op.String(), "ellipse"
		switch node.Op {
		case tree.Const:
			label, shape = shortest(node.Value), "plaintext"
		case tree.Var:
			label, shape = p.values[node.Index].name, "box"
		case tree.Neg:
			label = "-"
		}
		fmt.Fprintf(&text, "  n%d [label=\"%s\", shape=%s];\n", i, dotText(label), shape)
		if node.Op.Arity() == 2 {
			fmt.Fprintf(&text, "  n%d -> n%d;\n", i, i-1-int(p.result[i-1].Len))
		}
		if node.Op.Arity() > 0 {
			fmt.Fprintf(&text, "  n%d -> n%d;\n", i, i-1)
		}
	}
	return text.String() + "}\n", nil
}

// Graphviz reads entities even in a plain label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func dotText(text string) string { return dotEscapes.Replace(printable(text)) }
