// The travelling salesman. job.numbers begins with how many neighbours each city lists,
// and the tables are the distances and those lists.
#include "permutations.cuh"
#include "tour.cuh"

struct Problem : PermutationOperators {
    static INLINE void improve(char* genome, int* scratch, RNG) {
        improveTour({job.plan.length, int(job.numbers[0]), (const int*)job.tables[0], (const int*)job.tables[1]},
            (int*)genome, scratch);
    }

    static INLINE Score score(const char* genome, Team team) {
        const int *tour = (const int*)genome, cities = job.plan.length;
        return {double(team.sum(cities, [&](int i) {
            return int64(table<int>(0, tour[i] * cities + tour[i + 1 < cities ? i + 1 : 0]));
        })), 0};
    }
};

#include "evolve.cuh"
