// The interpreter: an accumulator machine. All threads of a warp run the same
// program on different rows, so none diverges, and one decode serves 32*N rows.
#pragma once

#include "program.cuh"

template <int N> INLINE void applyPowInt(Rows<N>& x, int exponent) {
    Rows<N> base = x;
    EACH_ROW x.at[r] = taint(1, base.at[r]);
#pragma unroll 1
    for (int left = abs(exponent); left > 0; left /= 2) {
        if (left & 1) EACH_ROW x.at[r] *= base.at[r];
        EACH_ROW base.at[r] *= base.at[r];
    }
    if (exponent < 0) EACH_ROW x.at[r] = opDiv(1, x.at[r]);
}

template <int N> INLINE void applyUnary(int op, int exponent, Rows<N>& x) {
    switch (op) {
#define UNARY(Name) case Name: EACH_ROW x.at[r] = op##Name(x.at[r]); break;
    EACH_UNARY_OPERATOR(UNARY)
#undef UNARY
    case PowInt: applyPowInt(x, exponent); break;
    }
}

template <int N> INLINE void applyBinary(int op, Rows<N>& x, const Rows<N>& y) {
    // The commonest come first.
    int plain = op & ~Swapped;
    if (plain == Mul) {
        EACH_ROW x.at[r] *= y.at[r];
    } else if (plain <= Sub) {
        Real xSign = op == (Sub | Swapped) ? -1 : 1, ySign = op == Sub ? -1 : 1;
        EACH_ROW x.at[r] = xSign * x.at[r] + ySign * y.at[r];
    } else if (op == Div) {
        EACH_ROW x.at[r] = opDiv(x.at[r], y.at[r]);
    } else if (plain == Div) {
        EACH_ROW x.at[r] = opDiv(y.at[r], x.at[r]);
    } else if (plain == Min) {
        EACH_ROW x.at[r] = opMin(x.at[r], y.at[r]);
    } else if (plain == Max) {
        EACH_ROW x.at[r] = opMax(x.at[r], y.at[r]);
    } else {
        EACH_ROW x.at[r] = opPow(op == Pow ? x.at[r] : y.at[r], op == Pow ? y.at[r] : x.at[r]);
    }
}

// Runs a program. variables points at this thread's first value of variable 0,
// and the next variable lies stride values on. stack points at this thread's
// part of MaxSlot-1 slots of 32*N values. One instruction past the end is read.
//
// The limit is the bandwidth of the first-level cache, so the top of the stack
// waits in registers too, and is stored only when another push follows.
template <int N>
INLINE Rows<N> interpret(const Instr* __restrict__ code, int length, const Real* __restrict__ constants,
                         const Real* __restrict__ variables, int stride, Real* stack) {
    Rows<N> x, y, top;
    x.fill(0);
    top.fill(0);
    bool holdsTop = false;
    Instr next = code[0];
    for (int pc = 1; pc <= length; pc++) {
        Instr in = next;
        next = code[pc];

        Operand a = in.a(), b = in.b();
        if (a.kind() != Result) {
            if (holdsTop) top.store(stack + (in.slot() - 2) * N * WarpSize);
            top = x;
            holdsTop = in.slot() > 0;
            if (a.kind() == Variable) x.load(variables + a.index() * stride);
            else x.fill(constants[a.index()]);
        }
        if (b.kind() == None) {
            applyUnary(in.op(), in.exponent(), x);
            continue;
        }
        if (b.kind() == Variable) {
            y.load(variables + b.index() * stride);
        } else if (b.kind() == Constant) {
            y.fill(constants[b.index()]);
        } else if (holdsTop) {
            y = top;
            holdsTop = false;
        } else {
            y.load(stack + in.slot() * N * WarpSize);
        }
        applyBinary(in.op(), x, y);
    }
    return x;
}
