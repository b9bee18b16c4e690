package guided

import "math/bits"

// mayAddParts reports whether a task may join parts of its own making to the archive's forms, and could gain by that.
func (s *Search) mayAddParts() bool {
	p := s.problem
	return p.CanScale() && !p.Rules.IsStrict() && s.archive.bestLoss() > max(nearlyExact, s.solvedLoss)
}

// isEarlyOrEvery is true for the first gap ages, and later for one in so many.
func isEarlyOrEvery(age, gap int) bool { return age >= 0 && (age < gap || age%gap == 0) }

// isAtDoubling is true in the generations 1, 2, 4, 8 and so on.
func (s *Search) isAtDoubling() bool { return bits.OnesCount(uint(s.status.Generations)) == 1 }
