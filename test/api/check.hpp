// All that the programs of this folder share. They are the compatibility check: add to them, but change nothing.
#pragma once

#include <anylane/core.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

namespace al = anylane;

#define CHECK(...) check(static_cast<bool>(__VA_ARGS__), __FILE__, __LINE__, #__VA_ARGS__)

inline void check(bool holds, const char* file, int line, const char* text) {
    if (holds) return;
    std::printf("%s:%d: failed: %s\n", file, line, text);
    std::exit(1);
}

inline bool near(double value, double expected) {
    return std::abs(value - expected) <= 1e-5 * (1 + std::abs(expected));
}

// Whether a pack, a mask, a Vec or a std::vector has these values.
template <class Items>
bool has(const Items& items, std::initializer_list<double> expected) {
    if (static_cast<std::size_t>(items.size()) != expected.size()) return false;
    int i = 0;
    for (const double value : expected)
        if (!near(static_cast<double>(items[i++]), value)) return false;
    return true;
}

template <class T>
std::string printed(const T& value) {
    std::ostringstream out;
    out << value;
    return out.str();
}

template <class Call>
bool throws(const Call& call) {
    try {
        call();
    } catch (const al::Error& error) {
        return std::string(error.what()).starts_with("anylane: ");
    }
    return false;
}

template <class A, class B>
inline constexpr bool same = std::is_same_v<std::remove_cvref_t<A>, B>;
