// A contest of sorts, on a CPU or a GPU: every run gets a fresh copy of the same keys.
#pragma once

#include "support/contest.hpp"

#include <anylane/array/transfer.hpp>
#include <anylane/runtime.hpp>
#include <anylane/sort.hpp>

#include <algorithm>
#include <memory>
#include <numeric>
#include <random>

namespace sorting {

namespace al = anylane;

enum class Input : std::uint8_t { uniform, sorted, reversed, nearly_sorted, few, skewed };

/// Uniform floats lie in [-1, 1). The magnitudes of skewed keys are spread evenly over their logarithms.
template <class T>
std::vector<T> make_keys(Input input, al::Index size) {
    std::mt19937_64 random(1);
    std::vector<T> keys;
    keys.reserve(static_cast<std::size_t>(size));
    for (al::Index i = 0; i < size; ++i) {
        const std::uint64_t bits = random();
        if (input == Input::sorted) keys.push_back(static_cast<T>(i));
        else if (input == Input::reversed) keys.push_back(static_cast<T>(size - i));
        else if (input == Input::nearly_sorted)
            keys.push_back(static_cast<T>(bits % 1000 == 0 ? static_cast<al::Index>(bits >> 1) % size : i));
        else if (input == Input::few) keys.push_back(static_cast<T>(bits % 16 * 0x9E3779B97F4A7C15U));
        else if (input == Input::skewed) keys.push_back(static_cast<T>(bits >> (63 - random() % (8 * sizeof(T)))));
        else if constexpr (std::is_integral_v<T>) keys.push_back(static_cast<T>(bits));
        else keys.push_back(static_cast<T>(static_cast<double>(bits) * 0x1p-63 - 1));
    }
    return keys;
}

/// Sorts `keys`, and with them `values` unless that is empty.
template <class T>
using Sort = std::function<void(const al::Queue& queue, al::View<T> keys, al::View<std::uint32_t> values)>;

template <class T>
using Peers = std::vector<std::pair<std::string, Sort<T>>>;

template <class T>
struct Data {
    Data(const al::Queue& on, Input input, al::Index size, bool has_values)
        : queue(on), original(make_keys<T>(input, size)), fresh_keys(al::upload(on, original)), keys(on, size),
          values(on, has_values ? size : 0) {
        std::vector<std::uint32_t> numbers(static_cast<std::size_t>(values.size()));
        std::iota(numbers.begin(), numbers.end(), 0U);
        fresh_values = al::upload(on, numbers);
    }

    void refill() {
        al::copy(queue, fresh_keys, keys);
        al::copy(queue, fresh_values, values);
        queue.wait();
    }

    // Whether each run of `length` is in order, and the keys are the same as before, each with its value.
    bool is_right(std::size_t length) const {
        const std::vector<T> sorted = al::download(keys);
        const std::vector<std::uint32_t> order = al::download(values);
        const auto mix = [](T key) { return std::hash<T>{}(key) * (std::hash<T>{}(key) | 1); };
        std::size_t balance = 0;
        for (std::size_t i = 0; i < sorted.size(); ++i) {
            if (i % length > 0 && sorted[i] < sorted[i - 1]) return false;
            if (!order.empty() && original.at(order[i]) != sorted[i]) return false;
            balance += mix(sorted[i]) - mix(original[i]);
        }
        return balance == 0;
    }

    al::Queue queue;
    std::vector<T> original;
    al::Array<T> fresh_keys;
    al::Array<T> keys;
    al::Array<std::uint32_t> fresh_values;
    al::Array<std::uint32_t> values;
};

struct Case {
    const char* device;
    Input input;
    al::Index size;
    bool has_values = false;
    al::Index batch = 1;  ///< Sorts per run. Short ones need many inputs, or the branch predictor learns them.
};

template <class T>
bool add(const std::string& name, const Case& what, const bench::Target& target, const Sort<T>& ours,
         const Peers<T>& peers) {
    const auto prepare = [=] {
        const al::Queue queue{al::device(what.device)};
        const auto data = std::make_shared<Data<T>>(queue, what.input, what.size * what.batch, what.has_values);
        const auto enter = [&](const std::string& who, const Sort<T>& sort) {
            const auto run = [=] {
                const al::Index value_count = what.has_values ? what.size : 0;
                for (al::Index i = 0; i < what.batch; ++i)
                    sort(queue, data->keys.view().subview(i * what.size, what.size),
                         data->values.view().subview(i * value_count, value_count));
                queue.wait();
            };
            return bench::Contender{who, run, [=] { return data->is_right(static_cast<std::size_t>(what.size)); }};
        };
        bench::Contest contest{enter("anylane", ours), {}, static_cast<double>(data->keys.size()), "keys"};
        for (const auto& [who, sort] : peers) contest.peers.push_back(enter(who, sort));
        contest.set_up = [data] { data->refill(); };
        return contest;
    };
    return bench::add("sort/" + name, target, prepare);
}

template <class T>
void sort_keys(const al::Queue& queue, al::View<T> keys, al::View<std::uint32_t> /*values*/) {
    al::sort(queue, keys);
}

template <class T>
void sort_pairs(const al::Queue& queue, al::View<T> keys, al::View<std::uint32_t> values) {
    al::sort_by_key(queue, keys, values);
}

struct Less {
    ANYLANE_FN bool operator()(std::uint32_t a, std::uint32_t b) const { return a < b; }
};

template <class T>
void sort_by_comparator(const al::Queue& queue, al::View<T> keys, al::View<std::uint32_t> /*values*/) {
    al::sort(queue, keys, Less{});
}

}  // namespace sorting
