// Shows on stderr how far a long run has come.
#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>

namespace example {

/// Silent for the first second. Then a terminal gets one line that is kept up to date, and erased at the end, and a log
/// gets a line every five seconds.
class Progress {
public:
    /// `unit` names what is counted, as in "step", and outlives this object.
    explicit Progress(const char* unit, std::int64_t total = 0) : unit_(unit), total_(total) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { finish(); }

    /// `done` counts work that has finished, so wait for the queue first.
    void show(std::int64_t done) {
        if (done <= 0 || !start_line(done)) return;
        std::fprintf(stderr, " of %lld, about %.0f s left%s", static_cast<long long>(total_),
                     seconds() * static_cast<double>(total_ - done) / static_cast<double>(done), line_end());
    }

    /// For a run whose length is not known: shows a quantity that tells how near its end is.
    void show(std::int64_t done, const char* name, double value) {
        if (start_line(done)) std::fprintf(stderr, ", %s %.1e%s", name, value, line_end());
    }

    /// Erases the line, to make way for other output.
    void finish() {
        if (shown_ && terminal_) std::fputs("\r\033[K", stderr);
        shown_ = false;
    }

    /// The time since this object was made.
    double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

private:
    bool start_line(std::int64_t done) {
        if (seconds() < next_) return false;
        next_ = seconds() + (terminal_ ? 0.2 : 5);
        shown_ = true;
        std::fprintf(stderr, "%s%s %lld", terminal_ ? "\r" : "", unit_, static_cast<long long>(done));
        return true;
    }

    const char* line_end() const { return terminal_ ? "\033[K" : "\n"; }

    const char* unit_;
    std::int64_t total_;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    double next_ = 1;
    bool terminal_ = isatty(STDERR_FILENO) != 0;
    bool shown_ = false;
};

}  // namespace example
