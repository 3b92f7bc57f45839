// The error for a call that needs <anylane/sort.hpp>, where that is not included. Each real one is a better match than
// these.
#pragma once

#include <anylane/algorithm/sort/order.hpp>
#include <anylane/runtime/queue.hpp>

namespace anylane {
namespace detail {

// What a sort takes first: a queue, an array or an expression.
struct SortArgument {
    template <class X>
        requires std::is_same_v<X, Queue> || requires(const X& x) { x.shape(); }
    SortArgument(const X&);
};

// Unlike an ellipsis, it takes axes in braces.
struct AnyArgument {
    template <class... X>
    AnyArgument(const X&...);
};

}  // namespace detail

// The compiler's error quotes the advice.
#define ANYLANE_NEEDS_SORT_HEADER(name, ...)                                                                           \
    template <class = void>                                                                                            \
    void name(__VA_ARGS__)                                                                                             \
        requires(sizeof("anylane: include <anylane/sort.hpp> to sort; if it is included, no sort takes these "         \
                        "arguments") > 1)                                                                              \
    = delete;
// clang-format off
// NOLINTBEGIN(modernize-avoid-variadic-functions): an ellipsis loses to any other overload
ANYLANE_NEEDS_SORT_HEADER(sort, detail::SortArgument, ...)
ANYLANE_NEEDS_SORT_HEADER(sort_by_key, detail::SortArgument, ...)
ANYLANE_NEEDS_SORT_HEADER(sort_index, detail::SortArgument, ...)
ANYLANE_NEEDS_SORT_HEADER(top_k, detail::SortArgument, ...)
// NOLINTEND(modernize-avoid-variadic-functions)
#define ANYLANE_ANY_ARGUMENTS detail::SortArgument, detail::AnyArgument = {}, detail::AnyArgument = {}, \
                              detail::AnyArgument = {}, detail::AnyArgument = {}
ANYLANE_NEEDS_SORT_HEADER(median, ANYLANE_ANY_ARGUMENTS)
ANYLANE_NEEDS_SORT_HEADER(quantile, ANYLANE_ANY_ARGUMENTS)
ANYLANE_NEEDS_SORT_HEADER(unique, detail::SortArgument)
ANYLANE_NEEDS_SORT_HEADER(unique_values, detail::SortArgument)
ANYLANE_NEEDS_SORT_HEADER(unique_counts, detail::SortArgument)
ANYLANE_NEEDS_SORT_HEADER(unique_inverse, detail::SortArgument)
ANYLANE_NEEDS_SORT_HEADER(unique_all, detail::SortArgument)
#undef ANYLANE_ANY_ARGUMENTS
#undef ANYLANE_NEEDS_SORT_HEADER

}  // namespace anylane
// clang-format on
