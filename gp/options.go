package gp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gpreg/gpreg/formulas"
	"github.com/gpreg/gpreg/gp/internal/rules"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

// Limits end a search; the first one reached wins. With none set, a search ends
// when it stops improving, or after 30 seconds.
//
//	Time        time.Duration
//	Generations int
//	Evaluations int64
//	Stagnation  int // generations without an improvement
type Limits = run.Limits

// Journal asks for checkpoints and a history. Its functions are called between generations.
//
//	Resume       []byte                  // a checkpoint to go on from
//	OnCheckpoint func(checkpoint []byte) // called from time to time, and at the end
//	Interval     time.Duration           // the least between checkpoints; 0 keeps their cost near 1%
//	OnGeneration func(Generation)
//	Trace        bool // asks for Result.Trace
type Journal = run.Journal

// Generation is a line of a search's history.
//
//	Seed              uint64
//	Generation        int
//	Evaluations       int64
//	Elapsed           time.Duration
//	Best, Mean, Worst float64 // RMSEs, or NaN if no formula is fit
type Generation = run.Generation

// ErrCheckpoint matches every reason why Journal.Resume is refused.
var ErrCheckpoint = run.ErrCheckpoint

// Options are the settings of a search. The zero value is a good search. A checkpoint
// keeps those that have a name in JSON.
type Options struct {
	Engine    string     `json:"engine"`   // one of Engines; the default is guided, or classic if Operators lacks *
	Operators tree.OpSet `json:"ops"`      // 0 is DefaultOperators
	MaxSize   int        `json:"max-size"` // of a reported formula; 0 is DefaultMaxSize
	// ScanOperators are kinks and steps that the guided engine adds only where a scan of places finds them, and does
	// not draw at random. If both this and Operators are 0, it is DefaultScanOperators.
	ScanOperators tree.OpSet `json:"scan-ops"`

	// Define adds operators, such as gauss(x)=exp(-x^2). Template has unknown functions to find, as in m*f(v) + g(h).
	Define   []string `json:"define,omitempty"`
	Template string   `json:"template,omitempty"`

	// Every reported formula obeys these rules, which are spelt as their flags are.
	Costs       []string `json:"cost,omitempty"` // such as sin=3, x=2 or constant=2
	MaxCost     int      `json:"max-cost,omitempty"`
	MaxNesting  []string `json:"max-nesting,omitempty"`  // such as sin:sin=0
	MaxArgument []string `json:"max-argument,omitempty"` // such as exp=5 or ^=constant
	Exponents   string   `json:"exponents,omitempty"`    // LOW:HIGH
	Require     []string `json:"require,omitempty"`      // variables that must appear
	// These hold over the ranges of the features.
	Positive bool     `json:"positive,omitempty"`
	Bounds   string   `json:"bounds,omitempty"` // LOW:HIGH
	Rising   []string `json:"rising,omitempty"`
	Falling  []string `json:"falling,omitempty"`
	// DimensionlessConstants lets no number carry a unit.
	DimensionlessConstants bool `json:"dimensionless-constants,omitempty"`

	// KeepsOrigins leaves years and timestamps unshifted. It is set on resuming a checkpoint from before they were shifted,
	// whose formulas are in those coordinates.
	KeepsOrigins bool `json:"keeps-origins,omitempty"`

	// Series, if set, makes table i the estimated rate of its state i, and the result a System that is fitted to its
	// rows. Its variables are the tables' features, and then perhaps the time. Package regression sets these.
	Series           *Series `json:"-"`
	InfersStateNoise bool    `json:"-"`
	// Order is that of the differential equations, 1 or 2. With 0, package regression chooses.
	Order int `json:"-"`

	// Zero suits the device and the data. The result does not depend on Threads.
	Population int `json:"population"`
	Islands    int `json:"islands"`
	Threads    int `json:"-"`

	Device string `json:"-"`    // auto (the default), cpu, cuda or cuda:N
	Math   string `json:"math"` // fast, ieee or double; the default is fast unless the data needs double

	Seed   uint64    `json:"-"`
	Limits Limits    `json:"-"`
	Start  time.Time `json:"-"` // when the time limit began to run; zero is now
	// Reserve is kept back from Limits.Time for what the caller does with the result.
	Reserve time.Duration `json:"-"`
	Journal Journal       `json:"-"`

	// OnProgress, if set, is called between generations, ten times a second at most.
	OnProgress func(Progress) `json:"-"`
	// OnInterim, if set, is given the result so far for each table, after each checkpoint but the last.
	OnInterim func([]*Result) `json:"-"`
}

// Progress is a report from a running search.
type Progress struct {
	Generations int
	Evaluations int64
	Elapsed     time.Duration
	Share       float64       // of the nearest limit, from 0 to 1
	Left        time.Duration // until a limit other than stagnation, or 0 if there is none

	// The most accurate formula so far for the first table that is still being searched. It is unpolished, and
	// has the weighted error that the search estimates. Tree may be nil.
	Table int
	Tree  tree.Tree
	RMSE  float64
}

// DefaultMaxSize is the size limit of a search that sets none.
const DefaultMaxSize = 80

// The largest settings, far above real use, so that a slip of the keyboard
// gives a message and does not exhaust memory.
const (
	largestSize    = 1000
	mostThreads    = 4096
	mostTreeNodes  = 1 << 29 // population times size: 16 GB for two generations
	mostChildren   = 100_000
	leastPerIsland = 2
)

// Engines lists the search methods, the default first.
func Engines() []string { return []string{"guided", "classic"} }

// DefaultOperators returns the operators of a search that names none.
func DefaultOperators() tree.OpSet {
	return tree.NewOpSet(tree.Add, tree.Sub, tree.Mul, tree.Div, tree.Pow,
		tree.Sin, tree.Cos, tree.Exp, tree.Log, tree.Sqrt, tree.Asin, tree.Tanh)
}

// DefaultScanOperators returns the operators that such a search also has, by a scan. No others can be scanned.
func DefaultScanOperators() tree.OpSet { return tree.NewOpSet(tree.Abs, tree.Min, tree.Max, tree.Step) }

func (o Options) withDefaults() Options {
	if o.Operators == 0 {
		o.Operators, o.ScanOperators = DefaultOperators(), cmp.Or(o.ScanOperators, DefaultScanOperators())
	}
	if o.Engine == "" && !o.Operators.Has(tree.Mul) {
		o.Engine = "classic"
	}
	o.Engine = cmp.Or(o.Engine, "guided")
	o.MaxSize = cmp.Or(o.MaxSize, DefaultMaxSize)
	return o
}

// Validate returns the first fault in the options, in terms of gpreg's flags.
func (o Options) Validate() error {
	o = o.withDefaults()
	_, deviceErr := run.ParseDevice(o.Device)
	_, mathErr := run.ParseMath(o.Math)
	definitions, err := formulas.Define(o.Define)
	if err != nil {
		return fmt.Errorf("--define %w", err)
	}
	set, err := rules.New(o.rules(), rules.Table{Definitions: definitions})
	switch {
	case err != nil:
		return err
	case o.Engine == "classic" && (set.Kinds != 0 || set.HasCosts() || definitions != nil || o.Template != ""):
		return errors.New("rules, costs, --define and --template need the guided engine; " +
			"leave out --engine classic, and have * among --ops")
	case !slices.Contains(Engines(), o.Engine):
		return fmt.Errorf("unknown --engine %q; use %s", o.Engine, strings.Join(Engines(), " or "))
	case o.Operators&^tree.AllOps() != 0:
		return fmt.Errorf("--ops must be among %v", tree.AllOps())
	case o.ScanOperators&^DefaultScanOperators() != 0:
		return fmt.Errorf("--scan-ops must be among %v", DefaultScanOperators())
	case o.Engine == "guided" && !o.Operators.Has(tree.Mul):
		return errors.New("the guided engine fits coefficients, so it needs *; add that to --ops, or use --engine classic")
	case o.Engine == "guided" && o.Population > mostChildren:
		return fmt.Errorf("--population must be at most %d, as the guided engine breeds that many children at a time",
			mostChildren)
	case o.MaxSize < 1 || o.MaxSize > largestSize:
		return fmt.Errorf("--max-size must be from 1 to %d", largestSize)
	case o.Order < 0 || o.Order > 2:
		return errors.New("--order must be 1 or 2")
	case o.Threads < 0 || o.Threads > mostThreads:
		return fmt.Errorf("--threads must be from 1 to %d", mostThreads)
	case o.Population < 0 || o.Population > mostTreeNodes/o.MaxSize:
		return fmt.Errorf("--population must be from %d to %d at this --max-size", leastPerIsland, mostTreeNodes/o.MaxSize)
	case o.Islands < 0 || o.Islands > mostThreads:
		return fmt.Errorf("--islands must be from 1 to %d", mostThreads)
	case o.Engine == "classic" && o.Population > 0 && o.Population < leastPerIsland*max(o.Islands, 1):
		return fmt.Errorf("--population must be at least %d: %d for each island",
			leastPerIsland*max(o.Islands, 1), leastPerIsland)
	case o.Limits.Time < 0 || o.Limits.Generations < 0 || o.Limits.Evaluations < 0 || o.Limits.Stagnation < 0:
		return errors.New("--time, --generations, --evaluations and --stagnation must be positive")
	}
	return cmp.Or(deviceErr, mathErr)
}

func (o Options) rules() rules.Text {
	return rules.Text{
		Costs: o.Costs, MaxCost: o.MaxCost, MaxNesting: o.MaxNesting, MaxArgument: o.MaxArgument, Require: o.Require,
		Exponents: o.Exponents, Positive: o.Positive, Bounds: o.Bounds, Rising: o.Rising, Falling: o.Falling,
	}
}
