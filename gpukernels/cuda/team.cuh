// How threads work together: a team shares one piece of work, and one or more blocks share a deme.
#pragma once
#include "genetic.cuh"
#include "operators.cuh"

// What a module may set before it includes this.
#ifndef DIFFERENTIAL
#define DIFFERENTIAL 0
#endif
#ifndef SCORES_BY_BLOCK // every thread of a block must call score, or none
#define SCORES_BY_BLOCK 0
#endif

__constant__ Job job;
extern __shared__ uint4 dynamicShared[];

// A value on its way between warps.
struct Letter {
    uint32 words[6];
};
__shared__ Letter mailbox[MostBlockThreads / WarpSize];

// Returns the value of the thread whose index differs in one bit. The whole warp must
// call it. Between warps the whole block must, and each warp must agree on its value.
template <class T> INLINE T exchange(T value, int bit) {
    static_assert(sizeof(T) <= sizeof(Letter), "too large to exchange");
    Letter letter = {};
    memcpy(&letter, &value, sizeof(T));
    if (bit < WarpSize) {
#pragma unroll
        for (int i = 0; i < sizeof(T) / 4; i++) letter.words[i] = __shfl_xor_sync(~0u, letter.words[i], bit);
        memcpy(&value, &letter, sizeof(T));
        return value;
    }
    if (threadIdx.x % WarpSize == 0) memcpy(&mailbox[threadIdx.x / WarpSize], &value, sizeof(T));
    __syncthreads();
    memcpy(&value, &mailbox[(threadIdx.x ^ bit) / WarpSize], sizeof(T));
    __syncthreads();
    return value;
}

// Neighbouring threads, a power of two in number. The teams of a warp, or of a block if they
// are wider than a warp, move in step: all of them must call sync, combine or fold, or none.
struct Team {
    int width;

    static INLINE Team block() { return {int(blockDim.x)}; }
    INLINE Team half() const { return {width / 2}; }
    INLINE int lane() const { return threadIdx.x & (width - 1); }

    INLINE void sync() const {
        if (width > WarpSize) __syncthreads();
        else __syncwarp();
    }

    // Gives every lane the join of all their values. Join must be commutative.
    template <class T, class Join> INLINE T combine(T value, Join join) const {
#pragma unroll 1
        for (int bit = 1; bit < width; bit *= 2) value = join(value, exchange(value, bit));
        return value;
    }

    // Joins term(i) for every i below count. A lane takes Batch terms at a time, so that their loads overlap.
    template <int Batch, class T, class Term, class Join> INLINE T fold(int count, T nothing, Term term, Join join) const {
        T total = nothing;
#pragma unroll 1
        for (int first = lane(); first < count; first += Batch * width) {
            T terms[Batch];
#pragma unroll
            for (int k = 0; k < Batch; k++) terms[k] = term(min(first + k * width, count - 1));
#pragma unroll
            for (int k = 0; k < Batch; k++) total = join(total, first + k * width < count ? terms[k] : nothing);
        }
        return combine(total, join);
    }

    template <int Batch = 4, class Term> INLINE auto sum(int count, Term term) const {
        typedef decltype(term(0)) T;
        return fold<Batch>(count, T(0), term, [](T a, T b) { return a + b; });
    }

    template <class Visit> INLINE void each(int count, Visit visit) const {
#pragma unroll 1
        for (int i = lane(); i < count; i += width) visit(i);
    }

    // Returns the sum of the values of the lanes before this one.
    INLINE uint64 sumBefore(uint64 value) const {
        uint64 before = 0;
#pragma unroll 1
        for (int bit = 1; bit < width; bit *= 2) {
            uint64 other = exchange(value, bit);
            if (threadIdx.x & bit) before += other;
            value += other;
        }
        return before;
    }

    INLINE void copy(void* to, const void* from, int64 bytes) const {
        each(bytes / Alignment, [&](int i) { ((uint4*)to)[i] = ((const uint4*)from)[i]; });
    }
};

// The blocks that share a deme. If there are several, the launch is cooperative, so they all run at once.
struct DemeBlocks {
    int deme, block;

    INLINE DemeBlocks() : deme(blockIdx.x / job.demeBlocks), block(blockIdx.x - deme * job.demeBlocks) {}
    INLINE int thread() const { return block * blockDim.x + threadIdx.x; }
    INLINE int threads() const { return job.demeBlocks * blockDim.x; }
    INLINE Report* reports() const { return (Report*)job.reports + (blockIdx.x - block); }

    template <class Visit> INLINE void each(int count, Visit visit) const {
#pragma unroll 1
        for (int i = thread(); i < count; i += threads()) visit(i);
    }

    // Waits for every thread, and then sees all that they wrote.
    INLINE void sync() const {
        __syncthreads();
        if (job.demeBlocks == 1) return;
        if (threadIdx.x == 0) {
            // The arrivals add up to the top bit, so the last one flips it and leaves the rest zero.
            const uint32 Top = 1u << 31;
            uint32* arrivals = &reports()->arrivals;
            __threadfence();
            uint32 before = atomicAdd(arrivals, block == 0 ? Top - (job.demeBlocks - 1) : 1);
            while (((before ^ *(volatile uint32*)arrivals) & Top) == 0) {}
            __threadfence();
        }
        __syncthreads();
    }
};
