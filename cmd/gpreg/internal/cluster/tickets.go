package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// errLapsed ends an island whose worker was frozen or cut off for so long that another may have it now.
var errLapsed = errors.New("the ticket has lapsed")

// pull waits a little for a ticket, and returns nil if none comes.
func (s *stay) pull(ctx context.Context) jetstream.Msg {
	waiting, cancel := context.WithTimeout(ctx, 2*beat)
	defer cancel()
	m, err := s.store.tickets.Next(jetstream.FetchContext(waiting))
	if err != nil {
		sleep(ctx, beat/10)
		return nil
	}
	return s.hold(m)
}

// adopt returns the ticket of an island that has no worker, or nil.
func (s *stay) adopt() jetstream.Msg {
	if !s.nats.IsConnected() {
		return nil
	}
	batch, err := s.store.tickets.FetchNoWait(1)
	if err != nil {
		return nil
	}
	for m := range batch.Messages() {
		return s.hold(m)
	}
	return nil
}

func (s *stay) hold(m jetstream.Msg) jetstream.Msg {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.checkLapse(); len(s.held) == 0 {
		s.renewed = time.Now()
	}
	s.held = append(s.held, m)
	return m
}

func (s *stay) holds(m jetstream.Msg) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.checkLapse()
	return slices.Contains(s.held, m)
}

// release answers for a ticket, unless it has lapsed. An answer that is lost only delays its island.
func (s *stay) release(m jetstream.Msg, answer func() error) {
	if s.holds(m) {
		_ = answer()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.held = slices.DeleteFunc(s.held, func(other jetstream.Msg) bool { return other == m })
}

// checkLapse needs the mutex.
func (s *stay) checkLapse() {
	if len(s.held) > 0 && time.Since(s.renewed) > patience {
		if s.held = nil; s.evict != nil {
			s.evict(errLapsed)
		}
	}
}

// pulse tells the server and the client that the worker is alive.
func (s *stay) pulse() {
	s.say(nil, func(*report) {
		if s.checkLapse(); s.nats.IsConnected() {
			for _, m := range s.held {
				_ = m.InProgress()
			}
			s.renewed = time.Now()
		}
	})
}
