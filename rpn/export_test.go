package rpn

import (
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/internal/vec"
)

// NewTwinEvaluator returns the evaluator of a processor with no assembly.
func NewTwinEvaluator(pool *run.Pool) batch.Evaluator {
	return newEvaluator(vec.Twin[float32](), run.Fast, pool)
}
