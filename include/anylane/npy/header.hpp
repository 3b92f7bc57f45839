// The start of a .npy file: a magic string, a version, a length, and a Python dictionary of that length.
//
// `where` opens each error's message.
#pragma once

#include <anylane/core/error.hpp>

#include <vector>

namespace anylane::detail::npy {
inline namespace ANYLANE_UNIT {

inline constexpr std::string_view magic = "\x93NUMPY";
inline constexpr std::size_t longest_preamble = 12;
inline constexpr std::size_t longest_header = 64 << 10;
inline constexpr std::size_t highest_rank = 64;  // NumPy's
inline constexpr char native_order = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>';

struct Type {
    char kind = 0;  // b, i, u, f or c
    int bytes = 0;

    bool operator==(const Type&) const = default;

    // A complex number's real part, and else the type itself.
    constexpr Type part() const { return kind == 'c' ? Type{'f', bytes / 2} : *this; }

    // NumPy's name.
    std::string to_string() const {
        if (kind == 'b') return "bool";
        return concat(kind == 'i' ? "int" : kind == 'u' ? "uint" : kind == 'f' ? "float" : "complex", 8 * bytes);
    }
};

struct Extents : std::vector<Index> {
    // As a Python tuple.
    std::string to_string() const {
        return concat("(", detail::join(*this, static_cast<int>(size()), ", ", ""), size() == 1 ? ",)" : ")");
    }
};

struct Header {
    Type type;
    bool is_swapped = false;
    bool is_fortran = false;
    Extents shape;
};

// Where the dictionary lies in a file.
struct Preamble {
    std::size_t begin;
    std::size_t length;
};

// `start` is the first `longest_preamble` bytes of a file, or all of a shorter one.
inline Preamble parse_preamble(std::string_view start, const std::string& where) {
    if (start.empty()) fail(where, "the file is empty");
    if (start.starts_with("PK")) fail(where, "this is a zip archive, such as .npz; unzip it, and load one .npy file");
    if (!start.starts_with(magic.substr(0, start.size()))) fail(where, "this is not a .npy file");
    if (start.size() < longest_preamble) fail(where, "the file is truncated within its header");
    const auto byte = [&](std::size_t index) { return std::size_t{static_cast<unsigned char>(start[index])}; };
    if (byte(6) < 1 || byte(6) > 3 || byte(7) != 0)
        fail(where, "the format's version is ", byte(6), ".", byte(7), ", and only 1.0, 2.0 and 3.0 are known");
    Preamble preamble{byte(6) == 1 ? longest_preamble - 2 : longest_preamble, 0};
    for (std::size_t index = preamble.begin; index-- > 8;) preamble.length = preamble.length << 8 | byte(index);
    if (preamble.length > longest_header) fail(where, "the header has ", preamble.length, " bytes, above 64 KiB");
    return preamble;
}

// Reads the literals that NumPy writes, with any spacing, quotes and order of keys.
class HeaderParser {
public:
    HeaderParser(std::string_view text, const std::string& where) : text_(text), where_(where) {}

    Header parse() {
        Header header;
        bool has_type = false;
        bool has_order = false;
        bool has_shape = false;
        expect("{");
        while (!accept("}")) {
            const std::string_view key = quoted();
            expect(":");
            if (key == "descr" && !has_type) has_type = true, read_type(header);
            else if (key == "fortran_order" && !has_order) has_order = true, header.is_fortran = truth();
            else if (key == "shape" && !has_shape) has_shape = true, header.shape = extents();
            else fail(where_, "the header has an unknown or repeated key, '", printable(key), "'");
            if (!is_next("}")) expect(",");
        }
        skip_spaces();
        if (place_ != text_.size()) malformed("its end");
        if (!has_type || !has_order || !has_shape)
            fail(where_, "the header lacks the key '",
                 !has_type    ? "descr"
                 : !has_order ? "fortran_order"
                              : "shape",
                 "'");
        return header;
    }

private:
    // A file's own text, made fit for a message.
    static std::string printable(std::string_view text) {
        std::string shown(text.substr(0, 32));
        for (char& letter : shown)
            if (letter < ' ' || letter > '~') letter = '?';
        return shown;
    }

    [[noreturn]] void malformed(std::string_view expected) const {
        fail(where_, "the header is malformed: expected ", expected, " at its byte ", place_);
    }

    void skip_spaces() { place_ = smaller(text_.find_first_not_of(" \t\r\n", place_), text_.size()); }

    bool is_next(std::string_view word) {
        skip_spaces();
        return text_.substr(place_).starts_with(word);
    }

    bool accept(std::string_view word) {
        if (!is_next(word)) return false;
        place_ += word.size();
        return true;
    }

    void expect(std::string_view word) {
        if (!accept(word)) malformed(concat("'", word, "'"));
    }

    std::string_view quoted() {
        accept("u");  // Python 2
        if (!accept("'") && !accept("\"")) malformed("a string");
        const std::size_t begin = place_;
        const std::size_t end = text_.find(text_[begin - 1], begin);
        if (end == std::string_view::npos) malformed("a string that ends");
        place_ = end + 1;
        return text_.substr(begin, end - begin);
    }

    bool truth() {
        if (accept("True")) return true;
        if (!accept("False")) malformed("True or False");
        return false;
    }

    Extents extents() {
        Extents shape;
        expect("(");
        while (!accept(")")) {
            if (is_next("-")) fail(where_, "the shape has a negative extent");
            if (shape.size() == highest_rank) fail(where_, "the shape has more than ", highest_rank, " axes");
            Index extent = 0;
            const auto [end, error] = std::from_chars(text_.data() + place_, text_.data() + text_.size(), extent);
            if (error == std::errc::result_out_of_range) fail(where_, "the shape is too large for 64 bits");
            if (error != std::errc{}) malformed("an extent");
            place_ = static_cast<std::size_t>(end - text_.data());
            shape.push_back(extent);
            accept("L");  // Python 2
            if (shape.size() == 1 || !is_next(")")) expect(",");
        }
        return shape;
    }

    void read_type(Header& header) {
        if (is_next("[") || is_next("(")) fail(where_, "it holds structured records; save each field as an array");
        const std::string_view whole = quoted();
        const std::string_view code = whole.substr(whole.find_first_of("<>|=") == 0 ? 1 : 0);
        header.is_swapped = whole.starts_with(native_order == '<' ? '>' : '<');

        const char kind = code.empty() ? '?' : code[0];
        if (kind == 'O') fail(where_, "it holds pickled Python objects; save an array of numbers");
        if (kind == 'S' || kind == 'U' || kind == 'V')
            fail(where_, "it holds strings or raw bytes, '", printable(whole), "'; save their view('u1')");
        if (kind == 'M' || kind == 'm')
            fail(where_, "it holds dates or durations, '", printable(whole), "'; save their view('i8')");

        constexpr int wide = sizeof(long double);
        for (const Type type : {Type{'b', 1},
                                {'i', 1},
                                {'i', 2},
                                {'i', 4},
                                {'i', 8},
                                {'u', 1},
                                {'u', 2},
                                {'u', 4},
                                {'u', 8},
                                {'f', 2},
                                {'f', 4},
                                {'f', 8},
                                {'f', wide},
                                {'c', 8},
                                {'c', 16},
                                {'c', 2 * wide}})
            if (kind == type.kind && code.substr(1) == concat(type.bytes)) header.type = type;
        if (header.type == Type{}) fail(where_, "its element type, '", printable(whole), "', is unknown");
    }

    std::string_view text_;
    const std::string& where_;
    std::size_t place_ = 0;
};

// All that comes before the data, as `np.save` writes it: version 1.0, with room for the first extent to grow, and
// padded to a multiple of 64 bytes.
inline std::string format_header(Type type, const Extents& shape) {
    constexpr std::size_t begin = longest_preamble - 2;
    const char code[] = {type.bytes == 1 ? '|' : native_order, type.kind, 0};
    std::string text =
        concat("{'descr': '", code, type.bytes, "', 'fortran_order': False, 'shape': ", shape.to_string(), ", }");
    if (!shape.empty()) text.append(21 - concat(shape[0]).size(), ' ');
    text.append(64 - (begin + text.size() + 1) % 64, ' ').push_back('\n');
    const char numbers[] = {1, 0, static_cast<char>(text.size() & 0xFF), static_cast<char>(text.size() >> 8)};
    return concat(magic, std::string_view(numbers, sizeof numbers), text);
}

}  // namespace unit
}  // namespace anylane::detail::npy
