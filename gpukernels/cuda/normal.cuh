// The normal equations of a model: their sums by a block, and their solution by a
// warp, whose lane i holds unknown i. Matrices are packed lower triangles in shared
// memory. internal/normal is the twin of the solver.
#pragma once

#include "model.cuh"

// The relative error of an entry of a Gram matrix.
const double Rounding = sizeof(Real) == sizeof(float) ? 2e-7 : 1e-15;

INLINE double infinity() { return __longlong_as_double(0x7ff0000000000000); }
INLINE double fromLane(double value, int lane) { return __shfl_sync(AllLanes, value, lane); }

// The products of a warp's columns. Those are dealt into sets of four, and a lane
// multiplies one set by another. Lanes left over share out the rows.
struct Products {
    int columns, sets;
    int left, right; // this lane's sets, if left < sets
    int pairLanes;   // how many lanes work on the same rows
    double sums[4][4] = {};

    INLINE Products(int columns) : columns(columns), sets((columns + 3) / 4) {
        pairLanes = 1 << (32 - __clz(triangle(sets) - 1));
        for (left = 0, right = laneIndex() & (pairLanes - 1); right > left; right -= left) left++;
    }

    INLINE void add(const Real* area, int rows) {
        int leftAt[4], rightAt[4];
#pragma unroll
        for (int k = 0; k < 4; k++) {
            leftAt[k] = min(left + k * sets, columns - 1) * ColumnLen;
            rightAt[k] = min(right + k * sets, columns - 1) * ColumnLen;
        }
        Real partial[4][4] = {};
        int shift = __ffs(pairLanes) - 1;
#pragma unroll 1
        for (int row = (laneIndex() >> shift) * N; row < rows; row += ChunkRows >> shift) {
            Values x[4], y[4];
#pragma unroll
            for (int k = 0; k < 4; k++) x[k].load(area + leftAt[k] + row), y[k].load(area + rightAt[k] + row);
            eachEntry([&](int k, int l) { EACH_ROW partial[k][l] += x[k].at[r] * y[l].at[r]; });
        }
        eachEntry([&](int k, int l) { sums[k][l] += partial[k][l]; });
    }

    // Adds up the block's sums, in a fixed order.
    INLINE void gather(double* gram) {
#pragma unroll 1
        for (int distance = pairLanes; distance < WarpSize; distance *= 2) {
            eachEntry([&](int k, int l) { sums[k][l] += __shfl_xor_sync(AllLanes, sums[k][l], distance); });
        }
#pragma unroll 1
        for (int turn = 0; turn < warpCount(); turn++) {
            if (turn == warpIndex() && laneIndex() < triangle(sets)) eachEntry([&](int k, int l) {
                int i = max(left + k * sets, right + l * sets), j = min(left + k * sets, right + l * sets);
                if (i >= columns || left == right && k < l) return;
                double& entry = gram[triangle(i) + j];
                entry = turn == 0 ? sums[k][l] : entry + sums[k][l];
            });
            __syncthreads();
        }
    }

    template <class Visit> static INLINE void eachEntry(Visit visit) {
#pragma unroll
        for (int k = 0; k < 16; k++) visit(k / 4, k % 4);
    }
};

// Sets gram to the products, over all rows, of the columns that fill writes for a chunk.
template <bool ForScan, class Fill> INLINE void sumProducts(const Model<ForScan>& model, int columns, double* gram, Fill fill) {
    Products products(columns);
    for (int chunk = warpIndex(); chunk < model.chunks(); chunk += warpCount()) {
        fill(chunk);
        __syncwarp();
        products.add(model.area(warpIndex()), model.rowsIn(chunk));
        __syncwarp();
    }
    products.gather(gram);
}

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

// Returns the solution of transpose(l)*x = b, and 0 from lane count on.
INLINE double backward(const double* l, double b, int count) {
    int k = laneIndex();
#pragma unroll 1
    for (int i = count - 1; i >= 0; i--) {
        double entry = k <= i ? l[triangle(i) + k] : 0, x = fromLane(b * entry, i);
        if (k <= i) b = k == i ? x : b - entry * x;
    }
    return k < count ? b : 0;
}
