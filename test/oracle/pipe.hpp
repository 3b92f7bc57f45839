// Requests to evaluator.py, which has the protocol.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace numpy {

/// Elements in row-major order. `type` is an `ElementInfo`'s name, and a scalar has no extents.
struct Values {
    std::string type;
    std::vector<std::int64_t> shape;
    std::string bytes;
};

/// Sends one request to `evaluator.py`, and returns its answer. Throws if Python raised.
Values ask(const char* request, const std::string& text, const Values& values = {}, double tolerance = 0);

}  // namespace numpy
