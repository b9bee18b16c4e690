// A user's C, in a namespace of its own. It comes after the kernels, so that its macros cannot
// reach them, and what comes after it has no plain names.
#pragma once

INLINE const void* gpreg_table(int which) { return (const void*)job.tables[which]; }
INLINE const Real* gpreg_low() { return (const Real*)job.low; }
INLINE const Real* gpreg_high() { return (const Real*)job.high; }
#define GPREG_BYTES gpreg_table(0)
#define GPREG_CELLS gpreg_table(1)

typedef Score gpreg_Score;
typedef RNG gpreg_RNG;
template <class Random> INLINE Random gpreg_cast(RNG rng) { return {rng.counter, rng.key}; }

namespace gpreg_user {
#include "library.cuh"

#undef ANNEALING
#undef DIFFERENTIAL
#undef FAST_MATH
#undef INLINE
#undef OUTLINE
#undef REAL
#include "gpreg_problem.c"
}

gpreg_Score assessAsUser(const char* x_, double* several_) {
    double f_[GPREG_OBJECTIVES], violation_ = gpreg_user::gpreg_score(x_, f_);
    for (int i_ = 0; GPREG_OBJECTIVES > 1 && several_ && i_ < GPREG_OBJECTIVES; i_++) several_[i_] = f_[i_];
    return {f_[0], violation_};
}

void initialiseAsUser(char* x_, gpreg_RNG rng_) {
#if GPREG_HAS_INITIALIZE
    gpreg_user::gpreg_initialize(x_, gpreg_cast<gpreg_user::Random>(rng_), gpreg_low(), gpreg_high());
#endif
}

void crossAsUser(char* x_, const char* mother_, const char* father_, gpreg_RNG rng_) {
#if GPREG_HAS_CROSSOVER
    gpreg_user::gpreg_crossover(x_, mother_, father_, gpreg_cast<gpreg_user::Random>(rng_), gpreg_low(), gpreg_high());
#endif
}

void mutateAsUser(char* x_, gpreg_RNG rng_) {
#if GPREG_HAS_MUTATE
    gpreg_user::gpreg_mutate(x_, gpreg_cast<gpreg_user::Random>(rng_), gpreg_low(), gpreg_high());
#endif
}
