gridkeel_add_test(io SOURCES bad_input_test.cpp files.cpp ismrmrd_test.cpp layout_test.cpp writing_test.cpp
                  LIBRARIES gridkeel::io HDF5::HDF5 PNG::PNG ZLIB::ZLIB Threads::Threads)
