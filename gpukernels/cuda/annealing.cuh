// Simulated annealing of orders: the twin of ga/internal/host/annealing.go. One thread makes each child,
// and then one thread decides for each chain. The host sets the climate between launches.
#pragma once
#include "births.cuh"
#include "permutations.cuh"

// A deme ends with a tally for each chain, and then its climate.
INLINE const Climate& climateOf(const Deme& deme) { return ((const Climate*)(deme.memory + job.plan.bytes))[-1]; }
INLINE Tally& tallyOf(const Deme& deme, int chain) { return ((Tally*)&climateOf(deme))[chain - job.plan.parents]; }

INLINE int drawMove(const Climate& climate, RNG& rng) {
    uint32 draw = rng.next() >> 1;
    int move = 0;
    for (int i = 0; i < Moves - 1; i++) move += draw >= climate.odds[i];
    return move;
}

INLINE void makeMove(int* order, int move, RNG rng) {
    int n = job.plan.length, first, last;
    if (n < 2) return;
    if (move < MoveKinds) {
        int a = rng.below(n), b = (a + 1 + rng.below(n - 1)) % n;
        first = min(a, b), last = max(a, b);
    } else {
        int distance = 1 + rng.below(min(NearReach, n - 1));
        first = rng.below(n - distance), last = first + distance;
    }
    if (move % MoveKinds == InsertMove) {
        carry(order, first, last, 1, rng);
    } else if (move % MoveKinds == SwapMove) {
        swapItems(order, first, last);
    } else if (move % MoveKinds == ReverseMove) {
        reverseItems(order, first, last);
    } else {
        int count = min(2 + rng.below(LongestBlock - 1), last - first);
        carry(order, first, last, count, rng);
    }
}

INLINE bool isWorst(Score score) { return score.violation == infinity(); }

INLINE double change(double from, double to) { return fabs(to - from) <= job.plan.resolution * fabs(from) ? 0 : to - from; }

INLINE double exponential(uint32 draw) {
    int zeros = __clz(draw | 1);
    return double(zeros + 2) - double((draw | 1) << zeros) / 2147483648.;
}

INLINE void acceptMove(const Deme& deme, uint64 seed, int64 generation, int chain) {
    int side = Deme::side(generation), chains = job.plan.parents, winner = chain;
    int *old = deme.order(side), *next = deme.order(1 - side);
    const Climate& climate = climateOf(deme);
    Tally& tally = tallyOf(deme, chain);
    RNG draws = RNG::of(seed, generation, StageIndex);
    Score own = deme.score(old[chain]);
    double widest = 0;
#pragma unroll 1
    for (int child = chain; child < job.plan.offspring; child += chains) {
        next[chains + child] = old[chains + child];
        Score score = deme.score(old[chains + child]);
        if (isWorst(own) || isWorst(score)) {
            if (!beats(deme.score(old[winner]), score)) winner = chains + child;
            continue;
        }
        double objective = change(own.objective, score.objective), violation = change(own.violation, score.violation);
        tally.objectiveChange += fabs(objective), tally.violationChange += fabs(violation);
        // A product that was fused with its sum would round otherwise than the host's.
        double rise = objective + __dmul_rn(climate.penalty, violation);
        double margin = __dmul_rn(climate.temperature, exponential(draws.at(child))) - rise;
        if (!(margin >= 0)) continue;
        RNG rng = RNG::of(seed, generation, child);
        tally.travel[drawMove(climate, rng)] += fabs(rise);
        if (rise > 0) tally.climbs += 1, tally.climbed += rise;
        if (margin >= widest) winner = chains + child, widest = margin;
    }
    next[chain] = old[winner], next[winner] = old[chain];
}

// Takes every chain through one generation.
INLINE void anneal(const Deme& deme, const DemeBlocks& blocks, uint64 seed, int64 generation) {
    int side = Deme::side(generation), chains = job.plan.parents;
    eachPair(blocks, job.plan.offspring, [&](int pair) {
        Team alone = {1}; // A team for permutations is two threads.
        int child = 2 * pair + (threadIdx.x & 1);
        bool isBorn = child < job.plan.offspring;
        int slot = isBorn ? deme.slot(side, chains + child) : -1;
        if (isBorn) {
            alone.copy(deme.genome(slot), deme.genome(deme.slot(side, child % chains)), job.plan.stride);
            RNG rng = RNG::of(seed, generation, child);
            int move = drawMove(climateOf(deme), rng);
            makeMove((int*)deme.genome(slot), move, rng);
        }
        Score score = scoreNewborn(deme, slot, isBorn, alone);
        if (isBorn) deme.score(slot) = orWorst(score);
    });
    blocks.sync();
    blocks.each(chains, [&](int chain) { acceptMove(deme, seed, generation, chain); });
    blocks.sync();
}
