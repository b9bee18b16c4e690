// The problems on bits: the twin of bits.go and knapsack.go in ga/problems.
// job.numbers begins with the size of a trap's blocks, or a knapsack's capacity.
#include "bits.cuh"

// The first table has three numbers for each item, and the second how many units of value make 1.
struct Packing {
    static INLINE int64 value(int item) { return table<int64>(0, 3 * item); }
    static INLINE int64 weight(int item) { return table<int64>(0, 3 * item + 1); }
    static INLINE int64 lightestFrom(int item) { return table<int64>(0, 3 * item + 2); }
    static INLINE int wordCount() { return (job.plan.length + 31) / 32; }

    struct Totals {
        int64 value, weight;
    };

    static INLINE Totals totals(const uint32* words, Team team) {
        auto ofWord = [&](int w) {
            Totals t = {0, 0};
            for (uint32 word = words[w]; word; word &= word - 1) {
                int item = 32 * w + __ffs(word) - 1;
                t.value += value(item), t.weight += weight(item);
            }
            return t;
        };
        return team.fold<1>(wordCount(), Totals{0, 0}, ofWord, [](Totals a, Totals b) {
            return Totals{a.value + b.value, a.weight + b.weight};
        });
    }

    static INLINE uint32 overlooked(RNG& rng) {
        uint32 bits = rng.next() >> 1;
        return bits >> rng.below(32);
    }

    static INLINE void repair(uint32* words, RNG rng) {
        int64 room = job.numbers[0] - totals(words, Team{1}).weight;
        auto takeOut = [&](int item) { words[item / 32] &= ~(1u << item % 32), room += weight(item); };

        uint32 spared = overlooked(rng);
        int extra = rng.below(MostExtraItems + 1);
        for (int w = wordCount() - 1; w >= 0 && (room < 0 || extra > 0); w--) {
            for (uint32 word = words[w]; word && (room < 0 || extra > 0); spared >>= 1) {
                int bit = 31 - __clz(word);
                word &= ~(1u << bit);
                if (spared & 1) continue;
                extra -= room >= 0;
                takeOut(32 * w + bit);
            }
        }
        for (int item = job.plan.length - 1; room < 0; item--) {
            if (words[item / 32] >> item % 32 & 1) takeOut(item);
        }

        uint32 skipped = overlooked(rng);
        for (int w = 0; w < wordCount(); w++) {
            for (uint32 free = ~words[w]; free; free &= free - 1) {
                int item = 32 * w + __ffs(free) - 1;
                if (item >= job.plan.length || lightestFrom(item) > room) return;
                if (weight(item) > room) continue;
                if (!(skipped & 1)) words[w] |= 1u << item % 32, room -= weight(item);
                skipped >>= 1;
            }
        }
    }
};

struct Problem : BitOperators {
    static INLINE void improve(char* genome, int*, RNG rng) { Packing::repair((uint32*)genome, rng); }

    static INLINE Score score(const char* genome, Team team) {
        if (job.function == Knapsack) {
            Packing::Totals packed = Packing::totals((const uint32*)genome, team);
            return {-double(packed.value) / table<double>(1, 0), fmax(double(packed.weight - job.numbers[0]), 0.0)};
        }
        if (int size = job.numbers[0]; job.function == Trap) {
            int total = team.sum(job.plan.length / size, [&](int block) {
                int ones = __popc(field(genome, block * size, size));
                return ones == size ? size : size - 1 - ones;
            });
            return {-double(total), 0};
        }
        int ones = team.sum(job.plan.geneBytes / Alignment, [&](int i) {
            uint4 packet = ((const uint4*)genome)[i];
            return __popc(packet.x) + __popc(packet.y) + __popc(packet.z) + __popc(packet.w);
        });
        return {-double(ones), 0};
    }
};

#include "evolve.cuh"
