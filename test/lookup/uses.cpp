// Passes a user's types to every kind of call, for script/check-lookup. It is compiled, and never run.
//
// That script declares each of the library's function names in `user`. So only types go there, and calls stay outside.
#include <anylane/anylane.hpp>
#include <anylane/interop/dlpack.hpp>
#include <anylane/interop/fft.hpp>
#include <anylane/interop/linalg.hpp>
#include <anylane/interop/mpi.hpp>
#include <anylane/npy.hpp>
#include <anylane/sort.hpp>

#include <ostream>
#include <span>
#include <vector>

namespace al = anylane;

namespace user {

// An element, and a kernel's argument.
struct Item {
    int value;

    ANYLANE_FN Item operator+(Item other) const { return {value + other.value}; }
    ANYLANE_FN bool operator<(Item other) const { return value < other.value; }
    bool operator==(const Item&) const = default;
    std::string to_string() const { return std::to_string(value); }
};

// Too large for a GPU's sort to move.
struct Record {
    Item items[9];
};

// Gives its first operand, of any type. It is an operation, a transform and a generator.
struct First {
    template <class T, class... Rest>
    ANYLANE_FN T operator()(const T& first, const Rest&... /*rest*/) const {
        return first;
    }
};

// A predicate or a comparator, of scalars or packs.
struct Test {
    template <class T, class... Rest>
    ANYLANE_FN auto operator()(const T& first, const Rest&... /*rest*/) const {
        if constexpr (al::AnySimd<T>) return first > 0;
        else return false;
    }
};

struct ToItem {
    ANYLANE_FN Item operator()(al::Index /*number*/) const { return {}; }
};

// A kernel for any launch, and a block loop's body.
struct Nothing {
    template <class... Arguments>
    ANYLANE_FN void operator()(const Arguments&... /*arguments*/) const {}
};

// A kernel whose parameters tell what it only reads.
struct CopyItems {
    ANYLANE_FN void operator()(al::Point<2> point, al::View<const Item, 2> from, al::View<Item, 2> to) const {
        to[point] = from[point];
    }
};

template <class T, int Rank = 1>
struct Lazy {
    using value_type = T;
    using is_lazy = std::true_type;
    static constexpr int rank = Rank;

    ANYLANE_FN al::Shape<Rank> shape() const { return al::Shape<Rank>::all(1); }
    ANYLANE_FN al::Index size() const { return 1; }
    ANYLANE_FN T operator[](const al::Point<Rank>& /*point*/) const { return {}; }
    template <al::AnyLanes At>
    ANYLANE_FN auto load(const At& at) const {
        return al::splat(at, T{});
    }
};

template <template <class, int> class Field>
struct Fields {
    Field<Item, 1> items[2];
    Item item;
};

// A kernel of indices, for a launch and a reduction.
struct AtIndices {
    ANYLANE_FN Item operator()(al::Index row, al::Index column, Fields<al::ConstView> /*fields*/,
                               al::Extended<Item, 2> around, al::Strided<Item, 2> to, al::ScatterSum<int> sums) const {
        sums.add(0, al::member(to, &Item::value)(row, column));
        return to.subview({})(row, column) = around(row, column);
    }
};

struct AtLanes {
    ANYLANE_FN auto operator()(auto at, al::Extended<Item> around, al::Strided<Item> to,
                               al::ScatterSum<int> sums) const {
        const auto indices = al::lane_index<int>(at);
        to.store(at, around.load(at));
        to.store(at, to.load(at, at.mask()), at.mask());
        al::scatter(to, at, indices, al::gather(to, at, indices));
        al::unrolled<1>(Nothing{});
        sums.add(at, indices, indices);
        return al::Vec{indices, indices};
    }
};

struct Node {
    void operator()(const al::Queue& /*queue*/) const {}
};

}  // namespace user

namespace lookup_test {

using user::First;
using user::Item;
using user::Nothing;
using user::Test;
using Items = al::Array<Item>;
using ItemGrid = al::Array<Item, 2>;

struct Packs {
    template <al::AnyLanes At>
    ANYLANE_FN void operator()(const At& at, al::View<Item> items, al::View<Item, 2> grid, const auto& rows) const {
        auto pack = items.load(at);
        const auto mask = at.mask();
        const auto indices = al::lane_index<int>(at);
        items.store(at, al::select(mask, pack, al::splat(at, Item{})));
        items.store(at, items.load(at, mask), mask);
        al::where(mask, pack) = pack;
        al::scatter(items, at, indices, al::gather(items, at, indices));
        al::scatter(grid.row(0), at, indices, al::gather(items, at, indices, mask), mask);
        al::store_strided(items, at, 2, al::load_strided(items, at, 2));
        al::store_strided(items, at, 2, al::load_strided(items, at, 2, mask), mask);
        al::store_interleaved(items, at, al::load_interleaved<2>(items, at));
        al::store_interleaved(items, at, al::load_interleaved<3>(items, at, mask), mask);
        al::store_compressed(items, at, pack, mask);
        al::store_streaming(items, at, pack);
        al::prefetch(grid.subview({0, 0}, {1, 1}), at.to(al::Point<2>{}));

        pack = al::expand(al::compress(al::reverse(pack), mask, Item{}), mask);
        pack = al::slide_up<1>(al::slide_down<1>(al::rotate_lanes<1>(al::permute(pack, indices))), pack);
        pack = al::chunk<At::size()>(al::cat(al::zip(pack, pack)[0], al::unzip(pack, pack)[0]))[0];
        pack = al::select(mask, items[0], al::select(!mask, Item{}, Item{}));
        if (al::any_of(mask) && !al::all_of(mask) && al::none_of(mask ^ mask)) pack[al::reduce_min_index(mask)] = {};

        // `at` alone brings the namespace to these.
        const al::Image<float, 1, 1> image(al::View<float>{});
        image.write(at, image.read(at));
        image.write(at, rows.load(at), al::Philox{1}.uniform<float>(at) + al::Philox{1}.normal<float>(at));

        const auto operation = al::vectorized(First{});
        if constexpr (!At::is_partial) items[0].value = al::reduce(al::inclusive_scan(indices, operation), operation);
    }
};

struct Blocks {
    using Shared = user::Record;

    template <al::AnyAccelerator Acc>
    ANYLANE_FN void operator()(const Acc& acc, Shared& shared, al::View<Item> items) const {
        auto local = al::local(acc, al::fixed<64>, items[0]);
        al::for_each(acc, al::Shape<2>{2, 2}, Nothing{});
        al::for_each(acc, al::fixed<64>, Nothing{}, local);
        al::for_each_simd<Item>(acc, 4, Nothing{});

        Item item = al::dynamic_shared<Item>(acc)[0];
        item = al::broadcast(acc, al::reduce(acc, item, First{}));
        item = al::exclusive_scan(acc, al::inclusive_scan(acc, item, First{}), item, First{});
        const auto warp = acc.warp();
        item = al::inclusive_scan(warp, al::reduce(warp, item, First{}), First{});
        shared.items[0] = warp.shuffle_xor(warp.shuffle_up(warp.shuffle_down(item, 1), 1), 1);

        // Atomics take only numbers, which bring no namespace.
        al::atomic_add(acc, shared.items[1].value, al::atomic_max(items[0].value, 1));
        al::atomic_store(items[1].value, al::atomic_compare_exchange(items[2].value, 0, 1));
    }
};

void launches(const al::Queue& queue, Items& items, ItemGrid& grid) {
    al::for_each(queue, 4, Nothing{}, items, Item{}, al::Vec<Item, 2>{});
    al::for_each(queue, {2, 2}, user::CopyItems{}, grid, grid.slice());
    al::for_each_simd<Item>(queue, {2, 2}, Nothing{}, grid, Item{});
    al::for_each_simd<Item>(queue, 4, Packs{}, items, grid, al::iota(4));
    al::launch(queue, al::Grid{1, al::fixed<64>, 4}, Blocks{}, items);
    al::launch(queue, al::Grid{{1, 1}, al::suggest_threads(queue, al::Grid{1, 1}, Nothing{}, items)}, Nothing{}, items);
}

void transforms(const al::Queue& queue, Items& items, ItemGrid& grid, al::Array<int>& numbers) {
    al::fill(queue, grid.col(0), Item{});
    al::generate(queue, items, user::ToItem{});
    al::transform(queue, grid, al::transpose(grid), user::Lazy<Item, 2>{}, grid, First{});
    al::transform(queue, user::Lazy<int>{}, numbers, al::vectorized(First{}));
    al::transform(queue, items, al::flip(items), items, al::vectorized(First{}));
    al::transform(queue, al::map(First{}, items), items, al::vectorized(First{}));
    al::gather(queue, user::Lazy<int>{}, items, items);
    al::scatter(queue, items, user::Lazy<int>{}, items);
    al::histogram(queue, user::Lazy<int, 2>{}, numbers);
    al::histogram(queue, user::Lazy<std::uint8_t>{}, numbers, 0, 9);
}

void reductions(const al::Queue& queue, Items& items, ItemGrid& grid, al::Array<int>& numbers) {
    al::reduce(queue, items, First{});
    al::reduce(queue, al::transpose(grid), Item{});
    al::reduce(queue, grid, al::combined(First{}, al::minimum{}, al::maximum{}));
    al::reduce_into(queue, user::Lazy<int>{}, numbers, 0, al::vectorized(First{}));
    al::transform_reduce(queue, items, user::Lazy<Item>{}, Item{}, First{}, First{});
    al::transform_reduce_into(queue, numbers, numbers, 0, al::plus{}, al::vectorized(First{}));
    al::argmin(queue, items);
    al::count_if(queue, items, Test{});
    al::count_if(queue, numbers, al::vectorized(Test{}));
    al::find_if(queue, grid, Test{});
    al::find_if(queue, user::Lazy<int>{}, al::vectorized(Test{}));
    al::lower_bound(queue, items, items, numbers);
    al::lower_bound(queue, user::Lazy<int>{}, numbers, numbers, Test{});
}

void scans(const al::Queue& queue, Items& items, al::Array<int>& numbers, al::Array<al::Index>& count) {
    al::exclusive_scan(queue, items, items, Item{}, First{});
    al::inclusive_scan(queue, user::Lazy<int>{}, numbers, al::vectorized(First{}));
    al::copy_if(queue, items, items, Test{});
    al::copy_if_into(queue, user::Lazy<int>{}, numbers, count, al::vectorized(Test{}));
    al::unique(queue, items);
    al::unique_copy_into(queue, numbers, numbers, count, Test{});
    al::reduce_by_key(queue, items, items, items, items, Test{}, First{});
}

void sorts(const al::Queue& queue, Items& items, al::Array<user::Record>& records, al::Array<float>& numbers) {
    al::sort(queue, items);
    al::sort_by_key(queue, records, items, Test{});
    al::sort_by_key(queue, numbers, records);
    al::sort_index(queue, user::Lazy<float>{}, numbers, numbers, 0);
}

void statistics(al::Array<float>& numbers, Items& items) {
    const auto line = numbers + user::Lazy<float>{};
    const auto table = numbers + user::Lazy<float, 2>{};
    al::standard_deviation(numbers.queue(), table, numbers, {0, 1});
    al::cumulative_prod(table, 0, al::include_initial);
    (void)al::item(items, 0);
    (void)al::item(table, 0);
    (void)al::nonzero(table);
    (void)al::searchsorted(line, line);
    (void)al::interp(line, line, line);
    (void)al::histogram(table);
    (void)al::histogram(table, line);
    (void)al::median(table);
    (void)al::quantile(table, 0.5, {0, 1});
    (void)al::top_k(table, 1);
    (void)al::unique_all(table);
}

void pointers(const al::Queue& queue, Item* first, Item* last, int* numbers, al::Index* count) {
    al::generate(queue, first, last, user::ToItem{});
    al::transform(queue, first, last, first, First{});
    al::gather(queue, numbers, numbers, first, last, first);
    al::scatter(queue, first, last, numbers, first, last);
    al::reduce(queue, first, last, First{});
    al::argmin(queue, first, last);
    al::count_if_into(queue, first, last, count, Test{});
    al::find_if_into(queue, first, last, count, Test{});
    al::lower_bound(queue, first, last, first, last, numbers);
    al::exclusive_scan(queue, first, last, first, Item{}, First{});
    al::copy_if(queue, first, last, first, Test{});
    al::unique_into(queue, first, last, count);
    al::reduce_by_key_into(queue, first, last, first, first, first, count, Test{}, First{});
    al::sort(queue, first, last);
}

void arrays(const al::Queue& queue, std::ostream& out, const al::Array<int>& indices, const al::Array<bool>& mask) {
    std::vector<Item> host(4);
    Items items = al::upload(queue, host);
    ItemGrid grid = al::full(queue, {2, 2}, Item{});
    Items other = items;
    other = items;
    other = al::zeros<Item>(queue, 4);
    al::copy(queue, items, host);
    al::copy(queue, std::span(host), items.view());
    host = al::download(al::map(First{}, items, Item{}));
    host = al::download(items);

    items = al::select(mask, items, grid.row(0));
    items = al::concatenate(std::as_const(grid).col(0), user::Lazy<Item>{});
    items.slice(al::Slice{0, 1}) = Item{};
    items[mask] = std::as_const(items)[mask];
    al::where(mask, items) = other;
    al::put(items, indices, al::take(items, indices));
    grid = al::tile(al::shift(al::flip(grid.slice(indices, al::all)), 1, 0), 2);
    al::assign(queue, grid.view(), al::reshape(al::transpose(grid), {2, 2}));
    out << al::element_info(items).name << items << grid.row(0).queue().device().name();
}

void numeric_arrays(const al::Queue& queue, al::Array<float, 2>& x) {
    const auto y = al::map(al::vectorized(First{}), x) + user::Lazy<float, 2>{};
    x += al::clamp(al::sqrt(y), 0, 1) * (y < 1);
    x = al::matmul(y, x) * al::mean(y) * al::variance(y) * al::argmax(y).value * al::dot(y.row(0), y.col(0));
    x.row(0) = al::matmul(y, x.row(0)) * al::all(y) * al::cumulative_sum(y);
    al::sum(queue, y, x.row(0), 0);
    al::cumulative_sum(queue, y, x, 1);
    x = al::abs(al::fft(y));
    x = al::hfft(al::ihfft(y)) + al::irfftn(y);

    namespace la = al::linalg;
    x = la::solve(y, y) + la::inv(y) + la::cholesky(y) + la::pinv(y) + la::matrix_power(y, 2) + la::matmul(y, y);
    x = la::qr(y).q + la::eigh(y).eigenvectors + la::svd(y).u + la::lstsq(y, y).solution + la::eigvalsh(y);
    x = la::det(y) + la::slogdet(y).sign + la::svdvals(y) * la::matrix_rank(y);
    x = la::vector_norm(y) + la::matrix_norm(y, 1) + la::matrix_norm(y, la::nuclear);
    la::solve(queue, y, y.row(0), x.row(0));
    la::matmul(queue, y, y, x);
}

void shapes(const al::Queue& queue, Items& items, ItemGrid& grid, al::Array<float, 2>& x) {
    const user::Lazy<int> indices;
    const auto [xs, ys] = al::meshgrid(items, user::Lazy<Item>{});
    const auto [wide, tall] = al::broadcast_arrays(items, grid);
    grid = al::stack(al::unstack(al::tril(xs), 1));
    grid = al::stack(al::diagonal(ys), al::squeeze(al::moveaxis(wide, 0, 1), 0), 1);
    grid = al::concatenate(std::vector{al::zeros_like(tall), al::empty_like(grid), al::full_like(grid, Item{})});
    al::take_along_axis(items, indices) = al::repeat(al::repeat(al::matrix_transpose(grid), 2), indices);
    al::assign(queue, al::fftshift(al::flip(grid, {0, 1})), al::broadcast_to(items, {2, 2}));

    const user::Lazy<float, 2> y;
    x = al::mod(al::floor_divide(y, 2), al::logaddexp(al::square(y), al::reciprocal(y))) * al::logical_xor(y, x);
    x = al::diff(y, 2) + al::cross(y, x) + al::outer(y, y) + al::vecdot(y, x) * al::trace(y) +
        al::tensordot(y, x, 0, 1);
    x = al::matmul(user::Lazy<float, 3>{}, y).row(0);
}

struct Warps {
    template <al::AnyAccelerator Acc>
    ANYLANE_FN void operator()(const Acc& acc, const auto&... /*arguments*/) const {
        al::for_each_warp(acc, 1, Nothing{});
        al::for_each(acc.warp(), 1, Nothing{});
        al::for_each(acc, al::Box<2>{}, Nothing{});
        al::for_each_simd<Item>(acc, al::Box<2>{}, Nothing{});
    }
};

void simulation(const al::Queue& queue, user::Fields<al::Array>& fields, Items& items, ItemGrid& grid,
                al::Array<int>& counts) {
    const auto edge = al::Addressing::repeat;
    const auto sums = al::scatter_sum(counts);
    const auto around = al::extended(grid, edge, Item{});
    al::for_each(queue, al::Box<2>{}, user::AtIndices{}, fields, around, al::transpose(grid), sums);
    al::reduce_each_into(queue, {1, 1}, items, Item{}, First{}, user::AtIndices{}, fields, around, grid, sums);
    al::for_each_simd<Item>(queue, al::Box<1>{}, user::AtLanes{}, al::extended(items, edge), items, sums);
    al::reduce_each_simd<Item>(queue, 1, 0, al::combined(First{}, First{}), user::AtLanes{}, al::extended(items, edge),
                               items, sums);
    al::launch(queue, al::Grid{1, 1}, Warps{}, Item{}, sums);
    al::fill_ghosts(queue, al::column_major(grid.data(), {1, 1}), {0, 0}, edge);
    al::assign(queue, counts, al::member(items, &Item::value));
    al::download(queue, al::Strided{items.view()});
}

DLManagedTensorVersioned* exchange(const al::Array<int>& counts) {
    al::save_npy("counts.npy", al::map(First{}, counts));
    return al::to_dlpack(al::map(First{}, counts));
}

void signals(const al::Queue& queue, Items& items, ItemGrid& grid) {
    al::assign(queue, grid, al::windows(al::pad(items, 1, al::Addressing::border, Item{}), 1));
    al::resize(queue, al::resize(grid, {1, 1}, al::Filter::nearest), grid, al::Filter::nearest);
}

void graphs(const al::Queue& queue) {
    const al::Graph graph{queue.device()};
    graph.add(user::Node{}).update(user::Node{});
    queue.host(Nothing{});
}

void messages(const al::Queue& queue, const al::mpi::Decomposition<1>& blocks, Items& items) {
    const al::mpi::Communicator world;
    al::mpi::send_receive(queue, world, items, 0, items, 0);
    al::mpi::all_reduce(queue, world, items, First{});
    al::fill(queue, items, al::mpi::all_reduce(world, Item{}, First{}));
    al::copy(queue, al::mpi::gather(queue, blocks, items), items);
    al::mpi::Halo<Item>{queue, blocks, 1}.exchange(items);
}

}  // namespace lookup_test
