// 2-opt and Or-opt on one tour, by one thread. Map.Improve in ga/internal/tour is
// the twin, and makes the same moves in the same order.
#pragma once

struct TourMap {
    int cities, near;
    const int *distances, *neighbours; // cities by cities, and cities by near
};

struct TourSearch {
    static const int MaxSegment = 3;  // the most cities that Or-opt moves
    static const int Awake = 1;       // the low bit of a city's state; its position is in the others
    static const int DetourOdds = 4;  // one step in this many of a rebuilt tour passes over the nearest city
    static const int MaxLooks = 1000; // how many cities a step weighs when it has no neighbour left

    // A run of cities from first to last, and those on either side of it.
    struct Segment {
        int before, first, last, after;
        int length, direction;
        long long saving; // from taking it out
    };

    TourMap map;
    int *tour, *state;

    // Tells whether an edge from a city goes far beyond its neighbours, as one between clusters does.
    __device__ bool isLong(int city, long long length) const {
        return length > 2 * distance(city, neighbour(city, map.near - 1));
    }

    // Tells whether most edges are long. Moves would take quadratic time to mend that.
    __device__ bool isScrambled() const {
        int count = 0;
        for (int city = 0; city < map.cities; city++) count += isLong(city, distance(city, next(city, 1)));
        return 2 * count > map.cities;
    }

    // Goes from each city to a near one that is not yet visited. The old order
    // stands in for random draws, so that different tours stay different.
    __device__ void rebuild() {
        for (int i = 1; i < map.cities; i++) swap(i, nearUnvisited(i));
    }

    // Returns the position, i or later, of a city near to the one before i.
    __device__ int nearUnvisited(int i) const {
        int from = tour[i - 1], chosen = -1;
        bool detours = tour[i] % DetourOdds == 0;
        for (int k = 0; k < map.near; k++) {
            if (int at = position(neighbour(from, k)); at >= i) {
                if (!detours || chosen >= 0) return at;
                chosen = at;
            }
        }
        if (chosen >= 0) return chosen;
        chosen = i;
        long long least = distance(from, tour[i]);
        for (int at = i + 1; at < i + MaxLooks && at < map.cities; at++) {
            if (long long d = distance(from, tour[at]); d < least) chosen = at, least = d;
        }
        return chosen;
    }

    // Makes moves until no city is awake. The flags are the usual don't-look bits, inverted.
    __device__ void descend() {
        for (bool moved = true; moved;) {
            moved = false;
            for (int city = 0; city < map.cities; city++) {
                if (!(state[city] & Awake)) continue;
                while (replaceEdge(city, 1) || replaceEdge(city, -1) || moveSegment(city, 1) || moveSegment(city, -1)) {
                    moved = true;
                }
                state[city] &= ~Awake;
            }
        }
    }

    // Offers attempt the neighbours that are nearer to a than limit, and by how much, until it takes one.
    template <class Attempt> __device__ bool anyNearer(int a, long long limit, Attempt attempt) {
#pragma unroll 1
        for (int k = 0; k < map.near; k++) {
            int c = neighbour(a, k);
            long long gain = limit - distance(a, c);
            if (gain <= 0) break;
            if (attempt(c, gain)) return true;
        }
        return false;
    }

    // Tries to replace the edge that leaves a in a direction, 1 or -1, with a shorter one.
    __device__ bool replaceEdge(int a, int direction) {
        int b = next(a, direction);
        long long length = distance(a, b);
        auto joinTo = [&](int c, long long gain) {
            int d = next(c, direction);
            if (gain + distance(c, d) <= distance(b, d)) return false;
            exchange(a, b, c, d);
            return true;
        };
        if (anyNearer(a, length, joinTo)) return true;
        if (isLong(a, length)) {
#pragma unroll 1
            for (int c = 0; c < map.cities; c++) {
                if (long long gain = length - distance(a, c); gain > 0 && c != a && joinTo(c, gain)) return true;
            }
        }
        return false;
    }

    // Adds a city to a segment, unless it is as long as can be moved.
    __device__ bool grow(Segment& g) const {
        if (g.length == MaxSegment || g.length == map.cities - 3) return false;
        g.length++, g.last = g.after, g.after = next(g.after, g.direction);
        g.saving = distance(g.first, g.before) + distance(g.last, g.after) - distance(g.before, g.after);
        return true;
    }

    // Tries to find a better place for a segment that runs from first.
    __device__ bool moveSegment(int first, int direction) {
        Segment g = {next(first, -direction), first, first, first, 0, direction, 0};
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
            swap(i, j);
            i = wrap(i + 1), j = wrap(j - 1);
        }
    }

    __device__ void swap(int i, int j) {
        int a = tour[i], b = tour[j];
        tour[i] = b, tour[j] = a;
        state[a] = j << 1 | (state[a] & Awake), state[b] = i << 1 | (state[b] & Awake);
    }

    __device__ int neighbour(int city, int k) const { return map.neighbours[city * map.near + k]; }
    __device__ long long distance(int a, int b) const { return map.distances[a * map.cities + b]; }
    __device__ int position(int city) const { return state[city] >> 1; }
    __device__ int next(int city, int direction) const { return tour[wrap(position(city) + direction)]; }

    // Brings a position that is less than one lap out back into the tour.
    __device__ int wrap(int at) const { return at < 0 ? at + map.cities : at >= map.cities ? at - map.cities : at; }
};

// Shortens a tour. scratch has room for every city, and may hold anything.
static __device__ void improveTour(const TourMap& map, int* tour, int* scratch) {
    if (map.cities < 4) return;
    for (int position = 0; position < map.cities; position++) scratch[tour[position]] = position << 1 | TourSearch::Awake;
    TourSearch search = {map, tour, scratch};
    if (search.isScrambled()) search.rebuild();
    search.descend();
}
