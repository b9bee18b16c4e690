package cards

import (
	"context"
	"math"
	"slices"
	"time"
)

// shares divides the islands or the runs among the cards that work, by their speeds if those are known.
func (h *backend) shares(speeds []float64) []int {
	shares, working := make([]int, len(h.all)), h.Working()
	finish := func(card int) float64 {
		if h.room != nil && (shares[card]+1)*min(h.runs, h.islands) > h.room[card] {
			return math.Inf(1)
		} else if speeds == nil || shares[card] == 0 { // A card with no share could never show its speed.
			return float64(shares[card])
		}
		return float64(shares[card]+1) / speeds[card]
	}
	for range max(h.runs, h.islands) {
		first := working[0]
		for _, card := range working {
			if finish(card) < finish(first) {
				first = card
			}
		}
		shares[first]++
	}
	return shares
}

// distribute makes the parts, and fills them from the backup.
func (h *backend) distribute(shares []int) (err error) {
	first := 0
	for card, units := range shares {
		if units == 0 {
			continue
		}
		p := &part{card: card, units: units, ring: h.islands}
		for deme := range h.homes {
			unit := deme / h.islands
			if h.islands >= h.runs {
				unit, p.ring = deme%h.islands, units
			}
			if unit >= first && unit < first+units {
				h.homes[deme], p.demes = home{p, len(p.demes)}, append(p.demes, deme)
			}
		}
		if p.Backend, err = h.all[card].NewBackend(len(p.demes)/p.ring, p.ring); err != nil {
			return p.blame(err)
		}
		first, h.parts = first+units, append(h.parts, p)
		for place, deme := range p.demes {
			if memory := h.memories[deme]; memory != nil && err == nil {
				err = p.Write(place, 0, memory)
			}
		}
		if err != nil {
			return p.blame(err)
		}
	}
	h.isFilled = true
	return nil
}

// save copies the demes of the cards that work.
func (h *backend) save() error {
	failures := h.Failures()
	for _, p := range h.parts {
		for place := 0; place < len(p.demes) && failures[p.card] == nil; place++ {
			memory, err := p.Read(place, 0, h.plan.Bytes)
			if err != nil {
				return p.blame(err)
			}
			deme := p.demes[place]
			h.memories[deme], h.saved[deme] = append(h.memories[deme][:0], memory...), h.records[deme]
		}
	}
	return nil
}

// move shares the demes out afresh. The demes of a card that has failed go back to their backup, and then catch up.
func (h *backend) move(shares []int) error {
	if err := h.Close(); err != nil {
		return err
	}
	copy(h.records, h.saved)
	if err := h.distribute(shares); err != nil || h.records == nil {
		return err
	}
	return h.advance(context.Background())
}

func (h *backend) recover() error {
	// Parts that were being filled hold nothing new.
	if h.records != nil && h.isFilled {
		if err := h.save(); err != nil {
			return err
		}
	}
	return h.move(h.shares(nil))
}

// rebalance renews the backup, and moves demes if one card has kept the others waiting.
func (h *backend) rebalance() error {
	const leastWait, waitPerCost, unevenness = time.Second, 50, 1.25
	began, isFirst := time.Now(), h.due.IsZero()
	defer func() { h.due = time.Now().Add(max(leastWait, waitPerCost*time.Since(began))) }()
	if err := h.save(); err != nil {
		return err
	}
	var took []time.Duration
	speeds, before := make([]float64, len(h.all)), make([]int, len(h.all))
	for _, p := range h.parts {
		speeds[p.card], before[p.card] = float64(p.units)/p.took.Seconds(), p.units
		took, p.took = append(took, p.took), 0
	}
	shares := h.shares(speeds)
	if isFirst || slices.Max(took).Seconds() < unevenness*slices.Min(took).Seconds() || slices.Equal(shares, before) {
		return nil
	}
	return h.move(shares)
}
