package vec

func scan[T Float](scores, costs, parts, probes []T, rows, count int, price T) {
	for first := 0; first < len(scores); first += ScanWidth {
		group := parts[first*rows:][:ScanWidth*rows]
		var whole [ScanWidth]T
		for row, weight := range probes[:rows] {
			for k, p := range (*[ScanWidth]T)(group[row*ScanWidth:]) {
				whole[k] += weight * p * p
			}
		}
		overlap, novel := project(group, probes[rows:][:rows]), whole
		for probe := 2; probe < count; probe++ {
			for k, known := range project(group, probes[probe*rows:][:rows]) {
				novel[k] -= known * known
			}
		}
		for k := range ScanWidth {
			left := 1.00002 - overlap[k]*overlap[k]/(max(novel[k], 0)+1e-5*whole[k]+1e-30)
			if !(left >= -0.01) {
				left = 1
			}
			scores[first+k] = max(left, 1e-5) * (1 + price*costs[first+k])
		}
	}
}

// project returns the dot product of a probe with each part of a group. It takes
// four parts at a time, whose sums stay in registers.
func project[T Float](group, probe []T) (sums [ScanWidth]T) {
	for k := 0; k < ScanWidth; k += 4 {
		var s0, s1, s2, s3 T
		for row, x := range probe {
			p := (*[4]T)(group[row*ScanWidth+k:])
			s0, s1, s2, s3 = s0+x*p[0], s1+x*p[1], s2+x*p[2], s3+x*p[3]
		}
		sums[k], sums[k+1], sums[k+2], sums[k+3] = s0, s1, s2, s3
	}
	return sums
}
