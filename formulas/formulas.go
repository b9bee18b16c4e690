// Package formulas converts between expression trees and the infix text that
// people read.
//
// The syntax is Python's, with ^ for a power: -x^2 is -(x^2), and ^ binds to the
// right. The functions are those of package tree, and pi is the one named constant.
package formulas

import (
	"github.com/gpreg/gpreg/internal/grammar"
	"github.com/gpreg/gpreg/tree"
)

// ErrUnknownName is wrapped by the error for a name that is not among the variables.
var ErrUnknownName = grammar.ErrUnknownName

// Error is a fault at one place in a formula. Every error of Parse is a *Error, with these fields:
//
//	Text     string // the whole formula
//	Position int    // in characters from 1; one past the end if the formula ends too soon
//	Err      error  // the fault without its place
type Error = grammar.Error

// Parse reads a formula in which variables[i] stands for column i. A sign on a
// number becomes part of the constant, and ** is read as ^. An error gives the
// position, in characters from 1.
func Parse(text string, variables []string) (tree.Tree, error) {
	return grammar.Parse(text, variables, nil)
}
