package cluster

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// errLapsed ends an island whose worker was frozen or cut off for so long that another worker may have it now.
var errLapsed = errors.New("the ticket has lapsed")

// pull waits a little for a ticket, and returns nil if none comes.
func (s *workerJob) pull(ctx context.Context) jetstream.Msg {
	waiting, cancel := context.WithTimeout(ctx, 2*heartbeat)
	defer cancel()
	m, err := s.store.tickets.Next(jetstream.FetchContext(waiting))
	if err != nil {
		sleep(ctx, heartbeat/10)
		return nil
	}
	return s.hold(m)
}

// adopt returns the ticket of an island that has no worker, or nil.
func (s *workerJob) adopt() jetstream.Msg {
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

func (s *workerJob) hold(m jetstream.Msg) jetstream.Msg {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.checkLapse()
	if len(s.held) == 0 {
		s.renewed = time.Now()
	}
	s.held = append(s.held, m)
	return m
}

func (s *workerJob) holds(m jetstream.Msg) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.checkLapse()
	return slices.Contains(s.held, m)
}

// release acknowledges or returns a ticket, unless it has lapsed. A lost answer only delays its island.
func (s *workerJob) release(m jetstream.Msg, answer func() error) {
	if s.holds(m) {
		_ = answer()
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.held = slices.DeleteFunc(s.held, func(other jetstream.Msg) bool { return other == m })
}

// checkLapse drops the tickets, and ends the island, if their lease has run out. The caller holds the mutex.
func (s *workerJob) checkLapse() {
	if len(s.held) > 0 && time.Since(s.renewed) > leaseTime {
		s.held = nil
		if s.evict != nil {
			s.evict(errLapsed)
		}
	}
}

// sendHeartbeat tells the server and the client that the worker is alive.
func (s *workerJob) sendHeartbeat() {
	s.say(nil, func(*report) {
		s.checkLapse()
		if s.nats.IsConnected() {
			for _, m := range s.held {
				_ = m.InProgress()
			}
			s.renewed = time.Now()
		}
	})
}
