// The library's one exception type, and the text of its messages.
#pragma once

#include <anylane/core/types.hpp>

#include <charconv>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

namespace anylane {

/// What every failing call throws. `what()` starts with "anylane: " and names the call, the device and the values.
class ANYLANE_SHARED Error final : public std::runtime_error {
public:
    explicit Error(const std::string& message) : std::runtime_error(std::string("anylane: ").append(message)) {}
};

namespace detail {

// These are not templates, and are not inlined, so that each message costs the compiler a few calls.
[[gnu::noinline]] ANYLANE_HOST void append(std::string& text, std::string_view part) { text += part; }
[[gnu::noinline]] ANYLANE_HOST void append(std::string& text, const char* part) {
    append(text, std::string_view(part));
}
ANYLANE_HOST void append(std::string& text, const std::string& part) { append(text, std::string_view(part)); }

[[gnu::noinline]] ANYLANE_HOST void append_integer(std::string& text, const char* format, std::uint64_t bits) {
    char digits[24];
    std::snprintf(digits, sizeof digits, format, static_cast<unsigned long long>(bits));
    append(text, digits);
}

// Numbers take the shortest form that reads back exactly, whatever the locale.
template <class T>
    requires(!std::is_convertible_v<const T&, std::string_view>)
ANYLANE_HOST void append(std::string& text, const T& value) {
    if constexpr (Integer<T>) {
        append_integer(text, std::is_signed_v<T> ? "%lld" : "%llu", static_cast<std::uint64_t>(value));
    } else if constexpr (std::is_arithmetic_v<T>) {
        if constexpr (std::is_same_v<T, long double>)
            if (static_cast<double>(value) == value) return detail::append(text, static_cast<double>(value));
        char digits[48];
        text.append(digits, std::to_chars(digits, digits + sizeof digits, +value).ptr);
    } else {
        append(text, value.to_string());
    }
}

template <class... Parts>
ANYLANE_HOST std::string concat(const Parts&... parts) {
    std::string text;
    (detail::append(text, parts), ...);
    return text;
}

// A part of a message with its type erased, so that a message has next to no code of its own.
struct MessagePart {
    const void* value;
    void (*append_to)(std::string& text, const void* value);  // null for a C string
};

ANYLANE_BEGIN_LEAN
template <class T>
[[gnu::cold]] ANYLANE_HOST void append_erased(std::string& text, const void* value) {
    detail::append(text, *static_cast<const T*>(value));
}

template <class T>
[[gnu::always_inline]] ANYLANE_HOST MessagePart message_part(const T& value) {
    if constexpr (std::is_convertible_v<const T&, const char*>) return {static_cast<const char*>(value), nullptr};
    else return {__builtin_addressof(value), append_erased<T>};
}

// Leaves out null strings.
[[gnu::cold, gnu::noinline]] ANYLANE_HOST std::string join_parts(const MessagePart* parts, int count,
                                                                 const char* separator) {
    std::string text;
    for (const MessagePart* part = parts; part != parts + count; ++part) {
        if (part->value == nullptr) continue;
        if (!text.empty()) append(text, separator);
        if (part->append_to != nullptr) part->append_to(text, part->value);
        else append(text, static_cast<const char*>(part->value));
    }
    return text;
}

[[noreturn, gnu::cold, gnu::noinline]] ANYLANE_HOST void throw_error(const MessagePart* parts, int count) {
    throw Error(join_parts(parts, count, ""));
}

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] ANYLANE_HOST void fail(const Parts&... parts) {
    const MessagePart list[] = {detail::message_part(parts)...};
    throw_error(list, sizeof...(Parts));
}
ANYLANE_END_LEAN

// The first `count` items of anything with `[]`. One enclosing character stands on both sides.
template <class Items>
ANYLANE_HOST std::string join(const Items& items, int count, std::string_view separator, std::string_view enclosings) {
    if (enclosings.size() > 2) fail("to_string: give no, one or two enclosing characters, not \"", enclosings, "\"");
    std::string text;
    if (!enclosings.empty()) append(text, std::string_view(&enclosings.front(), 1));
    for (int i = 0; i < count; ++i) {
        if (i > 0) append(text, separator);
        detail::append(text, items[i]);
    }
    if (!enclosings.empty()) append(text, std::string_view(&enclosings.back(), 1));
    return text;
}

#if ANYLANE_HAS_SIM
// The simulator's hooks: one runs at a failed check, before the stack unwinds, and one before a view touches memory.
// The second is set only while a kernel needs it. Both are accessed atomically, since any thread may call them.
ANYLANE_SHARED inline void (*on_failed_check)() = nullptr;
ANYLANE_SHARED inline void (*on_view_access)(const void* data) = nullptr;
#endif

ANYLANE_INLINE void check_reachable([[maybe_unused]] const void* data) {
#if ANYLANE_HAS_SIM && !ANYLANE_DEVICE_PASS
    if (const auto hook = __atomic_load_n(&on_view_access, __ATOMIC_RELAXED)) hook(data);
#endif
}

// Ends a kernel that failed a check: an Error on the host, a message and a trap on a GPU.
template <class... Parts>
ANYLANE_INLINE void fail_in_kernel([[maybe_unused]] const char* summary, [[maybe_unused]] Parts... details) {
#if ANYLANE_DEVICE_PASS
    ANYLANE_DEVICE_TRAP(summary);
#else
#if ANYLANE_HAS_SIM
    if (const auto hook = __atomic_load_n(&on_failed_check, __ATOMIC_RELAXED)) hook();
#endif
    fail(summary, ": ", details...);
#endif
}

ANYLANE_INLINE void check_aligned([[maybe_unused]] const void* pointer, [[maybe_unused]] std::size_t bytes) {
#if ANYLANE_HAS_CHECKS
    if (!is_aligned(pointer, bytes))
        fail_in_kernel("misaligned access", "the address is ", reinterpret_cast<std::uintptr_t>(pointer) % bytes,
                       " bytes past a multiple of ", bytes, "; align the data, or use a plain load or store");
#endif
}

}  // namespace detail
}  // namespace anylane
