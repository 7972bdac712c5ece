# Third-party packages. scripts/install-packages.sh names their Debian and Ubuntu packages.

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(PNG REQUIRED)
find_package(pugixml REQUIRED)

if(GRIDKEEL_FFTW)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(FFTW REQUIRED IMPORTED_TARGET fftw3 fftw3f)
endif()
if(GRIDKEEL_APPS OR GRIDKEEL_BENCH OR GRIDKEEL_TESTS)
  find_package(CLI11 REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()
