package tour

import "math"

// maxAssigned cities take up to a second to assign.
const maxAssigned = 1000

// withoutTolls takes from each distance a toll for leaving its first city and one for entering its second. Every tour
// pays all the tolls, so tours keep their order of length, but the edges of short ones now stand out as near to 0.
func withoutTolls(cities int, distance func(from, to int) int32) func(from, to int) int32 {
	if cities < 2 || cities > maxAssigned {
		return distance
	}
	costs := make([]int32, cities*cities)
	for i := range costs {
		costs[i] = distance(i/cities, i%cities)
	}
	leaving, entering := assignmentDuals(cities, costs)
	return func(from, to int) int32 {
		if from == to {
			return 0
		}
		return int32(min(int64(costs[from*cities+to])-leaving[from]-entering[to], math.MaxInt32))
	}
}

// assignmentDuals is the Hungarian method, by shortest augmenting paths, for giving each city another as its successor.
// It returns the tolls of the greatest sum that leave no cost below 0.
func assignmentDuals(n int, costs []int32) (leaving, entering []int64) {
	const far = math.MaxInt64 / 2
	leaving, entering = make([]int64, n), make([]int64, n+1)
	// These are by successor. A path begins at the extra one, n.
	owner, via, reach, isSettled := make([]int, n+1), make([]int, n), make([]int64, n), make([]bool, n+1)
	for to := range n {
		owner[to] = noCity
	}
	for city := range n {
		for to := range n {
			reach[to], isSettled[to] = far, false
		}
		last := n
		for owner[n] = city; owner[last] != noCity; {
			from, nearest, step := owner[last], 0, int64(far)
			isSettled[last] = true
			for to, cost := range costs[from*n:][:n] {
				if isSettled[to] {
					continue
				}
				if rest := int64(cost) - leaving[from] - entering[to]; to != from && rest < reach[to] {
					reach[to], via[to] = rest, last
				}
				if reach[to] < step {
					nearest, step = to, reach[to]
				}
			}
			for to, is := range isSettled {
				if is {
					leaving[owner[to]], entering[to] = leaving[owner[to]]+step, entering[to]-step
				} else {
					reach[to] -= step
				}
			}
			last = nearest
		}
		for ; last != n; last = via[last] {
			owner[last] = owner[via[last]]
		}
	}
	return leaving, entering[:n]
}
