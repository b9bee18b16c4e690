package vec

// HashStep is what a counter advances by between draws: 2^32 over the golden ratio.
const HashStep = 0x9e3779b9

// The multipliers of Hash, from Chris Wellons's search for mixers of low bias.
const (
	HashFirst  = 0x21f0aaad
	HashSecond = 0x735a2d97
)

// Hash turns a counter into random bits. Each key gives another permutation of the counters.
func Hash(counter, key uint32) uint32 {
	x := (counter ^ counter>>16) * HashFirst
	x = ((x ^ x>>15) + key) * HashSecond
	return x ^ x>>15
}

// Fraction returns the middle of one of 2^23 equal parts of (0, 1), chosen by the highest bits.
func Fraction[T Float](bits uint32) T { return T(int32(bits>>8|1)) / (1 << 24) }

func random[T Float](dst []T, counter, key uint32) {
	for i := range dst {
		dst[i] = Fraction[T](Hash(counter+uint32(i)*HashStep, key))
	}
}
