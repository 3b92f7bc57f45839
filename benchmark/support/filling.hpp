// A contest in which every contender fills the same array, which is then compared with a plain loop's result.
#pragma once

#include "contest.hpp"

#include <anylane/algorithm/fill.hpp>
#include <anylane/array/transfer.hpp>
#include <anylane/runtime.hpp>

#include <memory>

namespace bench {

template <class T, int Rank>
struct Filling {
    using Run = std::function<void(anylane::View<T, Rank> out)>;

    /// `is_right` gets the elements that a contender wrote over zeros.
    Filling(const anylane::Queue& queue, const anylane::Shape<Rank>& shape,
            std::function<bool(const std::vector<T>&)> is_right)
        : out_(std::make_shared<anylane::Array<T, Rank>>(queue, shape)), is_right_(std::move(is_right)) {}

    /// The same array, for contenders that compute something else.
    Filling checked_by(std::function<bool(const std::vector<T>&)> is_right) const {
        Filling other = *this;
        other.is_right_ = std::move(is_right);
        return other;
    }

    Contender enter(const std::string& name, const Run& run) const {
        const auto run_and_wait = [run, out = out_, queue = out_->queue()] {
            run(out->view());
            queue.wait();
        };
        return {name, run_and_wait, [*this, run_and_wait] {
                    anylane::fill(out_->queue(), *out_, T{});
                    run_and_wait();
                    return is_right_(anylane::download(*out_));
                }};
    }

private:
    std::shared_ptr<anylane::Array<T, Rank>> out_;
    std::function<bool(const std::vector<T>&)> is_right_;
};

/// A peer of a `Filling`, by name.
template <class Function>
using Peers = std::vector<std::pair<std::string, std::function<Function>>>;

/// A host function as a peer, which has no use for the queue.
template <class Result, class... Args>
auto on_host(Result (*function)(Args...)) {
    return [function](const anylane::Queue&, Args... args) { return function(args...); };
}

/// Small whole numbers in no simple pattern, so that sums and products of them are exact.
template <class T>
std::vector<T> scrambled(anylane::Index size, unsigned limit) {
    std::vector<T> values(static_cast<std::size_t>(size));
    std::uint64_t state = 1;
    for (T& value : values) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        value = static_cast<T>((state >> 33) % limit);
    }
    return values;
}

}  // namespace bench
