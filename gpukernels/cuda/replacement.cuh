// The choice of survivors: the twin of ga/internal/host/replacement.go.
#pragma once
#include "deme.cuh"
#include "rng.cuh"

INLINE int* rankingOf(int deme) { return (int*)scratchOf(deme); }

// The later position wins a tie.
INLINE bool outranks(Score a, int positionA, Score b, int positionB) {
    return positionA > positionB ? !beats(b, a) : beats(a, b);
}

// Leaves count positions in the deme's ranking, best first. Each thread places one at a time:
// by counting within a short run, and then by a binary search each time two runs merge.
INLINE void rank(const Deme& deme, const DemeBlocks& blocks, int side, int from, int count) {
    const int FirstRun = 64;
    int merges = 32 - __clz((count - 1) / FirstRun);
    int *sorted = rankingOf(blocks.deme) + merges % 2 * job.slots, *spare = rankingOf(blocks.deme) + (1 - merges % 2) * job.slots;
    blocks.each(count, [&](int i) {
        Score own = deme.scoreAt(side, from + i);
        int start = i - i % FirstRun, end = min(start + FirstRun, count), place = start;
#pragma unroll 4
        for (int other = start; other < end; other++) place += outranks(deme.scoreAt(side, from + other), other, own, i);
        sorted[place] = from + i;
    });
    blocks.sync();
    for (int run = FirstRun; run < count; run *= 2) {
        blocks.each(count, [&](int i) {
            int position = sorted[i], rival = (i & -run) ^ run, low = rival, high = min(rival + run, count);
            Score own = deme.scoreAt(side, position);
            while (low < high) {
                int middle = (low + high) / 2, other = sorted[middle];
                if (outranks(deme.scoreAt(side, other), other, own, position)) low = middle + 1;
                else high = middle;
            }
            spare[(i & ~run) + low - rival] = position;
        });
        blocks.sync();
        int* merged = spare;
        spare = sorted, sorted = merged;
    }
}

// DISPAR: returns where the contestant in one row of one group ranks among all, and sets its slot.
INLINE int rankInGroup(const Deme& deme, const int* slots, const Stage& stage, RNG rng, int contestant, int& slot) {
    int groups = stage.groups, ownRow = contestant / groups, group = contestant - ownRow * groups;
    auto slotIn = [&](int row) {
        int column = group + rng.skip(row).below(groups);
        return slots[row * groups + (column < groups ? column : column - groups)];
    };
    slot = slotIn(ownRow);
    Score own = deme.score(slot);
    int place = group;
#pragma unroll 2
    for (int row = 0; row * groups < stage.count; row++) place += groups * outranks(deme.score(slotIn(row)), row, own, ownRow);
    return place;
}

// Leaves the winners at the front of slots. Each tournament depends on the last, so one thread holds them all.
INLINE void holdTournaments(const Deme& deme, int* slots, const Stage& stage, RNG rng) {
#pragma unroll 1
    for (int won = 0; won < stage.keep; won++) {
        int holder = won + rng.below(stage.count - won);
#pragma unroll 1
        for (int round = 1; round < stage.tournamentSize; round++) {
            int challenger = won + rng.below(stage.count - won);
            if (beats(deme.score(slots[challenger]), deme.score(slots[holder]))) holder = challenger;
        }
        int winner = slots[holder];
        slots[holder] = slots[won], slots[won] = winner;
    }
}

// Takes the order through the plan's stages, so that the next parents come first.
INLINE void replace(const Deme& deme, const DemeBlocks& blocks, uint64 seed, int64 generation) {
#pragma unroll 1
    for (int i = 0; i < job.plan.stageCount; i++) {
        const Stage& stage = job.plan.stages[i];
        int side = (Deme::side(generation) + i) % 2;
        int *old = deme.order(side), *next = deme.order(1 - side), *ranking = rankingOf(blocks.deme);
        RNG rng = RNG::of(seed, generation, StageIndex - i);
        if (stage.groups == 0) {
            if (blocks.thread() == 0) holdTournaments(deme, old + stage.from, stage, rng);
            blocks.sync();
        } else if (stage.groups == 1) {
            rank(deme, blocks, side, stage.from, stage.count);
        }
        blocks.each(job.slots, [&](int position) {
            int slot = old[position], place = position - stage.from;
            if (place < 0 || place >= stage.count) {
                next[position + (place < 0 && position >= stage.to ? stage.keep : 0)] = slot;
                return;
            }
            if (stage.groups == 1) slot = old[ranking[place]];
            if (stage.groups > 1) place = rankInGroup(deme, old + stage.from, stage, rng, place, slot);
            next[place + (place < stage.keep ? stage.to : stage.from)] = slot;
        });
        blocks.sync();
    }
}
