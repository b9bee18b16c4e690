// A deme in memory, and the keeping of its record: the twin of internal/genetic/deme.go.
#pragma once
#include "team.cuh"

INLINE double infinity() { return __longlong_as_double(0x7ff0000000000000); }
INLINE Score worstScore() { return {infinity(), infinity()}; }

INLINE bool beats(Score a, Score b) {
    return a.violation < b.violation || (a.violation == b.violation && a.objective < b.objective);
}
INLINE Score orWorst(Score s) { return fabs(s.objective) < infinity() && fabs(s.violation) < infinity() ? s : worstScore(); }

struct Deme {
    char* memory;

    static INLINE Deme at(int index) { return {(char*)job.demes + index * job.plan.bytes}; }
    static INLINE int side(int64 generation) { return int(generation) * (job.plan.swaps ? 1 : job.plan.stageCount) & 1; }

    INLINE char* best() const { return memory; }
    INLINE char* genome(int slot) const { return memory + job.plan.genomesAt + uint64(uint32(slot)) * uint32(job.plan.stride); }
    INLINE Score& score(int slot) const { return ((Score*)(memory + job.plan.scoresAt))[slot]; }
    INLINE int* order(int side) const { return (int*)(memory + job.plan.ordersAt) + side * job.slots; }

    INLINE int slot(int side, int position) const {
        if (!job.plan.swaps) return order(side)[position];
        return position + side * (position < job.plan.parents ? job.plan.parents : -job.plan.parents);
    }

    INLINE Score scoreAt(int side, int position) const { return score(slot(side, position)); }

    // Fills a slot, by a whole block.
    INLINE void receive(int slot, const Deme& from, int fromSlot) const {
        Team::block().copy(genome(slot), from.genome(fromSlot), job.plan.stride);
        if (threadIdx.x == 0) score(slot) = from.score(fromSlot);
    }
};

// A deme's scratch memory begins with two ints for each slot, for sorting or for roulette's wheel.
INLINE char* scratchOf(int deme) { return (char*)job.scratch + deme * job.scratchBytes; }

// Marks the room for children as empty, and sets the first order.
INLINE void arrange(const Deme& deme, const DemeBlocks& blocks) {
    blocks.each(job.slots, [&](int slot) {
        if (slot >= job.plan.parents) deme.score(slot) = worstScore();
        if (!job.plan.swaps) deme.order(0)[slot] = slot;
    });
}

struct Candidate {
    double objective, violation;
    int64 position;

    static INLINE Candidate of(Score score, int64 position) { return {score.objective, score.violation, position}; }
    static INLINE Candidate nobody() { return of(worstScore(), Never); }
    INLINE Score score() const { return {objective, violation}; }
};

// Returns the best of count candidates to a whole team. The first position wins a tie.
template <int Batch = 4, class CandidateAt>
INLINE Candidate bestOf(int count, CandidateAt candidateAt, Team team = Team::block()) {
    return team.fold<Batch>(count, Candidate::nobody(), candidateAt, [](Candidate a, Candidate b) {
        return beats(b.score(), a.score()) || (!beats(a.score(), b.score()) && b.position < a.position) ? b : a;
    });
}

// Tells a reducer whether every other one has reported before it.
INLINE bool isLastToReport(const DemeBlocks& blocks, Candidate candidate) {
    bool isLast = false;
    if (threadIdx.x == 0) {
        Report* reports = blocks.reports();
        reports[blocks.block].score = candidate.score(), reports[blocks.block].number = candidate.position;
        __threadfence();
        isLast = atomicInc(&reports[job.demeBlocks - 1].tickets, job.reducers - 1) == job.reducers - 1;
        __threadfence();
    }
    return __syncthreads_or(isLast);
}

// Records the best genome of a generation if it is the best so far, and keeps the elite of a plan
// that swaps. The reducers do this: they are a deme's last blocks, which have least to breed.
INLINE void recordBest(const Deme& deme, const DemeBlocks& blocks, Record& record, int64 generation) {
    int firstReducer = job.demeBlocks - job.reducers, side = Deme::side(generation);
    if (blocks.block < firstReducer) return;
    int count = DIFFERENTIAL || job.plan.swaps ? job.plan.parents : job.slots;
    int share = (count + job.reducers - 1) / job.reducers, first = (blocks.block - firstReducer) * share;
    Candidate leader = bestOf(min(share, count - first), [&](int i) {
        return Candidate::of(deme.scoreAt(side, first + i), first + i);
    });
    if (job.reducers > 1) {
        if (!isLastToReport(blocks, leader)) return;
        Report* reports = blocks.reports() + firstReducer;
        leader = bestOf(job.reducers, [&](int i) { return Candidate::of(reports[i].score, reports[i].number); });
    }

    int slot = deme.slot(side, leader.position);
    bool improves = beats(leader.score(), record.best) || record.improved == Unborn;
    if (improves) Team::block().copy(deme.best(), deme.genome(slot), job.plan.stride);
    if (job.plan.swaps && job.plan.offspring < job.plan.parents) deme.receive(deme.slot(side, job.slots - 1), deme, slot);
    __syncthreads(); // every thread has read the record
    if (threadIdx.x != 0) return;
    if (improves) record.best = leader.score(), record.improved = generation;
    if (record.best.violation == 0 && record.best.objective <= record.goal && record.halted > generation) {
        record.halted = generation;
    }
}
