package cfile

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/gpreg/gpreg/internal/genetic"
)

const (
	mostObjectives  = 16
	mostConstraints = 1 << 16
)

// Shape is what a file declares.
type Shape struct {
	Kind                    genetic.Kind
	Length, Integers        int
	Objectives, Constraints int
	Maximize                bool
	Low, High               []float64 // of reals

	hasInitialize, hasCrossover, hasMutate, hasPrint bool
}

// report is what the probe of worker.c writes.
type report struct {
	HasGenome, Kind, Length                                        float64
	Integers, Objectives, Constraints                              float64
	Maximize, HasFitness, HasObjectives, HasConstraints, HasBounds float64
	HasInitialize, HasCrossover, HasMutate, HasPrint               float64
}

// probe runs the build that tells the file's shape.
func (p *Program) probe(ctx context.Context, built *executable) error {
	pool := p.newPool(built, true)
	defer pool.close()
	w, err := pool.take()
	if err != nil {
		return err
	}
	defer w.Kill()
	defer context.AfterFunc(ctx, w.Kill)()
	defer time.AfterFunc(p.timeout(assessing), w.Kill).Stop()
	var r report
	if err = errors.Join(w.greet(), binary.Read(w.out, binary.NativeEndian, &r)); err == nil {
		if err := r.check(); err != nil {
			return fmt.Errorf("%s %w", p.file.Name, err)
		}
		p.Shape = Shape{
			Kind: genetic.Kind(r.Kind), Length: int(r.Length), Integers: int(r.Integers),
			Objectives: int(r.Objectives), Constraints: int(r.Constraints), Maximize: r.Maximize == 1,
			hasInitialize: r.HasInitialize == 1, hasCrossover: r.HasCrossover == 1,
			hasMutate: r.HasMutate == 1, hasPrint: r.HasPrint == 1,
		}
		if p.Kind != genetic.Reals {
			return nil
		}
		bounds := make([]float64, 2*p.Length)
		err = binary.Write(w.In, binary.NativeEndian, uint64(p.Length))
		err = errors.Join(err, binary.Read(w.out, binary.NativeEndian, bounds))
		p.Low, p.High = bounds[:p.Length], bounds[p.Length:]
	}
	w.Stop(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("%s ended before it gave its bounds (%v); check that bounds returns, and keeps within SIZE",
			p.file.Name, w.Status())
	}
	return p.checkBounds()
}

func (r report) check() error {
	isWithin := func(count, least, most float64) bool {
		return count >= least && count <= most && count == math.Floor(count)
	}
	most := float64(genetic.MostVariables)
	if genetic.Kind(r.Kind) == genetic.Bits {
		most = genetic.MostBits
	}
	switch {
	case r.HasGenome == 0:
		return errors.New("declares no genome; " + declareGenome)
	case !isWithin(r.Length, 1, most):
		return fmt.Errorf("has a SIZE of %.0f; make it, or --size, from 1 to %.0f", r.Length, most)
	case genetic.Kind(r.Kind) != genetic.Reals && (r.Integers != 0 || r.HasBounds == 1):
		return errors.New("has INTEGERS or bounds, which only REALS take; remove them, or use REALS")
	case !isWithin(r.Integers, 0, r.Length):
		return fmt.Errorf("has INTEGERS(%g); make it from 0 to SIZE, which is %.0f", r.Integers, r.Length)
	case !isWithin(r.Objectives, 1, mostObjectives):
		return fmt.Errorf("has OBJECTIVES(%g); make it from 2 to %d", r.Objectives, mostObjectives)
	case !isWithin(r.Constraints, 0, mostConstraints):
		return fmt.Errorf("has CONSTRAINTS(%g); make it from 1 to %d", r.Constraints, mostConstraints)
	case r.HasFitness == 1 && r.HasObjectives == 1:
		return errors.New("has both fitness and objectives; remove or rename one")
	case r.Objectives > 1 && r.HasObjectives == 0:
		return errors.New("has OBJECTIVES but no function for them; add void objectives(const gene *x, real *f)")
	case r.Objectives == 1 && r.HasObjectives == 1:
		return errors.New("does not say that it has several objectives; " +
			"add a line such as OBJECTIVES(2), or use fitness for one")
	case r.Objectives == 1 && r.HasFitness == 0:
		return errors.New("has no fitness; add real fitness(const gene *x)")
	case r.Constraints > 0 && r.HasConstraints == 0:
		return errors.New("has CONSTRAINTS but no function for them; add void constraints(const gene *x, real *g)")
	case r.Constraints == 0 && r.HasConstraints == 1:
		return errors.New("does not say how many constraints it has; add a line such as CONSTRAINTS(2)")
	}
	return nil
}

// checkBounds also rounds the bounds of integers inwards.
func (p *Program) checkBounds() error {
	for i, low := range p.Low {
		high, advice := p.High[i], ""
		switch isInteger := i < p.Integers; {
		case !(math.Abs(low) <= genetic.LargestBound && math.Abs(high) <= genetic.LargestBound):
			advice = fmt.Sprintf("keep them within %g:%g", -genetic.LargestBound, genetic.LargestBound)
		case low > high:
			advice = "put the lower first"
		case isInteger && math.Ceil(low) > high:
			advice = "widen them to hold an integer"
		case isInteger && max(-low, high) > genetic.LargestInteger:
			advice = fmt.Sprintf("keep those of an integer within %d:%d", -genetic.LargestInteger, genetic.LargestInteger)
		case isInteger:
			p.Low[i], p.High[i] = math.Ceil(low), math.Floor(high)
		}
		if advice != "" {
			return fmt.Errorf("%s gives x[%d] the bounds %g:%g; %s", p.file.Name, i, low, high, advice)
		}
	}
	return nil
}
