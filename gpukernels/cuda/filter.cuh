// The Kalman filter of a linearised system. Lane j whitens column j of the forcing. Every
// lane works out all the covariances, which is quicker than passing them round.
// gp/internal/shooting/filter.go is the twin of this file.
#pragma once

#include "linearise.cuh"

OUTLINE double logarithm(double x) { return log(x); }

struct Filter {
    double covariances[D * (D + 1) / 2];
    double offsets[D]; // of the states, in this lane's column
    double logs = 0;   // this lane's share of the logarithms of the innovations' deviations
    bool hasValue = true;

    INLINE double& p(int i, int j) { return covariances[i > j ? triangle(i) + j : triangle(j) + i]; }

    INLINE void startRun(const Scoring* scoring) {
        EACH_STATE(i) {
            offsets[i] = 0;
            EACH_STATE(j) p(i, j) = i == j ? scoring[i].prior : 0;
        }
    }

    // Takes in a measurement of state k, and returns the precision of its innovation.
    INLINE double measure(int k, double variance, double innovation) {
        double precision = rsqrt((p(k, k) > 0 ? p(k, k) : 0) + variance), inverse = precision * precision, gains[D];
        EACH_STATE(i) gains[i] = p(i, k) * inverse, offsets[i] += gains[i] * innovation;
        EACH_STATE(i) EACH_STATE(j) if (j <= i && i != k && j != k) p(i, j) -= gains[i] * p(k, j);
        EACH_STATE(i) p(i, k) = gains[i] * variance; // These would cancel if they were found as the others are.
        return precision;
    }

    INLINE void advance(const double (&a)[D][D], const double (&forcing)[D]) {
        Filter before = *this;
        EACH_STATE(i) {
            double half[D];
            offsets[i] = forcing[i];
            EACH_STATE(j) {
                offsets[i] += a[i][j] * before.offsets[j];
                half[j] = a[i][0] * before.p(0, j);
                EACH_STATE(k) if (k > 0) half[j] += a[i][k] * before.p(k, j);
            }
            EACH_STATE(j) {
                if (j > i) continue;
                p(i, j) = a[j][0] * half[0];
                EACH_STATE(k) if (k > 0) p(i, j) += a[j][k] * half[k];
            }
        }
    }

    // Replaces the forcing of a tile's first count nodes by their innovations, which are 0 where nothing was measured.
    INLINE void whiten(const Tile& tile, const Reference& reference, int first, int count, unsigned hasStep) {
        int lane = laneIndex();
        Slot* noise = tile.column(tile.entries()); // The variables and the tape have done their work.
        __syncwarp();
#pragma unroll
        for (int i = 0; i < 3 * D; i++) noise[i * ColumnSlots + lane].wide = reference.noise[i * reference.stride + first + lane];
        __syncwarp();

        bool hasColumn = lane < tile.width;
        double residualShare = lane == tile.width - 1, bounds[D], precisions[D]; // Lane i keeps those of node i.
        EACH_STATE(k) bounds[k] = MostGrowth * reference.scoring[k].prior, precisions[k] = 1;
#pragma unroll 1
        for (int node = 0; node < count; node++) {
            double forcing[D], variances[D], residuals[D];
            EACH_STATE(k) {
                forcing[k] = hasColumn ? tile.entry(k, D + lane)[node].wide : 0;
                variances[k] = noise[k * ColumnSlots + node].wide, residuals[k] = noise[(D + k) * ColumnSlots + node].wide;
            }
            EACH_STATE(k) {
                double innovation = 0;
                if (variances[k] != 0) {
                    innovation = residualShare * residuals[k] - offsets[k];
                    double precision = measure(k, variances[k], innovation);
                    innovation *= precision;
                    if (lane == node) precisions[k] = precision;
                }
                if (hasColumn) tile.entry(k, D + lane)[node].wide = innovation;
            }
            if (!(hasStep >> node & 1)) {
                startRun(reference.scoring);
                continue;
            }
            double transition[D][D];
            EACH_STATE(i) EACH_STATE(j) transition[i][j] = tile.entry(i, j)[node].wide;
            advance(transition, forcing);
            EACH_STATE(k) {
                p(k, k) += noise[(2 * D + k) * ColumnSlots + node].wide;
                hasValue &= fabs(p(k, k)) < bounds[k];
            }
        }
        EACH_STATE(k) logs -= logarithm(precisions[k]);
        __syncwarp();
    }
};

// Adds the products of a tile's innovations to grams, which has a triangle for each state.
INLINE void addProducts(double* grams, const Tile& tile, int count) {
    int size = triangle(tile.width);
#pragma unroll 1
    for (int pair = laneIndex(); pair < size; pair += WarpSize) {
        int i = 0, j = pair;
        for (; j > i; j -= i) i++;
        double sums[D] = {};
#pragma unroll 4
        for (int node = 0; node < count; node++) {
            EACH_STATE(k) sums[k] += tile.entry(k, D + i)[node].wide * tile.entry(k, D + j)[node].wide;
        }
        EACH_STATE(k) grams[k * size + pair] += sums[k];
    }
    __syncwarp();
}
