// Fits a batch of models: a block for each, with the whole of Levenberg-Marquardt
// inside. All its warps pass over the rows, and then the first one decides where to
// look next. rpn/fit.go is the twin of this file.
#include "normal.cuh"

// As in internal/batch.
struct FitTask {
    float bar;
    unsigned byRatio, normal;
    unsigned short linear, free;
};

// A column whose squares sum to less has underflowed, and its products disagree.
const double LeastSquare = sizeof(Real) == sizeof(float) ? 1e-28 : 1e-290;

struct Effort {
    int steps, tries;
    double tolerance, floor;
};

// Lane j holds what concerns constant j, and all lanes hold the rest.
struct Fitter {
    const Model<false>& model;
    FitTask task;
    Effort effort;
    // Each has J'J, and then a row of J'r and r'r.
    double *measured, *bestGram, *factors;

    double constant, error; // of the point being tried
    double move;            // of its coefficients, since it was measured
    double bestConstant = 0, bestError = infinity();
    double damping = FirstDamping;
    int pass = 1, step = -1, failures = 0, steps = effort.steps;

    // Takes in a pass over the rows, and reports whether it wants another.
    INLINE bool advance() {
        if (settle()) {
            if (!acceptIfBetter() || !propose()) return false;
            pass = 1;
        } else {
            pass++;
        }
        if (laneIndex() < task.free) model.constants[laneIndex()] = constant;
        return true;
    }

    // Returns this lane's unknown among the first count, damping those after the coefficients.
    INLINE double solve(const double* gram, int count) const {
        int j = laneIndex();
        factor(factors, gram, count, task.free, j < task.linear ? Rounding : damping, 0);
        return backward(factors, j < count ? factors[triangle(task.free) + j] : 0, count);
    }

    // Solves for the coefficients and sets the error to what it then is. That follows
    // by algebra, unless they move so far that rounding would decide it: then the
    // point is not settled, and must be measured again.
    INLINE bool settle() {
        int j = laneIndex();
        bool isLinear = j < task.linear;
        const double* gradient = measured + triangle(task.free);
        double diagonal = isLinear ? measured[triangle(j) + j] : 0, size = sumOverWarp(diagonal), squares = gradient[task.free];
        error = infinity();
        if (__any_sync(AllLanes, isLinear && diagonal < LeastSquare)) return true;
        if (!isfinite(size + squares)) {
            if (pass > 1 || task.linear == 0 || !isfinite(size)) return true;
            if (isLinear) constant = 0; // only their starting values overflowed
            return false;
        }

        // Large terms that cancel round the residual away, so their rounding counts as error.
        double cancelled = Rounding * Rounding * sumOverWarp(isLinear ? constant * constant * diagonal : 0) / 8;
        move = solve(measured, task.linear);
        constant += move;
        double gain = sumOverWarp(isLinear ? move * gradient[j] : 0);
        double doubt = Rounding * (squares + sumOverWarp(move * move * diagonal));
        if (!isfinite(gain + doubt + cancelled)) return true;
        error = fmax(squares - gain, 0.0) + doubt + cancelled;
        return doubt <= MaxDoubt * error || error <= effort.floor || pass == MaxPasses;
    }

    // Keeps the point if it is the best, and reports whether to try another.
    INLINE bool acceptIfBetter() {
        if (!(error < bestError)) {
            damping = fmax(damping * DampingGrowth, LightDamping);
            return step >= 0 && ++failures < effort.tries;
        }
        double ratio = error / bestError;
        keep();
        if (step >= 0) {
            damping = fmax(damping * DampingDecay, Rounding);
            double hope = error;
            for (int k = 0; k < HopefulSteps; k++) hope *= ratio;
            // A small first step may owe only to the first damping.
            bool converged = ratio > 1 - effort.tolerance && (step > 0 || failures > 0);
            if (converged || step >= 2 && hope > task.bar) return false;
            if (step == steps - 1 && ratio < FastProgress && steps < 5 * effort.steps) steps++;
        }
        failures = 0;
        return ++step < steps && error > effort.floor && task.free > task.linear && effort.tries > 0;
    }

    // Makes the point the best. The rows of the constants inside terms are brought up
    // to date with the coefficients, and frozen if their derivative is not finite.
    INLINE void keep() {
        bestConstant = constant, bestError = error;
        int j = laneIndex(), owner = model.owners[j];
        bool isInner = j >= task.linear && j < task.free;
        const double* row = measured + triangle(j);
        double scale = fromLane(constant, owner % WarpSize), gradient = 0;
        if (!isInner) scale = 1;
        else if (owner >= task.linear) scale = model.constants[owner];
        if (isInner) gradient = measured[triangle(task.free) + j];
        if (isInner && (!isfinite(row[j]) || row[j] < LeastSquare)) scale = 0;
#pragma unroll 1
        for (int k = 0; k < task.free; k++) {
            double both = scale * fromLane(scale, k), moved = fromLane(move, k);
            if (k > j || j >= task.free) continue;
            if (k < task.linear) gradient -= row[k] * moved;
            bestGram[triangle(j) + k] = both == 0 ? 0 : row[k] * both;
        }
        if (j < task.free) bestGram[triangle(task.free) + j] = isInner && scale != 0 ? gradient * scale : 0;
        __syncwarp();
    }

    // Moves a damped step from the best point, and reports whether that promises enough.
    INLINE bool propose() {
        int j = laneIndex();
        double by = solve(bestGram, task.free);
        double predicted = sumOverWarp(j < task.free ? by * bestGram[triangle(task.free) + j] : 0);
        bool asRatio = task.byRatio >> j & 1 && fabs(by) < 30 * fabs(bestConstant);
        constant = asRatio ? bestConstant * exp(by / bestConstant) : bestConstant + by;
        return !(predicted == 0 || failures == 0 && damping < LightDamping && predicted < 0.1 * effort.tolerance * bestError);
    }
};

extern "C" __global__ void __launch_bounds__(MaxModelWarps * WarpSize, 4)
fit(MODEL_PARAMETERS, const FitTask* tasks, int steps, int tries, double tolerance, double floor, double* errors,
    double* normals) {
    FitTask task = tasks[blockIdx.x];
    Request request = MODEL_ARGUMENTS;
    double* result = constants + request.program.constants + threadIdx.x;
    double start = threadIdx.x < task.free ? *result : 0;

    int columns = task.free + 1, size = triangle(columns);
    Model<false> model(request, (1u << task.free) - 1, 0, columns, 0, 0);
    Fitter fitter = {model, task, {steps, tries, tolerance, floor}, model.triangles, model.triangles + size,
        model.triangles + 2 * size, start};
    do {
        sumProducts(model, columns, fitter.measured, [&](int chunk) {
            model.sweep(model.variablesOf(chunk)).residual.store(model.column(task.free));
        });
    } while (__syncthreads_or(warpIndex() == 0 && fitter.advance()));

    if (warpIndex() > 0) return;
    bool isFit = isfinite(fitter.bestError);
    if (threadIdx.x == 0) errors[blockIdx.x] = fitter.bestError;
    if (threadIdx.x < task.free && isFit) *result = fitter.bestConstant;
    for (int i = threadIdx.x; i < triangle(task.free); i += WarpSize) normals[task.normal + i] = isFit ? fitter.bestGram[i] : 0;
}
