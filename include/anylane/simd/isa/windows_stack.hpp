// Keeps aligned AVX moves out of what g++ generates for Windows.
//
// The stack there is aligned to 16 bytes and g++ does not realign it, yet it spills 32- and 64-byte registers with
// aligned moves, which fault (GCC bug 54412). Only some builds of mingw have a patch. So assembler macros replace each
// aligned move of the unit with the unaligned one, which is as fast on aligned data. They need no flag.
#pragma once

#include <anylane/core/macros.hpp>

#if defined(_WIN64) && defined(__x86_64__) && !defined(__clang__)
#define ANYLANE_REPLACE_MOVE(aligned, unaligned) ".macro " aligned " operands:vararg\n" unaligned " \\operands\n.endm\n"

// clang-format off
#define ANYLANE_UNALIGNED_MOVES                                                                                        \
    asm(".ifndef .Lanylane_unaligned_moves\n"                                                                          \
        ".set .Lanylane_unaligned_moves, 1\n"                                                                          \
        ANYLANE_REPLACE_MOVE("vmovaps", "vmovups")                                                                     \
        ANYLANE_REPLACE_MOVE("vmovapd", "vmovupd")                                                                     \
        ANYLANE_REPLACE_MOVE("vmovdqa", "vmovdqu")                                                                     \
        ANYLANE_REPLACE_MOVE("vmovdqa32", "vmovdqu32")                                                                 \
        ANYLANE_REPLACE_MOVE("vmovdqa64", "vmovdqu64")                                                                 \
        ".endif")
// clang-format on

// -flto gives this to only one of its assembler files, so each kernel starts with it again.
ANYLANE_UNALIGNED_MOVES;
#else
#define ANYLANE_UNALIGNED_MOVES
#endif
