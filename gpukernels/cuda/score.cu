// Scores a batch of programs, after Maitre's thesis: a warp for each program on
// each tile of rows, and several programs on each multiprocessor, so that even
// 32 rows fill the card. ROWS_PER_THREAD is set for each module.
#include "interpreter.cuh"

enum Task { UnscaledLoss, ScaledLoss, Values };

// As in internal/batch.
struct TargetSums { double weight, sum, squares; };
struct __align__(16) Sums { double shift, sum, squares, cross; };

// The interpreter's memory: a thread's first value of variable 0, how far on the next variable
// lies, and the thread's part of a stack whose slots have 32*N values.
template <int N> struct Columns {
    static constexpr bool SparesTop = true; // since the limit is the bandwidth of the first-level cache

    const Real* __restrict__ variables;
    int stride;
    Real* stack;

    INLINE void fetch(int variable, Rows<N>& x) const { x.load(variables + variable * stride); }
    INLINE void push(int slot, const Rows<N>& x) const { x.store(stack + slot * N * WarpSize); }
    INLINE void pop(int slot, Rows<N>& x) const { x.load(stack + slot * N * WarpSize); }
};

// Writes a row of Sums for each tile or, for Values, a row of tiles for each
// program. Neighbouring blocks take the same tile, and share it in the cache.
extern "C" __global__ void score(const Program* __restrict__ programs, const Instr* __restrict__ code,
                                 const Real* __restrict__ constants, Word programCount,
                                 const Real* __restrict__ data, Word variableCount, Word tileStride, Word rowCount,
                                 Word stackSlots, Word task, void* out) {
    const int N = ROWS_PER_THREAD;
    extern __shared__ __align__(16) Real stacks[];

    // The shuffle tells the compiler that a warp's branches are uniform.
    int warp = __shfl_sync(AllLanes, threadIdx.x / WarpSize, 0), lane = threadIdx.x % WarpSize;
    unsigned warps = blockDim.x / WarpSize, blocksPerTile = (unsigned(programCount) + warps - 1) / warps;
    unsigned tile = blockIdx.x / blocksPerTile, index = blockIdx.x % blocksPerTile * warps + warp;
    if (index >= programCount) return;

    Program program = programs[index];
    int stride = tileStride, offset = Rows<N>::offsetOf(lane);
    int rows = min(tileStride, rowCount - Word(tile) * stride);
    const Real* variables = data + Word(tile) * stride * (variableCount + 3) + offset;
    Real* stack = stacks + warp * int(stackSlots) * N * WarpSize + offset;

    Real shift = 0, sum = 0, squares = 0, cross = 0;
    for (int first = 0; first < rows; first += N * WarpSize) {
        Rows<N> f = interpret<N>(code + program.code, program.length, constants + program.constants,
                                 Columns<N>{variables + first, stride, stack});
        if (task == Values) {
            f.store((Real*)out + (Word(index) * (gridDim.x / blocksPerTile) + tile) * stride + first + offset);
            continue;
        }
        Rows<N> y, w;
        y.load(variables + first + int(variableCount) * stride);
        w.load(variables + first + int(variableCount + 1) * stride);
        if (task == UnscaledLoss) {
            EACH_ROW squares += w.at[r] * (f.at[r] - y.at[r]) * (f.at[r] - y.at[r]);
            continue;
        }
        if (first == 0) shift = __shfl_sync(AllLanes, f.at[0], 0);
        EACH_ROW {
            Real d = f.at[r] - shift, weighted = w.at[r] * d;
            sum += weighted;
            squares += weighted * d;
            cross += weighted * y.at[r];
        }
    }
    if (task == Values) return;
    sum = sumOverWarp(sum), squares = sumOverWarp(squares), cross = sumOverWarp(cross);
    if (lane == 0) ((Sums*)out)[Word(tile) * programCount + index] = {shift, sum, squares, cross};
}

#if ROWS_PER_THREAD == 1
// The thesis's baseline, for the unscaled loss: a block for each program, and a row at a time for each thread.
extern "C" __global__ void scoreByBlock(const Program* __restrict__ programs, const Instr* __restrict__ code,
                                        const Real* __restrict__ constants, Word programCount,
                                        const Real* __restrict__ data, Word variableCount, Word tileStride, Word rowCount,
                                        Word stackSlots, Word, Sums* out) {
    extern __shared__ __align__(16) Real stacks[];
    __shared__ Real byWarp[WarpSize];

    int warp = __shfl_sync(AllLanes, threadIdx.x / WarpSize, 0), lane = threadIdx.x % WarpSize;
    unsigned tile = blockIdx.x / unsigned(programCount);
    Program program = programs[blockIdx.x % unsigned(programCount)];
    int stride = tileStride, rows = min(tileStride, rowCount - Word(tile) * stride);
    const Real* variables = data + Word(tile) * stride * (variableCount + 3) + threadIdx.x;

    Real squares = 0;
    for (int first = 0; first < rows; first += blockDim.x) {
        Real f = interpret<1>(code + program.code, program.length, constants + program.constants,
                              Columns<1>{variables + first, stride, stacks + warp * int(stackSlots) * WarpSize + lane}).at[0];
        Real error = f - variables[first + int(variableCount) * stride];
        squares += variables[first + int(variableCount + 1) * stride] * error * error;
    }
    squares = sumOverWarp(squares);
    if (lane == 0) byWarp[warp] = squares;
    __syncthreads();
    if (threadIdx.x > 0) return;
    for (int other = 1; other < blockDim.x / WarpSize; other++) squares += byWarp[other];
    out[blockIdx.x] = {0, 0, squares, 0};
}
#endif

// Adds up the tiles of each span in order, as Sums.Add does: a thread for each
// program and span.
extern "C" __global__ void sumSpans(const Sums* __restrict__ tiles, const TargetSums* __restrict__ targets,
                                    Word programCount, Word tileCount, Sums* spans) {
    Word id = Word(blockIdx.x) * blockDim.x + threadIdx.x, index = id % programCount, first = id / programCount * SpanTiles;
    if (first >= tileCount) return;
    Sums total = tiles[first * programCount + index];
    for (Word tile = first + 1; tile < min(first + SpanTiles, tileCount); tile++) {
        Sums more = tiles[tile * programCount + index];
        double gap = more.shift - total.shift, weight = targets[tile].weight;
        total.sum += more.sum + gap * weight;
        total.squares += more.squares + gap * (2 * more.sum + gap * weight);
        total.cross += more.cross + gap * targets[tile].sum;
    }
    spans[id] = total;
}
