package tree

import (
	"math"
	"math/rand/v2"
)

const (
	innerNodeChance = 0.9 // Koza's bias: swapping leaves changes little
	crossoverTries  = 8
	mutationDepth   = 4
)

// Crossover appends mother with one subtree replaced by one of father's. If it
// finds no pair within the limits, it appends mother.
func (b *Breeder) Crossover(dst Tree, rng *rand.Rand, mother, father Tree) Tree {
	for range crossoverTries {
		site, graft := pickSite(rng, mother), father.Subtree(pickSite(rng, father))
		if len(graft) > b.roomAt(mother, site) {
			continue
		}
		if levels := b.levelsAt(mother, site); len(graft) <= levels || graft.Depth() <= levels {
			return closeSite(append(openSite(dst, mother, site), graft...), mother, site)
		}
	}
	return append(dst, mother...)
}

// MutateSubtree appends parent with one subtree replaced by a random one.
func (b *Breeder) MutateSubtree(dst Tree, rng *rand.Rand, parent Tree) Tree {
	site := rng.IntN(len(parent))
	depth := min(1+rng.IntN(mutationDepth), b.levelsAt(parent, site))
	dst = b.create(openSite(dst, parent, site), rng, depth, b.roomAt(parent, site), growLeafChance)
	return closeSite(dst, parent, site)
}

// MutatePoint appends parent with one node redrawn among those of its arity.
func (b *Breeder) MutatePoint(dst Tree, rng *rand.Rand, parent Tree) Tree {
	dst = append(dst, parent...)
	node := &dst[len(dst)-1-rng.IntN(len(parent))]
	if node.Op.Arity() == 0 {
		*node = b.leaf(rng)
	} else if choices := b.byArity[node.Op.Arity()]; len(choices) > 0 {
		node.Op = choices[rng.IntN(len(choices))]
	}
	return dst
}

// MutateConstant appends parent with one constant moved, by anything from a
// thousandth of its size to all of it. A tree with none gets a point mutation.
func (b *Breeder) MutateConstant(dst Tree, rng *rand.Rand, parent Tree) Tree {
	site, seen := -1, 0
	for i, node := range parent {
		if node.Op == Const {
			if seen++; rng.IntN(seen) == 0 {
				site = i
			}
		}
	}
	if site < 0 {
		return b.MutatePoint(dst, rng, parent)
	}
	dst = append(dst, parent...)
	node := &dst[len(dst)-len(parent)+site]
	step := rng.NormFloat64() * math.Pow10(-rng.IntN(4))
	if node.Value != 0 {
		step *= node.Value
	}
	node.Value = shorten(node.Value + step)
	return dst
}

// MutateInsert appends parent with a new operator above one subtree, and a new
// leaf beside it if the operator is binary. Without room, it appends parent.
func (b *Breeder) MutateInsert(dst Tree, rng *rand.Rand, parent Tree) Tree {
	site := rng.IntN(len(parent))
	kept := parent.Subtree(site)
	op, ok := b.opWithin(rng, b.shape.MaxSize-len(parent))
	if !ok || kept.Depth() >= b.levelsAt(parent, site) {
		return append(dst, parent...)
	}
	dst = openSite(dst, parent, site)
	switch {
	case op.Arity() == 1:
		dst = append(dst, kept...)
	case rng.IntN(2) == 0:
		dst = append(append(dst, kept...), b.leaf(rng))
	default:
		dst = append(append(dst, b.leaf(rng)), kept...)
	}
	return closeSite(dst.Push(op), parent, site)
}

// MutateHoist appends parent with one subtree replaced by a smaller part of itself.
func (b *Breeder) MutateHoist(dst Tree, rng *rand.Rand, parent Tree) Tree {
	site := pickSite(rng, parent)
	outer := parent.Subtree(site)
	inner := outer.Subtree(rng.IntN(max(len(outer)-1, 1)))
	return closeSite(append(openSite(dst, parent, site), inner...), parent, site)
}

// pickSite draws a node, mostly an operator.
func pickSite(rng *rand.Rand, t Tree) int {
	wantLeaf := len(t) == 1 || rng.Float64() >= innerNodeChance
	for {
		if site := rng.IntN(len(t)); (t[site].Len == 1) == wantLeaf {
			return site
		}
	}
}

// roomAt returns how many nodes may replace the subtree at site.
func (b *Breeder) roomAt(t Tree, site int) int {
	return b.shape.MaxSize - len(t) + int(t[site].Len)
}

// levelsAt returns how many levels may replace the subtree at site.
func (b *Breeder) levelsAt(t Tree, site int) int {
	levels := b.shape.MaxDepth
	for i := site + 1; i < len(t); i++ {
		if int(t[i].Len) > i-site {
			levels--
		}
	}
	return levels
}

// openSite appends the nodes of t that come before the subtree at site.
func openSite(dst, t Tree, site int) Tree {
	return append(dst, t[:site+1-int(t[site].Len)]...)
}

// closeSite appends the nodes of t that come after site, whose replacement ends
// dst, and corrects the lengths of its ancestors.
func closeSite(dst, t Tree, site int) Tree {
	growth := dst.Root().Len - t[site].Len // wraps around when the tree shrinks
	dst = append(dst, t[site+1:]...)
	after := dst[len(dst)-(len(t)-site-1):]
	for i := range after {
		after[i].Len += growth & uint16((i+1-int(after[i].Len))>>16) // The mask picks the site's ancestors.
	}
	return dst
}
