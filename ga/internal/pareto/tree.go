package pareto

import (
	"math"
	"slices"
)

// tree is a k-d tree over all objectives but the first. It finds the latest front that dominates
// a point without meeting every pair. The root of any span of nodes is the one in its middle.
type tree struct {
	points []float64
	m      int

	nodes  []entry
	places []int // of each point among the nodes

	// These describe the points that have been added. A depth is a front plus 1, or 0 for none.
	depths  []int
	deepest []int     // in each subtree
	corners []float64 // the least of each objective in each subtree
}

// rest returns the i'th point of a table, less its first objective.
func (t *tree) rest(table []float64, i int) []float64 { return table[i*t.m+1 : (i+1)*t.m] }

// build gives every point a node, and adds none.
func (t *tree) build(points []float64, m int) {
	count := len(points) / m
	t.points, t.m = points, m
	t.nodes, t.places, t.corners = resized(t.nodes, count), resized(t.places, count), resized(t.corners, count*m)
	t.depths, t.deepest = resized(t.depths, count), resized(t.deepest, count)
	clear(t.depths)
	clear(t.deepest)
	for i := range t.corners {
		t.corners[i] = math.Inf(1)
	}
	for i := range t.nodes {
		t.nodes[i].index = i
	}
	t.split(t.nodes, 1)
	for place, node := range t.nodes {
		t.places[node.index] = place
	}
}

func (t *tree) split(nodes []entry, objective int) {
	if len(nodes) < 4 {
		return
	}
	for i, node := range nodes {
		nodes[i].key = t.points[node.index*t.m+objective]
	}
	slices.SortFunc(nodes, byKey)
	next := objective%(t.m-1) + 1
	t.split(nodes[:len(nodes)/2], next)
	t.split(nodes[len(nodes)/2+1:], next)
}

// add returns the front of a point. Points come in lexicographic order, and are distinct.
func (t *tree) add(i int) int {
	point, place := t.rest(t.points, i), t.places[i]
	front := t.search(point, 0, len(t.nodes), 0)
	t.depths[place] = front + 1
	for from, to := 0, len(t.nodes); ; {
		root := (from + to) / 2
		t.deepest[root] = max(t.deepest[root], front+1)
		corner := t.rest(t.corners, root)
		for k, value := range point {
			corner[k] = min(corner[k], value)
		}
		switch {
		case place < root:
			to = root
		case place > root:
			from = root + 1
		default:
			return front
		}
	}
}

// search raises depth to that of any point in a span that dominates the given one.
func (t *tree) search(point []float64, from, to, depth int) int {
	root := (from + to) / 2
	if from == to || t.deepest[root] <= depth || !Covers(t.rest(t.corners, root), point) {
		return depth
	}
	if t.depths[root] > depth && Covers(t.rest(t.points, t.nodes[root].index), point) {
		depth = t.depths[root]
	}
	return t.search(point, from, root, t.search(point, root+1, to, depth))
}

// Covers reports whether a weakly dominates b: it is nowhere worse.
func Covers(a, b []float64) bool {
	for k, value := range a {
		if value > b[k] {
			return false
		}
	}
	return true
}
