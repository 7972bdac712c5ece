// Fits a peak on a decaying background to rows of t and y, by least squares:
//
//   examples/make_peak_data.sh > peak.csv
//   apps/lbfgs_minimize --objective examples/peak_fit.cpp --data peak.csv --start 1,1,1,5,1
//
// The terms are summed in parallel, and the gradient is found automatically.

Index term_count(Index /*unknowns*/, Data data) { return data.rows(); }

template <class T>
T term(Index i, Point<T> x, Data data) {
  const T level = x[0], decay = x[1], height = x[2], centre = x[3], width = x[4];
  const auto t = data(i, 0);
  const T model = level * exp(-decay * t) + height * exp(-pow((t - centre) / width, 2) / 2);
  // A mean keeps the slopes, and so the meaning of the tolerance, the same for any number of rows.
  return pow(model - data(i, 1), 2) / data.rows();
}
