// The test functions, on a genome of reals.
#include "functions.cuh"

struct Problem : RealOperators {
    static INLINE Score score(const char* genome, Team team) {
        return {landscape(team, [&](int i) { return ((const Real*)genome)[i]; }), 0};
    }
};

#include "evolve.cuh"
