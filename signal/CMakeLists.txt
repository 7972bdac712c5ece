gridkeel_add_library(signal SOURCES src/mri/scan.cpp PUBLIC gridkeel::core PRIVATE fmt::fmt)
