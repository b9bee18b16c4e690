package run

import (
	"context"
	"errors"
	"slices"
	"sync"
)

// Balancer shares requests among cards. The least busy takes the next, so each does work in proportion
// to its speed, and the work of one that fails goes to the others.
type Balancer struct {
	// IsFinal, if set, is true of an error that every card would give.
	IsFinal func(error) bool

	mutex    sync.Mutex
	busy     []int
	failures []error
}

// NewBalancer returns a balancer for some cards, which it numbers from 0.
func NewBalancer(cards int) *Balancer {
	return &Balancer{busy: make([]int, cards), failures: make([]error, cards)}
}

// Do runs a request on one card, and again on another if that fails. It fails only if no card is left to try.
func (b *Balancer) Do(ctx context.Context, request func(card int) error) error {
	for {
		card := b.take()
		err := request(card)
		b.mutex.Lock()
		b.busy[card]--
		b.mutex.Unlock()
		if err == nil || errors.Is(err, ctx.Err()) || !b.Retire(card, err) {
			return err
		}
	}
}

func (b *Balancer) take() int {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	idlest := slices.Index(b.failures, nil)
	for card, busy := range b.busy {
		if b.failures[card] == nil && busy < b.busy[idlest] {
			idlest = card
		}
	}
	b.busy[idlest]++
	return idlest
}

// Split shares count items among the cards, in pieces of at least least items.
func (b *Balancer) Split(ctx context.Context, count, least int, piece func(card, first, last int) error) error {
	const piecesPerCard = 4
	cards := len(b.Working())
	pieces := min(max(count/max(least, 1), 1), piecesPerCard*cards)
	return NewPool(cards).Each(ctx, pieces, func(i int) error {
		return b.Do(ctx, func(card int) error { return piece(card, i*count/pieces, (i+1)*count/pieces) })
	})
}

// Retire gives up a card that has failed, and reports whether another can take its work.
func (b *Balancer) Retire(card int, cause error) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.IsFinal != nil && b.IsFinal(cause) {
		return false
	} else if b.failures[card] != nil {
		return true
	}
	b.failures[card] = cause
	if !slices.Contains(b.failures, nil) {
		b.failures[card] = nil
		return false
	}
	return true
}

// Failures has the error that retired each card, or nil.
func (b *Balancer) Failures() []error {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.failures)
}

// Working lists the cards that have not failed.
func (b *Balancer) Working() (cards []int) {
	for card, failure := range b.Failures() {
		if failure == nil {
			cards = append(cards, card)
		}
	}
	return cards
}
