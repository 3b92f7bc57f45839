// The kernel that copies a pitched box of any rank on a GPU.
#pragma once

#include <anylane/backend/gpu/driver.hpp>

namespace anylane::detail {

// A `Transfer` as a kernel's argument. Its words are the widest that all addresses and pitches are aligned to, and are
// numbered in row-major order, so that neighbouring threads copy neighbouring words however short the rows are.
struct BoxCopy {
    static constexpr int threads = 256;
    static constexpr int words_per_thread = 4;
    static constexpr Index words_per_block = Index{threads} * words_per_thread;

    struct Offsets {
        Index to;
        Index from;
    };

    // `transfer` has at most `max_box_axes` axes.
    ANYLANE_HOST static BoxCopy of(const Transfer& transfer) {
        BoxCopy box{transfer.to, transfer.from, 0, 0, 0, {}};
        auto bits = static_cast<Index>(reinterpret_cast<std::uintptr_t>(transfer.to) |
                                       reinterpret_cast<std::uintptr_t>(transfer.from));
        for (const Transfer::Axis& axis : transfer.axes) {
            bits |= axis.to_pitch | axis.from_pitch;
            box.axes[++box.slowest] = axis;
        }
        bits |= transfer.row_bytes | Index{sizeof(Widest)};
        box.word_bytes = bits & -bits;
        box.words = transfer.bytes() / box.word_bytes;
        box.axes[0] = {transfer.row_bytes / box.word_bytes, box.word_bytes, box.word_bytes};
        return box;
    }

    ANYLANE_HOST unsigned blocks() const {
        return static_cast<unsigned>(smaller(divide_up(words, words_per_block), Index{1} << 20));
    }

    ANYLANE_INLINE Offsets offsets_of(Index word) const {
        Offsets offsets{0, 0};
#if ANYLANE_DEVICE_PASS
#pragma unroll 1  // every GPU source compiles this, and each division is long
#endif
        for (int axis = 0; axis <= slowest; ++axis) {
            const Index rest = axis < slowest ? word / axes[axis].extent : 0;
            const Index index = word - rest * axes[axis].extent;
            offsets.to += index * axes[axis].to_pitch;
            offsets.from += index * axes[axis].from_pitch;
            word = rest;
        }
        return offsets;
    }

    // One thread's share, in a grid of any number of blocks.
    ANYLANE_INLINE void run(Index block, Index block_count, Index thread) const {
        for (Index first = block * words_per_block + thread; first < words; first += block_count * words_per_block) {
            // Past the end, a thread copies its first word again.
            Offsets at[words_per_thread];
            for (Index k = 0; k < words_per_thread; ++k)
                at[k] = offsets_of(first + k * threads < words ? first + k * threads : first);
            if (word_bytes == 16) move<Widest>(at);
            else if (word_bytes == 8) move<std::uint64_t>(at);
            else if (word_bytes == 4) move<std::uint32_t>(at);
            else if (word_bytes == 2) move<std::uint16_t>(at);
            else move<std::uint8_t>(at);
        }
    }

    char* to;
    const char* from;
    Index word_bytes;
    Index words;
    int slowest;
    Transfer::Axis axes[1 + max_box_axes];  // the first is along a row

private:
#if ANYLANE_HAS_HIP
    using Widest = std::uint32_t __attribute__((vector_size(16)));  // hipcc 5.2 would spill a struct
#else
    struct alignas(16) Widest {
        std::uint64_t low;
        std::uint64_t high;
    };
#endif

    // All loads come before the stores, so that they are in flight together.
    template <class Word, int Next = 0>
    ANYLANE_INLINE void move(const Offsets* at) const {
        const Word word = *reinterpret_cast<const Word*>(from + at[Next].from);
        if constexpr (Next + 1 < words_per_thread) move<Word, Next + 1>(at);
        *reinterpret_cast<Word*>(to + at[Next].to) = word;
    }
};

// The same as the body of an ordinary launch.
struct BoxCopyBody {
    static constexpr bool uses_block = false;

    BoxCopy box;
    unsigned blocks = box.blocks();

    template <class Thread>
    ANYLANE_INLINE void run() const {
        box.run(Thread::block(), blocks, Thread::thread());
    }
};

}  // namespace anylane::detail
