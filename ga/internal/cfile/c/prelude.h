// What a user's C file may use. It comes before that file, on the CPU and on a card.
#ifdef __CUDACC_RTC__
typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;
#define restrict __restrict__
#define _Static_assert static_assert
#undef INFINITY
#undef NAN
#define INFINITY __int_as_float(0x7f800000)
#define NAN __int_as_float(0x7fffffff)
#define HUGE_VAL ((double)INFINITY)
#define FLT_MIN 1.17549435e-38f
#define FLT_MAX 3.40282347e38f
#define FLT_EPSILON 1.19209290e-7f
#define DBL_MIN 2.2250738585072014e-308
#define DBL_MAX 1.7976931348623157e308
#define DBL_EPSILON 2.2204460492503131e-16
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX 4294967295u
#define GPREG_INLINE static __forceinline__
#else
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
// C lets these slips pass, and each would give a wrong answer or a crash.
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic error "-Wimplicit-function-declaration"
#pragma GCC diagnostic error "-Wimplicit-int"
#pragma GCC diagnostic error "-Wincompatible-pointer-types"
#pragma GCC diagnostic error "-Wint-conversion"
#pragma GCC diagnostic error "-Wreturn-type"
#pragma GCC diagnostic error "-Wabsolute-value"
extern void *gpreg_bytes, *gpreg_cells;
#define GPREG_BYTES gpreg_bytes
#define GPREG_CELLS gpreg_cells
#define GPREG_INLINE static inline
#endif

typedef GPREG_REAL real;

// As doubles they would draw the arithmetic around them out of float32.
#undef M_PI
#undef M_E
#undef M_SQRT2
#define M_PI ((real)3.14159265358979323846)
#define M_E ((real)2.71828182845904523536)
#define M_SQRT2 ((real)1.41421356237309504880)

// The file that --input names, as bytes that end with a 0, and as a table.
#if GPREG_INPUT_SIZE >= 0
#define INPUT_SIZE GPREG_INPUT_SIZE
#define INPUT ((const unsigned char *)(GPREG_BYTES))
#endif
#if GPREG_ROWS
#define ROWS GPREG_ROWS
#define COLUMNS GPREG_COLUMNS
#define DATA(row, column) (((const real *)(GPREG_CELLS))[(row) * COLUMNS + (column)])
#endif

// The twin of genetic.RNG.
typedef struct { uint32_t counter, key; } Random;

GPREG_INLINE uint32_t random_bits(Random *r) {
    uint32_t x = r->counter;
    r->counter += GPREG_HASH_STEP;
    x = (x ^ x >> 16) * GPREG_HASH_FIRST;
    x = ((x ^ x >> 15) + r->key) * GPREG_HASH_SECOND;
    return x ^ x >> 15;
}

GPREG_INLINE int below(Random *r, int n) { return (int)((uint64_t)random_bits(r) * (uint32_t)n >> 32); }
GPREG_INLINE real uniform(Random *r) { return (real)(int)(random_bits(r) >> 8 | 1) * (real)(1.0 / (1 << 24)); }

GPREG_INLINE real normal(Random *r) {
    real radius = sqrt(fabs(2 * log(uniform(r))));
    return radius * cos(M_PI * (2 * uniform(r) - 1));
}

// The first build only looks: it keeps the numbers of the shape, which later builds are told.
#ifdef GPREG_PROBE
#define GPREG_NOTE(name, ...) double gpreg_##name[] = {__VA_ARGS__};
#else
#define GPREG_NOTE(name, ...)
#endif

// These prototypes make a hook with the wrong signature an error at its own line.
#define GPREG_GENOME(type, size, kind, low, high)                                                    \
    typedef type gene;                                                                               \
    enum { SIZE = GPREG_SIZE ? GPREG_SIZE : (size) };                                                \
    GPREG_NOTE(genome, kind, SIZE, low, high)                                                        \
    real fitness(const gene *x);                                                                     \
    void objectives(const gene *x, real *f);                                                         \
    void constraints(const gene *x, real *g);                                                        \
    void bounds(real *lows, real *highs);                                                            \
    void initialize(gene *x, Random *r);                                                             \
    void crossover(gene *child, const gene *mother, const gene *father, Random *r);                  \
    void mutate(gene *x, Random *r);                                                                 \
    void print(const gene *x);

// The kinds are those of genetic.Kind.
#define BITS(size)                                                                                   \
    GPREG_GENOME(uint32_t, size, 0, 0, 1)                                                            \
    GPREG_INLINE int bit(const gene *x, int i) { return x[i >> 5] >> (i & 31) & 1; }                 \
    GPREG_INLINE void set_bit(gene *x, int i, bool on) { x[i >> 5] ^= (gene)(bit(x, i) ^ on) << (i & 31); }
#define REALS(size, low, high) GPREG_GENOME(real, size, 1, low, high)
#define PERMUTATION(size) GPREG_GENOME(int, size, 2, 0, 0)

#define INTEGERS(count) GPREG_NOTE(integers, count)
#define OBJECTIVES(count) GPREG_NOTE(objectives, count)
#define CONSTRAINTS(count) GPREG_NOTE(constraints, count)
#define MAXIMIZE GPREG_NOTE(maximize, 1)

// The other spellings would otherwise be passed over.
#define MAXIMISE MAXIMIZE
#define initialise initialize
