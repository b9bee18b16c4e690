// These helpers serve every way of making children. A team makes two children, and each half of it finishes one.
#pragma once
#include "deme.cuh"
#include "rng.cuh"

// Calls visit(pair) for this team's share of count children. A team past the last pair only joins the barriers.
template <class Visit> INLINE void eachPair(const DemeBlocks& blocks, int count, Visit visit) {
    int shift = __ffs(job.width) - 1;
    int neighboursBefore = (SCORES_BY_BLOCK ? threadIdx.x : threadIdx.x % WarpSize) >> shift; // They loop in step.
#pragma unroll 1
    for (int pair = blocks.thread() >> shift; 2 * (pair - neighboursBefore) < count; pair += blocks.threads() >> shift) {
        visit(pair);
    }
}

// Gives a newborn its genes. Every team calls it.
INLINE void start(const Deme& deme, int slot, bool isBorn, bool takesGuess, Team team, RNG rng) {
    if (isBorn) Problem::initialise(deme.genome(slot), team, rng);
#if FOR_USERS
    team.sync();
    if (takesGuess && job.guess) team.copy(deme.genome(slot), (const char*)job.guess, job.plan.geneBytes);
    else if (isBorn && team.lane() == 0) Problem::begin(deme.genome(slot), rng.fork(OwnStartFork));
#endif
}

INLINE Score scoreNewborn(const Deme& deme, int slot, bool isBorn, Team team) {
    // Nothing writes to the blank genome, and all zeros are safe to score.
    return Problem::score(isBorn ? deme.genome(slot) : (const char*)job.blank, team);
}
