package plot

// closeEnough is how far a simplified line may stray, in pixels.
const closeEnough = 0.1

// simplify drops the points of a line that lie close to the segment that replaces them.
func simplify(line []point, tolerance float64) []point {
	const mostSkipped = 64 // This bounds the work for each point.
	kept, anchor := []point{line[0]}, 0
	for end := 2; end < len(line); end++ {
		isClose := end-anchor <= mostSkipped
		for i := anchor + 1; i < end && isClose; i++ {
			isClose = distanceToSegment(line[i], line[anchor], line[end]) <= tolerance
		}
		if !isClose {
			kept, anchor = append(kept, line[end-1]), end-1
		}
	}
	if len(line) > 1 {
		kept = append(kept, line[len(line)-1])
	}
	return kept
}

func distanceToSegment(p, a, b point) float64 {
	dx, dy := b.x-a.x, b.y-a.y
	along := ((p.x-a.x)*dx + (p.y-a.y)*dy) / max(dx*dx+dy*dy, 1e-300)
	return p.distance(a.towards(b, min(max(along, 0), 1)))
}

// thin simplifies some lines. If many segments remain, it also drops those that only retrace what is already drawn, so
// that a file does not grow with the rows.
func thin(pieces [][]point) (thinned [][]point) {
	const mostSegments, cell = 4000, 1.5
	segments := 0
	for i, piece := range pieces {
		pieces[i] = simplify(piece, closeEnough)
		segments += len(pieces[i])
	}
	if segments <= mostSegments {
		return pieces
	}
	isInked := map[[2]int32]bool{}
	for _, piece := range pieces {
		isOpen, a := false, piece[0]
		for i, b := range piece {
			length, inked := a.distance(b), len(isInked)
			if length < 2*cell && i < len(piece)-1 {
				continue
			}
			for along := 0.0; along <= length; along++ {
				p := b.towards(a, along/max(length, 1))
				isInked[[2]int32{int32(p.x / cell), int32(p.y / cell)}] = true
			}
			if len(isInked) > inked && !isOpen {
				thinned = append(thinned, []point{a})
			}
			if isOpen, a = len(isInked) > inked, b; isOpen {
				thinned[len(thinned)-1] = append(thinned[len(thinned)-1], b)
			}
		}
	}
	return thinned
}

// dashed cuts lines into dashes.
func dashed(pieces [][]point) (dashes [][]point) {
	const period, dash = 8, 4
	for _, piece := range pieces {
		for i := 1; i < len(piece); i++ {
			a, b := piece[i-1], piece[i]
			for along, length := 0.0, a.distance(b); along < length; along += period {
				dashes = append(dashes, []point{a.towards(b, along/length), a.towards(b, min((along+dash)/length, 1))})
			}
		}
	}
	return dashes
}
