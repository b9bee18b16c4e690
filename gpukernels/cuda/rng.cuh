// Counter-based random numbers: the twin of internal/genetic/rng.go.
#pragma once
#include "genetic.cuh"
#include "operators.cuh"

INLINE uint64 mix(uint64 z) {
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

INLINE Real fraction(uint32 bits) { return Real(int(bits >> 8 | 1)) * Real(1.0 / (1 << 24)); }

struct RNG {
    uint32 counter, key;

    static INLINE RNG of(uint64 seed, int64 generation, int index) {
        const uint64 Golden = 0x9e3779b97f4a7c15;
        uint64 bits = mix(mix(seed + uint64(generation) * Golden) + uint64(int64(index)) * Golden);
        return {uint32(bits), uint32(bits >> 32)};
    }

    INLINE uint32 at(int i) const {
        uint32 x = counter + uint32(i) * HashStep;
        x = (x ^ x >> 16) * HashFirst;
        x = ((x ^ x >> 15) + key) * HashSecond;
        return x ^ x >> 15;
    }

    INLINE RNG skip(int count) const { return {counter + uint32(count) * HashStep, key}; }

    INLINE RNG fork(int i) const {
        uint32 start = at(~i);
        return {start, key + start};
    }

    INLINE uint32 next() {
        uint32 bits = at(0);
        counter += HashStep;
        return bits;
    }

    INLINE uint64 next64() {
        uint64 high = next();
        return high << 32 | next();
    }

    INLINE int below(int n) { return __umulhi(next(), n); }
    INLINE Real uniform() { return fraction(next()); }
    INLINE bool happens(uint32 chance) { return next() >> 1 < chance; }

    // Returns how many genes escape mutation before the next that does not.
    INLINE int gap(const uint32* gaps) {
        uint32 draw = next(), spared = ~0u;
        if (draw < gaps[SegmentBits]) return SegmentGenes;
        int passed = 0;
#pragma unroll
        for (int level = SegmentBits - 1; level >= 0; level--) {
            if (uint32 longer = __umulhi(spared, gaps[level]); draw < longer) passed += 1 << level, spared = longer;
        }
        return passed;
    }
};
