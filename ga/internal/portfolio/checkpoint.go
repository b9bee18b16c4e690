package portfolio

import (
	"errors"

	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// saved is a run in a checkpoint, which holds its fields by name.
type saved struct {
	State   state
	CMA     []byte
	Records []genetic.Record
	Demes   [][]byte
}

// MarshalBinary returns all that the run has learnt.
func (r *Run) MarshalBinary() (_ []byte, err error) {
	out := saved{State: r.state, Records: r.evolution.records}
	if out.CMA, err = r.restarts.strategy.MarshalBinary(); err != nil {
		return nil, err
	}
	for deme := range out.Records {
		memory, err := r.evolution.Read(deme, 0, r.shown.Bytes)
		if err != nil {
			return nil, err
		}
		out.Demes = append(out.Demes, memory)
	}
	return run.Encode(out)
}

// UnmarshalBinary continues a run. On a device with fewer demes the last are dropped. On one with more, the new ones
// begin as copies, and their own seeds part them.
func (r *Run) UnmarshalBinary(data []byte) error {
	var in saved
	if err := run.Decode(data, &in); err != nil {
		return err
	}
	hasDemes := len(in.Demes) > 0 && len(in.Demes) == len(in.Records)
	if s := &in.State; !hasDemes || len(s.Best.Genes) != r.Length || s.Turn < 0 || s.Turn >= len(r.searchers) {
		return errors.New("the state of the portfolio does not fit this problem")
	}
	for deme := range r.evolution.records {
		record := &r.evolution.records[deme]
		seed := record.Seed
		*record, record.Seed = in.Records[deme%len(in.Demes)], seed
		if err := r.evolution.Write(deme, 0, in.Demes[deme%len(in.Demes)]); err != nil {
			return err
		}
	}
	r.state = in.State
	return r.restarts.strategy.UnmarshalBinary(in.CMA)
}
