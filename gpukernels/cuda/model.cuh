// A model on a chunk of rows: its residual and its Jacobian, by one forward and
// one reverse sweep over each term. A block holds one model, and each of its warps
// one chunk at a time. rpn/tape.go is the twin of this file.
#pragma once

#include "cholesky.cuh"
#include "interpreter.cuh"

#include "adjoints.cuh" // generated from the table of operators

const int N = PacketBytes / sizeof(Real); // rows for each thread
const int ChunkRows = N * WarpSize;
// A spare packet puts the same row of neighbouring columns in different banks.
const int ColumnLen = ChunkRows + N;
typedef Rows<N> Values;

// The arguments that every kernel on models begins with. The first four lie in the
// host's memory, so each is read once.
#define MODEL_PARAMETERS                                                                                  \
    const Program *programs, const Instr *code, double *constants, const Word *offsets, Real *workspace, \
        const Real *data, Word variableCount, Word tileStride, Word rowCount, Word areaColumns
#define MODEL_ARGUMENTS \
    {programs[blockIdx.x], code, constants, workspace + offsets[blockIdx.x], data, int(variableCount), \
        int(tileStride), int(rowCount), int(areaColumns)}

struct Request {
    Program program;
    const Instr* code;
    double* constants;
    Real* workspace; // this model's
    const Real* data;
    int variables, stride;
    int rows;        // a multiple of WarpSize
    int areaColumns; // of shared memory for each warp: its columns, and then its tape if that fits
};

INLINE int warpIndex() { return threadIdx.x / WarpSize; }
INLINE int warpCount() { return blockDim.x / WarpSize; }

// An instruction, with what the sweeps need to know of it.
struct __align__(StepBytes) Step {
    // Each flag for B is twice that for A.
    enum {
        VariableA = 1, VariableB = 2, ConstantA = 4, ConstantB = 8, ResultA = 16, ResultB = 32,
        LiveA = 64, LiveB = 128,    // the argument's adjoint is wanted
        ReadsA = 256, ReadsB = 512, // the reverse sweep needs the argument's value
        ReadsValue = 1024,
        Stored = 2048,
        Pops = 4096, // its adjoint waits on the stack
        Site = 8192,
        Live = LiveA | LiveB | Site,
    };
    unsigned head;  // the opcode, the stack slot and the flags
    int a, b;       // a constant's index, or an offset in the tile or the tape; for PowInt, b is the power
    short home;     // the column of the tape that holds its value; those below 0 are the stack
    short previous; // the next step of the reverse sweep, or -1

    INLINE int op() const { return head & 0xff; }
    INLINE int stackColumn() const { return -1 - int(head >> 8 & 0xff); }
    INLINE bool has(unsigned flags) const { return head & flags << 16; }
    INLINE void set(unsigned flags) { head |= flags << 16; }
};

// What the sweeps leave in registers, weighted but for the site's value.
struct Outcome {
    Values residual, siteValue, siteAdjoint;
};

// For Fit, the Jacobian lacks the coefficients of the terms, so that it stays true
// when they are solved for. For Scan it is whole, and there is a site.
template <bool ForScan> struct Model {
    Request request;
    unsigned wanted; // a bit for each constant that has a column
    int firstColumn, site;

    Real* areas;
    double* triangles; // ModelTriangles of them, for the caller
    Step* steps;
    Real* constants;
    unsigned short* owners; // for each wanted constant, the coefficient of its term
    Real* tape;             // this thread's part

    // All the block's threads must make the model together. spill is how far into
    // the workspace a tape goes that is too long for shared memory.
    INLINE Model(const Request& request, unsigned wanted, int firstColumn, int columnCount, int site, Word spill)
        : request(request), wanted(wanted), firstColumn(firstColumn), site(site) {
        extern __shared__ __align__(16) Real sharedMemory[];
        __shared__ unsigned short sharedOwners[WarpSize];
        __shared__ int stackDepth, keptCount;
        const Program& program = request.program;
        areas = sharedMemory;
        steps = (Step*)area(warpCount());
        triangles = (double*)(steps + program.length);
        constants = (Real*)(triangles + ModelTriangles * triangle(columnCount));
        owners = sharedOwners;

        for (int i = threadIdx.x; i < program.length; i += blockDim.x) steps[i] = decode(request.code[program.code + i], i);
        for (int i = threadIdx.x; i < program.constantCount; i += blockDim.x) {
            constants[i] = request.constants[program.constants + i];
        }
        if (threadIdx.x < WarpSize) owners[threadIdx.x] = 0;
        __syncthreads();
        if (threadIdx.x == 0) plan(stackDepth, keptCount);
        __syncthreads();

        int length = stackDepth + keptCount;
        tape = area(warpIndex()) + columnCount * ColumnLen;
        if (columnCount + length > request.areaColumns) tape = request.workspace + spill + warpIndex() * length * ChunkRows;
        tape += stackDepth * ChunkRows + laneIndex() * N;
    }

    INLINE Real* area(int warp) const { return areas + warp * request.areaColumns * ColumnLen; }
    INLINE Real* column(int k) const { return area(warpIndex()) + k * ColumnLen + laneIndex() * N; }
    INLINE int chunks() const { return (request.rows + ChunkRows - 1) / ChunkRows; }
    INLINE int rowsIn(int chunk) const { return min(ChunkRows, request.rows - chunk * ChunkRows); }

    // Returns this thread's first value of variable 0. Threads past the end repeat the last rows.
    INLINE const Real* variablesOf(int chunk) const {
        int row = min(chunk * ChunkRows + laneIndex() * N, request.rows - N);
        return request.data + Word(row / TileRows) * TileRows * (request.variables + 3) + row % TileRows;
    }

    // Writes the columns of the wanted constants.
    INLINE Outcome sweep(const Real* variables) const {
        Outcome out;
        Values x, y, rootWeight;
        rootWeight.load(variables + (request.variables + 2) * request.stride);
        out.residual.load(variables + request.variables * request.stride);
        EACH_ROW out.residual.at[r] *= rootWeight.at[r];
        out.siteValue.fill(0);
        out.siteAdjoint = rootWeight;
        x.fill(0);

        unsigned written = 0;
        for (const Step *at = steps, *end = steps + request.program.length; at != end; at++) {
            Step step = *at;
            if (!step.has(Step::ResultA)) read<0>(x, step, variables);
            if (step.op() == Term) {
                Real coef = constants[step.b];
                if (ForScan && (site == WholeModel || step.has(Step::Site))) EACH_ROW out.siteValue.at[r] += coef * x.at[r];
                EACH_ROW x.at[r] *= rootWeight.at[r], out.residual.at[r] -= coef * x.at[r];
                if (step.has(Step::LiveB)) addToColumn(step.b, x, written);
                if (!step.has(Step::LiveA)) continue;
                EACH_ROW x.at[r] = ForScan ? coef * rootWeight.at[r] : rootWeight.at[r];
                if (step.has(Step::ConstantA)) addToColumn(step.a, x, written);
                reverse(step.previous, x, variables, written, out);
                continue;
            }
            if (step.has(Step::VariableB | Step::ConstantB | Step::ResultB)) {
                read<1>(y, step, variables);
                applyBinary(step.op(), x, y);
            } else {
                applyUnary(step.op(), step.b, x);
                if (ForScan && step.has(Step::Site)) out.siteValue = x;
            }
            if (step.has(Step::Stored)) x.store(tape + step.home * ChunkRows);
        }
        x.fill(0);
        while (unsigned unused = wanted & ~written) addToColumn(__ffs(unused) - 1, x, written);
        return out;
    }

private:
    INLINE Step decode(Instr in, int index) const {
        Step step = {in.low & 0xffff};
        auto place = [&](Operand operand, int side) {
            int kind = operand.kind(), at = operand.index();
            if (kind == Result) step.set(Step::ResultA << side);
            if (kind == Variable) step.set(Step::VariableA << side);
            if (kind == Constant) step.set(Step::ConstantA << side);
            if (kind == Constant && at < MaxFree && wanted >> at & 1) step.set(Step::LiveA << side);
            return kind == Variable ? at * request.stride : at;
        };
        step.a = place(in.a(), 0);
        step.b = in.op() == PowInt ? in.exponent() : place(in.b(), 1);
        if (ForScan && index == site) step.set(Step::Site);
        return step;
    }

    // Finds the steps that lead to a wanted constant, and gives each value that their
    // adjoints read a column of the tape. Every term uses the tape afresh.
    INLINE void plan(int& stackDepth, int& keptCount) {
        int depth = 0, mostKept = 0, kept = 0, lastLive = -1;
        unsigned inTerm = 0; // the wanted constants met in this term
        auto store = [&](Step& step, bool keep) {
            if (!step.has(Step::Stored)) step.home = keep ? kept++ : step.stackColumn();
            step.set(Step::Stored);
            return step.home * ChunkRows;
        };
        for (int i = 0; i < request.program.length; i++) {
            Step step = steps[i];
            if (step.has(Step::ConstantA) && step.has(Step::LiveA)) inTerm |= 1 << step.a;
            if (step.has(Step::ConstantB) && step.has(Step::LiveB)) inTerm |= 1 << step.b;
            if (step.has(Step::ResultA) && steps[step.a].has(Step::Live)) step.set(Step::LiveA);
            if (step.has(Step::ResultB) && steps[step.b].has(Step::Live)) step.set(Step::LiveB), steps[step.b].set(Step::Pops);
            step.previous = lastLive;
            if (step.op() == Term) {
                for (; inTerm; inTerm &= inTerm - 1) owners[__ffs(inTerm) - 1] = step.b;
                mostKept = max(mostKept, kept), kept = 0, lastLive = -1;
            } else {
                if (step.has(Step::Live)) lastLive = i, step.set(readsOf(step));
                if (step.has(Step::ResultA) && step.has(Step::ReadsA)) step.a = store(steps[step.a], true);
                if (step.has(Step::ResultB)) {
                    step.b = store(steps[step.b], step.has(Step::ReadsB)), depth = max(depth, -step.stackColumn());
                }
                if (step.has(Step::ReadsValue)) store(step, true);
            }
            steps[i] = step;
        }
        stackDepth = depth, keptCount = mostKept;
    }

    static INLINE unsigned readsOf(const Step& step) {
        int op = step.op() & ~Swapped, x = step.op() != op, y = 1 - x; // the sides of the arguments
        if (op >= Copy) return op == PowInt ? Step::ReadsA : 0;
        unsigned uses = (step.has(Step::LiveA << x) ? AdjointUses[op][0] : 0) |
            (step.has(Step::LiveA << y) ? AdjointUses[op][1] : 0);
        return (uses & 1) * Step::ReadsA << x | (uses >> 1 & 1) * Step::ReadsA << y | (uses >> 2 & 1) * Step::ReadsValue;
    }

    template <int Side> INLINE void read(Values& to, const Step& step, const Real* variables) const {
        int at = Side ? step.b : step.a;
        if (step.has(Step::ConstantA << Side)) to.fill(constants[at]);
        else to.load((step.has(Step::VariableA << Side) ? variables : tape) + at);
    }

    INLINE void addToColumn(int constant, Values more, unsigned& written) const {
        unsigned bit = 1 << constant;
        Real* to = column(ForScan ? firstColumn + __popc(wanted & (bit - 1)) : constant);
        if (written & bit) {
            Values sum;
            sum.load(to);
            EACH_ROW more.at[r] += sum.at[r];
        }
        more.store(to);
        written |= bit;
    }

    // The adjoint of A stays in registers, since A's step comes next.
    INLINE void reverse(int last, Values& adjoint, const Real* variables, unsigned& written, Outcome& out) const {
        for (int i = last; i >= 0;) {
            Step step = steps[i];
            i = step.previous;
            if (step.has(Step::Pops)) adjoint.load(tape + step.stackColumn() * ChunkRows);
            if (ForScan && step.has(Step::Site)) out.siteAdjoint = adjoint;

            // What is not read does not reach a wanted adjoint.
            Values a, b, adjointOfB = adjoint;
            if (step.has(Step::ReadsA)) read<0>(a, step, variables);
            if (step.has(Step::ReadsB)) read<1>(b, step, variables);
            int plain = step.op() & ~Swapped;
            if (plain == Mul) EACH_ROW adjointOfB.at[r] *= a.at[r], adjoint.at[r] *= b.at[r];
            else if (plain != Add) differentiate(step, a, b, adjoint, adjointOfB);

            if (step.has(Step::LiveB)) {
                if (step.has(Step::ConstantB)) addToColumn(step.b, adjointOfB, written);
                else adjointOfB.store(tape + step.stackColumn() * ChunkRows);
            }
            if (step.has(Step::ConstantA) && step.has(Step::LiveA)) addToColumn(step.a, adjoint, written);
        }
    }

    // Takes the step's adjoint in both dx and dy, and leaves those of A and B there.
    INLINE void differentiate(const Step& step, Values& x, Values& y, Values& dx, Values& dy) const {
        Values v;
        if (step.has(Step::ReadsValue)) v.load(tape + step.home * ChunkRows);
        int swapped = step.op() / Swapped;
        if (swapped) x.swap(y);
        switch (step.op() & ~Swapped) {
#define APPLY(d, Name) EACH_ROW d.at[r] = d##Name(x.at[r], y.at[r], v.at[r], d.at[r])
#define UNARY(Name) case Name: APPLY(dx, Name); break;
#define BINARY(Name)                                                 \
    case Name:                                                       \
        if (step.has(Step::LiveA << swapped)) APPLY(dx, Name);       \
        if (step.has(Step::LiveA << (1 - swapped))) APPLY(dy, Name); \
        break;
        EACH_UNARY_OPERATOR(UNARY)
        EACH_BINARY_OPERATOR(BINARY)
#undef APPLY
#undef UNARY
#undef BINARY
        case PowInt:
            applyPowInt(x, step.b - 1);
            EACH_ROW dx.at[r] *= x.at[r] * step.b;
        }
        if (swapped) dx.swap(dy);
    }
};
