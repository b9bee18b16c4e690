package run

// Stream is a counter-based source of random numbers: SplitMix64 from a hashed
// key. A stream belongs to an individual, never to a thread, so that results do
// not depend on how work is shared out. It is a math/rand/v2 Source.
type Stream struct{ counter uint64 }

const golden = 0x9e3779b97f4a7c15

// NewStream returns the stream of one individual in one generation.
func NewStream(seed uint64, generation, individual int) Stream {
	key := Mix(Mix(seed+golden) + uint64(generation))
	return Stream{Mix(key + uint64(individual)*golden)}
}

// Uint64 returns the next 64 bits.
func (s *Stream) Uint64() uint64 {
	s.counter += golden
	return Mix(s.counter)
}

// Mix scrambles 64 bits, one to one.
func Mix(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}
