// The children of a genetic algorithm: the twin of worker.go and own.go in ga/internal/host.
#pragma once
#include "births.cuh"
#include "family.cuh"
#include "selection.cuh"

// Makes and scores two children, or two of the first population. The team crosses the pair,
// and then each half of it mutates and scores one child.
INLINE void breedPair(const Deme& deme, const DemeBlocks& blocks, uint64 seed, int64 generation, int pair, int count) {
    Team team = {job.width}, half = team.half();
    int twin = team.lane() >= half.width, child = 2 * pair + twin;
    bool isFirst = generation == Unborn, isBorn = child < count;
    int slot = !isBorn ? -1 : isFirst ? child : deme.slot(Deme::side(generation), job.plan.parents + child);
    int* scratch = (int*)(scratchOf(blocks.deme) + job.childScratchAt + child * job.childScratchBytes);
    RNG rng = RNG::of(seed, generation, isFirst ? child : pair);

    if (isFirst) {
        start(deme, slot, isBorn, child == 0, half, rng.fork(MutateFork));
    } else {
        int2 own = {chooseParent(deme, blocks, seed, generation, pair, twin, rng.fork(SelectFork + twin)), slot};
        int2 other = exchange(own, half.width), first = twin ? other : own, second = twin ? own : other;
        Family family = {deme.genome(first.x), deme.genome(second.x), deme.genome(first.y),
            second.y < 0 ? nullptr : deme.genome(second.y), scratch};
        if (RNG crossing = rng.fork(CrossFork); first.y >= 0) {
            if (crossing.happens(job.plan.crossoverChance)) Problem::cross(family, team, crossing);
            else family.clone(team);
        }
        team.sync();
#if GPREG_HAS_CROSSOVER
        // A user's crossover works on the clones that the team has just made.
        if (RNG crossing = rng.fork(CrossFork); job.plan.crossover == OwnCrossover && isBorn && half.lane() == 0) {
            if (crossing.happens(job.plan.crossoverChance)) {
                crossAsUser(deme.genome(slot), deme.genome(own.x), deme.genome(other.x), crossing);
            }
        }
        team.sync();
#endif
        RNG mutating = rng.fork(MutateFork + twin);
        if (isBorn && mutating.happens(job.plan.mutationChance)) Problem::mutate(deme.genome(slot), half, mutating.fork(1));
    }
    team.sync();
    if (isFirst ? job.plan.improvesFirst : job.plan.improvesChildren) {
        if (isBorn && half.lane() == 0) {
            Problem::improve(deme.genome(slot), scratch, rng.fork(ImproveFork + (isFirst ? 0 : twin)));
        }
        team.sync();
    }
    Score score = scoreNewborn(deme, slot, isBorn, half);
    if (isBorn && half.lane() == 0) deme.score(slot) = orWorst(score);
}

INLINE void breed(const Deme& deme, const DemeBlocks& blocks, uint64 seed, int64 generation) {
    int count = generation == Unborn ? job.plan.parents : job.plan.offspring;
    eachPair(blocks, count, [&](int pair) { breedPair(deme, blocks, seed, generation, pair, count); });
}
