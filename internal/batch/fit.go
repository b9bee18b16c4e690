package batch

import "math"

// MaxFree is the most free constants that one model may have. With the residual
// they make 28 columns, whose products a warp holds in one 4x4 block for each lane.
const MaxFree = 27

// Fits is a request to fit models, and then its results. A model is a program
// made of Term instructions. Its first constants are free, and Fit replaces them.
//
// The method is Levenberg-Marquardt with variable projection: after every step,
// the coefficients of the terms are solved for directly.
type Fits struct {
	Programs
	Tasks []FitTask
	Effort

	// Errors has each model's weighted sum of squared errors, or +Inf for one that
	// is not finite on every row.
	Errors []float64
	// Normals has the lower triangle of J'J for each model, at its task's Normal. A
	// constant whose derivative is not finite stays as it was, and has zeros there.
	Normals []float64
}

// FitTask describes the free constants of a model. Each is used in one term only.
type FitTask struct {
	Bar     float32 // a fit that seems unable to get its error below this is abandoned
	ByRatio uint32  // a bit for each constant that moves by ratios
	Normal  uint32  // set by Add
	Linear  uint16  // the first constants are coefficients of Term instructions
	Free    uint16
}

// Effort says how hard to try.
type Effort struct {
	Steps     int     // a fit that still gains fast may take up to five times as many
	Tries     int     // at each step, with more damping each time
	Tolerance float64 // the relative gain that is not worth another step
	Floor     float64 // the error that is good enough
}

// The settings of the method, shared by its two implementations.
const (
	FirstDamping  = 1e-3
	LightDamping  = 1e-4
	DampingGrowth = 12
	DampingDecay  = 0.08
	HopefulSteps  = 6    // give up if this many steps at the present rate would miss the bar
	FastProgress  = 0.6  // a step that leaves less than this share of the error earns another
	MaxDoubt      = 1e-3 // the share of a fit's error that may be due to rounding
	MaxPasses     = 3    // how often one point is measured while rounding exceeds MaxDoubt
)

// Reset empties the request and keeps its memory.
func (f *Fits) Reset() {
	f.Programs.Reset()
	f.Tasks, f.Errors, f.Normals = f.Tasks[:0], f.Errors[:0], f.Normals[:0]
}

// Add describes the model just appended, and makes room for its results.
func (f *Fits) Add(task FitTask) {
	task.Normal = uint32(len(f.Normals))
	f.Tasks, f.Errors = append(f.Tasks, task), append(f.Errors, 0)
	f.Normals = append(f.Normals, make([]float64, int(task.Free)*int(task.Free+1)/2)...)
}

// Stepped returns a constant after a step, which may be taken as a ratio.
func Stepped(from, step float64, byRatio bool) float64 {
	if byRatio && math.Abs(step) < 30*math.Abs(from) {
		return from * math.Exp(step/from)
	}
	return from + step
}
