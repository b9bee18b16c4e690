package form

import (
	"math"

	"github.com/gpreg/gpreg/tree"
)

// Peaks, kinks and steps lie at a place on an axis, which is a variable or a small sum. The functions that make them
// take over the nodes of their arguments.

// From returns axis - place, with the place free.
func (a *Arena) From(axis Sum, place float64) Sum {
	axis.Add(a.Free(-place))
	return axis
}

// Gaussian returns exp(-(distance/width)^2).
func (a *Arena) Gaussian(distance Sum, width float64) *Factor {
	return a.Call(tree.Exp, SumOf(a.Free(-1/(width*width)).Times(a.Call(Bracket, distance).To(2, false))))
}

// Lorentzian returns 1/(1 + (distance/width)^2).
func (a *Arena) Lorentzian(distance Sum, width float64) *Factor {
	return a.Group(a.Fixed(1), a.Free(1/(width*width)).Times(a.Call(Bracket, distance).To(2, false))).To(-1, false)
}

// Sigmoid returns tanh(distance/width).
func (a *Arena) Sigmoid(distance Sum, width float64) *Factor {
	return a.Call(tree.Tanh, SumOf(a.Free(1/width).Times(a.Call(Bracket, distance))))
}

// Hinge returns max(distance, 0).
func (a *Arena) Hinge(distance Sum) *Factor {
	return a.Call(tree.Max, SumOf(a.TermOf(a.Call(Bracket, distance)), a.Fixed(0)))
}

// Peak is the parts of exp(-k*(x - c)^2) or of 1/(g + k*(x - c)^2), where k and g are positive.
type Peak struct {
	Square *Term // k*(x - c)^2, with its sign
	Place  *Term // -c
	Floor  *Term // g, or nil for a Gaussian
}

// AsPeak reports whether f is a Gaussian or a Lorentzian, and returns its parts.
func (f *Factor) AsPeak() (p Peak, ok bool) {
	switch {
	case f.Op == tree.Exp && f.Power == 1:
		p.Square = f.Arg.Only()
		ok = p.Square != nil && p.Square.Coef < 0
	case f.Op == Bracket && f.Power == -1 && !f.Free && f.Arg.Len() == 2:
		if p.Square, p.Floor = f.Arg.First, f.Arg.Constant(); p.Square == p.Floor {
			p.Square = p.Square.Next
		}
		ok = p.Floor != nil && p.Floor.Coef > 0 && p.Square.Coef > 0
	}
	if !ok {
		return p, false
	}
	if square := p.Square.Only(); square != nil && square.Op == Bracket && square.Power == 2 && !square.Free {
		p.Place = square.Arg.Constant()
	}
	return p, p.Place != nil
}

// Width returns the w for which the peak is exp(-((x - c)/w)^2), or a multiple of 1/(1 + ((x - c)/w)^2).
func (p Peak) Width() float64 {
	if p.Floor == nil {
		return 1 / math.Sqrt(-p.Square.Coef)
	}
	return math.Sqrt(p.Floor.Coef / p.Square.Coef)
}

// peakBase writes the base of a peak in terms of its width, or returns nil unless the width is the shorter number.
func (style Style) peakBase(f *Factor) tree.Tree {
	p, ok := f.AsPeak()
	if !ok || !style.Symbols || !style.Ops.Has(tree.Div) || !style.Ops.Has(tree.Pow) || p.Floor != nil && p.Floor.Coef != 1 {
		return nil
	}
	width, widthDigits := ShortestEqual(p.Width())
	if _, digits := ShortestEqual(p.Square.Coef); widthDigits > digits || width == 1 {
		return nil
	}
	divisor := tree.Constant(width)
	if style.Marks && p.Square.Free {
		divisor = tree.Parameter(int(p.Square.Param), width)
	}
	square := tree.Call(tree.Pow, tree.Call(tree.Div, style.Tree(p.Square.First.Arg), divisor), tree.Constant(2))
	if p.Floor == nil {
		return tree.Call(tree.Exp, tree.Call(tree.Neg, square))
	}
	return tree.Call(tree.Add, style.term(p.Floor, nil), square)
}
