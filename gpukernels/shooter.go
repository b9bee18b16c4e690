//go:build cuda && linux

package gpukernels

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/gpreg/gpreg/gpukernels/internal/layout"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/dynamics"
	"github.com/gpreg/gpreg/internal/run"
)

const (
	// mostPathNodes keeps one warp's work short, since a launch cannot be stopped.
	mostPathNodes = 1 << 14
	// mostShotColumns bounds a system's tree nodes and its variables, so that its operands fit their bits.
	mostShotColumns = 1 << 12
	// mostLaunchShots lets the host encode some of a large batch while the card fits the rest.
	mostLaunchShots = 1024
	// entryWork is about what a node and a state cost in a fit, in the units of budget.launchWork.
	entryWork = 2000
)

// shooter is the card's dynamics.Shooter.
type shooter struct {
	*device
	math run.Math
	pool *run.Pool
	cpu  dynamics.Shooter
}

func (e *evaluator[T]) Shooter(pool *run.Pool, cpu dynamics.Shooter) dynamics.Shooter {
	return &shooter{e.device, e.math, pool, cpu}
}

func (s *shooter) Shoot(ctx context.Context, r *dynamics.Reference, shots []dynamics.Shot) error {
	if len(r.States) > layout.MostStates || len(r.Steps) > mostPathNodes || len(r.Points) > mostShotColumns {
		return s.cpu.Shoot(ctx, r, shots)
	}
	shoot := shootOnCard[float32]
	if s.math == run.Double || r.NeedsDouble {
		shoot = shootOnCard[float64]
	}
	// The filter runs in float64, whatever the arithmetic of the rates.
	affordable := launchWork(s.card, run.Double) / int64(entryWork*len(r.Steps)*len(r.States))
	launches := divideUp(len(shots), int(min(max(affordable, int64(s.card.Multiprocessors)), mostLaunchShots)))
	return s.pool.Each(ctx, launches, func(i int) error {
		own := shots[i*len(shots)/launches : (i+1)*len(shots)/launches]
		var left []int
		err := s.withLane(func(l *lane) (err error) {
			left, err = shoot(l, r, own)
			return err
		})
		if err != nil || left == nil {
			return err
		}
		return s.shootOnCPU(ctx, r, own, left)
	})
}

func (s *shooter) shootOnCPU(ctx context.Context, r *dynamics.Reference, shots []dynamics.Shot, which []int) error {
	chosen := make([]dynamics.Shot, len(which))
	for i, at := range which {
		chosen[i] = shots[at]
	}
	err := s.cpu.Shoot(ctx, r, chosen)
	for i, at := range which {
		shots[at] = chosen[i]
	}
	return err
}

// shootOnCard fits some shots in one launch, and lists those that are too large for it. As in a request for models, the
// shots stay in pinned memory.
func shootOnCard[T scalar](l *lane, r *dynamics.Reference, shots []dynamics.Shot) (left []int, err error) {
	arithmetic := run.IEEE
	if sizeOf[T]() == sizeOf[float64]() {
		arithmetic = run.Double
	}
	k, err := l.device.kernel(fmt.Sprint("shoot_", arithmetic, "_", len(r.States)), "shoot")
	if err != nil {
		return nil, err
	}
	variables := variablesOf(r)
	e := shotEncoder{states: len(r.States), variables: len(variables), places: make([]int, len(r.Points))}
	for place, j := range variables {
		e.places[j] = place
	}
	encoded, err := e.reserve(l, shots)
	if err != nil {
		return nil, err
	}
	taken, shared := make([]*dynamics.Shot, 0, len(shots)), 0
	for i := range shots {
		if shot := &shots[i]; len(shot.Numbers) <= layout.MostNumbers && nodesOf(shot) <= mostShotColumns {
			own := e.encode(shot)
			if bytes := sharedBytesOf[T](own, e.states); bytes <= k.MostShared {
				encoded, taken, shared = append(encoded, own), append(taken, shot), max(shared, bytes)
				continue
			}
		}
		left = append(left, i)
	}
	if len(taken) == 0 {
		return left, nil
	}

	reference, err := uploadReference[T](l, r, variables)
	if err != nil {
		return nil, err
	}
	arguments := append([]uint64{address(encoded), address(e.code), address(e.values)}, reference...)
	err = l.launch(func() error { return l.stream.Launch(k.Kernel, len(taken), warpSize, shared, arguments...) })
	if err == nil {
		err = l.poll(0, len(taken), func(i int) bool { return !math.IsNaN(encoded[i].Nats) })
	}
	if err = cmp.Or(err, l.finish(0)); err != nil {
		return nil, err
	}
	for i, shot := range taken {
		shot.Nats = encoded[i].Nats
		copy(shot.Numbers, e.values[encoded[i].Values:])
	}
	return left, nil
}

// reserve gives the encoder room for some shots in a lane's pinned memory, and returns the room for their records.
func (e *shotEncoder) reserve(l *lane, shots []dynamics.Shot) ([]layout.Shot, error) {
	nodes, numbers := 0, 0
	for i := range shots {
		nodes, numbers = nodes+nodesOf(&shots[i]), numbers+len(shots[i].Numbers)
	}
	valuesAt := nodes * sizeOf[layout.Operation]()
	shotsAt := valuesAt + (nodes+numbers)*sizeOf[float64]()
	if err := l.device.pinned.reserve(&l.request, shotsAt+len(shots)*sizeOf[layout.Shot]()); err != nil {
		return nil, err
	}
	memory := l.request.memory
	e.code, e.values = view[layout.Operation](memory, nodes)[:0], view[float64](memory[valuesAt:], nodes+numbers)[:0]
	return view[layout.Shot](memory[shotsAt:], len(shots))[:0], nil
}

// sharedBytesOf counts a shot's operations, its slots, and a triangle of products for each state.
func sharedBytesOf[T scalar](shot layout.Shot, states int) int {
	width, slots := int(shot.Numbers)+1, int(shot.ValueCount)+int(shot.Columns)*layout.ColumnSlots
	return int(shot.Operations)*sizeOf[layout.Operation]() + slots*sizeOf[[2]T]() + states*width*(width+1)/2*sizeOf[float64]()
}

// variablesOf lists the states of a reference, and then the inputs that it has.
func variablesOf(r *dynamics.Reference) []int {
	variables := slices.Clone(r.States)
	for j, points := range r.Points {
		if points != nil && !slices.Contains(r.States, j) {
			variables = append(variables, j)
		}
	}
	return variables
}

// uploadReference lays one out as linearise.cuh describes, and returns the kernel's arguments for it.
func uploadReference[T scalar](l *lane, r *dynamics.Reference, variables []int) ([]uint64, error) {
	d, nodes := len(r.States), len(r.Steps)
	stride := batch.RoundUp(nodes, layout.TileSteps) + 1
	slots := (1 + d + len(variables)) * stride
	noiseAt := slots * sizeOf[[2]T]()
	scoringAt := noiseAt + 3*d*stride*sizeOf[float64]()
	bytes := scoringAt + d*sizeOf[dynamics.Scoring]()
	if err := l.device.reserve(&l.in, bytes); err != nil {
		return nil, err
	}
	memory := l.in.host.memory[:bytes]
	clear(memory)
	path, noise := view[[2]T](memory, slots), view[float64](memory[noiseAt:], 3*d*stride)
	copy(view[dynamics.Scoring](memory[scoringAt:], d), r.Scoring)
	for node, step := range r.Steps {
		for k := range d {
			at := node*d + k
			noise[k*stride+node], noise[(d+k)*stride+node] = r.Variances[at], r.Residuals[at]
			if noise[(2*d+k)*stride+node] = r.Disturbances[at]; step > 0 {
				sum, rise := r.Slopes(k, node)
				path[node], path[(1+k)*stride+node] = [2]T{T(step), 1}, [2]T{T(sum), T(rise)}
			}
		}
		for place, j := range variables {
			path[(1+d+place)*stride+node] = [2]T{T(r.Points[j][2*node]), T(r.Points[j][2*node+1])}
		}
	}
	start := uint64(l.in.card.memory)
	return []uint64{
		start + uint64(scoringAt), start + uint64(noiseAt), start, uint64(nodes), uint64(stride), uint64(len(variables)),
	}, l.stream.Upload(l.in.card.memory, memory)
}
