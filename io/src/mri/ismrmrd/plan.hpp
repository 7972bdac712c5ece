#pragma once

// Which records make which image, decided from their heads alone.

#include <cstdint>
#include <optional>
#include <vector>

#include "gridkeel/io/mri.hpp"
#include "mri/ismrmrd/header.hpp"
#include "mri/ismrmrd/records.hpp"

namespace gridkeel::io::ismrmrd {

/// Where the samples' places in k-space come from.
enum class Placement : std::uint8_t { line_numbers, stored_trajectory, supplied_trajectory };

/// The numbers of some records, in the order that their samples take.
using RecordList = std::vector<Index>;

struct Plan {
  Index coils = 0;
  /// The encoding space of the images.
  std::size_t encoding = 0;
  Placement placement = Placement::line_numbers;
  std::vector<mri::Axis> axes;
  std::vector<RecordList> frames;
  std::vector<RecordList> calibrations;
  /// For each frame, an index into `calibrations`.
  std::vector<std::optional<std::size_t>> calibration_of_frame;
  RecordList noise;
};

/// Adds to the notes and warnings of `file` whatever is left out or rearranged.
Plan make_plan(const Records& records, const std::vector<Encoding>& encodings, bool trajectory_is_supplied,
               ScanFile& file);

Index kept_samples(const Records& records, const RecordList& list);

/// Marks the records that the lists hold.
std::vector<bool> records_in(const Records& records, const std::vector<RecordList>& lists);

}  // namespace gridkeel::io::ismrmrd
