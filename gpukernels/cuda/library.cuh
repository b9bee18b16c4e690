// What a user's C expects of its library, beyond what NVRTC has. It lies in the user's namespace.
#pragma once

// C converts any mixture of arguments to double, where C++ finds the call ambiguous. Floats alone stay floats.
#define AS_IN_C(name)                                                             \
    INLINE float name(float x) { return name##f(x); }                             \
    template <class X> INLINE double name(X x) { return ::name(double(x)); }
#define AS_IN_C_WITH_TWO(name)                                                    \
    INLINE float name(float x, float y) { return name##f(x, y); }                 \
    template <class X, class Y> INLINE double name(X x, Y y) { return ::name(double(x), double(y)); }

// Not pow, since the card's own is NaN for every negative base.
#if FAST_MATH
#define FAST(name) INLINE float name(float x) { return __##name(x); }
FAST(sinf) FAST(cosf) FAST(tanf) FAST(expf) FAST(logf) FAST(log2f) FAST(log10f)
#undef FAST
#endif

AS_IN_C(sin) AS_IN_C(cos) AS_IN_C(tan) AS_IN_C(asin) AS_IN_C(acos) AS_IN_C(atan) AS_IN_C(sinh) AS_IN_C(cosh) AS_IN_C(tanh)
AS_IN_C(exp) AS_IN_C(exp2) AS_IN_C(expm1) AS_IN_C(log) AS_IN_C(log2) AS_IN_C(log10) AS_IN_C(log1p) AS_IN_C(sqrt) AS_IN_C(cbrt)
AS_IN_C(fabs) AS_IN_C(floor) AS_IN_C(ceil) AS_IN_C(round) AS_IN_C(rint) AS_IN_C(trunc) AS_IN_C(erf)
AS_IN_C(tgamma) AS_IN_C(lgamma)
AS_IN_C_WITH_TWO(pow) AS_IN_C_WITH_TWO(fmin) AS_IN_C_WITH_TWO(fmax) AS_IN_C_WITH_TWO(fmod)
AS_IN_C_WITH_TWO(atan2) AS_IN_C_WITH_TWO(hypot) AS_IN_C_WITH_TWO(copysign)

// The commonest powers would otherwise cost a hundred instructions.
INLINE float pow(float x, int y) { return y == 2 ? x * x : powf(x, y); }
INLINE double pow(double x, int y) { return y == 2 ? x * x : ::pow(x, double(y)); }

#ifndef NULL
#define NULL nullptr
#endif
#define _Bool bool

// What a card printed would land among the results, so it prints nothing.
struct FILE;
constexpr FILE *stdout = nullptr, *stderr = nullptr;
#define SILENT(name) template <class... Arguments> INLINE int name(Arguments...) { return 0; }
SILENT(printf) SILENT(fprintf) SILENT(puts) SILENT(fputs) SILENT(putchar) SILENT(fputc) SILENT(fflush)

// Only the hook that prints may use these, and it never runs on a card.
int sprintf(char*, const char*, ...);
int snprintf(char*, size_t, const char*, ...);

#undef AS_IN_C
#undef AS_IN_C_WITH_TWO
#undef SILENT
