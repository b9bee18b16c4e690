// Operators on packed bits: the twin of ga/internal/host/bits.go.
#pragma once
#include "family.cuh"

struct BitOperators {
    struct __align__(16) Packet {
        uint32 words[4];
    };

    // Returns the bits of a word that come before a cut in the genome.
    static INLINE uint32 below(int cut, int word) { return uint32((1ull << min(max(cut - 32 * word, 0), 32)) - 1); }

    // Returns count bits from first on, which may straddle two words.
    static INLINE uint32 field(const char* genome, int first, int count) {
        const uint32* words = (const uint32*)genome;
        return __funnelshift_r(words[first / 32], words[(first + count - 1) / 32], first) & ~0u >> (32 - count);
    }

    static INLINE void initialise(char* genome, Team team, RNG rng) {
        team.each((job.plan.length + 31) / 32, [&](int i) { ((uint32*)genome)[i] = rng.at(i) & below(job.plan.length, i); });
    }

    static INLINE void cross(const Family& family, Team team, RNG rng) {
        int length = job.plan.length, start = 1 + rng.skip(0).below(length - 1), end = length;
        if (job.plan.crossover == TwoPoint) {
            int second = 1 + rng.skip(1).below(length - 1);
            end = max(start, second), start = min(start, second);
        }
        family.mixPackets<Packet>(team, 0, job.plan.stride / Alignment, [&](int i, Packet& a, Packet& b) {
#pragma unroll
            for (int k = 0; k < 4; k++) {
                int word = 4 * i + k;
                uint32 exchanged = job.plan.crossover == Uniform ? rng.at(word) : below(end, word) & ~below(start, word);
                uint32 difference = (a.words[k] ^ b.words[k]) & exchanged;
                a.words[k] ^= difference, b.words[k] ^= difference;
            }
        });
    }

    static INLINE void mutate(char* genome, Team team, RNG rng) {
        auto flip = [&](int bit, RNG) { ((uint32*)genome)[bit / 32] ^= 1u << bit % 32; };
        if (job.plan.mutation != OneBit) eachMutation(team, rng, flip);
        else if (team.lane() == 0) flip(rng.skip(0).below(job.plan.length), rng);
    }

    static INLINE void improve(char*, int*, RNG) {}
};
