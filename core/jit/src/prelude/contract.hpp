#pragma once

// Includes the user's file, finds out what it defines, and presents that to kernels as `File`: a sum of
// terms, of which a cost is the only one.

#include "arguments.hpp"
#include "maths.hpp"

#ifdef __CUDACC_RTC__
#pragma nv_diag_error 117, 940  // A missing return value, where NVRTC can tell.
#endif

constexpr bool gridkeel_braces_match = true;

namespace gridkeel_prelude {

// Whatever the file declares under these names hides them. So a function with the wrong parameters is an
// error, and does not pass for an absent one.
namespace detail {
struct Probe {};
}  // namespace detail
void cost(detail::Probe);
void term(detail::Probe);
void term_count(detail::Probe);
void gradient(detail::Probe);

constexpr bool gridkeel_braces_match = false;

namespace user {
#include "objective_file"
}  // namespace user
}  // namespace gridkeel_prelude

static_assert(gridkeel_braces_match, "[[a closing brace is missing]]");

namespace gridkeel_prelude::user::gridkeel_contract {

using gridkeel_prelude::Data;
using gridkeel_prelude::Index;
using gridkeel_prelude::Point;

template <class Probe>
struct Definitions {
  static constexpr bool has_cost = !requires(Probe probe) { cost(probe); };
  static constexpr bool has_term = !requires(Probe probe) { term(probe); };
  static constexpr bool has_term_count = !requires(Probe probe) { term_count(probe); };
  static constexpr bool has_gradient = !requires(Probe probe) { gradient(probe); };

  static_assert(has_cost || has_term, "[[it defines neither cost nor term]]");
  static_assert(!(has_cost && has_term), "[[it defines both cost and term; keep one]]");
  static_assert(has_term == has_term_count, "[[term and term_count go together; define both or neither]]");

  template <class Table>
  static Index count_terms(Index unknowns, Table data) {
    if constexpr (requires { term_count(unknowns, data) % 2; }) {
      return term_count(unknowns, data);
    } else {
      static_assert(!has_term_count || sizeof(Table) == 0,
                    "[[term_count must be declared as Index term_count(Index unknowns, Data data)]]");
      return 1;
    }
  }

  template <class T>
  static T value(Index i, Point<T> x, Data data) {
    if constexpr (requires { T(term(i, x, data)); }) {
      return T(term(i, x, data));
    } else if constexpr (requires { T(cost(x, data)); }) {
      return T(cost(x, data));
    } else {
      static_assert(!has_cost || sizeof(T) == 0,
                    "[[cost must be declared as template <class T> T cost(Point<T> x, Data data)]]");
      static_assert(!has_term || sizeof(T) == 0,
                    "[[term must be declared as template <class T> T term(Index i, Point<T> x, Data data)]]");
      return T(0);
    }
  }

  template <class T>
  static T slope(Index j, Point<T> x, Data data) {
    if constexpr (requires { T(gradient(j, x, data)); }) {
      return T(gradient(j, x, data));
    } else {
      static_assert(
          sizeof(T) == 0,
          "[[gradient must be declared as template <class T> T gradient(Index j, Point<T> x, Data data)]]");
      return T(0);
    }
  }
};

}  // namespace gridkeel_prelude::user::gridkeel_contract

namespace gridkeel_prelude::detail {
using File = user::gridkeel_contract::Definitions<Probe>;
}
