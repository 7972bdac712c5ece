#include <fstream>

#include "program.hpp"
#include "stored.hpp"

using namespace gridkeel::testing;

namespace {

void check_refused(const Workspace& here, const std::string& scan, const std::string& cause,
                   const Words& options = {}) {
  here.check_refused(with({"mri_recon", scan}, options), {scan, cause});
}

}  // namespace

TEST_CASE("a damaged scan is refused in one line") {
  const Workspace here;
  here.succeed({"mri_simulate", "--device", "cpu", "--matrix", "16x16", "--coils", "2", "--shots", "10", "-o",
                "scan.h5"});
  const auto scan = here / "scan.h5";
  SECTION("a NaN sample") {
    set_element(scan, "kspace", 325, {NAN, 0});
    check_refused(here, "scan.h5", "NaN in k-space, at coil 1, sample 5");
  }
  SECTION("shapes that disagree") {
    write_dataset(scan, "trajectory", std::vector<float>(600, 0.25F), {300, 2});
    check_refused(here, "scan.h5", "/trajectory has 300 samples but /kspace has 320");
  }
  SECTION("a cut-off file") {
    std::filesystem::resize_file(scan, std::filesystem::file_size(scan) / 2);
    check_refused(here, "scan.h5", "cut off");
  }
  SECTION("no HDF5") {
    std::ofstream(scan) << "k-space, I promise\n";
    check_refused(here, "scan.h5", "HDF5");
  }
  SECTION("no file") { check_refused(here, "absent.h5", "no such file"); }
  SECTION("a header that claims 10^12 voxels") {
    set_matrix(scan, {1'000'000, 1'000'000});
    check_refused(here, "scan.h5", "1000000x1000000");
  }
  SECTION("as much on the command line") {
    check_refused(here, "scan.h5", "1000000x1000000", {"--matrix", "1000000x1000000"});
  }
}

TEST_CASE("a protocol without signal is refused") {
  if (const auto scan = public_data("mri/protocol_only.h5")) check_refused(Workspace(), *scan, "zero");
}
