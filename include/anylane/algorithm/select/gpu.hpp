// A GPU's kernels for quantiles, with a thread for each line.
#pragma once

#include <anylane/algorithm/select/keys.hpp>
#include <anylane/kernel/launch.hpp>
#include <anylane/view/source.hpp>

namespace anylane::detail {

// Up to this length a thread sorts its line itself, by insertion, so an expression is never stored.
inline constexpr int longest_private_line = 32;

template <class Result, bool AreSorted>
struct QuantileOfEachLine {
    static constexpr bool anylane_gpu_only = true;
    static constexpr int threads = 128;

    Lines lines;
    Quantile<Result> quantile;

    ANYLANE_HOST Grid<1> grid() const { return {divide_up(lines.count(), +threads), +threads}; }

    template <class Acc, class S>
    ANYLANE_INLINE void operator()(const Acc& acc, const View<Result>& results, const S& source) const {
        using T = typename S::value_type;
        const Index line = acc.block_index() * threads + acc.thread_index();
        if (line >= lines.count()) return;
        const Index first = line / lines.inner * lines.length * lines.inner + line % lines.inner;
        const auto key_at = [&](Index i) ANYLANE_INLINE_LAMBDA {
            return detail::to_key<T>(source[detail::point_at(source.shape(), first + i * lines.inner)]);
        };
        const Index last = lines.length - 1;
        if constexpr (AreSorted) {
            results[line] =
                quantile.template of_keys<T>(key_at(quantile.rank), key_at(quantile.next_rank()), key_at(last));
        } else {
            SelectionKey<T> keys[longest_private_line] = {};
            for (int i = 0; i <= last; ++i) {
                SelectionKey<T> carried = key_at(i);
                for (int at = 0; at < i; ++at) {
                    const SelectionKey<T> other = keys[at];
                    keys[at] = smaller(other, carried);
                    carried = larger(other, carried);
                }
                keys[i] = carried;
            }
            results[line] = quantile.template of_keys<T>(keys[quantile.rank], keys[quantile.next_rank()], keys[last]);
        }
    }
};

}  // namespace anylane::detail
