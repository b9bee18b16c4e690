package main

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/gpreg/gpreg/internal/vec"
)

// rowwise adds a kernel that sets a step's Dst to an expression of its sources.
func (g *generator) rowwise(op vec.Op, name string, sources int, expression func(x []*value) *value) {
	nextKernel := g.beginStep(op, name)
	g.eachStepBlock(sources, func(blocks []cursor) {
		c := compiler{g: g, slots: make([]*value, g.registers/g.vectorsPerBlock()), homes: map[*value]cursor{}}
		inputs := make([]*value, sources)
		for i := range inputs {
			inputs[i] = &value{}
			c.homes[inputs[i]] = blocks[1+i]
		}
		c.compile(expression(inputs), blocks[0])
	})
	g.endStep(nextKernel)
}

// compiler turns an expression into instructions. It repeats each one for every
// vector of the block, so that their latencies overlap, and therefore hands out
// registers in slots of one block. It does not leave that to avo, which can
// neither spill nor choose among an instruction's forms.
type compiler struct {
	g       *generator
	pending []*value          // the instructions still to come, in order
	slots   []*value          // what each slot holds, or nil
	homes   map[*value]cursor // the values that can be read from memory
	spills  int
}

// compile stores nothing in dst until the end, since dst may be a source too.
func (c *compiler) compile(result *value, dst cursor) {
	c.schedule(result)
	for len(c.pending) > 0 {
		v := c.pending[0]
		c.pending = c.pending[1:]
		c.compute(v)
	}
	c.load(result, nil)
	for i := range c.g.vectorsPerBlock() {
		c.g.VMOVUPS(c.operand(result, i), dst.at(i))
	}
}

// schedule queues v after its arguments, from left to right.
func (c *compiler) schedule(v *value) {
	if v.forms == nil || slices.Contains(c.pending, v) {
		return
	}
	for _, arg := range v.args {
		c.schedule(arg)
	}
	c.pending = append(c.pending, v)
}

func (c *compiler) compute(v *value) {
	f := slices.MinFunc(v.forms, func(a, b form) int { return c.cost(v, a) - c.cost(v, b) })
	for i, arg := range v.args {
		if i != f.memory && i != f.overwrites {
			c.load(arg, v.args)
		}
	}
	if f.memory != none {
		c.loadIfNeededAgain(v.args[f.memory], v.args)
	}
	slot := c.resultSlot(v, f)
	if f.memory != none {
		c.shareConstant(v.args[f.memory], slot)
	}
	for i := range c.g.vectorsPerBlock() {
		args := make([]operand.Op, len(v.args))
		for j, arg := range v.args {
			args[j] = c.operand(arg, i)
		}
		f.emit(c.g, c.register(slot, i), args)
	}
	for i, held := range c.slots {
		if held != nil && c.nextUse(held) == never {
			c.slots[i] = nil
		}
	}
	c.slots[slot] = v
}

// cost counts the moves that a form needs first.
func (c *compiler) cost(v *value, f form) int {
	moves := 0
	for i, arg := range v.args {
		switch {
		case i == f.overwrites:
			if !c.isExpendable(arg) {
				moves += c.g.vectorsPerBlock()
			}
		case i == f.memory || slices.Contains(c.slots, arg):
		case arg.isConstant:
			moves++
		default:
			moves += c.g.vectorsPerBlock()
		}
	}
	return moves
}

// resultSlot picks the slot for v, and puts in it the argument that f overwrites.
func (c *compiler) resultSlot(v *value, f form) int {
	if f.overwrites == none {
		for _, arg := range v.args {
			if slot := slices.Index(c.slots, arg); slot >= 0 && c.nextUse(arg) == never {
				return slot
			}
		}
		return c.freeSlot(v.args)
	}
	arg := v.args[f.overwrites]
	if c.isExpendable(arg) {
		return slices.Index(c.slots, arg)
	}
	slot := c.freeSlot(v.args)
	c.copyTo(slot, arg)
	return slot
}

// loadIfNeededAgain spares a second read of v, such as that of a divisor for its
// check, if that leaves a slot free.
func (c *compiler) loadIfNeededAgain(v *value, keep []*value) {
	free := slices.Index(c.slots, nil)
	if !v.isConstant && c.nextUse(v) != never && free >= 0 && slices.Contains(c.slots[free+1:], nil) {
		c.load(v, keep)
	}
}

// shareConstant loads v once for the whole block, if it is a constant and there
// is room. Reading it for each vector would make loads the bottleneck.
func (c *compiler) shareConstant(v *value, resultSlot int) {
	if !v.isConstant || slices.Contains(c.slots, v) {
		return
	}
	for slot, held := range c.slots {
		if held == nil && slot != resultSlot {
			c.loadConstant(slot, v)
			c.slots[slot] = v
			return
		}
	}
}

// isExpendable reports whether v fills a slot that nothing later needs.
func (c *compiler) isExpendable(v *value) bool {
	return !v.isConstant && slices.Contains(c.slots, v) && c.nextUse(v) == never
}

const never = math.MaxInt

// nextUse counts the instructions before v is next needed.
func (c *compiler) nextUse(v *value) int {
	for i, user := range c.pending {
		if slices.Contains(user.args, v) {
			return i
		}
	}
	return never
}

// load brings v into registers, without evicting any of keep.
func (c *compiler) load(v *value, keep []*value) {
	if slices.Contains(c.slots, v) {
		return
	}
	slot := c.freeSlot(keep)
	if v.isConstant {
		c.loadConstant(slot, v)
	} else {
		c.copyTo(slot, v)
	}
	c.slots[slot] = v
}

// copyTo puts every vector of v in its own register of the slot.
func (c *compiler) copyTo(slot int, v *value) {
	if v.isConstant {
		c.loadConstant(slot, v)
		for i := range c.g.vectorsPerBlock() - 1 {
			c.g.VMOVUPS(c.constantRegister(slot), c.register(slot, i))
		}
		return
	}
	for i := range c.g.vectorsPerBlock() {
		c.g.VMOVUPS(c.operand(v, i), c.register(slot, i))
	}
}

// loadConstant reads one element, since a whole vector may straddle cache lines:
// the linker aligns data to 32 bytes at most.
func (c *compiler) loadConstant(slot int, v *value) {
	c.g.VBROADCASTSS(c.g.constantVector(v.bits), c.constantRegister(slot))
}

// freeSlot returns an empty slot, if need be by evicting the value that is
// needed last and is not one of keep.
func (c *compiler) freeSlot(keep []*value) int {
	if slot := slices.Index(c.slots, nil); slot >= 0 {
		return slot
	}
	candidates := slices.DeleteFunc(slices.Clone(c.slots), func(v *value) bool { return slices.Contains(keep, v) })
	evicted := slices.MaxFunc(candidates, func(a, b *value) int { return c.nextUse(a) - c.nextUse(b) })
	if _, ok := c.homes[evicted]; !ok && !evicted.isConstant {
		home := c.g.spillBlock(c.spills)
		c.spills++
		for i := range c.g.vectorsPerBlock() {
			c.g.VMOVUPS(c.operand(evicted, i), home.at(i))
		}
		c.homes[evicted] = home
	}
	slot := slices.Index(c.slots, evicted)
	c.slots[slot] = nil
	return slot
}

// operand returns where the i'th vector of v is now.
func (c *compiler) operand(v *value, i int) operand.Op {
	slot := slices.Index(c.slots, v)
	switch {
	case slot >= 0 && v.isConstant:
		return c.constantRegister(slot)
	case slot >= 0:
		return c.register(slot, i)
	case v.isConstant:
		return c.g.constantVector(v.bits)
	}
	return c.homes[v].at(i)
}

func (c *compiler) register(slot, i int) reg.Register {
	return reg.Vector.Lookup(reg.Index(slot*c.g.vectorsPerBlock()+i), c.g.spec)
}

// constantRegister serves the whole block. It is the last of the slot, so that
// a result can take the slot over while the constant is being read.
func (c *compiler) constantRegister(slot int) reg.Register {
	return c.register(slot, c.g.vectorsPerBlock()-1)
}
