// A user's C file, which is compiled with this when a card is opened. The prelude and the glue in
// ga/internal/cfile/c surround it, and the macros that begin with GPREG describe it.
#define FOR_USERS 1
#define SCORES_BY_BLOCK 1
#include "bits.cuh"
#include "permutations.cuh"
#include "reals.cuh"

// The user's hooks, which user.cuh defines.
OUTLINE Score assessAsUser(const char* genome, double* several);
INLINE void initialiseAsUser(char* genome, RNG rng);
INLINE void crossAsUser(char* child, const char* mother, const char* father, RNG rng);
INLINE void mutateAsUser(char* genome, RNG rng);

#if GPREG_KIND == 0
typedef BitOperators Operators;
typedef uint32 Gene;
#elif GPREG_KIND == 1
typedef RealOperators Operators;
typedef Real Gene;
#else
typedef PermutationOperators Operators;
typedef int Gene;
#endif

// Where a team leaves its genome, and then finds its score.
union Seat {
    const char* genome;
    Score score;
};
__shared__ Seat seats[MostBlockThreads];

// Copies a genome to shared memory. Each copy starts one gene further round the banks, so that reads do not conflict.
INLINE const char* stage(const char* genome, int seat, Team team) {
    const int Batch = 4, Genes = Alignment / sizeof(Gene); // a batch's loads overlap
    struct __align__(Alignment) Packet {
        Gene genes[Genes];
    };
    int packets = job.plan.geneBytes / Alignment;
    Gene* copy = (Gene*)((char*)dynamicShared + seat * job.stagingStride);
#pragma unroll 1
    for (int first = team.lane(); first < packets; first += Batch * team.width) {
        Packet batch[Batch];
#pragma unroll
        for (int k = 0; k < Batch; k++) batch[k] = ((const Packet*)genome)[min(first + k * team.width, packets - 1)];
#pragma unroll
        for (int k = 0; k < Batch; k++) {
            int packet = first + k * team.width;
#pragma unroll
            for (int i = 0; i < Genes; i++) {
                if (packet < packets) copy[packet * Genes + i] = batch[k].genes[i];
            }
        }
    }
    return (const char*)copy;
}

struct Problem : Operators {
    static INLINE void improve(char*, int*, RNG) {}

    static INLINE void begin(char* genome, RNG rng) { initialiseAsUser(genome, rng); }

    static INLINE void cross(const Family& family, Team team, RNG rng) {
        if (GPREG_HAS_CROSSOVER && job.plan.crossover == OwnCrossover) family.clone(team);
        else Operators::cross(family, team, rng);
    }

    static INLINE void mutate(char* genome, Team team, RNG rng) {
        if (!GPREG_HAS_MUTATE || job.plan.mutation != OwnMutation) Operators::mutate(genome, team, rng);
        else if (team.lane() == 0) mutateAsUser(genome, rng);
    }

    // The host launches this with teams of one thread.
    static INLINE Score assess(const char* genome, Team, double* several) { return assessAsUser(genome, several); }

    // A score is one thread's work, so the first threads of a block take one each, and no lane of their warps is idle.
    static INLINE Score score(const char* genome, Team team) {
        int shift = __ffs(team.width) - 1, seat = threadIdx.x >> shift;
        if (genome == (const char*)job.blank) genome = nullptr; // zeros may not be safe in a user's code
        else if (job.stagingStride) genome = stage(genome, seat, team);
        if (team.lane() == 0) seats[seat].genome = genome;
        __syncthreads();
        if (threadIdx.x < blockDim.x >> shift) {
            if (const char* taken = seats[threadIdx.x].genome) seats[threadIdx.x].score = assessAsUser(taken, nullptr);
        }
        __syncthreads();
        return seats[seat].score;
    }
};

#include "evolve.cuh"
#include "user.cuh"
