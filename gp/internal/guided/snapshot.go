package guided

import (
	"errors"

	"github.com/gpreg/gpreg/internal/run"
)

// snapshot is all that one generation hands to the next. Checkpoints store its fields by name, so those cannot change.
type snapshot struct {
	Standing      run.Status
	Home          population
	Proven        []int
	Record        float64
	Idle, Settled int
	Refused       refusals
	Validation    validation

	Begun []snapshot // the states from which unfinished tasks were begun
}

func (s *Search) saved() snapshot {
	return snapshot{s.status, s.archive, s.bestVariables, s.bestLength, s.idleTasks, s.sinceLoad, s.refused, s.validation, nil}
}

func (s *Search) load(from snapshot) {
	s.status, s.archive, s.refused, s.validation = from.Standing, from.Home, from.Refused, from.Validation
	s.bestVariables, s.bestLength = from.Proven, from.Record
	s.idleTasks, s.sinceLoad = from.Idle, from.Settled
}

// Snapshot returns the state between two generations.
func (s *Search) Snapshot() ([]byte, error) {
	saved := s.saved()
	saved.Begun = s.scheduler.frozenStates()
	return run.Encode(saved)
}

// Restore continues from a snapshot of a search with the same problem and settings.
func (s *Search) Restore(data []byte) error {
	var restored snapshot
	if err := run.Decode(data, &restored); err != nil {
		return err
	}
	if restored.Home.MaxSize != s.archive.MaxSize {
		return errors.New("the snapshot is of a search with another size limit")
	}
	s.scheduler.forget(0)
	for _, begun := range restored.Begun {
		s.load(begun)
		for _, t := range s.freeze().plan() {
			if t.due >= restored.Standing.Generations {
				s.scheduler.tasks = append(s.scheduler.tasks, t)
			}
		}
	}
	s.load(restored)
	s.archive.index()
	return nil
}
