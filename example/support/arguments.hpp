// Reads an example's arguments, which go by position.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace example {

/// Each error is a `std::invalid_argument` that ends with the usage.
class Arguments {
public:
    /// Prints `usage` and exits if asked for help. Throws for any other option, and for more than `most` arguments.
    Arguments(int argc, char** argv, std::size_t most, std::string usage)
        : words_(argv + 1, argv + argc), usage_("usage: " + std::move(usage)) {
        for (const std::string& word : words_) {
            if (word == "-h" || word == "--help") {
                std::puts(usage_.c_str());
                std::exit(EXIT_SUCCESS);
            }
            if (word.starts_with("--")) fail("there is no option " + word);
        }
        if (words_.size() > most) fail("\"" + words_[most] + "\" is one argument too many");
    }

    /// The argument at `place`, from 0, or `otherwise` if there are not so many.
    std::string text(std::size_t place, const std::string& otherwise) const {
        return place < words_.size() ? words_[place] : otherwise;
    }

    /// The same for a whole number from `low` to `high`, which an error calls `name`.
    std::int64_t number(std::size_t place, const std::string& name, std::int64_t otherwise, std::int64_t low,
                        std::int64_t high) const {
        if (place >= words_.size()) return otherwise;
        const std::string& word = words_[place];
        std::int64_t value = 0;
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
        if (error != std::errc{} || end != word.data() + word.size() || value < low || value > high)
            fail(name + " must be a whole number from " + std::to_string(low) + " to " + std::to_string(high) +
                 ", not \"" + word + "\"");
        return value;
    }

    [[noreturn]] void fail(const std::string& reason) const { throw std::invalid_argument(reason + "\n" + usage_); }

private:
    std::vector<std::string> words_;
    std::string usage_;
};

}  // namespace example
