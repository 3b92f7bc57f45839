// Events: points in a queue's work, and points that the user signals.
#pragma once

#include <anylane/runtime/device.hpp>

namespace anylane {
namespace detail {

// Before the calling thread blocks, on `what`.
[[nodiscard]] ANYLANE_HOST Span begin_wait(const char* call, std::string_view what) {
    check_may_wait(call);
    return begin_span({}, [what] { return make_label(Activity::wait, "wait", what); });
}

}  // namespace detail

/// One recording, which never changes. Copies are the same event. `Event{}` has already happened.
class Event {
public:
    Event() = default;

    /// Blocks until the work before the event has finished. That work's errors stay with its queue.
    ANYLANE_HOST void wait() const {
        const detail::Span span = detail::begin_wait("Event::wait", "an event");
        if (state_) state_->wait();
    }

    ANYLANE_HOST bool is_done() const { return !state_ || state_->is_done(); }

private:
    friend detail::Access;
    ANYLANE_HOST explicit Event(detail::EventPointer state) : state_(std::move(state)) {}

    detail::EventPointer state_;
};

/// An event that happens when any thread calls `signal()`, or else when the last copy of the `UserEvent` goes.
class UserEvent {
public:
    ANYLANE_HOST UserEvent() : owner_(detail::share<Owner>(detail::share<detail::HostEvent>())) {}

    // Copies only, so that there is no empty state.
    UserEvent(const UserEvent&) = default;
    UserEvent& operator=(const UserEvent&) = default;

    ANYLANE_HOST void signal() const { owner_->event->signal(); }
    ANYLANE_HOST void wait() const { Event(*this).wait(); }
    ANYLANE_HOST bool is_done() const { return owner_->event->is_done(); }
    ANYLANE_HOST operator Event() const { return detail::Access::make<Event>(detail::EventPointer(owner_->event)); }

private:
    struct Owner {
        ANYLANE_HOST explicit Owner(detail::SharedPtr<detail::HostSignal> signal) : event(std::move(signal)) {}
        Owner(const Owner&) = delete;
        Owner& operator=(const Owner&) = delete;
        ANYLANE_HOST ~Owner() { event->signal(); }

        detail::SharedPtr<detail::HostSignal> event;
    };

    detail::SharedPtr<Owner> owner_;
};

/// The seconds from one event to another, after waiting for both. They come from one GPU, or both from the host.
ANYLANE_HOST double elapsed(const Event& from, const Event& to) {
    const detail::EventPointer& first = detail::Access::state(from);
    const detail::EventPointer& second = detail::Access::state(to);
    if (!first || !second) detail::fail("elapsed: an event was never recorded");
    if (first->device != second->device) {
        const auto clock = [](const detail::DeviceState* device) { return device ? device->info.name : "the host"; };
        detail::fail("elapsed: the events are on different clocks, of ", clock(first->device), " and of ",
                     clock(second->device));
    }
    from.wait();
    to.wait();
    return second->seconds_since(*first);
}

}  // namespace anylane
