package formula

import (
	"fmt"
	"math"

	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/rpn"
	"github.com/gpreg/gpreg/tree"
)

// builder turns values into passes, each after those whose results it reads.
type builder struct {
	program  Program
	compiler rpn.Compiler
	places   map[constants]int32 // in the table

	// These give the result or the lookup that a value became: by its identity, and, so that
	// what is written twice is computed once, by its spelling.
	inputs  map[*Value]genetic.Input
	stacks  map[**Value]int32
	spelled map[string]int32
}

// constants identifies a run of numbers.
type constants struct {
	first *float64
	count int
}

// draft is a pass that is not yet compiled. The columns of its tree are the inputs.
type draft struct {
	tree   tree.Tree
	inputs []genetic.Input
	count  int
	fold   genetic.Fold
}

// Compile returns the program that minimises some scalars, and holds every element of each slack to 0 or more.
// A pending value is NaN.
func Compile(objectives, slacks []*Value) *Program {
	b := builder{
		places: map[constants]int32{}, inputs: map[*Value]genetic.Input{},
		stacks: map[**Value]int32{}, spelled: map[string]int32{},
	}
	for _, slack := range slacks {
		for _, row := range slack.rows() {
			b.addPass(b.draft(row, genetic.FoldViolation))
		}
	}
	b.addResults(b.drafts(objectives))
	b.program.objectives = len(objectives)
	b.program.code = append(b.program.code, batch.Instr{})
	return &b.program
}

func (b *builder) draft(v *Value, how genetic.Fold) draft {
	d, columns := draft{count: v.Count(), fold: how}, map[genetic.Input]int{}
	var push func(v *Value)
	push = func(v *Value) {
		switch {
		case v.kind == operation:
			for _, arg := range v.args {
				push(arg)
			}
			d.tree = d.tree.Push(v.op)
		case v.kind == pending:
			d.tree = d.tree.PushConst(math.NaN())
		case v.isNumber():
			d.tree = d.tree.PushConst(v.numbers[0])
		default:
			input := b.inputOf(v)
			if _, isSeen := columns[input]; !isSeen {
				columns[input], d.inputs = len(d.inputs), append(d.inputs, input)
			}
			d.tree = d.tree.PushVar(columns[input])
		}
	}
	push(v)
	return d
}

// drafts returns a pass for each of some scalars.
func (b *builder) drafts(scalars []*Value) []draft {
	all := make([]draft, len(scalars))
	for i, v := range scalars {
		if v.kind == folded {
			all[i] = b.draft(v.args[0], v.fold)
		} else {
			all[i] = b.draft(v, genetic.FoldNone)
		}
	}
	return all
}

func (b *builder) inputOf(leaf *Value) genetic.Input {
	input, isKnown := b.inputs[leaf]
	if isKnown {
		return input
	}
	switch input = leaf.input; leaf.kind {
	case constant:
		input = genetic.Input{From: genetic.FromTable, Offset: b.place(leaf.numbers), Stride: 1}
	case read:
		if input.From == genetic.FromChoice {
			input.Choices = b.place(leaf.numbers)
		}
	case folded:
		input = genetic.Input{From: genetic.FromResult, Offset: b.resultsOf([]*Value{leaf})}
	case stacked:
		if _, isBuilt := b.stacks[&leaf.args[0]]; !isBuilt {
			b.stacks[&leaf.args[0]] = b.resultsOf(leaf.args)
		}
		input.Offset += b.stacks[&leaf.args[0]]
	case lookedUp:
		from := leaf.args[0]
		l := lookup{from: b.inputOf(from), length: from.length, places: b.compile(b.draft(leaf.args[1], genetic.FoldNone))}
		input = genetic.Input{From: fromLookup, Offset: int32(len(b.program.lookups))}
		b.program.lookups = append(b.program.lookups, l)
	}
	b.inputs[leaf] = input
	return input
}

// resultsOf returns the first of the consecutive results that hold some scalars.
func (b *builder) resultsOf(scalars []*Value) int32 {
	drafts := b.drafts(scalars)
	spelling := fmt.Sprint(drafts)
	if _, isBuilt := b.spelled[spelling]; !isBuilt {
		first := int32(b.program.results)
		b.addResults(drafts)
		b.spelled[spelling] = first
	}
	return b.spelled[spelling]
}

// addResults gives each draft the next result. One that is already computed is only copied.
func (b *builder) addResults(drafts []draft) {
	for _, d := range drafts {
		spelling := fmt.Sprint([]draft{d})
		if result, isBuilt := b.spelled[spelling]; isBuilt {
			d = draft{tree: tree.Variable(0), inputs: []genetic.Input{{From: genetic.FromResult, Offset: result}}, count: 1}
		} else {
			b.spelled[spelling] = int32(b.program.results)
		}
		b.addPass(d)
		b.program.results++
	}
}

func (b *builder) addPass(d draft) { b.program.passes = append(b.program.passes, b.compile(d)) }

func (b *builder) compile(d draft) genetic.Pass {
	var compiled batch.Programs
	b.compiler.Append(&compiled, d.tree)
	p := &b.program
	pass := genetic.Pass{
		Code: int32(len(p.code)), Length: int32(len(compiled.Code)), Constants: int32(len(p.table)),
		Inputs: int32(len(p.inputs)), InputCount: int32(len(d.inputs)), Count: int32(d.count), Fold: d.fold,
		Result: int32(p.results),
	}
	p.code, p.inputs = append(p.code, compiled.Code...), append(p.inputs, d.inputs...)
	p.table, p.maxSlot = append(p.table, compiled.Constants...), max(p.maxSlot, compiled.MaxSlot)
	return pass
}

func (b *builder) place(numbers []float64) int32 {
	key := constants{&numbers[0], len(numbers)}
	if _, isPlaced := b.places[key]; !isPlaced {
		b.places[key], b.program.table = int32(len(b.program.table)), append(b.program.table, numbers...)
	}
	return b.places[key]
}
