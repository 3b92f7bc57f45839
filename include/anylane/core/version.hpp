// The library's version.
#pragma once

#include <anylane/core/macros.hpp>

#include <string_view>

/// The version as numbers, for `#if`.
#define ANYLANE_VERSION_MAJOR 0
#define ANYLANE_VERSION_MINOR 2
#define ANYLANE_VERSION_PATCH 0

namespace anylane {

/// "major.minor.patch".
ANYLANE_HOST constexpr std::string_view version() {
    return ANYLANE_STRING(ANYLANE_VERSION_MAJOR) "." ANYLANE_STRING(ANYLANE_VERSION_MINOR) "." ANYLANE_STRING(
        ANYLANE_VERSION_PATCH);
}

}  // namespace anylane
