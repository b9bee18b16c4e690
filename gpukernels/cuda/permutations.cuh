// Operators on orders of the numbers from 0: the twin of ga/internal/host/permutations.go.
// Each is serial, so a team is two threads: one for each child.
#pragma once
#include "family.cuh"

INLINE void swapItems(int* order, int first, int last) {
    int item = order[first];
    order[first] = order[last], order[last] = item;
}

INLINE void reverseItems(int* order, int first, int last) {
    for (; first < last; first++, last--) swapItems(order, first, last);
}

// Takes a few items from one end of a part, which is drawn at random, to the other. Three reversals do that in place.
INLINE void carry(int* order, int first, int last, int count, RNG rng) {
    int split = rng.below(2) == 0 ? first + count : last + 1 - count;
    reverseItems(order, first, split - 1), reverseItems(order, split, last), reverseItems(order, first, last);
}

struct PermutationOperators {
    // Draws two positions in order, which may be the same.
    static INLINE void span(RNG rng, int& first, int& last) {
        int a = rng.below(job.plan.length), b = rng.below(job.plan.length);
        first = min(a, b), last = max(a, b);
    }

    static INLINE void initialise(char* genome, Team, RNG rng) {
        int* order = (int*)genome;
#pragma unroll 1
        for (int i = 0; i < job.plan.length; i++) {
            int other = rng.below(i + 1);
            order[i] = order[other];
            order[other] = i;
        }
    }

    // A child keeps its own parent from first to last, and goes on round from there in the other's order.
    static INLINE void cross(const Family& family, Team team, RNG rng) {
        bool isSon = team.lane();
        int *child = (int*)(isSon ? family.son : family.daughter), *taken = family.scratch, length = job.plan.length, first, last;
        const int *own = (const int*)(isSon ? family.father : family.mother),
            *other = (const int*)(isSon ? family.mother : family.father);
        if (!child) return;
        span(rng, first, last);
        for (int i = 0; i < length; i++) taken[own[i]] = first <= i && i <= last;
        for (int i = first; i <= last; i++) child[i] = own[i];
        auto after = [&](int i) { return i + 1 == length ? 0 : i + 1; };
        for (int from = after(last), to = from; to != first; from = after(from)) {
            if (int item = other[from]; !taken[item]) child[to] = item, to = after(to);
        }
    }

    static INLINE void mutate(char* genome, Team, RNG rng) {
        int *order = (int*)genome, first, last;
        span(rng, first, last);
        if (job.plan.mutation == Swap) swapItems(order, first, last);
        else if (job.plan.mutation == Insert) carry(order, first, last, 1, rng.skip(2));
        else reverseItems(order, first, last);
    }
};
