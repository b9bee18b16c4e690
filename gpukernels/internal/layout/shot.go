package layout

// The sizes of the kernel that fits systems. It keeps a tile of the path in shared memory, as columns. A column has a slot
// for each lane, which holds a value at the start and at the middle of the lane's step.
const (
	// MostStates is as many as leave the filter's covariances in registers.
	MostStates = 6
	// MostNumbers leaves one of a warp's lanes for the residuals.
	MostNumbers = 31
	// TileSteps leaves the last lane to supply the end of the last step.
	TileSteps = 31
	// ColumnSlots has a spare slot, which puts the same node of neighbouring columns in different banks.
	ColumnSlots = 33
)

// An operand is a column, or else ConstantOperand plus the index of one of the shot's values. NoOperand is neither.
const ConstantOperand, NoOperand = 1 << 15, 1<<16 - 1

// Operation is one node of a rate. A Copy ends each rate.
type Operation struct {
	Op    uint16 // a batch.Opcode
	Power int16  // of a PowInt
	// These are operands.
	A, B, Value, Adjoint uint16
	// The adjoints of A and B go to these columns. They are added to an entry, and replace anything else.
	ToA, ToB uint16
}

// Shot is a dynamics.Shot as the kernel reads it.
//
// Its first columns are the entries of a matrix with a row for each state: the derivatives of its rate by the states
// and by the numbers, and the rate itself. The variables follow, and then the tape.
type Shot struct {
	Code, Values   uint32 // where its operations and its values begin
	Ratios, Shifts uint32 // a bit for each number that moves so

	Operations, Columns uint16
	Numbers, ValueCount uint16 // The numbers are the first values.

	Cutoff, Nats float64
}
