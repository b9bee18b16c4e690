// What the operators of every kind of genome share.
#pragma once
#include "rng.cuh"
#include "team.cuh"

// Two parents and their children. The son is null when an odd count leaves no place for him.
struct Family {
    const char *mother, *father;
    char *daughter, *son;
    int* scratch; // for the child of this half of the team, if its genome needs any

    // Calls mix(i, a, b) with the parents' packets from first up to end, and gives the children what it leaves in them.
    template <class Packet, class Mix> INLINE void mixPackets(Team team, int first, int end, Mix mix) const {
        int i = first + team.lane();
        if (i >= end) return;
        Packet nextA = ((const Packet*)mother)[i], nextB = ((const Packet*)father)[i];
#pragma unroll 1
        for (; i < end; i += team.width) {
            Packet a = nextA, b = nextB;
            // The compiler cannot know that a child is no parent, so it would not load ahead of the stores.
            if (i + team.width < end) {
                nextA = ((const Packet*)mother)[i + team.width], nextB = ((const Packet*)father)[i + team.width];
            }
            mix(i, a, b);
            ((Packet*)daughter)[i] = a;
            if (son) ((Packet*)son)[i] = b;
        }
    }

    INLINE void clone(Team team) const {
        mixPackets<uint4>(team, 0, job.plan.stride / Alignment, [](int, uint4&, uint4&) {});
    }
};

// Calls change(gene, rng) for each gene that a rate for each gene picks. One lane has a whole segment.
template <class Change> INLINE void eachMutation(Team team, RNG all, Change change) {
    team.each((job.plan.length + SegmentGenes - 1) / SegmentGenes, [&](int segment) {
        RNG rng = all.fork(segment);
        int gene = segment * SegmentGenes - 1, end = min(gene + 1 + SegmentGenes, job.plan.length);
        while ((gene += 1 + rng.gap(job.plan.gaps)) < end) {
            change(gene, rng);
            rng = rng.skip(DrawsPerMutation);
        }
    });
}

// Reads one of the problem's tables.
template <class T> INLINE T table(int which, int i) { return __ldg((const T*)job.tables[which] + i); }
