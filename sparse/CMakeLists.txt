gridkeel_add_library(sparse SOURCES src/generators.cpp PUBLIC gridkeel::core PRIVATE fmt::fmt)
