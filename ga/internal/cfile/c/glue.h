// How the CPU's worker and a card call a user's hooks. It comes after the user's file, whose
// macros may have any plain name, so the names here have a mark.

// A spare place after a hook's results shows whether it sets more than the file declares. A card does not look.
#ifdef __CUDACC_RTC__
#define GPREG_GUARDED(call, spare, message) call
#else
#define GPREG_GUARDED(call, spare, message)                     \
    spare = -0x1.234p-99, call;                                 \
    if (spare != -0x1.234p-99) fputs(message "\n", stderr), exit(1)
#endif

// Fills in the objectives, negated if they are maximised, and each constraint's g. Returns the violation.
GPREG_INLINE double gpreg_assess(const void *x_, double *f_, real *g_) {
    real own_[GPREG_OBJECTIVES + 1];
#if GPREG_OBJECTIVES > 1
    for (int i_ = 0; i_ < GPREG_OBJECTIVES; i_++) own_[i_] = NAN;
    GPREG_GUARDED(objectives((const gene *)x_, own_), own_[GPREG_OBJECTIVES], "objectives sets too many of f; raise OBJECTIVES");
#else
    own_[0] = fitness((const gene *)x_);
#endif
    double violation_ = 0;
#if GPREG_CONSTRAINTS
    for (int i_ = 0; i_ < GPREG_CONSTRAINTS; i_++) g_[i_] = 0;
    GPREG_GUARDED(constraints((const gene *)x_, g_), g_[GPREG_CONSTRAINTS], "constraints sets too many of g; raise CONSTRAINTS");
    for (int i_ = 0; i_ < GPREG_CONSTRAINTS; i_++) violation_ += g_[i_] <= 0 ? 0 : g_[i_];
#endif
    for (int i_ = 0; i_ < GPREG_OBJECTIVES; i_++) {
        f_[i_] = GPREG_MAXIMIZE ? -own_[i_] : own_[i_];
        if (i_ > 0 && !isfinite(own_[i_])) violation_ = INFINITY; // a score shows only the first
    }
    return violation_;
}

GPREG_INLINE double gpreg_score(const void *x_, double *f_) {
    real g_[GPREG_CONSTRAINTS + 1];
    return gpreg_assess(x_, f_, g_);
}

// Makes a genome valid, whatever an operator has left in it.
GPREG_INLINE void gpreg_mend(gene *x_, const real *low_, const real *high_) {
#if GPREG_KIND == 0
    if (SIZE % 32) x_[SIZE / 32] &= (1u << SIZE % 32) - 1;
#elif GPREG_KIND == 1
    for (int i_ = 0; i_ < SIZE; i_++) {
        real at_ = i_ < GPREG_INTEGERS ? rint(x_[i_]) : x_[i_];
        x_[i_] = at_ > high_[i_] ? high_[i_] : at_ >= low_[i_] ? at_ : low_[i_];
    }
#else
    // Each number keeps its first place, and the missing ones fill the other places in order.
    uint32_t seen_[SIZE / 32 + 1] = {0};
    bool isWhole_ = true;
    for (int i_ = 0; i_ < SIZE; i_++) {
        uint32_t item_ = x_[i_];
        if (item_ >= SIZE || seen_[item_ >> 5] >> (item_ & 31) & 1) x_[i_] = -1, isWhole_ = false;
        else seen_[item_ >> 5] |= 1u << (item_ & 31);
    }
    for (int i_ = 0, next_ = 0; !isWhole_ && i_ < SIZE; i_++) {
        if (x_[i_] >= 0) continue;
        while (seen_[next_ >> 5] >> (next_ & 31) & 1) next_++;
        x_[i_] = next_++;
    }
#endif
}

#if GPREG_HAS_INITIALIZE
GPREG_INLINE void gpreg_initialize(void *x_, Random r_, const real *low_, const real *high_) {
    initialize((gene *)x_, &r_);
    gpreg_mend((gene *)x_, low_, high_);
}
#endif

#if GPREG_HAS_CROSSOVER
// The child comes as a copy of its mother. Its twin has the same random draws, and the parents the other way round.
GPREG_INLINE void gpreg_crossover(void *x_, const void *mother_, const void *father_, Random r_, const real *low_, const real *high_) {
    crossover((gene *)x_, (const gene *)mother_, (const gene *)father_, &r_);
    gpreg_mend((gene *)x_, low_, high_);
}
#endif

#if GPREG_HAS_MUTATE
GPREG_INLINE void gpreg_mutate(void *x_, Random r_, const real *low_, const real *high_) {
    mutate((gene *)x_, &r_);
    gpreg_mend((gene *)x_, low_, high_);
}
#endif
