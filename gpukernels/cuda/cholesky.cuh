// Solves normal equations in a warp, whose lane i holds unknown i. Matrices are packed
// lower triangles in shared memory. internal/normal is the twin of this file.
#pragma once

#include "program.cuh"

INLINE int laneIndex() { return threadIdx.x % WarpSize; }
INLINE int triangle(int n) { return n * (n + 1) / 2; }
INLINE double infinity() { return __longlong_as_double(0x7ff0000000000000); }
INLINE double fromLane(double value, int lane) { return __shfl_sync(AllLanes, value, lane); }

// Sets the first count columns of l, down to row last, to those of a's Cholesky
// factor. A row below them so becomes the forward solution for that row of a.
// ridge and floor are each lane's own, and as in normal.Matrix.Factor.
INLINE void factor(double* l, const double* a, int count, int last, double ridge, double floor) {
    int i = laneIndex();
    double* row = l + triangle(i);
#pragma unroll 1
    for (int j = 0; j < count; j++) {
        bool takesPart = i >= j && i <= last;
        double source = 0, rest = 0;
        if (takesPart) {
            source = a[triangle(i) + j];
            rest = i == j ? source * (1 + ridge) : source;
#pragma unroll 2
            for (int k = 0; k < j; k++) rest -= row[k] * l[triangle(j) + k];
        }
        double pivot = fromLane(rest > floor * source && isfinite(rest) ? rest : 0, j);
        double reciprocal = pivot > 0 ? rsqrt(pivot) : 0;
        __syncwarp();
        if (takesPart) row[j] = i == j ? reciprocal : rest * reciprocal;
        if (pivot == 0 && i < j) l[triangle(j) + i] = 0;
        __syncwarp();
    }
}

// Returns the solution of transpose(l)*x = b, and 0 from lane count on. Each unknown
// passes through its lane's limit, and the earlier ones then suit what is left.
template <class Limit> INLINE double backward(const double* l, double b, int count, Limit limit) {
    int k = laneIndex();
#pragma unroll 1
    for (int i = count - 1; i >= 0; i--) {
        double entry = k <= i ? l[triangle(i) + k] : 0, x = fromLane(limit(b * entry), i);
        if (k <= i) b = k == i ? x : b - entry * x;
    }
    return k < count ? b : 0;
}

INLINE double backward(const double* l, double b, int count) {
    return backward(l, b, count, [](double x) { return x; });
}
