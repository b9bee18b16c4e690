// Linearises a system on a tile of its path, with a lane for each step.
// gp/internal/shooting/linear.go is the twin of this file.
#pragma once

#include "cholesky.cuh"
#include "interpreter.cuh"

#include "adjoints.cuh" // generated from the table of operators
#include "shooting.cuh" // generated from the Go that this kernel mirrors

const int D = STATES;
const int N = 2; // the start and the middle of a step; its end is the next lane's start

#define EACH_STATE(k) _Pragma("unroll") for (int k = 0; k < D; k++)

// An entry's slot holds a derivative at both points, then an entry of the transition or
// the forcing, and at last an innovation.
union Slot {
    Rows<N>::Packet points;
    double wide;
};

INLINE Rows<N> pointsOf(const Slot& slot) {
    Rows<N> x;
    x.load(slot.points.at);
    return x;
}

// A dynamics.Reference. Each of its columns has stride nodes, which are 0 after the last.
struct Reference {
    const Scoring* scoring;
    const double* noise; // columns of variances, of residuals and of disturbances, for each state
    const Slot* path;    // the step and whether there is one; Reference.Slopes for each state; the variables
    int nodes, stride, variables;
};

// A shot's share of shared memory. layout.Shot gives the order of the columns.
struct Tile {
    const Operation* code;
    Slot *constants, *columns;
    int operations;
    int width; // of the forcing: the numbers, and 1

    INLINE int entries() const { return D * (D + width); }
    INLINE Slot* column(int index) const { return columns + index * ColumnSlots; }
    INLINE Slot* entry(int k, int j) const { return column(k * (D + width) + j); }

    INLINE Rows<N> read(int operand) const {
        return pointsOf(operand >= ConstantOperand ? constants[operand - ConstantOperand] : column(operand)[laneIndex()]);
    }

    INLINE void write(int index, const Rows<N>& x) const { x.store(column(index)[laneIndex()].points.at); }

    INLINE void send(int to, Rows<N> adjoint) const {
        if (to < entries()) {
            Rows<N> sum = pointsOf(column(to)[laneIndex()]);
            EACH_ROW adjoint.at[r] += sum.at[r];
        }
        write(to, adjoint);
    }

    INLINE void forward(const Operation& o) const {
        Rows<N> x = read(o.a);
        if (o.b != NoOperand) applyBinary(o.op, x, read(o.b));
        else applyUnary(o.op, o.power, x);
        write(o.value, x);
    }

    INLINE void reverse(const Operation& o) const {
        bool wantsA = o.toA != NoOperand, wantsB = o.toB != NoOperand;
        if (!wantsA && !wantsB) return;
        Rows<N> dx = read(o.adjoint), dy = dx;
        if (o.op != Add && o.op != Copy) {
            Rows<N> x = read(o.a), y = o.b != NoOperand ? read(o.b) : x, v = read(o.value);
#define APPLY(d, Name) EACH_ROW d.at[r] = d##Name(x.at[r], y.at[r], v.at[r], d.at[r])
#define UNARY(Name) case Name: APPLY(dx, Name); break;
#define BINARY(Name)                 \
    case Name:                       \
        if (wantsA) APPLY(dx, Name); \
        if (wantsB) APPLY(dy, Name); \
        break;
            if (o.op == Mul) { // the commonest
                APPLY(dx, Mul);
                APPLY(dy, Mul);
            } else switch (o.op) {
                EACH_UNARY_OPERATOR(UNARY)
                EACH_BINARY_OPERATOR(BINARY)
            case PowInt:
                applyPowInt(x, o.power - 1);
                EACH_ROW dx.at[r] *= x.at[r] * o.power;
            }
#undef APPLY
#undef UNARY
#undef BINARY
        }
        if (wantsA) send(o.toA, dx);
        if (wantsB) send(o.toB, dy);
    }

    // Fills the entries with the rates and their derivatives, by a forward and a reverse sweep of each rate.
    INLINE void differentiate() const {
        Rows<N> zero;
        zero.fill(0);
        for (int i = 0; i < entries(); i++) write(i, zero);
#pragma unroll 1
        for (int first = 0, last = 0; last < operations; last++) {
            Operation o = code[last];
            forward(o);
            if (o.op != Copy) continue;
#pragma unroll 1
            for (int i = last; i >= first; i--) reverse(Operation(code[i]));
            first = last + 1;
        }
    }
};

// An entry at the three points of a lane's step.
struct Points {
    Real start, middle, end;

    INLINE Points(const Slot* column) {
        Rows<N> own = pointsOf(column[laneIndex()]);
        start = own.at[0], middle = own.at[1], end = __shfl_down_sync(AllLanes, start, 1);
    }
};

struct Matrix {
    Real at[D][D];

    // Adds the matrix times x to sum.
    INLINE void addProduct(Real (&sum)[D], const Real (&x)[D]) const { EACH_STATE(i) EACH_STATE(k) sum[i] += at[i][k] * x[k]; }

    // Gauss-Jordan elimination in place. The matrices of a step need no pivoting.
    INLINE void invert() {
        EACH_STATE(k) {
            Real reciprocal = opDiv(1, at[k][k]);
            at[k][k] = 1;
            EACH_STATE(j) at[k][j] *= reciprocal;
            EACH_STATE(i) {
                if (i == k) continue;
                Real factor = at[i][k];
                at[i][k] = 0;
                EACH_STATE(j) at[i][j] -= factor * at[k][j];
            }
        }
    }
};

// Leaves in the entries the transition and the forcing of one step of the Hermite-Simpson method, for each node from
// first on. Returns a bit for each node that has a step after it.
INLINE unsigned linearise(const Tile& tile, const Reference& reference, int first) {
    const Slot* path = reference.path + first + laneIndex();
    Rows<N> step = pointsOf(path[0]);
    for (int j = 0; j < reference.variables; j++) tile.write(tile.entries() + j, pointsOf(path[(1 + D + j) * reference.stride]));
    tile.differentiate();

    Real h = step.at[0], sixth = h * Real(1.0 / 6), third = sixth + sixth, twelfth = h * (h * Real(1.0 / 12));
    Matrix middle, inverse;
    EACH_STATE(i) EACH_STATE(j) middle.at[i][j] = twelfth * pointsOf(tile.entry(i, j)[laneIndex()]).at[1];
    EACH_STATE(j) {
        Real side[D], ends[D];
        EACH_STATE(i) {
            Points slope(tile.entry(i, j));
            side[i] = Real(i == j) - sixth * slope.end - third * slope.middle, ends[i] = slope.end;
        }
        middle.addProduct(side, ends);
        EACH_STATE(i) inverse.at[i][j] = side[i];
    }
    inverse.invert();

#pragma unroll 1
    for (int j = 0; j < D + tile.width; j++) {
        Real side[D], falls[D], solved[D] = {};
        EACH_STATE(i) {
            Points slope(tile.entry(i, j));
            if (j < D) {
                side[i] = Real(i == j) + sixth * slope.start + third * slope.middle, falls[i] = slope.start;
                continue;
            }
            Real sum = slope.start + slope.end + 4 * slope.middle;
            falls[i] = slope.start - slope.end;
            if (j == D + tile.width - 1) {
                Rows<N> own = pointsOf(path[(1 + i) * reference.stride]);
                sum -= own.at[0], falls[i] += own.at[1];
            }
            side[i] = sixth * sum;
        }
        middle.addProduct(side, falls);
        inverse.addProduct(solved, side);
        EACH_STATE(i) tile.entry(i, j)[laneIndex()].wide = solved[i];
    }
    return __ballot_sync(AllLanes, step.at[1] != 0);
}
