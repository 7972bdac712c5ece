#include "sparse_files.hpp"
#include "verify/sparse.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

TEST_CASE("graph_bfs needs no options, and leaves each vertex's level and parent here") {
  const Workspace here;
  here.write("path.txt", "1 5\n5 2\n2 4\n4 3\n");
  const Outcome outcome = here.succeed({"graph_bfs", "path.txt"});
  CHECK(outcome.err.empty());
  CHECK_THAT(outcome.out, ContainsSubstring("5 reached in 5 levels") &&
                              ContainsSubstring("device: " + Device::best().name()));
  CHECK(contents_of(here / "path_levels.csv") == "id,level,parent\n1,0,1\n2,2,5\n3,4,4\n4,3,2\n5,1,1\n");
}

TEST_CASE("graph_bfs keeps the file's ids, and follows edges back only with --undirected") {
  const auto device = GENERATE(fast_devices());
  const Workspace here;
  here.write("edges.txt", "1000000 70\n0 70\n70 8\n");
  const Words command{"graph_bfs", "edges.txt", "--source", "1000000", "--verify", "--json",
                      "-o",        "t.tsv",     "-o",       "t.npy",   "--device", option_for(device)};
  const auto json = here.succeed(command).json();
  CHECK(json["level_sizes"] == nlohmann::json({1, 1, 1}));
  CHECK(json["unreached"] == 1);
  CHECK(json["source"] == 1'000'000);
  CHECK(json["vertices"] == 4);
  CHECK(json["edges"] == 3);
  CHECK(json["verify_error"] == 0);
  CHECK(contents_of(here / "t.tsv") ==
        "id\tlevel\tparent\n0\t-1\t-1\n8\t2\t70\n70\t1\t1000000\n1000000\t0\t1000000\n");
  CHECK(values_in(here / "t.npy") == values_in(here / "t.tsv"));
  CHECK(here.succeed(with(command, {"--undirected"})).json()["level_sizes"] == nlohmann::json({1, 1, 2}));
}

TEST_CASE("ids above 2^53 stay exact in text, and are refused where they would be rounded") {
  const Workspace here;
  here.write("big.txt", "9007199254740993 9007199254740992\n");
  const Words command{"graph_bfs", "big.txt", "--source", "9007199254740993", "--json", "--device", "cpu"};
  here.check_refused(with(command, {"-o", "t.csv", "-o", "t.npy"}), {"t.npy", "9007199254740993", ".csv"});
  CHECK(here.succeed(command).json()["source"].get<std::int64_t>() == 9'007'199'254'740'993);
  CHECK(contents_of(here / "big_levels.csv") ==
        "id,level,parent\n9007199254740992,1,9007199254740993\n9007199254740993,0,9007199254740993\n");
}

TEST_CASE("graph_bfs refuses a source that the graph lacks") {
  const Workspace here;
  here.write("edges.txt", "1 5\n");
  for (const char* source : {"0", "3", "6", "-1"}) {
    here.check_refused({"graph_bfs", "edges.txt", "--device", "cpu", "--source", source},
                       {"edges.txt", std::string("no vertex ") + source});
  }
  here.check_refused({"graph_bfs", "edges.txt", "--device", "cpu", "--source", "1.5"}, {"--source: '1.5'"});
}

TEST_CASE("the search's verification notices a wrong level, and a parent that is not the lowest") {
  const sparse::Triplets diamond{4, 4, std::vector{0, 0, 1, 2}, std::vector{1, 2, 3, 3}};
  CHECK(apps::verify_search(diamond, 0, false, {0, 1, 1, 2}, {0, 0, 0, 1}) == 0);
  CHECK(apps::verify_search(diamond, 0, false, {0, 1, 1, 3}, {0, 0, 0, 1}) == 0.25);
  CHECK(apps::verify_search(diamond, 0, false, {0, 1, 1, 2}, {0, 0, 0, 2}) == 0.25);
}

TEST_CASE("graph_bfs finds the known levels of the public graphs") {
  const auto device = GENERATE(fast_devices());
  const bool undirected = GENERATE(false, true);
  const Workspace here;
  const auto matrices = public_matrices();
  for (const auto& [name, known] : matrices.items()) {
    if (!known.contains("bfs_from_first_vertex") || !is_tried_on(device, name, {"rajat01.mtx"})) continue;
    CAPTURE(name, undirected);
    const Words command{"graph_bfs", public_matrix(name), "--verify",
                        "--json",    "--device",          option_for(device)};
    const auto json = here.succeed(undirected ? with(command, {"--undirected"}) : command).json();
    const auto& expected = known["bfs_from_first_vertex"][undirected ? "symmetrised" : "directed_row_to_col"];
    CHECK(json["level_sizes"] == expected["levels"]);
    CHECK(json["unreached"] == expected["unreached"]);
  }
}
