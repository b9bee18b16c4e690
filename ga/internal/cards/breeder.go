// Package cards makes several cards breed as one. The result is that of any one of them, however the work is shared.
package cards

import (
	"cmp"
	"context"
	"errors"

	"github.com/gpreg/gpreg/gpukernels"
	"github.com/gpreg/gpreg/internal/genetic"
	"github.com/gpreg/gpreg/internal/run"
)

// Breeder is a gpukernels.Breeder that shares its work among several cards, and goes on if one of them fails.
type Breeder struct {
	*run.Balancer
	all  []gpukernels.Breeder
	plan *genetic.Plan

	indexes []int // of the physical cards
	room    []int // how many demes each can hold, once that is known
}

// Join takes cards that hold the same problem and plan.
func Join(all []gpukernels.Breeder, indexes []int, plan *genetic.Plan) *Breeder {
	b := &Breeder{run.NewBalancer(len(all)), all, plan, indexes, nil}
	b.IsFinal = func(err error) bool { return errors.Is(err, genetic.ErrFailing) }
	return b
}

// Room counts only whole demes, and shares out the memory of a card that is named twice.
func (b *Breeder) Room() (demeBytes, free int64, err error) {
	named := map[int]int64{}
	for _, index := range b.indexes {
		named[index]++
	}
	b.room = nil
	for i, card := range b.all {
		var own int64
		if demeBytes, own, err = card.Room(); err != nil {
			return 0, 0, err
		}
		own /= named[b.indexes[i]]
		b.room = append(b.room, int(own/demeBytes))
		free += own / demeBytes * demeBytes
	}
	return demeBytes, free, nil
}

// Score shares out genomes that lie on the host.
func (b *Breeder) Score(genomes []genetic.Genome, scores []genetic.Score) error {
	const least = 4096
	return b.Split(context.Background(), len(genomes), least, func(card, first, last int) error {
		return b.all[card].Score(genomes[first:last], scores[first:last])
	})
}

// Close ignores the error of a card that has already failed.
func (b *Breeder) Close() (err error) {
	for card, breeder := range b.all {
		if closeErr := breeder.Close(); b.Failures()[card] == nil {
			err = cmp.Or(err, closeErr)
		}
	}
	return err
}
