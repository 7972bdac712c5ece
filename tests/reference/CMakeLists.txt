gridkeel_add_test(reference SOURCES reference_test.cpp sparse_test.cpp LIBRARIES gridkeel::reference)
