#pragma once

// Classes and categories are numbered within a table. These check them, and give them the numbers of a saved
// model.

#include <string>
#include <vector>

#include "ml/dataset.hpp"

namespace gridkeel::apps {

/// Refuses a single class. The dataset gains a warning if the classes look mistyped, or like no classes at
/// all.
void check_classes(const TableOptions& o, Dataset& data);

/// The names, or "0", "1", ... for a model that was saved without any.
std::vector<std::string> names_or_numbers(const std::vector<std::string>& names, Index count);

/// [row]: the place of its class among `known`, or -1, for which the dataset gains a warning.
std::vector<ml::Label> renumber_classes(Dataset& data, const std::vector<std::string>& known);

/// Renumbers the dataset's categories. Those that the model has not seen become one more category, which is
/// as likely in every class and so decides nothing; the dataset then gains a warning.
void renumber_categories(Dataset& data, ml::BayesModel& model, const io::ModelNames& names);

}  // namespace gridkeel::apps
