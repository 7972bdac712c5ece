// A chain of springs hangs between two hooks at height 0, and x[j] is the height of joint j. With the bounds
// it comes to rest on a floor:
//
//   apps/lbfgs_minimize --objective examples/chain.cpp --dimensions 20 --bounds -0.1:
//
// It has its own gradient, so any number of unknowns will do.

template <class T>
T height(Point<T> x, Index j) {
  return j < 0 || j >= x.size() ? T(0) : x[j];
}

Index term_count(Index unknowns, Data /*data*/) { return unknowns + 1; }

// The energy of spring i, and of the joint at its end.
template <class T>
T term(Index i, Point<T> x, Data /*data*/) {
  const Index springs = x.size() + 1;
  return springs * pow(height(x, i) - height(x, i - 1), 2) / 2 + height(x, i) / springs;
}

template <class T>
T gradient(Index j, Point<T> x, Data /*data*/) {
  const Index springs = x.size() + 1;
  return springs * (2 * x[j] - height(x, j - 1) - height(x, j + 1)) + T(1) / springs;
}
