package form

import (
	"math"
	"slices"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/tree"
)

// Parameter is a free number: the power of Factor or, if that is nil, the
// coefficient of Term.
type Parameter struct {
	Term    *Term
	Factor  *Factor
	IsPhase bool // it is a constant term under a sine or a cosine
}

// Value returns the number's address.
func (p Parameter) Value() *float64 {
	if p.Factor != nil {
		return &p.Factor.Power
	}
	return &p.Term.Coef
}

// Parameters lists the free numbers of a form. Those of the outermost
// coefficients come first: the form is linear in them.
type Parameters struct {
	List   []Parameter
	Linear int
	// ByRatio has a bit for each inner c in c*x^p with p free. It trades against p
	// along a curve that is straight in log(c), so it moves by ratios.
	ByRatio uint32
}

// Collect numbers the free numbers of s, in place of the last form's.
func (p *Parameters) Collect(s Sum) {
	p.List, p.ByRatio = p.List[:0], 0
	for t := s.First; t != nil; t = t.Next {
		if t.Free {
			t.Param = p.add(t, nil)
		}
	}
	p.Linear = len(p.List)
	for t := s.First; t != nil; t = t.Next {
		p.collectFactors(t)
	}
}

func (p *Parameters) add(t *Term, f *Factor) uint8 {
	p.List = append(p.List, Parameter{Term: t, Factor: f})
	return uint8(len(p.List) - 1)
}

func (p *Parameters) collectFactors(t *Term) {
	for f := t.First; f != nil; f = f.Next {
		if f.Free {
			f.Param = p.add(t, f)
			if f.IsVariable() && t.Free && int(t.Param) >= p.Linear {
				p.ByRatio |= 1 << t.Param
			}
		}
		for inner := f.Arg.First; inner != nil; inner = inner.Next {
			if inner.Free {
				inner.Param = p.add(inner, nil)
				p.List[len(p.List)-1].IsPhase = f.IsWave() && inner.IsConstant()
			}
			p.collectFactors(inner)
		}
	}
}

// Compiler turns forms into programs.
type Compiler struct {
	// Logs, if set, has for each variable the column of its logarithm, or 0. All the
	// free powers in a term then share one exponential.
	Logs []uint16
	// Slots, if set, has the number by which the programs name each column. See batch.Rows.Slots.
	Slots []uint16
	Macros

	programs *batch.Programs
	fitting  bool
	sites    []Site
	sitesAt  []int16
	call     int // 1 + the template's call that is being compiled, or 0
}

// AppendTerm compiles the value of t as the next program.
func (c *Compiler) AppendTerm(programs *batch.Programs, t *Term) {
	c.programs, c.fitting, c.sites = programs, false, c.sites[:0]
	programs.Finish(c.term(t))
}

// AppendSum compiles the value of s as the next program.
func (c *Compiler) AppendSum(programs *batch.Programs, s Sum) {
	c.programs, c.fitting, c.sites = programs, false, c.sites[:0]
	programs.Finish(c.sum(s))
}

// AppendModel compiles s for Fit or Scan, with the parameters just collected from
// it as its first constants. It returns the instruction that computes each of some distinct
// sites: for a factor, its base. That list lasts until the next call.
func (c *Compiler) AppendModel(programs *batch.Programs, s Sum, parameters *Parameters, sites ...Site) []int16 {
	c.programs, c.fitting, c.sites, c.sitesAt = programs, true, append(c.sites[:0], sites...), c.sitesAt[:0]
	for range sites {
		c.sitesAt = append(c.sitesAt, batch.WholeModel)
	}
	for _, p := range parameters.List {
		programs.Constant(*p.Value())
	}
	for t := s.First; t != nil; t = t.Next {
		product := c.product(t, 0)
		if product == 0 {
			product = programs.Constant(1)
		}
		at := programs.EmitTerm(product, c.number(t.Coef, t.Free, t.Param))
		if site := c.siteOf(t, nil); site >= 0 {
			c.sitesAt[site] = int16(at)
		}
	}
	programs.FinishModel()
	return c.sitesAt
}

func (c *Compiler) emit(op tree.Op, x, y batch.Operand) batch.Operand {
	return c.programs.Emit(batch.Opcode(op), x, y, 0)
}

// join is emit, with no x at the start of a chain.
func (c *Compiler) join(op tree.Op, x, y batch.Operand) batch.Operand {
	if x == 0 {
		return y
	}
	return c.emit(op, x, y)
}

func (c *Compiler) variable(column int) batch.Operand {
	if c.Slots != nil {
		column = int(c.Slots[column])
	}
	return batch.NewOperand(batch.Variable, column)
}

func (c *Compiler) number(value float64, free bool, param uint8) batch.Operand {
	if free && c.fitting {
		return batch.NewOperand(batch.Constant, int(param))
	}
	return c.programs.Constant(value)
}

// siteOf returns the index of the site of a term or, if f is not nil, of that factor. It is -1 if there is none.
func (c *Compiler) siteOf(t *Term, f *Factor) int {
	for i := range c.sites {
		if site := &c.sites[i]; site.Factor == f && (f != nil || site.Term == t) {
			return i
		}
	}
	return -1
}

// markSite gives a site, unless it is -1, an instruction of its own.
func (c *Compiler) markSite(site int, value batch.Operand) batch.Operand {
	if site >= 0 {
		value = c.programs.Emit(batch.Copy, value, 0, 0)
		c.sitesAt[site] = int16(value.Index())
	}
	return value
}

func (c *Compiler) sum(s Sum) batch.Operand {
	if s.First == nil {
		return c.programs.Constant(0)
	}
	return c.list(tree.Add, s)
}

func (c *Compiler) list(op tree.Op, s Sum) batch.Operand {
	var total batch.Operand
	for t := s.First; t != nil; t = t.Next {
		total = c.join(op, total, c.term(t))
	}
	return total
}

func (c *Compiler) term(t *Term) batch.Operand {
	var coef batch.Operand
	if t.Coef != 1 || t.Free || t.IsConstant() {
		coef = c.number(t.Coef, t.Free, t.Param)
	}
	return c.markSite(c.siteOf(t, nil), c.product(t, coef))
}

// product multiplies t's factors, and then coef if there is one. It returns 0 for an empty product.
func (c *Compiler) product(t *Term, coef batch.Operand) batch.Operand {
	var value, logarithm batch.Operand
	for f := t.First; f != nil; f = f.Next {
		if c.hasLog(f) {
			log := c.variable(int(c.Logs[c.column(f)]))
			logarithm = c.join(tree.Add, logarithm, c.emit(tree.Mul, log, c.number(f.Power, true, f.Param)))
		}
	}
	if logarithm != 0 {
		value = c.emit(tree.Exp, logarithm, 0)
	}
	for f := t.First; f != nil; f = f.Next {
		// A power of NaN must be computed too, and so make the form unfit.
		if !c.hasLog(f) && (!(f.Power < 0) || f.Free) {
			value = c.join(tree.Mul, value, c.power(f, f.Power))
		}
	}
	for f := t.First; f != nil; f = f.Next {
		if f.Power < 0 && !f.Free {
			if value == 0 && coef == 0 {
				value = c.programs.Constant(1)
			} else if value == 0 {
				value, coef = coef, 0
			}
			value = c.emit(tree.Div, value, c.power(f, -f.Power))
		}
	}
	if coef != 0 {
		value = c.join(tree.Mul, value, coef)
	}
	return value
}

func (c *Compiler) hasLog(f *Factor) bool {
	return f.Free && f.IsVariable() && c.Logs != nil && c.Logs[c.column(f)] != 0 && c.siteOf(nil, f) < 0
}

func (c *Compiler) power(f *Factor, power float64) batch.Operand {
	base := c.markSite(c.siteOf(nil, f), c.base(f))
	switch {
	case f.Free:
	case power == 1:
		return base
	case power == 0.5:
		return c.emit(tree.Sqrt, base, 0)
	case IsWhole(power) && math.Abs(power) <= batch.MaxPowInt:
		return c.programs.Emit(batch.PowInt, base, 0, batch.Operand(int16(power)))
	}
	return c.emit(tree.Pow, base, c.number(power, f.Free, f.Param))
}

func (c *Compiler) base(f *Factor) batch.Operand {
	switch {
	case f.IsVariable():
		return c.variable(c.column(f))
	case f.Op == Bracket:
		return c.argument(f)
	case f.Op == Frame:
		return c.frame(f)
	case f.Op.IsOwn():
		return c.own(f)
	case f.IsChoice():
		return c.list(f.Op, f.Arg)
	}
	return c.emit(f.Op, c.argument(f), 0)
}

func (c *Compiler) argument(f *Factor) batch.Operand {
	site := slices.IndexFunc(c.sites, func(site Site) bool { return site.Sum == &f.Arg && site.Term == nil })
	return c.markSite(site, c.sum(f.Arg))
}
