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
        long long saving; // from taking it out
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
                while (replaceEdge(city, 1) || replaceEdge(city, -1) || moveSegment(city, 1) || moveSegment(city, -1)) moved = true;
                state[city] &= ~Awake;
            }
        }
        return improved;
    }

    // Offers attempt the cities that are nearer to a than limit, and by how much,
    // until it takes one. Every move that helps can start with such a gain.
    template <class Attempt> __device__ bool anyNearer(int a, long long limit, Attempt attempt) {
        // Past the neighbours come all the cities: a limit can outreach them, as an edge between clusters does.
        int end = thorough ? map.cities : 0;
#pragma unroll 1
        for (int k = -map.near; k < end; k++) {
            int c = k < 0 ? map.neighbours[(a + 1) * map.near + k] : k;
            long long gain = limit - distance(a, c);
            if (gain <= 0 && k < 0) return false;
            if (gain > 0 && c != a && attempt(c, gain)) return true;
        }
        return false;
    }

    // Tries to replace the edge that leaves a in a direction, 1 or -1, with a shorter one.
    __device__ bool replaceEdge(int a, int direction) {
        int b = next(a, direction);
        return anyNearer(a, distance(a, b), [&](int c, long long gain) {
            if (int d = next(c, direction); gain + distance(c, d) > distance(b, d)) {
                exchange(a, b, c, d);
                return true;
            }
            return thorough && (fillEdge(a, b, c, 1, gain) || fillEdge(a, b, c, -1, gain));
        });
    }

    __device__ Segment emptySegment(int first, int direction) const {
        return {next(first, -direction), first, first, first, 0, direction, 0};
    }

    // Adds a city to a segment, unless it is as long as can be moved.
    __device__ bool grow(Segment& g) const {
        if (g.length == MaxSegment || g.length == map.cities - 3) return false;
        g.length++, g.last = g.after, g.after = next(g.after, g.direction);
        g.saving = distance(g.first, g.before) + distance(g.last, g.after) - distance(g.before, g.after);
        return true;
    }

    // Tries to put between a and b a segment that runs from first, given the gain of a-first over a-b.
    __device__ bool fillEdge(int a, int b, int first, int direction, long long gain) {
        for (Segment g = emptySegment(first, direction); grow(g) && g.last != a && g.last != b;) {
            if (gain + g.saving > distance(b, g.last)) {
                insert(g, a, b);
                return true;
            }
        }
        return false;
    }

    // Tries to find a better place for a segment that runs from first.
    __device__ bool moveSegment(int first, int direction) {
        Segment g = emptySegment(first, direction);
        auto placeBeside = [&](int c, long long gain) {
            for (int side = 1; side >= -1 && !holds(g, c); side -= 2) {
                if (int d = next(c, side); !holds(g, d) && gain + distance(c, d) > distance(g.last, d)) {
                    insert(g, c, d);
                    return true;
                }
            }
            return false;
        };
        while (grow(g)) {
            if (anyNearer(first, g.saving, placeBeside)) return true;
        }
        return false;
    }

    __device__ bool holds(const Segment& g, int city) const {
        return wrap((position(city) - position(g.first)) * g.direction) < g.length;
    }

    // Moves a segment into the edge c-d, with its first city beside c.
    __device__ void insert(const Segment& g, int c, int d) {
        bool keepsDirection = next(c, g.direction) == d;
        int from = keepsDirection ? c : d, to = keepsDirection ? d : c;
        exchange(g.before, g.first, from, to);
        exchange(g.before, from, g.after, g.last);
        if (keepsDirection) exchange(from, g.last, g.first, to);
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
