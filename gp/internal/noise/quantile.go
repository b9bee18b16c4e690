package noise

// sample returns a function of evenly spaced values, enough of them for a quantile.
func sample(values []float64, of func(float64) float64) []float64 {
	const most = 1024
	picked := make([]float64, min(len(values), most))
	for i := range picked {
		picked[i] = of(values[i*len(values)/len(picked)])
	}
	return picked
}

// quantile returns the value of the nearest rank, and reorders the values.
func quantile(values []float64, share float64) float64 {
	return nthSmallest(values, int(share*float64(len(values)-1)+0.5))
}

// nthSmallest is Hoare's quickselect, which reorders the values. Sorting them would take most of an inference's time.
func nthSmallest(values []float64, n int) float64 {
	for low, high := 0, len(values)-1; low < high; {
		pivot, i, j := values[n], low, high
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
			}
		}
		if j < n {
			low = i
		}
		if n < i {
			high = j
		}
	}
	return values[n]
}
