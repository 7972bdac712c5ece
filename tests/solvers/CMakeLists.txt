gridkeel_add_test(solvers SOURCES cg.cpp LIBRARIES gridkeel::solvers gridkeel::reference)
