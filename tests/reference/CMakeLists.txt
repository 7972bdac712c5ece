gridkeel_add_test(reference SOURCES poisson_test.cpp reference_test.cpp sparse_test.cpp LIBRARIES gridkeel::reference)
