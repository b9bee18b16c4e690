// The kernels of a genetic algorithm: the twin of backend.go in ga/internal/host.
// The source that includes this first defines Problem, with these static hooks:
//
//   void initialise(char* genome, Team, RNG)
//   void cross(const Family&, Team, RNG)
//   void mutate(char* genome, Team, RNG)
//   void improve(char* genome, int* scratch, RNG)     by one thread
//   Score score(const char* genome, Team)              the only one that every team calls
//
// With FOR_USERS it also has these, and the run may begin from a guess:
//
//   void begin(char* genome, RNG)                            by one thread, after initialise
//   Score assess(const char* genome, Team, double* several)  as score; lane 0 fills in several, unless it is null
//
// With DIFFERENTIAL the kernels are those of differential evolution, and with ANNEALING those of simulated annealing.
#pragma once
#include "replacement.cuh"
#include "selection.cuh"
#if DIFFERENTIAL
#include "differential.cuh"
#else
#include "breeding.cuh"
#endif
#if ANNEALING
#include "annealing.cuh"
#endif

// Returns the generation at which the deme stopped.
INLINE int64 advance(const Deme& deme, const DemeBlocks& blocks, Record& record, int64 target) {
    // When breeding needs nothing from recordBest, the two overlap, and the blocks synchronise only
    // once in a generation. They then learn of a halt late, and drop the children that they made.
    bool overlaps = DIFFERENTIAL || (job.plan.swaps && job.plan.selection != Roulette);
    uint64 seed = record.seed;
    for (int64 generation = record.generation;; generation++) {
        if (generation == Unborn) {
            arrange(deme, blocks);
        } else {
            recordBest(deme, blocks, record, generation);
            if (!overlaps || generation >= target) {
                blocks.sync();
                if (generation >= target || record.halted <= generation) return generation;
            }
#if ANNEALING
            anneal(deme, blocks, seed, generation);
            continue;
#endif
            if (!DIFFERENTIAL && job.plan.selection == Roulette) {
                buildWheel(deme, blocks, Deme::side(generation), record.best.violation == 0);
            }
        }
        breed(deme, blocks, seed, generation);
        blocks.sync();
        if (overlaps && record.halted <= generation) return generation;
        if (!DIFFERENTIAL && generation != Unborn) replace(deme, blocks, seed, generation);
    }
}

// Breeds each deme until it reaches a generation or halts.
extern "C" __global__ __launch_bounds__(MostBlockThreads, LeastBlocks) void evolve(int64 target) {
    DemeBlocks blocks;
    Deme home = Deme::at(blocks.deme), deme = {job.isShared ? (char*)dynamicShared : home.memory};
    Record& record = ((Record*)job.records)[blocks.deme];
    if (job.isShared) Team::block().copy(deme.memory, home.memory, job.plan.bytes);
    __syncthreads();
    int64 reached = advance(deme, blocks, record, target);
    if (job.isShared) Team::block().copy(home.memory, deme.memory, job.plan.bytes);
    if (blocks.thread() == 0) {
        bool wasUnborn = record.generation == Unborn;
        record.evaluations += (reached - record.generation - wasUnborn) * job.plan.offspring + wasUnborn * job.plan.parents;
        record.generation = reached;
    }
}

extern "C" __global__ __launch_bounds__(MostBlockThreads, LeastBlocks) void rankParents() {
    DemeBlocks blocks;
    rank(Deme::at(blocks.deme), blocks, Deme::side(((Record*)job.records)[blocks.deme].generation), 0, job.plan.parents);
}

// Follows rankParents, with a block for each island.
extern "C" __global__ void migrate() {
    int from = blockIdx.x, to = from - from % job.plan.islands + (from + 1) % job.plan.islands;
    const Record* records = (const Record*)job.records;
    if (records[from].halted != Never) return;
    auto slotOf = [&](int deme, int place) {
        return Deme::at(deme).slot(Deme::side(records[deme].generation), rankingOf(deme)[place]);
    };
#pragma unroll 1
    for (int k = 0; k < job.plan.migrants; k++) {
        Deme::at(to).receive(slotOf(to, job.plan.parents - 1 - k), Deme::at(from), slotOf(from, k));
    }
}

// Scores genomes that the host bred. They lie end to end, without step sizes.
// If they have several objectives, those follow the scores.
extern "C" __global__ void scoreGenomes(const char* genomes, Score* scores, int count, int width) {
    Team team = {width};
    int i = (blockIdx.x * blockDim.x + threadIdx.x) / width;
    const char* genome = genomes + min(i, count - 1) * job.plan.geneBytes;
#if FOR_USERS
    Score score = Problem::assess(genome, team,
        i < count && job.objectives ? (double*)(scores + count) + int64(i) * job.objectives : nullptr);
#else
    Score score = Problem::score(genome, team);
#endif
    if (i < count && team.lane() == 0) scores[i] = score;
}
