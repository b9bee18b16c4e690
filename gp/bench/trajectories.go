package bench

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gpreg/gpreg/gp/internal/backend"
	"github.com/gpreg/gpreg/gp/internal/simulated"
	"github.com/gpreg/gpreg/internal/dynamics"
)

const trajectoryNodes = 300

// batches has two sizes of batch. The small one divides the large one.
type batches struct{ small, large int }

// The small batch is like one of a search's, and the large one fills a card.
var trajectories = batches{32, 2048}

// screening is the candidates for one law, and its trajectory.
type screening struct {
	reference  *dynamics.Reference
	candidates []dynamics.Shot
	starts     [][]float64 // the numbers of each
}

// newScreening gives the candidates a cutoff a little above the law's own nats, as a search does.
func newScreening(ctx context.Context, b *backend.Backend, index, count int) (*screening, error) {
	const margin = 20
	law, random := simulated.Laws[index], rand.New(rand.NewPCG(1, uint64(index)))
	sampling := simulated.Sampling{Nodes: trajectoryNodes, Runs: 1, Noise: 0.02, Drift: 0.1 * float64(index%2)}
	s := &screening{reference: law.Reference(sampling, random), candidates: law.Candidates(count, random)}
	parent := []dynamics.Shot{law.Shot()}
	err := b.Shooter.Shoot(ctx, s.reference, parent)
	for i, shot := range s.candidates {
		s.candidates[i].Cutoff, s.starts = parent[0].Nats+margin, append(s.starts, slices.Clone(shot.Numbers))
	}
	return s, err
}

// fit fits some of the candidates from their starts.
func (s *screening) fit(ctx context.Context, b *backend.Backend, first, count int) error {
	shots := s.candidates[first:][:count]
	for i := range shots {
		copy(shots[i].Numbers, s.starts[first+i])
	}
	return b.Shooter.Shoot(ctx, s.reference, shots)
}

// measure times rounds in which a batch for each law is fitted side by side.
func (sizes batches) measure(ctx context.Context, b *backend.Backend, duration time.Duration) (results []Result, err error) {
	all := make([]*screening, len(simulated.Laws))
	err = b.Pool.Each(ctx, len(all), func(i int) (err error) {
		all[i], err = newScreening(ctx, b, i, sizes.large)
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, size := range []int{sizes.small, sizes.large} {
		first := 0
		round := func() error {
			first = (first + size) % sizes.large
			return b.Pool.Each(ctx, len(all), func(i int) error { return all[i].fit(ctx, b, first, size) })
		}
		if b.OnCard() { // The first round pins memory.
			if err := round(); err != nil {
				return results, err
			}
		}
		rounds, elapsed, err := repeat(duration, round)
		if err != nil {
			return results, err
		}
		none := math.NaN()
		result := Result{GPops: none, GPopsWithTransfers: none, TreesPerSecond: none, Population: size}
		result.TrajectoriesPerSecond = rounds * float64(size*len(all)) / elapsed.Seconds()
		results = append(results, result.of("trajectories", trajectoryNodes, b))
	}
	return results, nil
}
