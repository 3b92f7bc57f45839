// Two galaxies pass each other, with gravity between all pairs of bodies. A plain loop checks that energy is conserved.
#include "support/arguments.hpp"
#include "support/picture.hpp"
#include "support/progress.hpp"

#include <anylane/anylane.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

namespace al = anylane;

constexpr float dt = 0.005F;
constexpr float softening = 0.01F;  // added to squared distances, so that close pairs need no shorter step

// Positions and velocities have a row for each axis, so that a pack holds one coordinate of neighbouring bodies.
struct Kick {
    ANYLANE_FN void operator()(auto at, al::View<const float> mass, al::View<const float, 2> position,
                               al::View<float, 2> velocity) const {
        const al::Vec here{position.row(0).load(at), position.row(1).load(at), position.row(2).load(at)};
        auto ax = al::splat(at, 0.F);
        auto ay = ax;
        auto az = ax;
        for (al::Index j = 0; j < mass.size(); ++j) {
            const auto dx = position[{0, j}] - here[0];
            const auto dy = position[{1, j}] - here[1];
            const auto dz = position[{2, j}] - here[2];
            const auto inverse = al::fast::rsqrt(al::mad(dx, dx, al::mad(dy, dy, al::mad(dz, dz, softening))));
            const auto pull = (mass[j] * inverse) * (inverse * inverse);
            ax = al::mad(pull, dx, ax);
            ay = al::mad(pull, dy, ay);
            az = al::mad(pull, dz, az);
        }
        velocity.row(0).store(at, velocity.row(0).load(at) + dt * ax);
        velocity.row(1).store(at, velocity.row(1).load(at) + dt * ay);
        velocity.row(2).store(at, velocity.row(2).load(at) + dt * az);
    }
};

// The bodies on the host.
struct Bodies {
    al::Index n;
    std::vector<float> mass = std::vector<float>(n);
    std::vector<float> position = std::vector<float>(3 * n);
    std::vector<float> velocity = std::vector<float>(3 * n);
};

// Even bodies make one galaxy and odd ones the other: a heavy core, and a thin disc of stars that circle it.
Bodies two_galaxies(al::Index n) {
    constexpr float core = 0.49F;
    const al::Philox random{1};
    Bodies bodies{n};
    for (al::Index i = 0; i < n; ++i) {
        const bool star = i >= 2;
        const float side = i % 2 == 0 ? 1 : -1;
        const float radius = star ? random.uniform(i, 0.05F, 0.7F) : 0;
        const float angle = random.stream(1).uniform(i, 0.F, 6.2831853F);
        const float speed = radius * std::sqrt(core / std::pow(radius * radius + softening, 1.5F));
        bodies.mass[i] = star ? (1 - 2 * core) / static_cast<float>(n - 2) : core;
        bodies.position[i] = side * 1.5F + radius * std::cos(angle);
        bodies.position[n + i] = side * -0.4F + radius * std::sin(angle);
        bodies.position[2 * n + i] = radius * random.stream(2).normal(i, 0.F, 0.02F);
        bodies.velocity[i] = side * -0.22F - speed * std::sin(angle);
        bodies.velocity[n + i] = side * 0.28F + speed * std::cos(angle);
    }
    return bodies;
}

struct Energy {
    double kinetic = 0;
    double potential = 0;
};

Energy energy_of(const Bodies& bodies) {
    const auto& [n, mass, position, velocity] = bodies;
    Energy energy;
    for (al::Index i = 0; i < 3 * n; ++i) energy.kinetic += 0.5 * mass[i % n] * velocity[i] * velocity[i];
    for (al::Index i = 0; i < n; ++i) {
        for (al::Index j = 0; j < i; ++j) {
            double square = softening;
            for (al::Index row = 0; row < 3 * n; row += n)
                square += std::pow(double{position[row + i]} - position[row + j], 2);
            energy.potential -= double{mass[i]} * mass[j] / std::sqrt(square);
        }
    }
    return energy;
}

// From above, with a small glow for each body.
void draw(const Bodies& bodies, const std::string& path) {
    constexpr int side = 800;
    std::vector<double> light(side * side);
    for (al::Index i = 0; i < bodies.n; ++i) {
        const double x = side * (0.5 + bodies.position[i] / 8);
        const double y = side * (0.5 - bodies.position[bodies.n + i] / 8);
        if (std::min(x, y) < 4 || std::max(x, y) >= side - 4) continue;
        for (int row = static_cast<int>(y) - 4; row <= y + 4; ++row)
            for (int column = static_cast<int>(x) - 4; column <= x + 4; ++column)
                light[row * side + column] += std::exp(-std::hypot(row - y, column - x));
    }
    for (double& value : light) value = std::sqrt(value);
    example::write_picture(path, light, side, 0.1, 1.6);
}

int main(int argc, char** argv) try {
    const example::Arguments arguments{argc, argv, 3, "nbody [bodies = 4096] [steps = 1200] [picture = nbody.ppm]"};
    const al::Index n = arguments.number(0, "bodies", 4096, 2, 1'000'000);
    const al::Index steps = arguments.number(1, "steps", 1200, 1, 1'000'000);

    Bodies bodies = two_galaxies(n);
    const al::Queue q{al::default_device()};
    const auto mass = al::upload(q, bodies.mass);
    auto position = al::upload(q, bodies.position, al::Shape<2>{3, n});
    auto velocity = al::upload(q, bodies.velocity, al::Shape<2>{3, n});

    // The error is held against the energy that changed its form, so bodies that never move cannot pass.
    const Energy start = energy_of(bodies);
    double exchanged = 0;
    double error = 0;
    double seconds = 0;
    example::Progress progress{"step", steps};
    for (al::Index step = 1; step <= steps; ++step) {
        const al::Event before = q.record();
        position += dt / 2 * velocity;  // the leapfrog method: drift, kick, drift
        al::for_each_simd<float>(q, n, Kick{}, mass, position, velocity);
        position += dt / 2 * velocity;
        seconds += al::elapsed(before, q.record());
        progress.show(step);
        if (step % 200 != 0 && step != steps) continue;
        bodies.position = al::download(position);
        bodies.velocity = al::download(velocity);
        const Energy now = energy_of(bodies);
        exchanged = std::max(std::abs(now.kinetic - start.kinetic), exchanged);
        error = std::max(std::abs(now.kinetic + now.potential - start.kinetic - start.potential), error);
    }

    progress.finish();
    std::printf("%s: %.3g billion interactions a second\n", q.device().name().c_str(),
                1e-9 * static_cast<double>(n * n * steps) / seconds);
    std::printf("The kinetic energy changed by up to %.2g, and the total by up to %.2g\n", exchanged, error);
    if (!(error < 0.01 * exchanged)) throw std::runtime_error("energy is not conserved");
    draw(bodies, arguments.text(2, "nbody.ppm"));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
