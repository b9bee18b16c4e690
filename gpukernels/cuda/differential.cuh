// Differential evolution: the twin of ga/internal/host/differential.go. Each half of a team makes one
// child, and compares it with its parent at once, since the other children read only the old order.
#pragma once
#include "births.cuh"
#include "reals.cuh"

INLINE Controls& controlsOf(const Deme& deme, int slot) { return *(Controls*)(deme.genome(slot) + job.plan.geneBytes); }

// The slots of a child and of the parents that it comes from.
struct Trial {
    int child, parent, leader, from, to;
};

// Holds a tournament, whose rounds the lanes share. The earliest wins a tie.
INLINE int chooseLeader(const Deme& deme, int side, Team team, RNG rng) {
    auto candidateAt = [&](int round) {
        int slot = deme.order(side)[rng.skip(round).below(job.plan.parents)];
        return Candidate::of(deme.score(slot), int64(round) << 32 | slot);
    };
    return int(bestOf<2>(job.plan.tournamentSize, candidateAt, team).position);
}

INLINE float triangular(RNG& rng) {
    float first = rng.uniform();
    return first - float(rng.uniform());
}

INLINE Controls drawControls(const Deme& deme, int side, RNG rng) {
    float sum = 0, squares = 0, share;
#pragma unroll
    for (int k = 0; k < ControlSamples; k++) {
        Controls sample = controlsOf(deme, deme.order(side)[rng.below(job.plan.parents)]);
        sum += sample.scale, squares += product(sample.scale, sample.scale), share = sample.share;
    }
    float scale = __fdiv_rn(squares, sum) + float(ScaleDrift) + product(float(ScaleSpread), triangular(rng));
    share += product(float(ShareSpread), triangular(rng));
    if (rng.below(FreshOdds) == 0) scale = rng.uniform(), share = rng.uniform();
    return {fminf(fmaxf(scale, LeastScale), 1), fminf(fmaxf(share, 0), 1)};
}

INLINE void makeTrial(const Deme& deme, Trial trial, Controls controls, Team team, RNG rng) {
    typedef RealOperators::Packet Packet;
    const int Genes = RealOperators::PacketGenes;
    uint32 chance = controls.share * 2147483648.f;
    int forced = rng.below(job.plan.length), packets = job.plan.geneBytes / Alignment;
    Real retreat = rng.below(EdgeOdds) == 0 ? 0 : 0.5;
    auto packetOf = [&](int slot, int i) -> Packet& { return ((Packet*)deme.genome(slot))[i]; };

    struct Step {
        Packet x, leader, from, to;
        uint32 changes; // a bit for each gene
    };
    // The second-level cache is the limit, so a packet that will not change reads only its parent.
    auto load = [&](int i) {
        Step step = {packetOf(trial.parent, i)};
#pragma unroll
        for (int k = 0; k < Genes; k++) step.changes |= (rng.at(i * Genes + k) >> 1 < chance || i * Genes + k == forced) << k;
        if (step.changes) {
            step.leader = packetOf(trial.leader, i), step.from = packetOf(trial.from, i), step.to = packetOf(trial.to, i);
        }
        return step;
    };
    auto store = [&](int i, Step step) {
        Packet lows = ((const Packet*)job.low)[i], highs = ((const Packet*)job.high)[i];
#pragma unroll
        for (int k = 0; k < Genes; k++) {
            Real x = step.x.genes[k], low = lows.genes[k], high = highs.genes[k];
            Real moved = x + product(Real(controls.scale), (step.leader.genes[k] - x) + (step.to.genes[k] - step.from.genes[k]));
            if (Real bound = clamp(moved, low, high); bound != moved) moved = bound + product(retreat, x - bound);
            if (step.changes >> k & 1) step.x.genes[k] = moved;
        }
        if (i * Genes < job.plan.integers) {
#pragma unroll
            for (int k = 0; k < Genes; k++) {
                if (Real& x = step.x.genes[k]; step.changes >> k & 1 && i * Genes + k < job.plan.integers) {
                    x = fmin(floor(x + fraction(rng.at(job.plan.length + i * Genes + k))), highs.genes[k]);
                }
            }
        }
        packetOf(trial.child, i) = step.x;
    };
    // Two at a time, so that their loads overlap.
#pragma unroll 1
    for (int i = team.lane(); i < packets; i += 2 * team.width) {
        Step first = load(i), second = load(min(i + team.width, packets - 1));
        store(i, first);
        if (i + team.width < packets) store(i + team.width, second);
    }
}

// Tells a whole block whether the population has converged, in its scores or in its genes.
INLINE bool isDueToRestart(const Deme& deme, int64 generation) {
    if (job.plan.resolution == 0 || generation % RestartInterval != RestartInterval - 1) return false;
    auto isNear = [](double a, double b) { return a == b || fabs(a - b) <= job.plan.resolution * fmin(fabs(a), fabs(b)); };
    const int* order = deme.order(Deme::side(generation));
    bool inScores = true, inGenes = true;
#pragma unroll 1
    for (int position = 1; position < min(ConvergenceSamples, job.plan.parents); position++) {
        Score a = deme.score(order[0]), b = deme.score(order[position]);
        const Real *x = (const Real*)deme.genome(order[0]), *y = (const Real*)deme.genome(order[position]);
        inScores &= isNear(a.violation, b.violation) && (a.violation > 0 || isNear(a.objective, b.objective));
        Team::block().each(job.plan.length, [&](int i) {
            inGenes &= fabs(x[i] - y[i]) <= job.plan.resolution * (RealOperators::high(i) - RealOperators::low(i));
        });
    }
    return !__syncthreads_or(!inGenes) || inScores;
}

INLINE void breed(const Deme& deme, const DemeBlocks& blocks, uint64 seed, int64 generation) {
    bool isFirst = generation == Unborn, isFresh = isFirst || isDueToRestart(deme, generation);
    int side = Deme::side(generation), parents = job.plan.parents;
    eachPair(blocks, parents, [&](int pair) {
        Team team = Team{job.width}.half();
        int position = 2 * pair + ((threadIdx.x & team.width) != 0);
        bool isBorn = position < parents;
        position = min(position, parents - 1);
        const int* order = deme.order(side);
        Trial trial = {position, position};
        if (!isFirst) trial = {order[parents + position], order[position]};
        RNG rng = RNG::of(seed, generation, position), varying = rng.fork(MutateFork);

        Controls controls = {FirstControl, FirstControl};
        if (isFresh) {
            start(deme, trial.child, isBorn, isFirst && isBorn && position == 0, team, varying);
        } else {
            int from = varying.below(parents), to = from + 1 + varying.below(parents - 1);
            trial.from = order[from], trial.to = order[to < parents ? to : to - parents];
            controls = drawControls(deme, side, varying);
            trial.leader = chooseLeader(deme, side, team, rng.fork(SelectFork));
            if (isBorn) makeTrial(deme, trial, controls, team, rng.fork(CrossFork));
        }
        if (isBorn && team.lane() == 0) controlsOf(deme, trial.child) = controls;
        team.sync();
        Score score = orWorst(scoreNewborn(deme, trial.child, isBorn, team));
        if (!isBorn || team.lane() != 0) return;
        deme.score(trial.child) = score;
        if (isFirst) return;
        bool wins = isFresh || !beats(deme.score(trial.parent), score);
        int* next = deme.order(1 - side);
        next[position] = wins ? trial.child : trial.parent, next[parents + position] = wins ? trial.parent : trial.child;
    });
}
