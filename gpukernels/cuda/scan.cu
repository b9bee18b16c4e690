// Finds the best part of a library for each of a batch of models: a block for each.
// One pass over the rows gives the columns of the linear model and their products.
// A second makes the columns into probes, and multiplies those by the library, with
// two parts for each thread. rpn/scan.go is the twin of this file.
#include "normal.cuh"

// As in internal/batch.
struct __align__(4) ScanTask {
    float price;
    unsigned seed, kept;
    short site;
    unsigned short firstLog;
    unsigned char logs, free, join;
    signed char power;
    unsigned char share;
    bool offset, secant;

    INLINE bool scans(int group, int coreGroups) const {
        unsigned hash = (seed + group) * 0x9e3779b1;
        return (hash ^ hash >> 15) * 0x85ebca6b >> 24 <= (group < coreGroups ? 3 * share : share);
    }
    // The columns are the directions, then the target and the sensitivity.
    INLINE int firstKept() const { return (join != ReplaceSite) + offset; }
    INLINE int directions() const { return firstKept() + __popc(kept) + logs; }
};

struct ScanResult {
    int part;
    float score, coef, steps[MaxDirections];
};

typedef Model<true> ScanModel;

// Returns the ratio of the secant to the tangent, given the site's gain column.
INLINE Real secantRatio(int power, Real gain, Real residual) {
    // This form of 1 + residual/gain survives the padding's 0/0.
    Real wanted = 1 + opDiv(residual * gain, gain * gain + Real(1e-30));
    wanted = opMin(opMax(wanted, 0.02), 50);
    if (power == 0) return (wanted + 4 * opSqrt(wanted) + 1) * Real(1.0 / 6);
    if (power == 2 || power == -2) return opDiv(power > 0 ? 2 : 2 * wanted * wanted, wanted + 1);
    return wanted;
}

// Writes a chunk's columns of: target = a sum of directions + c * sensitivity * part.
INLINE void linearise(const ScanModel& model, const ScanTask& task, int chunk) {
    const Real* variables = model.variablesOf(chunk);
    Outcome out = model.sweep(variables);
    int count = task.directions(), firstLog = count - task.logs;
    Values gain, x;
    EACH_ROW gain.at[r] = out.siteAdjoint.at[r] * out.siteValue.at[r];
    if (task.secant) {
        Values ratio;
        EACH_ROW ratio.at[r] = secantRatio(task.power, gain.at[r], out.residual.at[r]), gain.at[r] *= ratio.at[r];
#pragma unroll 1
        for (int k = task.firstKept(); k < firstLog; k++) {
            x.load(model.column(k));
            EACH_ROW x.at[r] *= ratio.at[r];
            x.store(model.column(k));
        }
    }
    if (task.power != 0) EACH_ROW gain.at[r] *= opDiv(1, task.power);
    if (task.join != ReplaceSite) gain.store(model.column(0));
    if (task.offset) out.siteAdjoint.store(model.column(task.firstKept() - 1));
#pragma unroll 1
    for (int k = 0; k < task.logs; k++) {
        x.load(variables + (task.firstLog + k) * model.request.stride);
        EACH_ROW x.at[r] *= gain.at[r];
        x.store(model.column(firstLog + k));
    }

    if (task.join == ReplaceSite) EACH_ROW out.residual.at[r] += gain.at[r]; // the part must do the site's present work too
    out.residual.store(model.column(count));
    if (task.join == MultiplyPart) x = gain;
    else if (task.power == 1) x = out.siteAdjoint;
    else if (task.power == -1) EACH_ROW x.at[r] = gain.at[r] * out.siteValue.at[r];
    else EACH_ROW x.at[r] = opDiv(gain.at[r], out.siteValue.at[r] * out.siteValue.at[r]);
    x.store(model.column(count + 1));
}

INLINE void copyColumns(Real* to, int toStride, const Real* from, int fromStride, int columns) {
#pragma unroll 4
    for (int k = 0; k < columns; k++) {
        Values x;
        x.load(from + k * fromStride);
        x.store(to + k * toStride);
    }
}

// Makes the directions and the target orthonormal, by the rows of the Cholesky factor
// over their diagonal, and multiplies each by the sensitivity at unit length. The
// last column becomes the square of that.
INLINE void makeProbes(const ScanModel& model, const Real* multipliers, int count, Real unit) {
    Values sensitivity, probe, earlier;
    sensitivity.load(model.column(count + 1));
    EACH_ROW sensitivity.at[r] *= unit, probe.at[r] = sensitivity.at[r] * sensitivity.at[r];
    probe.store(model.column(count + 1));
#pragma unroll 1
    for (int k = 0; k <= count; k++) {
        const Real* row = multipliers + triangle(k);
        probe.load(model.column(k));
        EACH_ROW probe.at[r] = row[k] == 0 ? 0 : probe.at[r] * row[k] * sensitivity.at[r];
#pragma unroll 4
        for (int j = 0; j < k; j++) {
            earlier.load(model.column(j));
            EACH_ROW probe.at[r] -= row[j] * earlier.at[r];
        }
        probe.store(model.column(k));
    }
}

const int ThreadsPerGroup = LibraryWidth / 2;
const int MaxProbes = (MaxDirections + 1 + 3) / 4 * 4;

// The products of one part with the probes, and its squared length. Indices are
// constant after unrolling, which keeps them in registers.
struct Overlaps {
    Real with[MaxProbes] = {}, whole = 0;

    // Returns a key that orders parts by their score, and then by their index.
    INLINE Word rank(int part, int count, Real penalty) const {
        Real novel = whole, overlap = 0;
#pragma unroll
        for (int k = 0; k <= MaxDirections; k++) {
            if (k < count) novel -= with[k] * with[k];
            if (k == count) overlap = with[k];
        }
        Real left = Real(1.00002) - opDiv(overlap * overlap, fmax(novel, Real(0)) + Real(1e-5) * whole + Real(1e-30));
        if (!(left >= Real(-0.01)) || !isfinite(novel)) left = 1;
        return Word(__float_as_uint(fmax(left, Real(1e-5)) * penalty)) << 32 | part;
    }
};

// Adds some rows to the overlaps of two neighbouring parts. The probes are taken
// four at a time, so a few columns too many may be read.
INLINE void multiply(Overlaps& first, Overlaps& second, const float2* __restrict__ parts, const Real* probes,
    int count, int rows) {
    float2 next[N];
    EACH_ROW next[r] = __ldg(parts + r * ThreadsPerGroup);
#pragma unroll 1
    for (int row = 0; row < rows; row += N) {
        Values x, y, probe;
        EACH_ROW x.at[r] = next[r].x, y.at[r] = next[r].y;
        if (row + N < rows) EACH_ROW next[r] = __ldg(parts + (row + N + r) * ThreadsPerGroup);
        probe.load(probes + (count + 1) * ColumnLen + row);
        EACH_ROW first.whole += probe.at[r] * x.at[r] * x.at[r], second.whole += probe.at[r] * y.at[r] * y.at[r];
#pragma unroll
        for (int k = 0; k < MaxProbes; k++) {
            if (k % 4 == 0 && k > count) break;
            probe.load(probes + k * ColumnLen + row);
            EACH_ROW first.with[k] += probe.at[r] * x.at[r], second.with[k] += probe.at[r] * y.at[r];
        }
    }
}

// Writes the linear solution for the winner. It takes one warp.
INLINE void solve(ScanResult& result, Word key, const Overlaps& winner, const double* factors, int count, double unit) {
    int k = laneIndex();
    const double* explained = factors + triangle(count);
    double overlap = k < count ? winner.with[k] : 0;
    double novel = fmax(winner.whole - sumOverWarp(overlap * overlap), 0.0) + 1e-6 * winner.whole;
    double coef = winner.with[count] / (explained[count] * novel);
    double step = backward(factors, k < count ? explained[k] - coef * overlap : 0, count);
    if (k < MaxDirections) result.steps[k] = step;
    if (k > 0) return;
    result.score = __uint_as_float(key >> 32) / (explained[count] * explained[count]);
    result.coef = coef * unit, result.part = isfinite(float(coef * unit)) ? int(key) : -1;
}

extern "C" __global__ void __launch_bounds__(MaxModelWarps * WarpSize, sizeof(Real) == sizeof(float) ? 4 : 2)
scan(MODEL_PARAMETERS, const ScanTask* tasks, const float* library, const float* costs, int groups, int coreGroups,
    ScanResult* results) {
    const Word NoPart = ~Word(0);
    __shared__ Word bestKey;
    __shared__ __align__(8) Real winnerMemory[sizeof(Overlaps) / sizeof(Real)];
    Overlaps& winner = *(Overlaps*)winnerMemory;

    ScanTask task = tasks[blockIdx.x];
    task.kept &= (1u << task.free) - 1;
    Request request = MODEL_ARGUMENTS;
    int count = task.directions(), columns = count + 2, chunks = (request.rows + ChunkRows - 1) / ChunkRows;
    // Columns that shared memory cannot hold all at once wait in the workspace.
    bool isLong = chunks > warpCount();
    ScanModel model(request, task.kept, task.firstKept(), columns, task.site, isLong ? Word(chunks) * columns * ChunkRows : 0);
    auto parked = [&](int chunk) { return request.workspace + Word(chunk) * columns * ChunkRows + laneIndex() * N; };
    double *gram = model.triangles, *factors = gram + triangle(columns);
    Real* multipliers = (Real*)(factors + triangle(columns));

    sumProducts(model, columns, gram, [&](int chunk) {
        linearise(model, task, chunk);
        if (isLong) copyColumns(parked(chunk), ChunkRows, model.column(0), ColumnLen, columns);
    });
    if (warpIndex() == 0) {
        // A direction that the others all but span would only add rounding errors.
        int k = laneIndex();
        factor(factors, gram, count + 1, count, k == count ? 4 * Rounding : 0, k == count ? 0 : 50 * Rounding);
        const double* row = factors + triangle(k);
#pragma unroll 1
        for (int j = 0; j <= k && k <= count; j++) multipliers[triangle(k) + j] = j < k ? row[j] * row[k] : row[k];
        if (k == 0) bestKey = NoPart;
    }
    __syncthreads();
    double unit = rsqrt(gram[triangle(columns) - 1]);
    if (factors[triangle(count) + count] == 0 || !isfinite(unit) || unit == 0) groups = 0;

    int group = -1;
    for (bool isFirstRound = true;; isFirstRound = false) {
        int skips = isFirstRound ? threadIdx.x / ThreadsPerGroup + 1 : blockDim.x / ThreadsPerGroup;
        while (skips > 0 && ++group < groups) skips -= task.scans(group, coreGroups);
        if (!__syncthreads_or(group < groups)) break;

        int part = group * LibraryWidth + threadIdx.x % ThreadsPerGroup * 2;
        Overlaps first, second;
        for (int base = 0; base < chunks; base += warpCount()) {
            if (isLong || isFirstRound) {
                __syncthreads();
                if (base + warpIndex() < chunks) {
                    if (isLong) copyColumns(model.column(0), ColumnLen, parked(base + warpIndex()), ChunkRows, columns);
                    makeProbes(model, multipliers, count, unit);
                }
                __syncthreads();
            }
            for (int chunk = base; chunk < min(base + warpCount(), chunks) && group < groups; chunk++) {
                const float* values = library + (Word(group) * request.rows + chunk * ChunkRows) * LibraryWidth +
                    part % LibraryWidth;
                multiply(first, second, (const float2*)values, model.area(chunk - base), count, model.rowsIn(chunk));
            }
        }

        Word firstKey = NoPart, secondKey = NoPart;
        if (group < groups) {
            firstKey = first.rank(part, count, 1 + task.price * costs[part]);
            secondKey = second.rank(part + 1, count, 1 + task.price * costs[part + 1]);
        }
        Word least = min(firstKey, secondKey);
        for (int distance = WarpSize / 2; distance > 0; distance /= 2) {
            least = min(least, __shfl_xor_sync(AllLanes, least, distance));
        }
        if (laneIndex() == 0) atomicMin(&bestKey, least);
        __syncthreads();
        if (group < groups && firstKey == bestKey) winner = first;
        if (group < groups && secondKey == bestKey) winner = second;
    }

    if (warpIndex() > 0) return;
    ScanResult& result = results[blockIdx.x];
    if (bestKey != NoPart) return solve(result, bestKey, winner, factors, count, unit);
    if (laneIndex() < MaxDirections) result.steps[laneIndex()] = 0;
    if (laneIndex() == 0) result.score = result.coef = 0, result.part = -1;
}
