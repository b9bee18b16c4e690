// 2-opt and Or-opt on one tour, by one thread. Map.Improve in ga/internal/tour is
// the twin, and makes the same moves in the same order.
#pragma once

struct TourMap {
    int cities, near;
    const int *distances, *neighbours; // cities by cities, and cities by near
};

struct TourSearch {
    static const int MaxSegment = 3; // the most cities that Or-opt moves
    static const int Awake = 1;      // the low bit of a city's state; its position is in the others

    // A run of cities from first to last, and those on either side of it.
    struct Segment {
        int before, first, last, after;
        int length, direction;
    };

    TourMap map;
    int *tour, *state;
    bool thorough; // whether to try the moves that seldom pay

    // Wakes every city, makes moves until all sleep, and tells whether it made any.
    __device__ bool descend() {
        for (int city = 0; city < map.cities; city++) state[city] |= Awake;
        bool improved = false;
        for (bool moved = true; moved; improved |= moved) {
            moved = false;
            for (int city = 0; city < map.cities; city++) {
                if (!(state[city] & Awake)) continue;
                while (twoOpt(city, 1) || twoOpt(city, -1) || orOpt(city, 1) || orOpt(city, -1)) moved = true;
                state[city] &= ~Awake;
            }
        }
        return improved;
    }

    // Tries to replace the edge that leaves a in a direction, 1 or -1, with a shorter one.
    __device__ bool twoOpt(int a, int direction) {
        int b = next(a, direction);
        long long removed = distance(a, b);
        for (int k = 0; k < map.near; k++) {
            int c = neighbour(a, k);
            long long gain = removed - distance(a, c);
            if (gain <= 0) return false;
            if (tryExchange(a, b, c, direction, gain)) return true;
        }
        if (!thorough) return false;
        // The edge outreaches a's neighbours, as those between clusters do.
        for (int c = 0; c < map.cities; c++) {
            long long gain = removed - distance(a, c);
            if (gain > 0 && c != a && tryExchange(a, b, c, direction, gain)) return true;
        }
        return false;
    }

    // Completes, if that pays, a move that has gained by replacing a-b with a-c.
    __device__ bool tryExchange(int a, int b, int c, int direction, long long gain) {
        int d = next(c, direction);
        if (gain + distance(c, d) - distance(b, d) <= 0) return false;
        exchange(a, b, c, d);
        return true;
    }

    // Tries to move each segment that runs from first in a direction.
    __device__ bool orOpt(int first, int direction) {
        Segment g = {next(first, -direction), first, first, first, 1, direction};
        for (; g.length <= MaxSegment && g.length <= map.cities - 3; g.length++) {
            g.last = g.after, g.after = next(g.after, direction);
            if ((g.length > 1 || direction > 0) && tryInsertions(g)) return true;
        }
        return false;
    }

    // Tries to move a segment so that its first city is beside a neighbour.
    __device__ bool tryInsertions(const Segment& g) {
        long long saved = distance(g.before, g.first) + distance(g.last, g.after) - distance(g.before, g.after);
        for (int k = 0; k < map.near; k++) {
            int c = neighbour(g.first, k);
            long long gain = saved - distance(g.first, c);
            if (gain <= 0 && !thorough) return false;
            if (holds(g, c)) continue;
            if (int d = next(c, g.direction); c != g.before && gain + distance(c, d) > distance(g.last, d)) {
                insertReversed(g, c, d);
                exchange(c, g.last, g.first, d);
                return true;
            }
            if (int d = next(c, -g.direction); c != g.after && gain + distance(c, d) > distance(g.last, d)) {
                insertReversed(g, d, c);
                return true;
            }
        }
        return false;
    }

    __device__ bool holds(const Segment& g, int city) const {
        return wrap((position(city) - position(g.first)) * g.direction) < g.length;
    }

    // Moves a segment, last city first, between c and d, which follows c in its direction.
    __device__ void insertReversed(const Segment& g, int c, int d) {
        exchange(g.before, g.first, c, d);
        exchange(g.before, c, g.after, g.last);
    }

    // Replaces a-b and c-d, which point the same way, with a-c and b-d, and wakes all four.
    __device__ void exchange(int a, int b, int c, int d) {
        bool forward = next(a, 1) == b;
        reverse(position(forward ? b : c), position(forward ? c : b));
        state[a] |= Awake, state[b] |= Awake, state[c] |= Awake, state[d] |= Awake;
    }

    // Turns round the cities from position i up to j, or all the others if they are fewer.
    __device__ void reverse(int i, int j) {
        int count = wrap(j - i) + 1;
        if (2 * count > map.cities) {
            int before = wrap(i - 1);
            i = wrap(j + 1), j = before, count = map.cities - count;
        }
#pragma unroll 1
        for (; count > 1; count -= 2) {
            int a = tour[i], b = tour[j];
            tour[i] = b, tour[j] = a;
            state[a] = j << 1 | (state[a] & Awake), state[b] = i << 1 | (state[b] & Awake);
            i = wrap(i + 1), j = wrap(j - 1);
        }
    }

    __device__ long long distance(int a, int b) const { return map.distances[a * map.cities + b]; }
    __device__ int neighbour(int city, int k) const { return map.neighbours[city * map.near + k]; }
    __device__ int position(int city) const { return state[city] >> 1; }
    __device__ int next(int city, int direction) const { return tour[wrap(position(city) + direction)]; }

    // Brings a position that is less than one lap out back into the tour.
    __device__ int wrap(int at) const { return at < 0 ? at + map.cities : at >= map.cities ? at - map.cities : at; }
};

// Shortens a tour to a local optimum. scratch has room for every city, and may hold anything.
static __device__ void improveTour(const TourMap& map, int* tour, int* scratch) {
    if (map.cities < 4) return;
    for (int position = 0; position < map.cities; position++) scratch[tour[position]] = position << 1;
    TourSearch search = {map, tour, scratch, false};
    // A move can open another at cities that it does not wake, so only an idle descent proves the end.
    while (search.descend() || !search.thorough) search.thorough = true;
}
