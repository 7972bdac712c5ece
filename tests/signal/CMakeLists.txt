gridkeel_add_test(
  signal
  SOURCES exact_adjoint.cpp mri_frames.cpp mri_maps.cpp mri_operators.cpp mri_reconstruct.cpp mri_simulate.cpp
          nufft.cpp problems.cpp
  LIBRARIES gridkeel::signal gridkeel::reference)
