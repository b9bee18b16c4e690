package classic

import (
	"context"
	"slices"

	"github.com/gpreg/gpreg/gp/internal/archive"
	"github.com/gpreg/gpreg/internal/batch"
	"github.com/gpreg/gpreg/internal/run"
	"github.com/gpreg/gpreg/tree"
)

func (s *Search) Emigrants(limit int, _ bool) ([]byte, error) {
	front := s.Archive.Front()
	slices.Reverse(front)
	return run.Pack(front, limit)
}

// Accept scores migrant trees. A migrant that enters the archive also replaces a random parent, if it is better.
func (s *Search) Accept(ctx context.Context, parcels [][]byte) (malformed int, err error) {
	entries, malformed := run.Unpack(parcels, func(e archive.Entry) bool { return s.isSound(e.Tree) })
	if err := s.rescore(ctx, entries); err != nil {
		return malformed, err
	}
	stream := run.NewStream(s.Seed, s.Standing.Generations, -1)
	for _, e := range entries {
		bare := e.Tree
		if s.hasLine(bare) {
			bare = bare[:len(bare)-LineSize]
		}
		size := s.problem.UnscaledSize(bare) + s.lineSize
		isSmall := size <= s.problem.MaxSize && bare.Size()+s.lineSize <= s.problem.MaxSize
		if !isSmall || !(e.Loss < improvement*s.Archive.BySize[size].Loss) {
			continue
		}
		if s.Archive.Offer(e.Tree, size, e.Loss); s.Parents != nil && bare.Depth() <= maxDepth {
			if parent := &s.Parents[stream.Uint64()%uint64(len(s.Parents))]; e.Loss < parent.Loss {
				*parent = individual{bare, e.Loss}
			}
		}
	}
	s.rankParents()
	return malformed, nil
}

// hasLine reports whether t ends as worker.line leaves it.
func (s *Search) hasLine(t tree.Tree) bool {
	return s.scaling == batch.Scaled && len(t) > LineSize && slices.EqualFunc(t[len(t)-LineSize:],
		[]tree.Op{tree.Const, tree.Mul, tree.Const, tree.Add}, func(n tree.Node, op tree.Op) bool { return n.Op == op })
}

// isSound reports whether a tree from outside is whole, and is made of what this search may use.
func (s *Search) isSound(t tree.Tree) bool {
	var built tree.Tree
	open := 0
	for _, node := range t[:min(len(t), tree.MaxNodes-LineSize)] {
		switch {
		case node.Op == tree.Const && node.Value-node.Value == 0:
			built = built.PushConst(node.Value)
		case node.Op == tree.Var && int(node.Index) < len(s.problem.Features):
			built = built.PushVar(int(node.Index))
		case (s.problem.Ops.Has(node.Op) || node.Op == tree.Neg) && open >= node.Op.Arity():
			built = built.Push(node.Op)
		default:
			return false
		}
		open += 1 - node.Op.Arity()
	}
	return open == 1 && slices.EqualFunc(built, t, func(a, b tree.Node) bool { return a.Len == b.Len })
}

// IsExact reports whether some tree fits as well as arithmetic allows.
func (s *Search) IsExact() bool { return s.Archive.Best().Loss <= s.backend.ExactLoss() }
