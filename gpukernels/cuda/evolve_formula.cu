// Problems written as expressions, on reals or bits. internal/genetic/formula.go describes their form.
#define FOR_USERS 1
#include "bits.cuh"
#include "interpreter.cuh"
#include "reals.cuh"

INLINE const Real* numbers() { return (const Real*)job.tables[3]; }

// The interpreter's memory, for N elements of a pass from first on. Any past the last are garbage.
template <int N> struct Elements {
    static constexpr bool SparesTop = false; // since breeding leaves few registers

    const char* genome;
    const Real* results;
    const Input* inputs;
    int first, last;
    Rows<N>* stack;

    INLINE void push(int slot, const Rows<N>& x) const { stack[slot] = x; }
    INLINE void pop(int slot, Rows<N>& x) const { x = stack[slot]; }

    INLINE void fetch(int variable, Rows<N>& x) const {
        const int Genes = RealOperators::PacketGenes;
        Input in = inputs[variable];
        if constexpr (N % Genes == 0) {
            if (in.from == FromGene && in.stride == 1 && in.offset % Genes == 0) {
#pragma unroll
                for (int r = 0; r < N; r += Genes) {
                    auto packet = ((const RealOperators::Packet*)genome)[uint32(in.offset + min(first + r, last)) / Genes];
#pragma unroll
                    for (int k = 0; k < Genes; k++) x.at[r + k] = packet.genes[k];
                }
                return;
            }
        }
        uint32 places[N];
        EACH_ROW places[r] = in.offset + min(first + r, last) * in.stride;
        if (in.from == FromBit) {
            EACH_ROW x.at[r] = ((const uint32*)genome)[places[r] / 32] >> places[r] % 32 & 1;
            return;
        }
        const Real* values = in.from == FromTable ? numbers() : in.from == FromResult ? results : (const Real*)genome;
        EACH_ROW x.at[r] = values[places[r]];
        if (in.from == FromChoice) EACH_ROW x.at[r] = numbers()[in.choices + int(x.at[r])];
    }
};

INLINE Real join(int fold, Real a, Real b) {
    return fold == FoldProduct ? a * b : fold == FoldLeast ? opMin(a, b) : fold == FoldGreatest ? opMax(a, b) : a + b;
}

// Returns the value that a fold ignores. It is finite, since no operator hides one that is not.
INLINE Real neutral(int fold) {
    const Real Largest = sizeof(Real) == 4 ? 3.4028234663852886e38 : 1.7976931348623157e308;
    return fold == FoldProduct ? 1 : fold == FoldLeast ? Largest : fold == FoldGreatest ? -Largest : 0;
}

// Folds a lane's share of a pass, N elements for each decode.
template <int N> INLINE Real foldShare(const Pass& pass, const char* genome, const Real* results, Team team) {
    Rows<N> stack[MostSlots];
    Real total = neutral(pass.fold);
#pragma unroll 1
    for (int first = team.lane() * N; first < pass.count; first += team.width * N) {
        Elements<N> elements = {genome, results, (const Input*)job.tables[2] + pass.inputs, first, pass.count - 1, stack};
        Rows<N> x = interpret<N>((const Instr*)job.tables[1] + pass.code, pass.length, numbers() + pass.constants, elements);
        if (pass.fold == FoldViolation) EACH_ROW x.at[r] = opMax(-x.at[r], 0);
        if (pass.fold == FoldSum || pass.fold == FoldViolation) EACH_ROW total += first + r < pass.count ? x.at[r] : 0;
        else EACH_ROW total = first + r < pass.count ? join(pass.fold, total, x.at[r]) : total;
    }
    return total;
}

struct Problem {
    static INLINE bool isOnBits() { return !DIFFERENTIAL && job.kind == Bits; }

    static INLINE void initialise(char* genome, Team team, RNG rng) {
        isOnBits() ? BitOperators::initialise(genome, team, rng) : RealOperators::initialise(genome, team, rng);
    }

    static INLINE void cross(const Family& family, Team team, RNG rng) {
        isOnBits() ? BitOperators::cross(family, team, rng) : RealOperators::cross(family, team, rng);
    }

    static INLINE void mutate(char* genome, Team team, RNG rng) {
        isOnBits() ? BitOperators::mutate(genome, team, rng) : RealOperators::mutate(genome, team, rng);
    }

    static INLINE void begin(char*, RNG) {}
    static INLINE void improve(char*, int*, RNG) {}
    static INLINE Score score(const char* genome, Team team) { return assess(genome, team, nullptr); }

    static INLINE Score assess(const char* genome, Team team, double* several) {
        Real results[MostResults], violation = 0; // each lane has them all
#pragma unroll 1
        for (int i = 0; i < int(job.numbers[0]); i++) {
            Pass pass = ((const Pass*)job.tables[0])[i];
            Team sharers = {pass.count == 1 ? 1 : team.width};
            Real value = pass.count <= 2 * sharers.width ? foldShare<1>(pass, genome, results, sharers)
                                                         : foldShare<DecodeBytes / sizeof(Real)>(pass, genome, results, sharers);
            value = sharers.combine(value, [&](Real a, Real b) { return join(pass.fold, a, b); });
            if (pass.fold == FoldViolation) violation += value;
            else results[pass.result] = value;
        }
        const Real* objectives = results + (job.numbers[1] - job.numbers[2]);
#pragma unroll 1
        for (int i = 0; i < job.objectives; i++) {
            violation = taint(violation, objectives[i]);
            if (several && team.lane() == 0) several[i] = objectives[i];
        }
        return {objectives[0], violation};
    }
};

#include "evolve.cuh"
