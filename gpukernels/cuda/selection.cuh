// The choice of parents: the twin of ga/internal/host/selection.go.
#pragma once
#include "deme.cuh"
#include "rng.cuh"

INLINE uint64* wheelOf(const DemeBlocks& blocks) { return (uint64*)scratchOf(blocks.deme); }

// Sums the parents' weights by a parallel prefix sum: within each thread's share, then each block, then the deme.
INLINE void buildWheel(const Deme& deme, const DemeBlocks& blocks, int side, bool isFeasible) {
    auto merit = [&](int position) {
        Score score = deme.scoreAt(side, position);
        return !isFeasible ? score.violation / 2 : score.violation == 0 ? score.objective / 2 : infinity();
    };
    struct Range {
        double best, worst;
    };
    auto widen = [](Range a, Range b) { return Range{fmin(a.best, b.best), fmax(a.worst, b.worst)}; };
    const Range empty = {infinity(), -infinity()};
    Team block = Team::block();
    Report *reports = blocks.reports(), &report = reports[blocks.block];
    int share = (job.plan.parents + blocks.threads() - 1) / blocks.threads();
    int first = blocks.thread() * share, last = min(first + share, job.plan.parents);

    Range range = empty;
#pragma unroll 1
    for (int position = first; position < last; position++) {
        if (double m = merit(position); m < infinity()) range = widen(range, {m, m});
    }
    range = block.combine(range, widen);
    if (threadIdx.x == 0) report.score = {range.best, range.worst};
    blocks.sync();
    range = block.fold<1>(job.demeBlocks, empty, [&](int i) {
        return Range{reports[i].score.objective, reports[i].score.violation};
    }, widen);

    uint64 *wheel = wheelOf(blocks), total = 0;
#pragma unroll 1
    for (int position = first; position < last; position++) {
        double m = merit(position);
        if (m < range.worst) total += uint64((range.worst - m) / (range.worst - range.best) * 4294967296.0);
        wheel[position] = total += m <= range.worst;
    }
    uint64 before = block.sumBefore(total);
    if (threadIdx.x == blockDim.x - 1) report.number = before + total;
    blocks.sync();
    before += block.sum<1>(blocks.block, [&](int i) { return reports[i].number; });
#pragma unroll 1
    for (int position = first; position < last; position++) wheel[position] += before;
    blocks.sync();
}

// Returns the first position whose sum is above a mark.
INLINE int spin(const uint64* wheel, uint64 mark) {
    int low = 0, high = job.plan.parents - 1;
    while (low < high) {
        if (int middle = (low + high) / 2; wheel[middle] > mark) high = middle;
        else low = middle + 1;
    }
    return low;
}

// Returns the slot of a pair's first or second parent.
INLINE int chooseParent(const Deme& deme, const DemeBlocks& blocks, uint64 seed, int64 generation, int pair, int twin, RNG rng) {
    int side = Deme::side(generation), parents = job.plan.parents;
    if (job.plan.selection == Pairs) {
        int half = (parents + 1) / 2, offset = RNG::of(seed, generation, PairingIndex).below(half);
        return deme.slot(side, (twin * half + (pair + twin * offset) % half) % parents);
    }
    if (job.plan.selection == Roulette) {
        const uint64* wheel = wheelOf(blocks);
        if (uint64 total = wheel[parents - 1]) return deme.slot(side, spin(wheel, __umul64hi(rng.next64(), total)));
    }
    int holder = deme.slot(side, rng.below(parents));
#pragma unroll 1
    for (int round = 1; round < job.plan.tournamentSize; round++) {
        int challenger = deme.slot(side, rng.below(parents));
        bool isUpset = job.plan.upsetChance > 0 && rng.happens(job.plan.upsetChance);
        if (beats(deme.score(challenger), deme.score(holder)) != isUpset) holder = challenger;
    }
    return holder;
}
