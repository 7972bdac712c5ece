gridkeel_add_test(
  apps
  SOURCES command_line.cpp mri_bad_input.cpp mri_peers.cpp mri_public_scans.cpp program.cpp stored.cpp
  LIBRARIES gridkeel::io gridkeel::reference HDF5::HDF5 nlohmann_json::nlohmann_json)
add_dependencies(test_apps gridkeel_check mri_recon mri_simulate)
