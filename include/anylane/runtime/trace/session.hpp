// One trace's output: a file in Chrome's trace format, written as spans end, and the totals of its summary.
#pragma once

#include <anylane/core/names.hpp>
#include <anylane/runtime/trace/span.hpp>

#include <cerrno>
#include <cstdarg>
#include <cstring>
#include <utility>

namespace anylane::detail {

// A line of the timeline. Its number is its place among all tracks, from 1.
struct TraceTrack {
    int number;
    std::string name;
    DeviceState* device;  // null for a host thread
};

// The tracer's lock guards it.
class TraceSession {
public:
    // With no `path`, it only sums. A file that cannot be written is reported, and costs nothing but itself.
    [[gnu::cold]] ANYLANE_HOST explicit TraceSession(const std::string& path) : path_(path) {
        if (path.empty()) return;
        file_ = std::fopen(path.c_str(), "we");
        if (file_ == nullptr) report();
        write(R"({"displayTimeUnit":"ns","traceEvents":[)");
        title("\n", "process", 1, 0, "anylane: host threads");
        title(",\n", "process", 2, 0, "anylane: queues");
    }

    TraceSession(const TraceSession&) = delete;
    TraceSession& operator=(const TraceSession&) = delete;
    [[gnu::cold]] ANYLANE_HOST ~TraceSession() {
        close();
        for (const Row* row : rows_) delete row;
    }

    [[gnu::cold]] ANYLANE_HOST void close() {
        write("\n]}\n");
        if (file_ != nullptr && std::fclose(std::exchange(file_, nullptr)) != 0) report();
    }

    // Times are in nanoseconds.
    [[gnu::cold]] ANYLANE_HOST void add(const TraceTrack& track, const Label& label, Index start, Index duration) {
        if (track.device != nullptr && label.activity != Activity::wait) sum(track.device, label, duration);
        if (file_ == nullptr) return;
        const int process = track.device != nullptr ? 2 : 1;
        const auto index = static_cast<std::size_t>(track.number);
        while (index >= is_titled_.size()) is_titled_.push_back(false);
        if (!is_titled_[index]) title(",\n", "thread", process, track.number, track.name);
        is_titled_[index] = true;

        write(",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%d,\"name\":%s,\"cat\":\"%s\",\"ts\":%s,\"dur\":%s,"
              "\"args\":{\"detail\":%s",
              process, track.number, quoted(label.name, Syntax::json).c_str(), word(label.activity),
              thousandths(start).digits, thousandths(duration).digits, quoted(label.detail, Syntax::json).c_str());
        if (label.bytes > 0) write(",\"bytes\":%lld", static_cast<long long>(label.bytes));
        if (label.activity == Activity::copy) write(",\"GB/s\":%s", thousandths(rate(label.bytes, duration)).digits);
        write("}}");
    }

    // The longest total first.
    [[gnu::cold]] ANYLANE_HOST std::string summary() const {
        std::string table;
        add_line(table, {"total us", "calls", "mean us", "least us", "most us", "GB/s", "device", "kind"}, "name");
        List<const Row*> order;
        for (const Row* row : rows_) {
            order.push_back(row);
            for (std::size_t i = order.size() - 1; i > 0 && order[i - 1]->total < row->total; --i)
                order[i] = std::exchange(order[i - 1], row);
        }
        for (const Row* row : order) {
            const std::string name = quoted(row->name, Syntax::json);
            add_line(table,
                     {thousandths(row->total).digits, concat(row->calls).c_str(),
                      thousandths(row->total / row->calls).digits, thousandths(row->least).digits,
                      thousandths(row->most).digits,
                      row->bytes > 0 ? thousandths(rate(row->bytes, row->total)).digits : "-",
                      row->device->info.name.c_str(), word(row->activity)},
                     {name.data() + 1, name.size() - 2});
        }
        return table;
    }

private:
    struct Row {
        const DeviceState* device;
        Activity activity;
        std::string name;
        Index calls = 0;
        Index total = 0;
        Index least = highest<Index>;
        Index most = 0;
        Index bytes = 0;
    };

    ANYLANE_HOST static const char* word(Activity activity) {
        constexpr const char* words[] = {"kernel", "copy", "host", "wait", "memory", "graph", "scope"};
        return words[static_cast<int>(activity)];
    }

    struct Decimal {
        char digits[32];
    };

    // With a point, whatever the locale.
    [[gnu::noinline]] ANYLANE_HOST static Decimal thousandths(long long count) {
        Decimal text;
        std::snprintf(text.digits, sizeof text.digits, "%lld.%03lld", count / 1000, count % 1000);
        return text;
    }

    // In MB/s.
    ANYLANE_HOST static Index rate(Index bytes, Index nanoseconds) {
        return static_cast<Index>(1000 * static_cast<double>(bytes) /
                                  static_cast<double>(larger<Index>(1, nanoseconds)));
    }

    [[gnu::cold]] ANYLANE_HOST void title(const char* before, const char* of, int process, int track,
                                          std::string_view name) {
        write(R"(%s{"ph":"M","pid":%d,"tid":%d,"name":"%s_name","args":{"name":%s}})", before, process, track, of,
              quoted(name, Syntax::json).c_str());
    }

    [[gnu::cold]] ANYLANE_HOST static void add_line(std::string& table, const char* const (&cells)[8],
                                                    std::string_view name) {
        for (const char* cell : cells) {
            char padded[40];
            std::snprintf(padded, sizeof padded, " %12s", cell);
            append(table, padded);
        }
        append(table, concat("  ", name, "\n"));
    }

    // Work mostly repeats in one order, so the search starts at the row of the last span.
    [[gnu::cold]] ANYLANE_HOST void sum(const DeviceState* device, const Label& label, Index duration) {
        std::size_t tried = 0;
        for (; tried < rows_.size(); ++tried, last_row_ = (last_row_ + 1) % rows_.size()) {
            const Row& row = *rows_[last_row_];
            if (row.activity == label.activity && row.name == label.name && row.device == device) break;
        }
        if (tried == rows_.size()) {
            rows_.push_back(new Row{device, label.activity, label.name});
            last_row_ = tried;
        }
        Row& row = *rows_[last_row_];
        ++row.calls;
        row.total += duration;
        row.least = smaller(row.least, duration);
        row.most = larger(row.most, duration);
        row.bytes += label.bytes;
    }

    // NOLINTNEXTLINE(modernize-avoid-variadic-functions): compiled once, and its formats are checked
    [[gnu::cold, gnu::format(printf, 2, 3)]] ANYLANE_HOST void write(const char* format, ...) {
        if (file_ == nullptr) return;
        std::va_list values;
        va_start(values, format);
        const int written = std::vfprintf(file_, format, values);
        va_end(values);
        if (written >= 0) return;
        report();
        std::fclose(std::exchange(file_, nullptr));
    }

    ANYLANE_HOST void report() const {
        std::fprintf(stderr, "anylane: cannot write the trace \"%s\": %s; the program goes on without it\n",
                     path_.c_str(), std::strerror(errno));
    }

    std::string path_;
    std::FILE* file_ = nullptr;
    List<bool> is_titled_;  // by track
    List<Row*> rows_;       // owned
    std::size_t last_row_ = 0;
};

}  // namespace anylane::detail
