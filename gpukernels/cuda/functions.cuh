// The test functions of real variables: the twin of functions.go and weierstrass.go in ga/problems.
// job.numbers begins with the counts of variables and of Weierstrass's iterations. The tables are the
// shifts, the weights and Weierstrass's amplitudes.
#pragma once
#include "reals.cuh"

INLINE Real square(Real x) { return x * x; }

// The fractional part of an angle over pi, in 128 bits. Shifting it doubles the angle
// without losing the digits that float32 would.
struct Phase {
    uint64 high, low;

    static INLINE Phase fixedPoint(double x) {
        const double Scale = 18446744073709551616.0;
        double scaled = (x - floor(x)) * Scale;
        return {uint64(scaled), uint64((scaled - floor(scaled)) * Scale)};
    }

    static INLINE Phase of(double x) {
        const double InverseHigh = 0.3183098861837907, InverseLow = -1.9678676675182486e-17;
        double leading = __dmul_rn(x, InverseHigh), trailing = fma(x, InverseHigh, -leading) + __dmul_rn(x, InverseLow);
        Phase p = fixedPoint(leading), q = fixedPoint(fabs(trailing));
        if (trailing < 0) q = {~q.high, ~q.low};
        return {p.high + q.high + (p.low + q.low < q.low), p.low + q.low};
    }
};

// It takes a double, since rounding away the last bit of a shifted gene would change every fine wave.
INLINE Real weierstrass(double x) {
    Phase turn = Phase::of(fabs(x));
    Real total = 0;
    for (int j = 0; j < int(job.numbers[1]); j++) {
        turn = {turn.high << 1 | turn.low >> 63, turn.low << 1}, x *= 2;
        // A double's sine is right for any angle.
        Real wave = sizeof(Real) == 8 ? opSin(Real(x)) : sinePi(Real(int(turn.high >> 32)) * Real(1 / 4294967296.0));
        total += table<Real>(2, j) * fabs(wave);
    }
    return total;
}

// Scores the variables that gene(i) reads.
template <class Gene> INLINE Real landscape(Team team, Gene gene) {
    int n = job.numbers[0];
    auto x = [&](int i) { return gene(i) - table<Real>(0, i); };
    auto weight = [](int i) { return table<Real>(1, i); };
    switch (job.function) {
    case Linear: return team.sum(n, x);
    case Ellipsoid: return team.sum(n, [&](int i) { return weight(i) * square(x(i)); });
    case Rosenbrock:
    case RosenbrockPairs:
        return team.sum<2>(n - 1, [&](int i) { return weight(i) * (100 * square(x(i + 1) - square(x(i))) + square(1 - x(i))); });
    case Rastrigin:
        return team.sum(n, [&](int i) {
            Real at = x(i);
            return square(at) + 20 * square(sinePi(at));
        });
    case Schwefel:
        return team.sum<1>(n, [&](int i) {
            // The card's fast sine would be out by 1e-3 here.
            Real at = clamp(x(i), -500, 500);
            return Real(418.9828872724338) - at * sinpi(opSqrt(fabs(at)) * Real(1 / Pi));
        });
    case Weierstrass: return team.sum<1>(n, [&](int i) { return weierstrass(double(gene(i)) - table<Real>(0, i)); });
    }

    Real squares = team.sum(n, [&](int i) { return square(x(i)); });
    if (job.function == Griewank) {
        // Each term is 1 less a cosine, and their join is 1 less the product.
        auto term = [&](int i) { return 2 * square(sinePi(weight(i) * x(i) * Real(1 / Pi))); };
        return squares / 4000 + team.fold<2>(n, Real(0), term, [](Real a, Real b) { return a + b - a * b; });
    }
    if (job.function == Ackley) {
        Real ripple = team.sum<2>(n, [&](int i) { return square(sinePi(x(i))); });
        return -20 * expm1(Real(-0.2) * opSqrt(squares / n)) - Real(2.718281828459045) * expm1(-2 * ripple / n);
    }
    return squares;
}
