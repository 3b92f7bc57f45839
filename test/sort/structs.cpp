// Sorts with comparators, and with structs as keys and as values.
#include "sort/inputs.hpp"

namespace sort_test {

// Has no default constructor, no assignment and no <.
struct Record {
    ANYLANE_FN Record(int its_group, int its_number) : group(its_group), number(its_number) {}

    const int group;
    int number;
};

// Too large for a GPU to move in its sort.
struct Large {
    int group;
    int number;
    int filler[7];

    ANYLANE_FN bool operator<(const Large& other) const { return group < other.group; }
};

struct ByGroup {
    int sign;

    ANYLANE_FN bool operator()(const Record& a, const Record& b) const { return sign * a.group < sign * b.group; }
};

// The groups of a pattern, and their stable order.
struct Groups {
    Groups(Pattern pattern, Index size, bool descends) {
        std::vector<Worth> worths;
        for (const std::uint64_t bits : make_bits(pattern, size, 30)) {
            groups.push_back(static_cast<int>(bits % (1 << 30)));
            worths.push_back(worth_of(groups.back(), descends));
        }
        order = stable_order(worths);
    }

    template <class T>
    al::Array<T> upload(const al::Queue& q) const {
        std::vector<T> items;
        items.reserve(groups.size());
        for (std::size_t i = 0; i < groups.size(); ++i) {
            const auto number = static_cast<int>(i);
            if constexpr (std::is_same_v<T, Large>) items.push_back({groups[i], number, {0, 0, 0, 0, 0, 0, ~number}});
            else if constexpr (std::is_same_v<T, Record>) items.emplace_back(groups[i], number);
            else items.push_back(static_cast<T>(groups[i]));
        }
        return al::upload(q, items);
    }

    // Whether the items are whole, each once, and in order.
    template <class T>
    bool are_sorted(const al::Array<T>& array, bool stably) const {
        std::vector<T> items(groups.size(), __builtin_bit_cast(T, al::detail::Plain<T>{}));
        al::copy(array.queue(), array, items);
        std::vector<char> seen(groups.size());
        for (std::size_t i = 0; i < items.size(); ++i) {
            const auto number = static_cast<std::size_t>(items[i].number);
            if (items[i].group != groups[order[i]] || items[i].group != groups.at(number) || seen[number]++ != 0 ||
                (stably && number != order[i]))
                return false;
            if constexpr (std::is_same_v<T, Large>)
                if (items[i].filler[6] != ~items[i].number) return false;
        }
        return true;
    }

    std::vector<int> groups;
    std::vector<std::uint32_t> order;
};

template <class Check>
void for_each_case(const Check& check) {
    for (const Index size : small_sizes) check(size % 2 == 0 ? Pattern::uniform : Pattern::few, size);
    const Index large = test::on_simulator() ? 700 : test::on_emulated_gpu() ? 2500 : partitioned;
    for (int pattern = 0; pattern < static_cast<int>(Pattern::count); ++pattern)
        check(static_cast<Pattern>(pattern), large + pattern);
}

TEST_CASE("sort: a comparator on structs") {
    const al::Queue q = test::queue();
    for_each_case([&](Pattern pattern, Index size) {
        INFO("pattern " << static_cast<int>(pattern) << ", size " << size);
        const bool descends = size % 3 == 0;
        const Groups input(pattern, size, descends);
        al::Array<Record> keys = input.upload<Record>(q);
        al::Array<Record> values = input.upload<Record>(q);
        al::sort_by_key(q, keys, values, ByGroup{descends ? -1 : 1});
        REQUIRE(input.are_sorted(keys, true));
        REQUIRE(input.are_sorted(values, true));
    });
}

TEST_CASE("sort: large keys by their own <, and large values") {
    const al::Queue q = test::queue();
    for_each_case([&](Pattern pattern, Index size) {
        INFO("pattern " << static_cast<int>(pattern) << ", size " << size);
        const Groups input(pattern, size, false);
        al::Array<Large> large = input.upload<Large>(q);
        al::sort(q, large);
        REQUIRE(input.are_sorted(large, false));

        al::Array<int> keys = input.upload<int>(q);
        large = input.upload<Large>(q);
        al::sort_by_key(q, keys, large);
        REQUIRE(input.are_sorted(large, true));
        REQUIRE(std::ranges::is_sorted(al::download(keys)));
    });
}

#if ANYLANE_HAS_GPU
TEST_CASE("sort: the 64-bit indices of a GPU's sort of more than 2^32 items") {
    if (test::on_cpu()) return;
    const al::Queue q = test::queue();
    const Groups input(Pattern::narrow, 3000, true);
    al::Array<std::uint32_t> keys = input.upload<std::uint32_t>(q);
    al::Array<Large> values = input.upload<Large>(q);
    al::detail::radix_sort_indexed<std::uint64_t>(
        {"sort_by_key", q}, al::detail::CodeOf<int>(al::detail::masks_for<int>(al::descending)), keys.view(),
        al::detail::view_as<al::detail::Plain<Large>>(values.view()));
    CHECK(input.are_sorted(values, true));
}
#endif

#if !FEW_TYPES
TEST_CASE("sort: a lambda that reads a view, and one that is no order") {
    const al::Queue q = test::queue(al::async);
    const Groups input(Pattern::uniform, test::on_cpu() ? partitioned + 5 : 500, false);
    const al::Array<int> groups = input.upload<int>(q);
    std::vector<std::uint32_t> numbers(input.groups.size());
    std::iota(numbers.begin(), numbers.end(), 0U);
    const auto sort_numbers = [&](int mode) {
        al::Array<std::uint32_t> order = al::upload(q, numbers);
        al::sort(q, order, [mode, by = groups.view()](std::uint32_t a, std::uint32_t b) {
            if (mode == 1) return (a ^ b * 7) % 3 == 0;
            if (mode > 1 && a % mode == 1) throw al::Error("from the comparator");
            return by[a] != by[b] ? by[a] < by[b] : a < b;
        });
        return al::download(order);
    };
    CHECK((sort_numbers(0) == input.order));
    if (!test::on_cpu()) return;

    CHECK(checksum(sort_numbers(1)) == checksum(numbers));
    for (const int period : {2, 50, 20000}) test::check_error([&] { sort_numbers(period); }, {"from the comparator"});
    CHECK((sort_numbers(0) == input.order));
}
#endif

#if ANYLANE_HAS_GPU
TEST_CASE("the merge sort that stands in for a vendor's is stable") {
    if (test::on_cpu()) return;
    using Key = al::detail::Plain<Record>;
    using Less = al::detail::ByComparator<Record, ByGroup>;
    const al::Queue q = test::queue();
    for (const Index size : {2, 3, 8, 9, 17, 64, 1000, 1025, 2049, 5000}) {
        CAPTURE(size);
        Groups groups(Pattern::uniform, size, false);
        std::vector<Worth> worths;
        worths.reserve(groups.groups.size());
        for (int& group : groups.groups) worths.push_back(worth_of(group %= 50, false));
        groups.order = stable_order(worths);
        auto keys = groups.upload<Record>(q);
        auto values = groups.upload<Record>(q);
        const al::detail::MergeSortJob<Key, Key, Less> job{al::detail::view_as<Key>(keys.view()),
                                                           al::detail::view_as<Key>(values.view()), Less(ByGroup{1})};
        al::detail::enqueue_merge_passes({"sort", q}, job, [] {});
        CHECK(groups.are_sorted(keys, true));
        CHECK(groups.are_sorted(values, true));
    }
}
#endif

}  // namespace sort_test
