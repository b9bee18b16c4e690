package form

import (
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Frame is the Op of the one factor of a form that fills a template. Each term of its Arg is a
// lone bracket, which holds what is in a hole. Only the insides of those may be edited.
const Frame = tree.Const

// Macros are the user's own operators and template, which expand into ordinary operators.
type Macros struct {
	Definitions tree.Definitions
	Template    *tree.Template // or nil
}

// Framed returns the form that fills a template's holes with some sums.
func (a *Arena) Framed(holes []Sum) Sum {
	var list Sum
	for i := len(holes) - 1; i >= 0; i-- {
		list.Add(a.TermOf(a.Call(Bracket, holes[i])))
	}
	return SumOf(a.TermOf(a.Call(Frame, list)))
}

// IsFramed reports whether s fills a template.
func (s Sum) IsFramed() bool {
	return s.First != nil && s.First.First != nil && s.First.First.Op == Frame
}

// Hole returns what a framed form has in one of its holes.
func (s Sum) Hole(index int) *Sum { return &s.First.First.argument(index).First.Arg }

func (f *Factor) argument(index int) *Term {
	t := f.Arg.First
	for range index {
		t = t.Next
	}
	return t
}

// simplifyArguments is for a frame or an own operator of two arguments, whose terms keep their order.
func (a *Arena) simplifyArguments(f *Factor, outer *Term) {
	f.hash = uint64(f.Op)
	for t := f.Arg.First; t != nil; t = t.Next {
		if f.Op == Frame {
			outer.Free, t.Free = false, false
			a.Simplify(&t.First.Arg)
			continue
		}
		if t.Coef == 0 {
			t.First = nil
		}
		a.simplifyTerm(t)
		f.hash = run.Mix(f.hash + t.hash + a.hashNumber(t.Coef))
	}
}

// expand compiles the body of a macro. A result may be used only once, so leaf compiles a variable afresh each time.
func (c *Compiler) expand(body tree.Tree, leaf func(index int) batch.Operand) batch.Operand {
	root := body.Root()
	first, second := body.Args()
	switch {
	case root.Op == tree.Const:
		return c.programs.Constant(root.Value)
	case root.Op == tree.Var:
		return leaf(int(root.Index))
	case root.Op.IsOwn():
		return c.expand(c.Definitions.Expand(body), leaf)
	case second == nil:
		return c.emit(root.Op, c.expand(first, leaf), 0)
	}
	x := c.expand(first, leaf)
	power := second.Root()
	isWholePower := root.Op == tree.Pow && power.Op == tree.Const && IsWhole(power.Value)
	if isWholePower && power.Value > 1 && power.Value <= batch.MaxPowInt {
		return c.programs.Emit(batch.PowInt, x, 0, batch.Operand(int16(power.Value)))
	}
	return c.emit(root.Op, x, c.expand(second, leaf))
}

func (c *Compiler) own(f *Factor) batch.Operand {
	return c.expand(c.Definitions.Of(f.Op).Body, func(index int) batch.Operand {
		if f.IsChoice() {
			return c.term(f.argument(index))
		}
		return c.argument(f)
	})
}

func (c *Compiler) frame(f *Factor) batch.Operand {
	template := c.Template
	return c.expand(template.Body, func(index int) batch.Operand {
		if index < template.FirstCall {
			return c.variable(index)
		}
		c.call = 1 + index - template.FirstCall
		filling := c.argument(f.argument(template.Calls[c.call-1].Hole).First)
		c.call = 0
		return filling
	})
}

// column returns the column that a variable stands for, which inside a template's hole depends on the call.
func (c *Compiler) column(f *Factor) int {
	if c.call == 0 {
		return int(f.Var)
	}
	return c.Template.Argument(c.call-1, int(f.Var))
}

// Holes writes what a framed form has in each hole.
func (style Style) Holes(s Sum) (holes []tree.Tree) {
	for t := s.First.First.Arg.First; t != nil; t = t.Next {
		holes = append(holes, style.Tree(t.First.Arg))
	}
	return holes
}
