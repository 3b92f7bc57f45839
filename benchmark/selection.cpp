// `median` and `top_k` of floats, against std::nth_element on a copy.
#include "peers/selection.hpp"
#include "support/contest.hpp"

#include <anylane/anylane.hpp>
#include <anylane/sort.hpp>

#include <algorithm>
#include <memory>

namespace al = anylane;

namespace {

using Floats = std::vector<float>;

// Rows of random numbers, and the same rows sorted, from which each result is read.
struct Rows {
    Rows(al::Index row_count, al::Index row_length)
        : count(row_count), length(row_length), all(al::random_normal<float>(queue, {count, length}, 1)),
          host(al::download(all)), sorted(host) {
        for (auto row = sorted.begin(); row != sorted.end(); row += length) std::sort(row, row + length);
    }

    bool are_medians(const Floats& medians) const {
        for (al::Index row = 0; row < count; ++row)
            if (medians[row] != sorted[row * length + length / 2]) return false;
        return true;
    }

    bool is_top(al::Index row, const float* top, al::Index k) const {
        return std::equal(top, top + k, sorted.rend() - (row + 1) * length);
    }

    al::Queue queue{al::device("openmp")};
    al::Index count;
    al::Index length;
    al::Array<float, 2> all;
    Floats host;
    Floats sorted;
};

// A call for each row. Short ones are many, or a CPU would learn every branch of the peer by heart.
struct Calls : Rows {
    explicit Calls(al::Index size) : Rows(1 + 200000 / size, size), room(size) {
        for (al::Index row = 0; row < count; ++row) arrays.emplace_back(all.row(row));
    }

    std::vector<al::Array<float>> arrays;
    Floats room;
};

bench::Contest median_contest(al::Index size) {
    const auto data = std::make_shared<Calls>(size);
    const auto medians = std::make_shared<Floats>(data->count);
    const auto ours = [=] {
        for (al::Index row = 0; row < data->count; ++row) (*medians)[row] = al::median(data->arrays[row]);
    };
    const auto theirs = [=] {
        for (al::Index row = 0; row < data->count; ++row)
            (*medians)[row] = peers::median(&data->host[row * size], size, data->room.data());
    };
    const auto check = [=] { return data->are_medians(std::exchange(*medians, Floats(data->count))); };
    return {
        {"anylane", ours, check}, {{"nth_element", theirs, check}}, static_cast<double>(data->host.size()), "values"};
}

// Each call's result replaces the one before, so the check is of the last.
bench::Contest top_contest(al::Index size, al::Index k) {
    const auto data = std::make_shared<Calls>(size);
    const auto top = std::make_shared<al::Sorted<float>>();
    const al::Index last = data->count - 1;
    const auto ours = [=] {
        for (const al::Array<float>& x : data->arrays) *top = al::top_k(x, k);
        data->queue.wait();
    };
    const auto check_ours = [=] {
        Floats indexed;
        for (const al::Index index : al::download(top->indices)) indexed.push_back(data->host[last * size + index]);
        return indexed == al::download(top->values) && data->is_top(last, indexed.data(), k);
    };
    const auto theirs = [=] {
        for (al::Index row = 0; row < data->count; ++row)
            peers::top_k(&data->host[row * size], size, k, data->room.data());
    };
    return {{"anylane", ours, check_ours},
            {{"nth_element", theirs, [=] { return data->is_top(last, data->room.data(), k); }}},
            static_cast<double>(data->host.size()),
            "values"};
}

bench::Contest rows_contest(al::Index length) {
    const auto data = std::make_shared<Rows>(1 << 18, length);
    const auto result = std::make_shared<al::Array<float>>();
    const auto medians = std::make_shared<Floats>(data->count);
    const auto ours = [=] {
        *result = al::median(data->all, 1);
        data->queue.wait();
    };
    const auto theirs = [=] { peers::row_medians(data->host.data(), data->count, length, medians->data()); };
    return {{"anylane", ours, [=] { return data->are_medians(al::download(*result)); }},
            {{"nth_element", theirs, [=] { return data->are_medians(*medians); }}},
            static_cast<double>(data->host.size()),
            "values"};
}

bool add_all() {
    for (const al::Index size : {101, 1001, 100001, 10000001}) {
        const std::string name = std::to_string(size);
        bench::add("median/" + name, 1, [=] { return median_contest(size); });
        bench::add("top_k/10_of_" + name, 1, [=] { return top_contest(size, 10); });
    }
    bench::add("top_k/10000_of_100001", 1, [] { return top_contest(100001, 10000); });
    for (const al::Index length : {3, 9, 25})
        bench::add("median/rows_of_" + std::to_string(length), 1, [=] { return rows_contest(length); });
    return true;
}

const bool registered = add_all();

}  // namespace
