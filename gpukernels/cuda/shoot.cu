// Fits a batch of systems to a trajectory: a block of one warp for each, with all its
// Gauss-Newton passes inside. Lane j holds number j. STATES is the number of states.
// gp/internal/shooting/shoot.go is the twin of this file.
#include "filter.cuh"

// Returns minus the log likelihood of one state's innovations, with their variances scaled to suit them.
INLINE double natsOf(double squares, const Scoring& s) {
    if (!(s.count > 0)) return squares;
    double scale = fmax(squares / s.count, s.leastScale);
    return (s.count * (logarithm(scale) - 1) + squares / scale) / 2;
}

// Sets grams to the products of the innovations, and returns the sum of the logarithms of their deviations.
// That is infinite if the system has no value.
INLINE double filterPath(double* grams, const Tile& tile, const Reference& reference) {
    for (int i = laneIndex(); i < D * triangle(tile.width); i += WarpSize) grams[i] = 0;
    __syncwarp();
    Filter filter;
    filter.startRun(reference.scoring);
#pragma unroll 1
    for (int first = 0; first < reference.nodes; first += TileSteps) {
        int count = min(TileSteps, reference.nodes - first);
        filter.whiten(tile, reference, first, count, linearise(tile, reference, first));
        if (!filter.hasValue) return infinity();
        addProducts(grams, tile, count);
    }
    return sumOverWarp(filter.logs);
}

// As dynamics.Move.Limit.
INLINE double limit(const Shot& shot, double number, double step) {
    bool isRatio = shot.ratios >> laneIndex() & 1, isShift = shot.shifts >> laneIndex() & 1;
    if (!isRatio && !isShift) return step;
    if (isRatio && number != 0) return number * (fmin(fmax(1 + step / number, LeastRatio), MostRatio) - 1);
    double reach = 1 + fabs(number) / 2;
    return fmin(fmax(step, -reach), reach);
}

// Sets change to this lane's part of the Gauss-Newton step, and reports whether there is one.
// The tile's columns have room for two triangles.
INLINE bool solve(double& change, double number, const Shot& shot, const double* grams, const Tile& tile) {
    int lane = laneIndex(), count = shot.numbers, size = triangle(tile.width);
    double *gram = &tile.columns->wide, *factors = gram + size;
    for (int i = lane; i < size; i += WarpSize) {
        double sum = 0;
        EACH_STATE(k) sum += grams[k * size + i];
        gram[i] = sum;
    }
    __syncwarp();
    if (lane < count) gram[triangle(lane) + lane] += LeastDiagonal;
    __syncwarp();
#pragma unroll 1
    for (double ridge = Ridge; ridge < MostRidge; ridge *= RidgeGrowth) {
        factor(factors, gram, count, count, ridge, 0);
        if (__any_sync(AllLanes, lane < count && factors[triangle(lane) + lane] == 0)) continue;
        double gradient = lane < count ? factors[triangle(count) + lane] : 0;
        change = backward(factors, -gradient, count, [&](double step) { return limit(shot, number, step); });
        return true;
    }
    return false;
}

// Returns the sum of the squares of one state's innovations after a step, if the system were linear.
INLINE double squaresAfter(double change, const double* gram, int width) {
    int i = laneIndex();
    double own = i == width - 1 ? 1 : change, row = 0;
#pragma unroll 1
    for (int j = 0; j < width; j++) {
        double other = fromLane(own, j);
        if (j <= i && i < width) row += (j < i ? 2 : 1) * gram[triangle(i) + j] * other;
    }
    return sumOverWarp(own * row);
}

// The shots, the code and the values lie in the host's memory, so each is read once.
extern "C" __global__ void __launch_bounds__(WarpSize)
shoot(Shot* shots, const Operation* code, double* values, const Scoring* scoring, const double* noise, const Slot* path,
    Word nodes, Word stride, Word variables) {
    extern __shared__ __align__(16) unsigned char memory[];
    const Shot shot = shots[blockIdx.x];
    const Reference reference = {scoring, noise, path, int(nodes), int(stride), int(variables)};
    int lane = laneIndex(), width = shot.numbers + 1, size = triangle(width);

    Operation* ownCode = (Operation*)memory;
    Slot *constants = (Slot*)(ownCode + shot.operations), *columns = constants + shot.valueCount;
    double* grams = (double*)(columns + shot.columns * ColumnSlots);
    const Tile tile = {ownCode, constants, columns, shot.operations, width};
    auto setConstant = [&](int i, double value) {
        Rows<N> x;
        x.fill(value);
        x.store(constants[i].points.at);
    };
    values += shot.values;
    double number = lane < shot.valueCount ? values[lane] : 0, bestNumber = number, bestNats = infinity();
    for (int i = lane; i < shot.operations; i += WarpSize) ownCode[i] = code[shot.code + i];
    for (int i = lane; i < shot.valueCount; i += WarpSize) setConstant(i, i == lane ? number : values[i]);

    // Every step is taken even if it is uphill, since the next one then mends the linear numbers.
#pragma unroll 1
    for (int pass = 0; pass < MostPasses; pass++) {
        double logs = filterPath(grams, tile, reference), nats = logs, promised = logs, change;
        if (!isfinite(logs)) break;
#pragma unroll 1
        for (int k = 0; k < D; k++) nats += natsOf(grams[(k + 1) * size - 1], scoring[k]);
        if (!isfinite(nats) || !solve(change, number, shot, grams, tile)) break;
        if (nats < bestNats) bestNats = nats, bestNumber = number;
#pragma unroll 1
        for (int k = 0; k < D; k++) promised += natsOf(squaresAfter(change, grams + k * size, width), scoring[k]);
        double gain = nats - promised;
        if (!(gain > SettledNats) || pass > 0 && nats - Optimism * gain > shot.cutoff) break;
        number += change;
        if (lane < shot.numbers) setConstant(lane, number);
        __syncwarp();
    }
    __syncwarp();
    if (lane < shot.numbers) values[lane] = bestNumber;
    if (lane == 0) shots[blockIdx.x].nats = bestNats;
}
