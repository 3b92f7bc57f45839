// The one of a C library's two functions that suits a type.
#pragma once

#include <type_traits>

namespace peers {

template <class T, class ForFloat, class ForDouble>
auto of_precision(ForFloat for_float, ForDouble for_double) {
    if constexpr (std::is_same_v<T, float>) return for_float;
    else return for_double;
}

}  // namespace peers
