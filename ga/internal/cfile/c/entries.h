// What worker.c calls for each item of a batch. The layouts are those of hooks.go.

// A genome, padded so that whatever follows it is aligned.
#define GPREG_GENES (((GPREG_KIND ? SIZE : (SIZE + 31) / 32) * sizeof(gene) + 7) / 8 * 8)

void gpreg_serve(int task_, char *in_, char *out_, const void *low_, const void *high_) {
    double *numbers_ = (double *)out_;
    real g_[GPREG_CONSTRAINTS + 1];
    switch (task_) {
    case 's': numbers_[0] = gpreg_score(in_, numbers_ + 1); break;
    case 'a':
        numbers_[0] = gpreg_assess(in_, numbers_ + 1, g_);
        for (int i_ = 0; i_ < GPREG_CONSTRAINTS; i_++) numbers_[1 + GPREG_OBJECTIVES + i_] = g_[i_];
        break;
#if GPREG_HAS_PRINT
    case 'p': print((const gene *)in_); break;
#endif
#if GPREG_HAS_INITIALIZE
    case 'i': gpreg_initialize(memcpy(out_, in_, GPREG_GENES), *(Random *)(in_ + GPREG_GENES), low_, high_); break;
#endif
#if GPREG_HAS_MUTATE
    case 'm': gpreg_mutate(memcpy(out_, in_, GPREG_GENES), *(Random *)(in_ + GPREG_GENES), low_, high_); break;
#endif
#if GPREG_HAS_CROSSOVER
    case 'c':
        memcpy(out_, in_, 2 * GPREG_GENES);
        gpreg_crossover(out_, in_, in_ + GPREG_GENES, *(Random *)(in_ + 2 * GPREG_GENES), low_, high_);
        gpreg_crossover(out_ + GPREG_GENES, in_ + GPREG_GENES, in_, *(Random *)(in_ + 2 * GPREG_GENES), low_, high_);
        break;
#endif
    }
}
