// Operators on bounded reals, of which the first may be integers: the twin of reals.go and
// real_crossover.go in ga/internal/host. The draws are the same, and the rounding is not.
#pragma once
#include "family.cuh"

constexpr double Pi = 3.14159265358979323846;

// These take values that are known to be finite, so they need none of the operators' checks.
#if FAST_MATH
INLINE Real power(Real base, Real exponent) { return __powf(base, exponent); }
INLINE Real sinePi(Real x) { return __sinf(Real(Pi) * x); }
#else
OUTLINE Real power(Real base, Real exponent) { return exp(exponent * log(base)); }
OUTLINE Real sinePi(Real x) { return sinpi(x); }
#endif

// This product is never fused with a sum, so that the host gets the same value.
INLINE float product(float a, float b) { return __fmul_rn(a, b); }
INLINE double product(double a, double b) { return __dmul_rn(a, b); }

INLINE Real clamp(Real x, Real low, Real high) { return fmin(fmax(x, low), high); }

struct RealOperators {
    static const int PacketGenes = Alignment / sizeof(Real);
    struct __align__(16) Packet {
        Real genes[PacketGenes];
    };

    static INLINE Real low(int i) { return __ldg((const Real*)job.low + i); }
    static INLINE Real high(int i) { return __ldg((const Real*)job.high + i); }
    static INLINE Real* steps(char* genome) { return (Real*)(genome + job.plan.geneBytes); }
    static INLINE Real whole(int i, Real x) { return i < job.plan.integers ? rint(x) : x; }

    // Box and Muller's transform. The card's fast logarithm can be above zero just below 1.
    static INLINE Real radius(Real draw) { return opSqrt(fabs(2 * opLog(draw))); }
    static INLINE Real sine(Real draw) { return sinePi(2 * draw - 1); }
    static INLINE Real cosine(Real draw) { return sinePi(Real(1.5) - 2 * draw); }
    static INLINE Real normal(RNG rng) { return radius(fraction(rng.at(0))) * cosine(fraction(rng.at(1))); }

    static INLINE void initialise(char* genome, Team team, RNG rng) {
        team.each(job.plan.length, [&](int i) {
            double least = low(i), range = high(i) - least, share = fraction(rng.at(i));
            ((Real*)genome)[i] = fmin(least + (i < job.plan.integers ? floor(share * (range + 1)) : share * range),
                double(high(i)));
            if (job.plan.mutation == SelfAdaptive) steps(genome)[i] = job.plan.sigma * range;
        });
    }

    // Returns how far each of two genes moves to the other, once they have perhaps changed places.
    template <int Crossover> static INLINE Real crossGenes(Real& a, Real& b, uint32 draw) {
        const uint32 First = 1u << 31, Second = 1u << 30;
        if (Crossover == Blend) return fraction(draw) * Real(1 + 2 * BlendAlpha) - Real(BlendAlpha);
        if (Crossover == Arithmetic) return fraction(draw);
        if (draw >= (Crossover == SBX ? First | Second : First)) {
            Real first = a;
            a = b, b = first;
        }
        if (Crossover == Uniform) return 0;
        Real rest = Real(int((draw | 1 << 8) << 2 ^ First) >> 10) * Real(1.0 / (1 << 21));
        Real spread = power(fabs(rest), copysign(Real(job.plan.crossoverPower), rest));
        return draw & First ? (1 - spread) / 2 : 0;
    }

    template <int Crossover> static INLINE void crossBy(const Family& family, Team team, RNG rng) {
        family.mixPackets<Packet>(team, 0, job.plan.geneBytes / Alignment, [&](int i, Packet& a, Packet& b) {
            Packet lows = ((const Packet*)job.low)[i], highs = ((const Packet*)job.high)[i];
#pragma unroll
            for (int k = 0; k < PacketGenes; k++) {
                Real &x = a.genes[k], &y = b.genes[k];
                Real share = crossGenes<Crossover>(x, y, rng.at(Crossover == Arithmetic ? 0 : i * PacketGenes + k));
                if (Crossover == Uniform) continue;
                Real move = (y - x) * share;
                x = clamp(x + move, lows.genes[k], highs.genes[k]), y = clamp(y - move, lows.genes[k], highs.genes[k]);
            }
            if (i * PacketGenes >= job.plan.integers) return;
#pragma unroll
            for (int k = 0; k < PacketGenes; k++) {
                a.genes[k] = whole(i * PacketGenes + k, a.genes[k]), b.genes[k] = whole(i * PacketGenes + k, b.genes[k]);
            }
        });
    }

    static INLINE void cross(const Family& family, Team team, RNG rng) {
        switch (job.plan.crossover) {
        case SBX: crossBy<SBX>(family, team, rng); break;
        case Blend: crossBy<Blend>(family, team, rng); break;
        case Arithmetic: crossBy<Arithmetic>(family, team, rng); break;
        default: crossBy<Uniform>(family, team, rng);
        }
        // Any step sizes are averaged.
        family.mixPackets<Packet>(team, job.plan.geneBytes / Alignment, job.plan.stride / Alignment,
            [](int, Packet& a, Packet& b) {
#pragma unroll
            for (int k = 0; k < PacketGenes; k++) a.genes[k] = b.genes[k] = (a.genes[k] + b.genes[k]) / 2;
        });
    }

    // Returns a mutation as a share of the gene's range.
    static INLINE Real drawChange(RNG rng) {
        if (job.plan.mutation == Gaussian) return job.plan.sigma * normal(rng);
        Real draw = 2 * rng.uniform() - 1;
        return copysign(1 - power(fabs(draw), job.plan.mutationPower), draw);
    }

    static INLINE void mutate(char* genome, Team team, RNG rng) {
        if (job.plan.mutation == SelfAdaptive) return adapt(genome, team, rng);
        eachMutation(team, rng, [&](int i, RNG own) {
            Real &gene = ((Real*)genome)[i], change = drawChange(own) * (high(i) - low(i));
            if (i < job.plan.integers) change = copysign(fmax(rint(fabs(change)), Real(1)), change);
            gene = clamp(gene + change, low(i), high(i));
        });
    }

    // Each step size changes by a log-normal factor, and then moves its gene.
    static INLINE void adapt(char* genome, Team team, RNG rng) {
        Real common = job.plan.commonRate * normal(rng);
        rng = rng.skip(2);
        team.each(job.plan.length, [&](int i) {
            Real gene = ((Real*)genome)[i], step = steps(genome)[i];
            Real length = radius(fraction(rng.at(i))), angle = fraction(rng.at(job.plan.length + i));
            Real least = i < job.plan.integers ? LeastIntegerStep : LeastStep;
            step = clamp(step * opExp(job.plan.ownRate * length * cosine(angle) + common), least, high(i) - low(i));
            steps(genome)[i] = step;
            ((Real*)genome)[i] = whole(i, clamp(gene + step * length * sine(angle), low(i), high(i)));
        });
    }

    static INLINE void improve(char*, int*, RNG) {}
};
