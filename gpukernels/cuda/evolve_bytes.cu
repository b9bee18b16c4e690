// OneMax with a byte for each gene, which `gpreg bench` times beside packed bits:
// the twin of cmd/gpreg/internal/gabench/bytes.go. A gene is the low bit of its byte.
#include "bits.cuh"

struct Problem : BitOperators {
    static INLINE Score score(const char* genome, Team team) {
        int ones = team.sum(job.plan.length / 8, [&](int i) { return genome[i] & 1; });
        return {-double(ones), 0};
    }
};

#include "evolve.cuh"
