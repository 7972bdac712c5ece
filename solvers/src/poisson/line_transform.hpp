#pragma once

// The orthonormal eigenvectors of one axis's second difference, whatever its walls, through a complex FFT.
//
// Each is cos(theta p + phase) at a position p. So its coefficient is (w Z[m] + conj(w) Z[m']) / 2, where Z
// is the FFT, bins m and m' have the frequencies theta and -theta, and w = exp(-i phase). That holds for
// complex data too, so one FFT transforms two real lines.
//
//   axis                   FFT length   position of point j                      transform
//   periodic               n            j                                        Hartley
//   cells                  n            evens up, then odds down (Makhoul 1980)  DCT-II, DST-II, DCT-IV
//   nodes between walls    2 intervals  j, and zeros after                       DCT-I, DST-I, DCT-III
//
// With a Dirichlet and a Neumann wall the frequencies lie between the bins, and the data is turned by half a
// bin.

#include "gridkeel/core/complex.hpp"
#include "poisson/box.hpp"

namespace gridkeel::solvers {

constexpr Index absent = -1;

/// Two bins of the FFT and the modes that they hold. A second bin, and either mode, may be absent.
template <class T>
struct BinPair {
  Index bins[2], modes[2];
  /// With the normalisation.
  Complex<T> w;

  GK_HD void to_modes(Complex<T>& first, Complex<T>& second) const {
    const Complex<T> a = w * first;
    const Complex<T> b = conj(w) * second;
    first = a + b;
    second = {b.im - a.im, a.re - b.re};
  }

  GK_HD void to_bins(Complex<T>& first, Complex<T>& second) const {
    const Complex<T> turned{-second.im, second.re};
    second = w * (first + turned);
    first = conj(w) * (first - turned);
  }
};

template <class T>
struct LineTransform {
  explicit LineTransform(const BoxAxis& axis)
      : points(axis.unknowns),
        intervals(axis.ends_on_walls ? axis.size - 1 : axis.size),
        length(axis.ends_on_walls ? 2 * intervals : intervals),
        periodic(axis.periodic()),
        on_nodes(axis.ends_on_walls),
        mixed(axis.low != axis.high),
        sine(!mixed && axis.low == Boundary::dirichlet),
        reversed(mixed && axis.low == Boundary::dirichlet),
        spacing(axis.spacing) {}

  Index points, intervals, length;
  bool periodic, on_nodes, mixed, sine, reversed;
  double spacing;
  /// Tables of the three exact_ functions below. Empty for a line so long that they would rival the grid.
  const Complex<T>* phases = nullptr;
  const Complex<T>* turns = nullptr;
  const T* eigenvalues = nullptr;

  GK_HD Index bin_pairs() const { return mixed ? (length + 1) / 2 : length / 2 + 1; }

  GK_HD BinPair<T> bin_pair(Index t) const {
    const Index partner = partner_of(t);
    const Complex<T> w = phases != nullptr ? phases[t] : exact_phase(t);
    if (!on_nodes) return {{t, partner}, {t, partner}, w};
    return {{t, partner}, {!sine ? t : (partner == absent ? absent : t - 1), absent}, w};
  }

  GK_HD Index position_of(Index point) const {
    const Index j = mirrored(point);
    if (on_nodes) return sine ? j + 1 : j;
    return periodic ? j : (j % 2 == 0 ? j / 2 : points - 1 - j / 2);
  }

  GK_HD Index point_at(Index position) const {
    if (periodic) return position;
    if (!on_nodes) return mirrored(2 * position < points ? 2 * position : 2 * (points - position) - 1);
    const Index j = sine ? position - 1 : position;
    return j >= 0 && j < points ? mirrored(j) : absent;
  }

  /// The factor of a point on its way to its position; the conjugate is that of the way back.
  GK_HD Complex<T> turn(Index position) const {
    const Complex<T> half_bin = !mixed ? T(1) : (turns != nullptr ? turns[position] : exact_turn(position));
    const bool is_odd_point = !on_nodes && 2 * position >= points;
    return is_odd_point && (sine || mixed) ? -half_bin : half_bin;
  }

  /// A node on a wall counts half on the way there.
  GK_HD T weight(Index position) const {
    return on_nodes && (position == 0 || position == intervals) ? T(0.5) : T(1);
  }

  /// Of minus the second difference.
  GK_HD T eigenvalue(Index mode) const {
    return eigenvalues != nullptr ? eigenvalues[mode] : exact_eigenvalue(mode);
  }

  GK_HD Complex<T> exact_phase(Index t) const {
    const auto n = static_cast<double>(intervals);
    if (partner_of(t) == absent) return static_cast<T>(std::sqrt(1 / n));
    double whole_turns = -(static_cast<double>(t) + (mixed ? 0.5 : 0)) / (4 * n);
    if (periodic) whole_turns = 0.125;
    if (on_nodes) whole_turns = sine ? 0.25 : 0;
    return Complex<T>(std::sqrt(0.5 / n) * detail::phasor<double>(whole_turns));
  }

  GK_HD Complex<T> exact_turn(Index position) const {
    return Complex<T>(
        detail::phasor<double>(-0.5 * static_cast<double>(position) / static_cast<double>(length)));
  }

  GK_HD T exact_eigenvalue(Index mode) const {
    Index half_waves = periodic ? 2 * detail::smaller(mode, points - mode) : mode;
    if (sine) half_waves = on_nodes ? mode + 1 : points - mode;
    const double turns_a_step =
        (static_cast<double>(half_waves) + (mixed ? 0.5 : 0)) / static_cast<double>(2 * intervals);
    return static_cast<T>(abs2(2 * detail::phasor<double>(turns_a_step / 2).im / spacing));
  }

 private:
  GK_HD Index mirrored(Index j) const { return reversed ? points - 1 - j : j; }

  GK_HD Index partner_of(Index t) const {
    const Index partner = mixed ? length - 1 - t : length - t;
    return partner == t || partner == length ? absent : partner;
  }
};

}  // namespace gridkeel::solvers
