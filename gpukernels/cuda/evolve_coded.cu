// The test functions, on reals coded as bits. job.numbers ends with the bits of a variable and whether
// they are a Gray code, and the last table has the lower bound, the upper bound and the step.
#include "bits.cuh"
#include "functions.cuh"

struct Problem : BitOperators {
    static INLINE Score score(const char* genome, Team team) {
        int bits = job.numbers[2];
        Real low = table<Real>(3, 0), high = table<Real>(3, 1), step = table<Real>(3, 2);
        auto decode = [&](int i) {
            uint32 steps = field(genome, i * bits, bits);
            if (job.numbers[3]) {
#pragma unroll
                for (int shift = 1; shift < 32; shift *= 2) steps ^= steps >> shift;
            }
            return fmin(low + product(Real(steps), step), high);
        };
        return {landscape(team, decode), 0};
    }
};

#include "evolve.cuh"
