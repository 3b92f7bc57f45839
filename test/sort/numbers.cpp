// Sorts of numbers, which go by their digits, on every path of the CPU and of the GPU.
#include "sort/inputs.hpp"

namespace sort_test {

template <class T>
T from_bits(std::uint64_t bits) {
    if constexpr (std::is_same_v<T, bool>) return (bits & 1) != 0;
    else return __builtin_bit_cast(T, static_cast<al::detail::Unsigned<sizeof(T)>>(bits));
}

// Keys in a struct, since a vector of bool holds no bools.
template <class T>
struct Boxed {
    T key;
};

template <class T>
std::vector<Boxed<T>> make_keys(Pattern pattern, Index size) {
    std::vector<Boxed<T>> keys;
    for (const std::uint64_t bits : make_bits(pattern, size, 8 * sizeof(T))) keys.push_back({from_bits<T>(bits)});
    return keys;
}

template <class T>
bool same_bits(const T& a, const T& b) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits are the point
    return std::memcmp(&a, &b, sizeof(T)) == 0;
}

template <class T>
al::View<T> unboxed(al::Array<Boxed<T>>& keys) {
    return {reinterpret_cast<T*>(keys.data()), keys.size()};
}

template <class T>
std::vector<Worth> worths_of(const std::vector<Boxed<T>>& keys, bool descends) {
    std::vector<Worth> worths;
    worths.reserve(keys.size());
    for (const Boxed<T>& boxed : keys) worths.push_back(worth_of(boxed.key, descends));
    return worths;
}

// A vendor compiles a sort for each kind of key and direction. So under its compiler, each call in this file keeps to
// one direction, whatever `descends` asks for.
template <bool OnlyDescends, class Check>
void with_direction([[maybe_unused]] bool descends, const Check& check) {
#if FEW_TYPES
    check(al::detail::Direction<OnlyDescends>{}, OnlyDescends);
#else
    if (descends) check(al::descending, true);
    else check(al::ascending, false);
#endif
}

template <class T, class Direction>
void check_alone(const al::Queue& q, const std::vector<Boxed<T>>& keys, Direction direction, bool descends) {
    CAPTURE(descends);
    const std::vector<Worth> worths = worths_of(keys, descends);
    const std::vector<std::uint32_t> order = stable_order(worths);
    al::Array<Boxed<T>> on_device = al::upload(q, keys);
    al::sort(q, unboxed(on_device), direction);
    const std::vector<Boxed<T>> sorted = al::download(on_device);
    std::size_t right = 0;
    while (right < keys.size() && worth_of(sorted[right].key, descends) == worths[order[right]]) ++right;
    REQUIRE(right == keys.size());
    REQUIRE(checksum(sorted) == checksum(keys));
}

template <class Value, class T, class Direction>
void check_by_key(const al::Queue& q, const std::vector<Boxed<T>>& keys, Direction direction, bool descends) {
    CAPTURE(descends);
    const std::vector<std::uint32_t> order = stable_order(worths_of(keys, descends));
    // A value differs from its index, which a GPU may put in its place for a while.
    const auto value_at = [](std::uint64_t i) { return static_cast<Value>(~i * 0x9E3779B97F4A7C15U); };
    std::vector<Value> numbers(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) numbers[i] = value_at(i);
    al::Array<Value> values = al::upload(q, numbers);
    al::Array<Boxed<T>> on_device = al::upload(q, keys);
    al::sort_by_key(q, unboxed(on_device), values, direction);
    const std::vector<Boxed<T>> sorted = al::download(on_device);
    numbers = al::download(values);
    std::size_t right = 0;
    while (right < keys.size() && numbers[right] == value_at(order[right]) &&
           same_bits(sorted[right], keys[order[right]]))
        ++right;
    REQUIRE(right == keys.size());
}

// With `Value` void, sorts the keys only alone.
template <class Value, class T>
void check_keys(const al::Queue& q, const std::vector<Boxed<T>>& keys, bool descends) {
    with_direction<std::is_same_v<T, int>>(descends,
                                           [&](auto direction, bool down) { check_alone(q, keys, direction, down); });
    if constexpr (!std::is_void_v<Value>) {
        with_direction<std::is_same_v<T, float>>(
            descends, [&](auto direction, bool down) { check_by_key<Value>(q, keys, direction, down); });
    }
}

template <class T, bool ByKey = true>
void check_numbers(const al::Queue& q, Pattern pattern, Index size, bool descends) {
    INFO("pattern " << static_cast<int>(pattern) << ", size " << size);
    check_keys<std::conditional_t<ByKey, std::uint32_t, void>>(q, make_keys<T>(pattern, size), descends);
}

template <class T, bool ByKey = true>
void check_type() {
    const al::Queue q = test::queue();
    for (const Index size : small_sizes) {
        check_numbers<T, ByKey>(q, Pattern::uniform, size, size % 2 == 0);
        check_numbers<T, ByKey>(q, Pattern::edges, size, size % 2 == 1);
    }
    // The partition is the CPU's alone.
    const Index large = test::on_simulator() ? 700 : test::on_emulated_gpu() ? 4500 : partitioned + 77;
    for (int pattern = 0; pattern < static_cast<int>(Pattern::count); ++pattern) {
        check_numbers<T, ByKey>(q, static_cast<Pattern>(pattern), 1500, pattern % 2 == 0);
        check_numbers<T, ByKey>(q, static_cast<Pattern>(pattern), large + pattern, pattern % 2 == 1);
    }
}

TEST_CASE("sort: 32-bit keys") {
    check_type<std::uint32_t>();
    check_type<std::int32_t>();
    check_type<float>();
}

#if !FEW_TYPES
TEST_CASE("sort: 64-bit keys") {
    check_type<std::int64_t>();
    check_type<double>();
}

TEST_CASE("sort: narrow keys") {
    check_type<bool>();
    check_type<std::int8_t>();
    check_type<std::uint16_t, false>();
    check_type<al::Half, false>();
    check_type<al::BFloat16, false>();
}
#endif

// Zeros and infinities of both signs, and of every 8 keys about `eighths` NaNs with any payload.
template <class T, class Value>
void check_nans() {
    constexpr std::uint64_t sign = std::uint64_t{1} << (8 * sizeof(T) - 1);
    constexpr std::uint64_t payloads = (std::uint64_t{1} << (std::numeric_limits<T>::digits - 1)) - 1;
    constexpr std::uint64_t infinity = sign - 1 - payloads;
    struct Case {
        Index size;
        int eighths;
        int lowest_sign;
        int highest_sign;
    };
    // The last has more NaNs than the simulator has threads to put them in place.
    const Case cases[] = {{2, 8, 0, 1},   {99, 0, 0, 1},  {99, 8, 0, 0},  {99, 8, 1, 1},
                          {300, 1, 0, 0}, {300, 1, 1, 1}, {300, 4, 0, 1}, {5000, 7, 0, 1}};
    test::Random random(sizeof(T));
    for (const Case& at : cases) {
        CAPTURE(sizeof(T), sizeof(Value), at.size, at.eighths, at.lowest_sign, at.highest_sign);
        std::vector<Boxed<T>> keys;
        for (Index i = 0; i < at.size; ++i) {
            const std::uint64_t numbers[] = {0, 0, 1, infinity, random.bits() % infinity};
            const std::uint64_t nans[] = {1, payloads - 1, payloads, 1 + random.bits() % payloads};
            const bool is_nan = random.between(0, 7) < at.eighths;
            const bool is_negative =
                (is_nan ? random.between(at.lowest_sign, at.highest_sign) : random.between(0, 1)) == 1;
            const std::uint64_t magnitude =
                is_nan ? infinity + nans[random.between(0, 3)] : numbers[random.between(0, 4)];
            keys.push_back({from_bits<T>(magnitude | (is_negative ? sign : 0))});
        }
        for (const bool descends : {false, true}) check_keys<Value>(test::queue(), keys, descends);
    }
}

TEST_CASE("sort: NaNs and zeros keep their bits, and with values their order") {
    check_nans<float, std::uint32_t>();
#if !FEW_TYPES
    check_nans<double, std::uint32_t>();
#endif
#if ANYLANE_HAS_SIM
    // A GPU's method depends on whether a value has room for an index.
    check_nans<float, std::uint16_t>();
    check_nans<float, std::uint64_t>();
    check_nans<al::Half, std::uint32_t>();
    check_nans<al::BFloat16, std::uint32_t>();
#endif
}

TEST_CASE("sort: sizes around the partition's start, its tiles and its chunks") {
    const al::Queue q = test::queue(al::async);
    // 32768 + 512 keys are five tiles of 13 whole chunks.
    for (const Index more : {-1, 0, 1, 511, 512, 513}) {
        check_numbers<std::uint32_t>(q, Pattern::uniform, partitioned + more, false);
        if (test::on_simulator() || test::on_emulated_gpu()) break;  // the partition is the CPU's alone
        check_numbers<std::uint32_t>(q, Pattern::reversed, partitioned + more, false);
        check_numbers<std::uint32_t>(q, Pattern::few, partitioned + more, true);
    }
}

TEST_CASE("sort: one pair out of order is noticed anywhere") {
    if (!test::on_cpu()) return;
    const al::Queue q = test::queue();
    std::vector<int> sorted(partitioned);
    std::iota(sorted.begin(), sorted.end(), 0);
    // 32768 ints are five tiles.
    for (const std::size_t at : {1, 6553, 6554, 6555, 26216, 32767}) {
        for (const bool reversed : {false, true}) {
            std::vector<int> keys = sorted;
            if (reversed) std::reverse(keys.begin(), keys.end());
            std::swap(keys[at - 1], keys[at]);
            al::sort(q, keys.data(), keys.data() + keys.size());
            q.wait();
            REQUIRE((keys == sorted));
        }
    }
}

TEST_CASE("sort: more than the caches hold") {
    if (test::on_simulator() || test::on_emulated_gpu()) return;  // whose sorts know nothing of caches
    const al::Queue q = test::queue();
    // Just over 8 MiB with their values, from where a CPU writes to buckets by whole cache lines.
    constexpr std::uint32_t size = (1 << 20) + 1001;
    for (const bool skewed : {false, true}) {
        const auto key_of = [skewed](std::uint32_t i) { return (i * 2654435761U ^ i * i) >> (skewed ? i % 29 : 11); };
        std::vector<std::uint32_t> keys(size);
        std::vector<std::uint32_t> values(size);
        for (std::uint32_t i = 0; i < size; ++i) keys[i] = key_of(values[i] = i);
        al::Array<std::uint32_t> key_array = al::upload(q, keys);
        al::Array<std::uint32_t> value_array = al::upload(q, values);
        al::sort_by_key(q, key_array, value_array);
        keys = al::download(key_array);
        values = al::download(value_array);
        const auto is_right = [&](std::uint32_t i) {
            return values[i] < size && keys[i] == key_of(values[i]) &&
                   (i == 0 || keys[i - 1] < keys[i] || (keys[i - 1] == keys[i] && values[i - 1] < values[i]));
        };
        std::uint32_t right = 0;
        while (right < size && is_right(right)) ++right;
        CHECK(right == size);
    }
}

TEST_CASE("sort: a bucket that outgrows the cache") {
    if (!test::on_cpu()) return;
    // That takes hundreds of megabytes of keys, so this calls what a bucket's thread does.
    using Items = al::detail::SortItems<al::detail::Plain<int>, al::detail::Plain<int>>;
    using Ordering = al::detail::ByCode<al::detail::IntegerCode<std::uint32_t>, false>;
    for (const Pattern pattern : {Pattern::uniform, Pattern::outliers, Pattern::few}) {
        std::vector<std::uint32_t> keys;
        std::vector<Worth> worths;
        for (const std::uint64_t bits : make_bits(pattern, 150000, 32))
            worths.push_back(worth_of(keys.emplace_back(static_cast<std::uint32_t>(bits)), false));
        std::vector<std::uint32_t> room(keys.size());
        std::vector<std::uint32_t> values(keys.size());
        std::vector<std::uint32_t> value_room(keys.size());
        std::iota(values.begin(), values.end(), 0U);
        const auto plain = [](auto& vector) { return reinterpret_cast<al::detail::Plain<int>*>(vector.data()); };
        al::detail::SerialSort<Items, Ordering>::run({plain(keys), plain(values)}, {plain(room), plain(value_room)},
                                                     std::ssize(keys), true, Ordering({0, 0}));
        CHECK(std::is_sorted(room.begin(), room.end()));
        CHECK((value_room == stable_order(worths)));
    }
}

TEST_CASE("sort: a bucket of 32-bit keys around the most that one pass puts into groups") {
    if (!test::on_cpu()) return;
    using Key = al::detail::Plain<int>;
    using Items = al::detail::SortItems<Key, al::detail::NoValue>;
    using Ordering = al::detail::ByCode<al::detail::IntegerCode<std::uint32_t>, false>;
    for (const Pattern pattern : {Pattern::uniform, Pattern::skewed, Pattern::clustered, Pattern::outliers}) {
        for (const Index size : {49151, 49152, 49153}) {
            std::vector<std::uint32_t> keys;
            for (const std::uint64_t bits : make_bits(pattern, size, 32))
                keys.push_back(static_cast<std::uint32_t>(bits));
            // A few groups that are too long for the network, at both ends and between them.
            for (std::uint32_t i = 0; i < 120; ++i) keys[i * 401] = i % 3 * 0x7FFFFFC0U + i * 37 % 64;
            std::vector<std::uint32_t> expected = keys;
            std::sort(expected.begin(), expected.end());
            std::vector<std::uint32_t> room(keys.size());
            const bool moves = size % 2 == 0;
            al::detail::SerialSort<Items, Ordering>::run(
                Items::at(keys.data(), nullptr), Items::at(room.data(), nullptr), size, moves, Ordering({0, 0}));
            CHECK(((moves ? room : keys) == expected));
        }
    }
}

TEST_CASE("sort: infinities are no padding, and NaN is last") {
    const al::Queue q = test::queue();
    constexpr float inf = std::numeric_limits<float>::infinity();
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    const auto sorts_to = [&](const std::vector<float>& keys, const auto& order, const std::vector<float>& expected) {
        al::Array<float> array = al::upload(q, keys);
        al::sort(q, array, order);
        return std::ranges::equal(al::download(array), expected, test::same<float>) &&
               std::is_sorted(expected.begin(), expected.end(), order);
    };
    CHECK(sorts_to({inf, inf, inf, inf, inf}, al::ascending, {inf, inf, inf, inf, inf}));
    CHECK(sorts_to({nan, inf, 1, -nan, -inf}, al::ascending, {-inf, 1, inf, nan, nan}));
    CHECK(sorts_to({nan, 2, 1}, std::less<>{}, {1, 2, nan}));
#if !FEW_TYPES
    CHECK(sorts_to({nan, inf, 1, -nan, -inf}, al::descending, {inf, 1, -inf, nan, nan}));
    CHECK(sorts_to({nan, 1, 2}, std::greater<float>{}, {2, 1, nan}));  // NOLINT(modernize-use-transparent-functors)
#endif
    CHECK(al::ascending(inf, nan));
    CHECK(al::descending(-inf, nan));
    CHECK_FALSE(al::ascending(nan, nan));
    CHECK_FALSE(al::ascending(-0.f, 0.f));
}

}  // namespace sort_test
