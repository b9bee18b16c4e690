package formula

import (
	"fmt"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

type Builder struct {
	program  Program
	compiler rpn.Compiler
	places   map[*float64]int32 // of vectors in the table, by their first elements
	folded   map[string]*Value  // so that a sum that is written twice is computed once
}

func NewBuilder() *Builder {
	return &Builder{places: map[*float64]int32{}, folded: map[string]*Value{}}
}

// Keep computes a scalar once. It returns that as a value, with the number of its result.
func (b *Builder) Keep(v *Value) (*Value, int) {
	kept := b.fold(v, genetic.FoldNone)
	return kept, int(kept.input.Offset)
}

// Finish returns the program whose objectives are these scalars, each to be minimised.
func (b *Builder) Finish(objectives []*Value) *Program {
	p, first := &b.program, objectives[0]
	p.objectives = len(objectives)
	isLast := first.input.From == genetic.FromResult && int(first.input.Offset) == p.results-1
	if !isLast || len(objectives) > 1 {
		for _, objective := range objectives {
			t, inputs := b.flatten(objective)
			b.addPass(t, inputs, 1, genetic.FoldNone)
		}
	}
	p.code = append(p.code, batch.Instr{})
	return p
}

func (b *Builder) fold(v *Value, how genetic.Fold) *Value {
	t, inputs := b.flatten(v)
	key := fmt.Sprint(how, v.length, t, inputs)
	if b.folded[key] == nil {
		result := genetic.Input{From: genetic.FromResult, Offset: int32(b.program.results)}
		b.folded[key] = &Value{size: 1, op: tree.Var, input: result}
		b.addPass(t, inputs, v.count(), how)
	}
	return b.folded[key]
}

func (b *Builder) require(slack *Value) {
	t, inputs := b.flatten(slack)
	b.addPass(t, inputs, slack.count(), genetic.FoldViolation)
}

func (b *Builder) addPass(t tree.Tree, inputs []genetic.Input, count int, how genetic.Fold) {
	var compiled batch.Programs
	b.compiler.Append(&compiled, t)
	p := &b.program
	p.passes = append(p.passes, genetic.Pass{
		Code: int32(len(p.code)), Length: int32(len(compiled.Code)), Constants: int32(len(p.table)),
		Inputs: int32(len(p.inputs)), InputCount: int32(len(inputs)), Count: int32(count), Fold: how, Result: int32(p.results),
	})
	p.code, p.inputs = append(p.code, compiled.Code...), append(p.inputs, inputs...)
	p.table, p.maxSlot = append(p.table, compiled.Constants...), max(p.maxSlot, compiled.MaxSlot)
	if how != genetic.FoldViolation {
		p.results++
	}
}

// flatten returns a value's tree, whose columns are the inputs.
func (b *Builder) flatten(v *Value) (t tree.Tree, inputs []genetic.Input) {
	columns := map[genetic.Input]int{}
	var push func(v *Value)
	push = func(v *Value) {
		for _, arg := range v.args {
			push(arg)
		}
		switch {
		case v.args != nil:
			t = t.Push(v.op)
		case v.isNumber():
			t = t.PushConst(v.numbers[0])
		default:
			input := b.inputOf(v)
			if _, isSeen := columns[input]; !isSeen {
				columns[input], inputs = len(inputs), append(inputs, input)
			}
			t = t.PushVar(columns[input])
		}
	}
	push(v)
	return t, inputs
}

func (b *Builder) inputOf(leaf *Value) genetic.Input {
	input := leaf.input
	if leaf.op == tree.Const {
		return genetic.Input{From: genetic.FromTable, Offset: b.place(leaf.numbers), Stride: 1}
	} else if input.From == genetic.FromChoice {
		input.Choices = b.place(leaf.numbers)
	}
	return input
}

func (b *Builder) place(numbers []float64) int32 {
	if _, isPlaced := b.places[&numbers[0]]; !isPlaced {
		b.places[&numbers[0]], b.program.table = int32(len(b.program.table)), append(b.program.table, numbers...)
	}
	return b.places[&numbers[0]]
}
