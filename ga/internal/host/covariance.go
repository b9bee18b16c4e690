package host

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/ga/internal/cma"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// Sampling is a habitat for CMA-ES. A deme holds its best, and as much of its last generation as the
// first was long, since a restart enlarges the population.
type Sampling struct {
	*Habitat
	samplers        []sampler
	mostEvaluations int64
}

type sampler struct {
	*cma.Strategy
	genomes []genetic.Genome
	scores  []genetic.Score
}

// NewSampling makes a strategy for each record. One rests once it has made mostEvaluations.
func NewSampling(problem *genetic.Problem, plan *genetic.Plan, records []genetic.Record, pool *run.Pool, judge genetic.Judge, mostEvaluations int64) *Sampling {
	s := &Sampling{Habitat: New(problem, plan, len(records), pool, judge), mostEvaluations: mostEvaluations}
	config := cma.Config{
		Low: problem.Low, High: problem.High, Integers: problem.Integers,
		Sigma: float64(plan.Sigma), Population: int(plan.Parents), IsSingle: problem.Math != run.Double,
	}
	for i := 0; problem.Guess != nil && i < problem.Length; i++ {
		config.Start = append(config.Start, problem.Gene(problem.Guess, i))
	}
	for i, r := range records {
		config.Seed = r.Seed
		s.samplers = append(s.samplers, sampler{Strategy: cma.New(config)})
		fill(s.demes[i].Scores, genetic.Worst())
	}
	return s
}

// Advance takes each strategy to a generation, unless it halts or rests.
func (s *Sampling) Advance(ctx context.Context, records []genetic.Record, generation int64) error {
	return s.eachDeme(ctx, func(i int) error {
		for r := &records[i]; r.Generation < generation && r.Halted == genetic.Never && r.Evaluations < s.mostEvaluations; {
			if err := s.sample(ctx, &s.samplers[i], s.demes[i], r); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Sampling) sample(ctx context.Context, from *sampler, d *deme, r *genetic.Record) error {
	if r.Generation == genetic.Unborn {
		ctx = s.forFirstBatch(ctx)
	} else if err := ctx.Err(); err != nil {
		return err
	}
	points := from.Ask()
	for len(from.genomes) < len(points) {
		from.genomes, from.scores = append(from.genomes, genetic.Allocate(d.Stride)), append(from.scores, genetic.Score{})
	}
	genomes, scores := from.genomes[:len(points)], from.scores[:len(points)]
	for k, point := range points {
		for i, x := range point {
			s.problem.SetGene(genomes[k], i, x)
		}
		scores[k] = genetic.Worst()
	}
	err := s.judge(ctx, genomes, scores)
	for k := range scores {
		scores[k] = scores[k].Settled()
	}
	if err == nil {
		from.Tell(scores)
		r.Generation, r.Evaluations = r.Generation+1, r.Evaluations+int64(len(points))
	}
	// The samples of a generation that was cut short lie where children would.
	side, first := d.Side(max(r.Generation, 0)), 0
	if err != nil && r.Generation != genetic.Unborn {
		first = int(d.Parents)
	}
	leader := slices.Index(scores, slices.MinFunc(scores, genetic.Compare))
	for k := range int(d.Parents) {
		slot, sample := d.Slot(side, first+k), (leader+k)%len(points)
		copy(d.Genome(slot), genomes[sample])
		d.Scores[slot] = scores[sample]
	}
	d.survey(r, side, first+1)
	return err
}

// State returns what a deme's strategy has learnt.
func (s *Sampling) State(deme int) ([]byte, error) { return s.samplers[deme].MarshalBinary() }

// SetState takes what State returned.
func (s *Sampling) SetState(deme int, state []byte) error {
	return s.samplers[deme].UnmarshalBinary(state)
}
