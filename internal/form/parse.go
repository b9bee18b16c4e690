package form

import "github.com/gpreg/gpreg/tree"

// FromTree returns t as a form that is not yet simplified. Its numbers are free,
// except for whole and half powers.
func (a *Arena) FromTree(t tree.Tree) Sum {
	root := t.Root()
	switch root.Op {
	case tree.Const:
		return SumOf(a.Free(root.Value))
	case tree.Var:
		return SumOf(a.TermOf(a.Variable(int(root.Index))))
	}
	first, second := t.Args()
	x, y := a.FromTree(first), Sum{}
	if second != nil {
		y = a.FromTree(second)
	}
	result := a.Fixed(1)
	switch root.Op {
	case tree.Neg:
		x.Scale(-1, false)
		return x
	case tree.Sub:
		y.Scale(-1, false)
		fallthrough
	case tree.Add:
		x.AddAll(y)
		return x
	case tree.Mul:
		result.Times(a.Call(Bracket, x)).Times(a.Call(Bracket, y))
	case tree.Div:
		result.Times(a.Call(Bracket, x)).Times(a.Call(Bracket, y).To(-1, false))
	case tree.Sqrt:
		result.Times(a.Call(Bracket, x).To(0.5, false))
	case tree.Pow:
		a.Simplify(&y)
		if power := y.Only(); power != nil && power.IsConstant() {
			result.Times(a.Call(Bracket, x).To(power.Coef, !IsWhole(2*power.Coef)))
		} else if y.First != nil {
			result.Times(a.Raise(x, a.TermOf(a.Call(Bracket, y))))
		}
	default:
		if second != nil {
			x = SumOf(a.TermOf(a.Call(Bracket, y)), a.TermOf(a.Call(Bracket, x)))
		}
		result.Times(a.Call(root.Op, x))
	}
	return SumOf(result)
}

// Raise returns base^exponent, as exp(exponent*log(base)).
func (a *Arena) Raise(base Sum, exponent *Term) *Factor {
	return a.Call(tree.Exp, SumOf(exponent.Times(a.Call(tree.Log, base))))
}
