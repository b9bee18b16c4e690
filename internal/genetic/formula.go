package genetic

// A formula is a problem written as expressions, in the form that the host and a card both
// interpret: a list of passes, which run in order for each genome. A pass runs one scalar program
// on each of its elements, and folds the values into a numbered result, or into the violation.
//
// The objectives are the last results, in order, and are already negated where they are maximised.
// The violation starts at 0. A genome ranks last unless all of these are finite; any other result may be NaN.
//
// A formula's Card has the module "evolve_formula_" and the arithmetic's name, for bits and reals alike, and
//
//	Numbers[0]  the number of passes
//	Numbers[1]  the number of results, at most MostResults
//	Numbers[2]  the number of objectives
//	Numbers[3]  the greatest Slot of any instruction, which is below MostSlots
//	Tables[0]   each Pass
//	Tables[1]   each batch.Instr, with a spare one at the end. None is a batch.Term
//	Tables[2]   each Input; it may be empty
//	Tables[3]   the table: constants of programs, and of inputs, in the arithmetic's type; it may be empty

// These are the limits of a card's interpreter.
const (
	MostResults = 256
	MostSlots   = 8
)

// Pass is a program, and what becomes of its values.
type Pass struct {
	Code, Length int32 // its first instruction, and how many it has
	Inputs       int32 // its variable i is the input at Inputs + i
	Constants    int32 // its constant i is in the table at Constants + i
	InputCount   int32
	Count        int32 // of elements, at least 1
	Fold         Fold
	Result       int32 // the one that it sets, which no other pass does; unused by FoldViolation
}

// Fold is how the values of a pass are reduced to one. If any value is not finite, neither is the outcome.
type Fold int32

const (
	FoldNone Fold = iota // of a pass with one element
	FoldSum
	FoldProduct
	FoldLeast
	FoldGreatest
	FoldViolation // the values are slacks, and each adds max(0, -slack) to the violation
)

// Input is a variable of a program. For element e it reads place Offset + e*Stride.
// The stride may be negative, and is 0 for a scalar.
type Input struct {
	From           From
	Offset, Stride int32
	Choices        int32 // where those of FromChoice start in the table
}

// From is what an input's places count.
type From int32

const (
	FromGene   From = iota // real genes
	FromBit                // packed bits, each 0 or 1
	FromTable              // the table's entries
	FromResult             // the results of earlier passes
	FromChoice             // whole genes within bounds: the value is in the table at Choices + the gene
)
