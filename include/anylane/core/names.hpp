// Type names as text, and the quoting of a user's names for JSON and DOT.
#pragma once

#include <anylane/core/error.hpp>

namespace anylane::detail {

// Text that holds the name of a kernel's type. It costs nothing until `type_name` reads it.
template <class Kernel>
ANYLANE_HOST const char* signature() {
    return __PRETTY_FUNCTION__;
}

ANYLANE_HOST std::string_view type_name(std::string_view signature) {
    constexpr std::string_view before = "Kernel = ";
    const std::size_t start = signature.find(before) + before.size();
    return signature.substr(start, signature.rfind(']') - start);
}

// The kernel's type name, without the namespace that is named for the unit's flags.
[[gnu::cold]] ANYLANE_HOST std::string kernel_name(const char* signature) {
    const std::string_view whole = type_name(signature);
    std::string name;
    for (const char *next = whole.data(), *end = next + whole.size(); next < end; ++next) {
        if (__builtin_strncmp(next, "::unit", 6) == 0 && __builtin_strspn(next + 6, "0123456789") >= 4)
            next += 2 + __builtin_strcspn(next + 2, ":");
        append(name, std::string_view(next, 1));
    }
    return name;
}

consteval std::uint64_t hash_of(std::string_view text) {
    std::uint64_t hash = 0;
    for (const char next : text) hash = hash * 0x100000001B3 + static_cast<unsigned char>(next);
    return hash;
}

// The bytes of the character that `text` starts with, or 0 if they are not UTF-8.
ANYLANE_HOST std::size_t utf8_length(std::string_view text) {
    const unsigned first = static_cast<unsigned char>(text[0]);
    if (first < 0x80) return 1;
    const std::size_t length = first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (first < 0xc2 || first > 0xf4 || text.size() < length) return 0;
    unsigned code = first & (0x7fU >> length);
    for (const char next : std::string_view(text.data() + 1, length - 1)) {
        if ((next & 0xc0) != 0x80) return 0;
        code = code << 6 | static_cast<unsigned>(next & 0x3f);
    }
    const bool is_shortest = length == 2 || code >= (length == 3 ? 0x800U : 0x10000U);
    return is_shortest && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

enum class Syntax : std::uint8_t { json, dot };

// `text` as one string of that syntax. What it cannot hold becomes the replacement character.
[[gnu::cold]] ANYLANE_HOST std::string quoted(std::string_view text, Syntax syntax) {
    std::string result;
    append(result, "\"");
    while (!text.empty()) {
        const char first = text[0];
        const std::size_t length = utf8_length(text);
        const bool is_control = static_cast<unsigned char>(first) < 0x20;
        // Graphviz copies these two into SVG, where XML forbids them.
        const bool is_noncharacter = length == 3 && first == '\xef' && text[1] == '\xbf' && (text[2] & 0x3e) == 0x3e;
        const char escaped[] = {'\\', first == '\n' ? 'n' : first};
        std::string_view piece = text;
        piece.remove_suffix(text.size() - length);
        if (first == '"' || first == '\\' || first == '\n') piece = {escaped, 2};
        else if (first == '&' && syntax == Syntax::dot) piece = "&amp;";
        else if (is_control && syntax == Syntax::json) piece = {};
        else if (length == 0 || (is_control && first != '\t') || (is_noncharacter && syntax == Syntax::dot))
            piece = "\xef\xbf\xbd";
        if (piece.empty()) append_integer(result, "\\u%04llx", static_cast<unsigned char>(first));
        else append(result, piece);
        text.remove_prefix(larger<std::size_t>(1, length));
    }
    append(result, "\"");
    return result;
}

}  // namespace anylane::detail
