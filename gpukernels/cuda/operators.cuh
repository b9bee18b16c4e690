// The operators of a formula, on one value. FAST_MATH selects the card's special
// function units, and needs Real to be float. FOR_MODELS keeps them from the
// functions in which their absolute error would hide that a fit is exact.
//
// No operator hides an argument that is not finite: see tree.Op.Apply.
#pragma once

typedef REAL Real;

const int WarpSize = 32;

#define INLINE __device__ __forceinline__
// A long function is called once for each row, since sixteen inlined copies of
// it would overflow the instruction cache and slow the driver's compiler.
#define OUTLINE static __device__ __noinline__

// Returns value, or NaN if source is not finite.
INLINE Real taint(Real value, Real source) { return fma(Real(0), source, value); }

#if FAST_MATH
INLINE Real opDiv(Real x, Real y) { return taint(__fdividef(x, y), y); }
INLINE Real opSqrt(Real x) { return sqrtf(x); }
INLINE Real opExp(Real x) { return taint(__expf(x), x); }

#if FOR_MODELS
// Returns sin(x + shift*pi) for a shift of 0 or 1/2, by Taylor's series about the
// nearest zero. Beyond a million, x itself has no digits left to protect.
INLINE Real shiftedSine(Real x, Real shift) {
    const double Pi = 3.14159265358979323846;
    const Real PiHigh = Pi, PiLow = Pi - PiHigh, Rounder = 1.5f * (1 << 23);
    Real rounded = fmaf(x, Real(1 / Pi), shift) + Rounder, turns = rounded - Rounder - shift;
    Real angle = fmaf(-turns, PiLow, fmaf(-turns, PiHigh, x)), square = angle * angle;
    Real series = 1.f / 6227020800;
    series = series * square - 1.f / 39916800;
    series = series * square + 1.f / 362880;
    series = series * square - 1.f / 5040;
    series = series * square + 1.f / 120;
    series = series * square - 1.f / 6;
    Real sine = __int_as_float(__float_as_int(series * square * angle + angle) ^ __float_as_int(rounded) << 31);
    return fabsf(x) < 1e6f ? sine : __sinf(x + shift * PiHigh);
}
INLINE Real opSin(Real x) { return shiftedSine(x, 0); }
INLINE Real opCos(Real x) { return shiftedSine(x, 0.5f); }
OUTLINE Real opTan(Real x) { return opDiv(opSin(x), opCos(x)); }
OUTLINE Real opLog(Real x) { return logf(x); }
INLINE Real opLog10(Real x) { return opLog(x) * 0.4342944819032518f; }
#else
INLINE Real opSin(Real x) { return __sinf(x); }
INLINE Real opCos(Real x) { return __cosf(x); }
INLINE Real opTan(Real x) { return __tanf(x); }
INLINE Real opLog(Real x) { return __logf(x); }
INLINE Real opLog10(Real x) { return __log10f(x); }
#endif

// The card's own power is NaN for every negative base, and for 0^0.
OUTLINE Real opPow(Real x, Real y) {
    Real power = y == 0 ? 1 : __powf(fabsf(x), y);
    if (x < 0 && y != floorf(y)) power = __int_as_float(0x7fc00000);
    if (x < 0 && y != 2 * floorf(0.5f * y)) power = -power;
    return taint(taint(power, x), y);
}
#else
OUTLINE Real opDiv(Real x, Real y) { return taint(x / y, y); }
OUTLINE Real opSqrt(Real x) { return sqrt(x); }
OUTLINE Real opSin(Real x) { return sin(x); }
OUTLINE Real opCos(Real x) { return cos(x); }
OUTLINE Real opTan(Real x) { return tan(x); }
OUTLINE Real opExp(Real x) { return taint(exp(x), x); }
OUTLINE Real opLog(Real x) { return log(x); }
OUTLINE Real opLog10(Real x) { return log10(x); }
OUTLINE Real opPow(Real x, Real y) { return taint(taint(pow(x, y), x), y); }
#endif

INLINE Real opAdd(Real x, Real y) { return x + y; }
INLINE Real opSub(Real x, Real y) { return x - y; }
INLINE Real opMul(Real x, Real y) { return x * y; }
INLINE Real opMin(Real x, Real y) { return taint(taint(fmin(x, y), x), y); }
INLINE Real opMax(Real x, Real y) { return taint(taint(fmax(x, y), x), y); }
INLINE Real opNeg(Real x) { return -x; }
INLINE Real opAbs(Real x) { return fabs(x); }
INLINE Real opFloor(Real x) { return floor(x); }
INLINE Real opUnitStep(Real x) { return taint(x >= 0, x); }
OUTLINE Real opAsin(Real x) { return asin(x); }
OUTLINE Real opAcos(Real x) { return acos(x); }
OUTLINE Real opAtan(Real x) { return taint(atan(x), x); }
OUTLINE Real opSinh(Real x) { return sinh(x); }
OUTLINE Real opCosh(Real x) { return cosh(x); }
OUTLINE Real opTanh(Real x) { return taint(tanh(x), x); }
OUTLINE Real opErf(Real x) { return taint(erf(x), x); }
