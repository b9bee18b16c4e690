package problems

import (
	"errors"
	"io"
	"time"

	"github.com/gpreg/gpreg/formulas/model"
)

// Definition is a user's own problem. Expressions have the syntax of [formulas.ParseVectors].
type Definition struct {
	Variables   []Variable
	Objectives  []Objective
	Constraints []string // such as x + y <= 4
	Tolerance   float64  // of equalities; 0 means 1e-4

	Models []Model
	Set    []string // constants, such as feed=12.3, w=1,2,3 or sex=male
	Guess  []string // where to start, such as x=4, v=1,2,3, or v=0 for every element

	// Function, if set, computes the Outputs, which expressions use by name. Its values are in the order of
	// Variables, with vectors flat. It is called from many goroutines at once, and must keep neither slice.
	// An error ends the run, and NaN ranks the point last.
	Outputs  []string
	Function func(values, outputs []float64) error

	// Command, if set, gives a value to every name that nothing else defines.
	Command *Command
}

// Objective is an expression to minimise or maximise.
type Objective struct {
	Expression string
	Maximize   bool
}

// Model lets expressions use a fitted model's best formula by a name.
type Model struct {
	Name  string
	Model *model.Model
}

// Command is a program that reads points and writes replies, each as a JSON object on one line.
type Command struct {
	Line    string
	Jobs    int           // how many run at once
	Timeout time.Duration // for one point
	Log     string        // the file that records every evaluation
	Stderr  io.Writer     // for notes on failed points; it may be nil
}

// Define makes a problem of a definition.
func Define(d Definition) (*Instance, error) {
	return nil, errors.ErrUnsupported
}
