// The kernels of a genetic algorithm: the twin of habitat.go and worker.go in ga/internal/host.
// The source that includes this first defines Problem, with these static hooks:
//
//   void initialise(char* genome, Team, Dice)
//   void cross(const Family&, Team, Dice)
//   void mutate(char* genome, Team, Dice)
//   void improve(char* genome, int* scratch, Dice)    by one thread
//   Score score(const char* genome, Team)             the only one that every team calls
//
// A team crosses a pair, and then each half of it sees to one child.
#pragma once
#include "family.cuh"
#include "replacement.cuh"
#include "selection.cuh"

extern __shared__ uint4 dynamicShared[];

// Makes and scores two children, or two of the first population. Past the last, a team only keeps step.
INLINE void breedPair(const Deme& deme, const Crew& crew, uint64 seed, int64 generation, int pair, int count) {
    Team team = {job.width}, half = team.half();
    int twin = team.lane() >= half.width, child = 2 * pair + twin;
    bool isFirst = generation == Unborn, isBorn = child < count;
    int slot = !isBorn ? -1 : isFirst ? child : deme.slot(Deme::side(generation), job.plan.parents + child);
    int* scratch = (int*)(scratchOf(crew.deme) + job.childScratchAt + child * job.childScratchBytes);
    Dice dice = Dice::of(seed, generation, isFirst ? child : pair);

    if (isFirst) {
        if (isBorn) Problem::initialise(deme.genome(slot), half, dice.fork(MutateFork));
    } else {
        int2 own = {chooseParent(deme, crew, seed, generation, pair, twin, dice.fork(SelectFork + twin)), slot};
        int2 other = exchange(own, half.width), first = twin ? other : own, second = twin ? own : other;
        Family family = {deme.genome(first.x), deme.genome(second.x), deme.genome(first.y), second.y < 0 ? nullptr : deme.genome(second.y), scratch};
        if (Dice crossing = dice.fork(CrossFork); first.y >= 0) {
            if (crossing.happens(job.plan.crossoverChance)) Problem::cross(family, team, crossing);
            else family.clone(team);
        }
        team.sync();
        Dice mutating = dice.fork(MutateFork + twin);
        if (isBorn && mutating.happens(job.plan.mutationChance)) Problem::mutate(deme.genome(slot), half, mutating.fork(1));
    }
    team.sync();
    if (isFirst ? job.plan.improvesFirst : job.plan.improvesChildren) {
        if (isBorn && half.lane() == 0) Problem::improve(deme.genome(slot), scratch, dice.fork(ImproveFork + (isFirst ? 0 : twin)));
        team.sync();
    }
    // Nothing writes to the blank genome, and all zeros are safe to score.
    Score score = Problem::score(isBorn ? deme.genome(slot) : (const char*)job.blank, half);
    if (isBorn && half.lane() == 0) deme.score(slot) = settled(score);
}

INLINE void breed(const Deme& deme, const Crew& crew, uint64 seed, int64 generation) {
    int count = generation == Unborn ? job.plan.parents : job.plan.offspring, shift = __ffs(job.width) - 1;
    int neighboursBefore = threadIdx.x % WarpSize >> shift; // the teams of a warp leave together
#pragma unroll 1
    for (int pair = crew.thread() >> shift; 2 * (pair - neighboursBefore) < count; pair += crew.threads() >> shift) {
        breedPair(deme, crew, seed, generation, pair, count);
    }
}

// Returns the generation at which the deme stopped.
INLINE int64 advance(const Deme& deme, const Crew& crew, Record& record, int64 target) {
    // When breeding needs nothing from the survey, the two overlap, and the crew meets only
    // once in a generation. It then learns of a halt late, and drops the children that it made.
    bool overlaps = job.plan.swaps && job.plan.selection != Roulette;
    uint64 seed = record.seed;
    for (int64 generation = record.generation;; generation++) {
        if (generation == Unborn) {
            arrange(deme, crew);
        } else {
            survey(deme, crew, record, generation);
            if (!overlaps || generation >= target) {
                crew.meet();
                if (generation >= target || record.halted <= generation) return generation;
            }
            if (job.plan.selection == Roulette) buildWheel(deme, crew, Deme::side(generation), record.best.violation == 0);
        }
        breed(deme, crew, seed, generation);
        crew.meet();
        if (overlaps && record.halted <= generation) return generation;
        if (generation != Unborn) replace(deme, crew, seed, generation);
    }
}

// Breeds each deme until it reaches a generation or halts.
extern "C" __global__ __launch_bounds__(MostBlockThreads, LeastBlocks) void evolve(int64 target) {
    Crew crew;
    Deme home = Deme::at(crew.deme), deme = {job.isShared ? (char*)dynamicShared : home.memory};
    Record& record = ((Record*)job.records)[crew.deme];
    if (job.isShared) Team::block().copy(deme.memory, home.memory, job.plan.bytes);
    __syncthreads();
    int64 reached = advance(deme, crew, record, target);
    if (job.isShared) Team::block().copy(home.memory, deme.memory, job.plan.bytes);
    if (crew.thread() == 0) {
        bool wasUnborn = record.generation == Unborn;
        record.evaluations += (reached - record.generation - wasUnborn) * job.plan.offspring + wasUnborn * job.plan.parents;
        record.generation = reached;
    }
}

extern "C" __global__ __launch_bounds__(MostBlockThreads, LeastBlocks) void rankParents() {
    Crew crew;
    rank(Deme::at(crew.deme), crew, Deme::side(((Record*)job.records)[crew.deme].generation), 0, job.plan.parents);
}

// Follows rankParents, with a block for each island.
extern "C" __global__ void migrate() {
    int from = blockIdx.x, to = from - from % job.plan.islands + (from + 1) % job.plan.islands;
    const Record* records = (const Record*)job.records;
    if (records[from].halted != Never) return;
    auto slotOf = [&](int deme, int place) { return Deme::at(deme).slot(Deme::side(records[deme].generation), rankingOf(deme)[place]); };
#pragma unroll 1
    for (int k = 0; k < job.plan.migrants; k++) Deme::at(to).receive(slotOf(to, job.plan.parents - 1 - k), Deme::at(from), slotOf(from, k));
}

// Scores genomes that the host bred. They lie end to end, without step sizes.
extern "C" __global__ void scoreGenomes(const char* genomes, Score* scores, int count, int width) {
    Team team = {width};
    int i = (blockIdx.x * blockDim.x + threadIdx.x) / width;
    Score score = Problem::score(genomes + min(i, count - 1) * job.plan.geneBytes, team);
    if (i < count && team.lane() == 0) scores[i] = score;
}
