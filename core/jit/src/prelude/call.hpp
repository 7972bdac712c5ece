#pragma once

// What the library and a compiled file pass to each other. Both sides compile this header.

namespace gridkeel_prelude {

using Index = long long;

namespace detail {

/// A kernel runs as numbered teams: on a GPU each is a block of so many threads, and on the CPU one thread.
constexpr int gpu_team_size = 256;

/// The last index that was out of range in each kind of access.
struct Misreads {
  static constexpr Index none = -0x7fffffffffffffff - 1;

  Index unknown = none, row = none, column = none, value = none;
};

/// What the kernels tell the host.
struct Outcome {
  double value = 0;
  Index terms = 0;
  Index has_gradient = 0;
  Misreads misreads;
};

/// [0, count) as consecutive parts, one for each team.
struct Split {
  Index count = 0, per_part = 0, parts = 0;
};

/// Every kernel's argument.
struct Call {
  const void* x = nullptr;
  const void* data = nullptr;
  void* gradient = nullptr;
  /// [pass][the value, then each slope][part of the terms].
  double* partial_sums = nullptr;
  Outcome* outcome = nullptr;
  Split terms;
  /// Has no parts unless the file has its own gradient.
  Split unknowns;
  /// How often the terms are visited: once for each group of slopes.
  Index passes = 1;
};

}  // namespace detail
}  // namespace gridkeel_prelude
