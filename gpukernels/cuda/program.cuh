// Programs as internal/batch lays them out, and a thread's share of a column.
#pragma once

#include "constants.cuh" // generated from the Go that these kernels mirror
#include "operators.cuh"

typedef unsigned long long Word; // every kernel argument is one

const unsigned AllLanes = 0xffffffff;

struct Operand {
    unsigned bits;
    INLINE int kind() const { return bits >> IndexBits; }
    INLINE int index() const { return bits & ((1 << IndexBits) - 1); }
};

struct __align__(8) Instr {
    unsigned low, high;
    INLINE int op() const { return low & 0xff; }
    INLINE int slot() const { return low >> 8 & 0xff; }
    INLINE Operand a() const { return {low >> 16}; }
    INLINE Operand b() const { return {high & 0xffff}; }
    INLINE int exponent() const { return int(high) >> 16; }
};

struct Program {
    unsigned code, constants;
    unsigned short length, constantCount;
};

#define EACH_ROW _Pragma("unroll") for (int r = 0; r < N; r++)

// The N values that one thread holds of a warp's 32*N rows. They lie in packets
// of up to 16 bytes, interleaved with those of the other lanes, so that every
// load is wide and coalesced.
template <int N> struct Rows {
    static const int PacketLen = N * sizeof(Real) < PacketBytes ? N : PacketBytes / sizeof(Real);
    struct __align__(PacketLen * sizeof(Real)) Packet { Real at[PacketLen]; };

    Real at[N];

    // How far into the warp's rows a lane's first value lies.
    static INLINE int offsetOf(int lane) { return lane * PacketLen; }

    INLINE void fill(Real value) { EACH_ROW at[r] = value; }

    INLINE void swap(Rows& other) {
        Rows mine = *this;
        *this = other, other = mine;
    }

    INLINE void load(const Real* from) {
#pragma unroll
        for (int first = 0; first < N; first += PacketLen) {
            Packet packet = *(const Packet*)(from + first * WarpSize);
#pragma unroll
            for (int i = 0; i < PacketLen; i++) at[first + i] = packet.at[i];
        }
    }

    INLINE void store(Real* to) const {
#pragma unroll
        for (int first = 0; first < N; first += PacketLen) {
            Packet packet;
#pragma unroll
            for (int i = 0; i < PacketLen; i++) packet.at[i] = at[first + i];
            *(Packet*)(to + first * WarpSize) = packet;
        }
    }
};

// Every lane gets the same sum, in the same order on every card.
template <class T> INLINE T sumOverWarp(T value) {
#pragma unroll
    for (int distance = WarpSize / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(AllLanes, value, distance);
    return value;
}
