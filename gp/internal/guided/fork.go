package guided

import "github.com/gpreg/gpreg/gp/internal/problem"

// Fork returns a copy of the search on other rows of the same table, with any target. The two go their own ways, and
// share only the workers' memory. The copy needs Rescore or Restore.
func (s *Search) Fork(p *problem.Problem) (*Search, error) {
	fork := s.freeze()
	fork.problem, fork.scheduler, fork.sinceLoad = p, &scheduler{pool: s.backend.Pool}, 0
	fork.view = view{columns: s.columns, probes: s.probes}
	fork.drawSharedRows()
	return fork, fork.loadSharedRows()
}

// FreeWorkers gives up the memory of the idle workers. Later tasks make new ones.
func (s *Search) FreeWorkers() { s.workers.Drain() }
