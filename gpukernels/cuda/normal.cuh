// The normal equations of a model, summed by a block.
#pragma once

#include "model.cuh"

// The relative error of an entry of a Gram matrix.
const double Rounding = sizeof(Real) == sizeof(float) ? 2e-7 : 1e-15;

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
