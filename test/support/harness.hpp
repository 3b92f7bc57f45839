// What every test includes: Catch2, the library, and the device under test.
#pragma once

#include "errors.hpp"

#if CATCH_MAJOR == 2
#include <catch2/catch.hpp>
#else
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#endif

#include <anylane/algorithm/fill.hpp>
#include <anylane/array/transfer.hpp>
#include <anylane/kernel.hpp>
#include <anylane/runtime.hpp>

#include <atomic>
#include <string>
#include <vector>

namespace al = anylane;

namespace test {

/// A new queue on the device under test.
template <class... Options>
al::Queue queue(Options... options) {
    return al::Queue{al::default_device(), options...};
}

inline bool on_cpu() { return al::default_device().info().backend == al::Backend::cpu; }

inline bool on_simulator() { return al::default_device().info().backend == al::Backend::sim; }

inline bool on_real_gpu() { return !on_cpu() && !on_simulator(); }

/// A CPU that a vendor's runtime drives as a GPU. It is too slow for sizes that only a CPU's own paths need.
inline bool on_emulated_gpu() { return al::detail::is_emulated(al::detail::state_of(al::default_device())); }

/// Requires `call` to throw an `Error` whose message holds each of `parts`.
template <class Call>
void check_error(const Call& call, std::initializer_list<std::string_view> parts) {
    const std::string message = error_of(call);
    INFO(message);
    CHECK(message.starts_with("anylane: "));
    for (const std::string_view part : parts) {
        INFO(part);
        CHECK(message.find(part) != std::string::npos);
    }
}

}  // namespace test
