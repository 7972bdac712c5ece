gridkeel_add_library(
  io
  SOURCES src/input_file.cpp
          src/messages.cpp
          src/output_file.cpp
          src/png_file.cpp
          src/storage.cpp
          src/text.cpp
          src/array/array_file.cpp
          src/array/npy.cpp
          src/array/stored_array.cpp
          src/hdf5/dataset.cpp
          src/hdf5/library.cpp
          src/hdf5/node.cpp
          src/hdf5/writer.cpp
          src/mri/cartesian.cpp
          src/mri/challenge_reader.cpp
          src/mri/frame_axes.cpp
          src/mri/gridkeel_reader.cpp
          src/mri/images.cpp
          src/mri/layout.cpp
          src/mri/maps.cpp
          src/mri/other_formats.cpp
          src/mri/picture.cpp
          src/mri/read_scan.cpp
          src/mri/regrid.cpp
          src/mri/trajectory.cpp
          src/mri/trajectory_units.cpp
          src/mri/write_scan.cpp
          src/mri/ismrmrd/geometry.cpp
          src/mri/ismrmrd/header.cpp
          src/mri/ismrmrd/places.cpp
          src/mri/ismrmrd/plan.cpp
          src/mri/ismrmrd/reader.cpp
          src/mri/ismrmrd/records.cpp
  PUBLIC gridkeel::core gridkeel::signal gridkeel::sparse
  PRIVATE fmt::fmt HDF5::HDF5 PNG::PNG pugixml::pugixml ZLIB::ZLIB)
