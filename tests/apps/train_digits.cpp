#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <random>

#include "gridkeel/io/array.hpp"
#include "ml_files.hpp"

using namespace gridkeel;
using namespace gridkeel::testing;

namespace {

using Json = nlohmann::json;

/// Noisy images of 5 by 3 pixels, each with a bright line across it or down it.
std::string strokes(int rows) {
  constexpr unsigned width = 5, height = 3;
  std::string table;
  for (unsigned pixel = 0; pixel < width * height; ++pixel) table += "p" + std::to_string(pixel) + ",";
  table += "stroke\n";
  std::mt19937 random(1);
  for (int row = 0; row < rows; ++row) {
    const bool across = row % 2 == 0;
    const auto place = random() % (across ? height : width);
    for (unsigned pixel = 0; pixel < width * height; ++pixel) {
      const bool is_lit = (across ? pixel / width : pixel % width) == place;
      table += std::to_string(random() % 40 + (is_lit ? 200 : 0)) + ",";
    }
    table += across ? "\"across, <flat>\"\n" : "down\n";
  }
  return table;
}

const Words on_pebbles{"train_digits", pebbles(), "--label", "rock"};

}  // namespace

TEST_CASE("both networks read 95% of the held-out digits", "[large]") {
  const auto device = GENERATE(fast_devices());
  const std::string model = GENERATE("mlp", "cnn");
  const auto [precision, seed] = GENERATE(std::pair{"float", "0"}, std::pair{"bfloat16", "1"});
  const auto digits = public_data("tables/digits.csv");
  if (!digits) return;
  const Outcome outcome =
      Workspace().succeed({"train_digits", *digits, "--label", "digit", "--model", model, "--precision",
                           precision, "--seed", seed, "--verify", "--json", "--device", option_for(device)});
  CAPTURE(outcome.out);
  CHECK(outcome.json()["accuracy"] >= 0.95);
  CHECK(outcome.json()["scored_on"] == "held-out");
  CHECK(outcome.json()["held_out_rows"] == 359);
}

TEST_CASE("both networks learn a made-up table in every precision, and one seed gives one result") {
  const auto device = GENERATE(fast_devices());
  const Words model = GENERATE(Words{"--model", "mlp"}, Words{"--model", "cnn", "--image", "5x3"});
  const std::string precision = GENERATE("float", "half", "bfloat16");
  const Workspace here;
  here.write("a.csv", strokes(100));
  const Words command =
      with({"train_digits", "a.csv", "--label", "stroke", "--precision", precision, "--epochs", "10",
            "--batch", "12", "--probabilities", "--json", "--device", option_for(device)},
           model);
  const Json result = here.succeed(with(command, {"--verify"})).json();
  CAPTURE(result);
  CHECK(result["accuracy"] >= 0.95);
  CHECK(result["precision"] == precision);
  CHECK(result["verify_error"] > 0);
  CHECK(result["warnings"].empty());

  const std::string first = contents_of(here / "a_trained.csv");
  here.succeed(command);
  CHECK(contents_of(here / "a_trained.csv") == first);
  here.succeed(with(command, {"--seed", "1"}));
  CHECK(contents_of(here / "a_trained.csv") != first);
}

TEST_CASE("train_digits scores the rows that it marks as held out, and has not seen them") {
  const Workspace here;
  std::mt19937 random(2);
  std::string table;
  Words truth;
  for (int row = 0; row < 120; ++row) {
    for (int column = 0; column < 30; ++column) table += std::to_string(random() % 100) + ",";
    table += truth.emplace_back(row % 2 == 0 ? "1" : "2") + "\n";
  }
  here.write("noise.csv", table);
  const Words command{"train_digits", "noise.csv", "--label", "31", "-o", "a.csv", "--hold-out"};
  const Json result = json_of(here, with(command, {"0.5"}));
  CHECK(result["training_accuracy"] == 1);
  CHECK(result["accuracy"] < 0.75);
  const Words classes = words_in(here / "a.csv", 1), held_out = words_in(here / "a.csv", 2);
  CHECK(std::ranges::count(held_out, "1") == 60);
  int right = 0;
  for (std::size_t row = 0; row < truth.size(); ++row)
    right += held_out[row] == "1" && classes[row] == truth[row] ? 1 : 0;
  CHECK(result["accuracy"] == right / 60.0);

  const Json all = json_of(here, with(command, {"0"}));
  CHECK(all["scored_on"] == "training");
  CHECK(all["accuracy"] == 1);
}

TEST_CASE("train_digits writes classes by name, probabilities and a learning curve") {
  const Workspace here;
  here.write("a.csv", strokes(40) + "1,,1,1,1,1,1,1,1,1,1,1,1,1,1,down\n");
  const Json result =
      json_of(here, {"train_digits", "a.csv", "--label", "stroke", "--epochs", "7", "-o", "b.csv", "-o",
                     "b.svg", "-o", "b.npy", "--probabilities", "--drop-incomplete"});
  CHECK(result["classes"] == Json({"across, <flat>", "down"}));
  CHECK(result["held_out_losses"].size() == 7);
  CHECK(result["training_losses"][6] < result["training_losses"][0]);
  const std::string table = contents_of(here / "b.csv");
  CHECK(table.starts_with(R"("row","class","held_out","p_across, <flat>","p_down")"));
  CHECK_THAT(table,
             ContainsSubstring("\n1,\"across, <flat>\",") && ContainsSubstring("\n41,\"\",nan,nan,nan\n"));
  const io::Array array = io::read_array((here / "b.npy").string());
  REQUIRE(array.shape == std::vector<Index>{41, 3});
  const auto& first_row = array.values;
  CHECK(std::abs(first_row[1] + first_row[2] - 1) < 1e-6);
  pugi::xml_document picture;
  REQUIRE(picture.load_file((here / "b.svg").c_str()));
  CHECK(picture.select_nodes("//text[.='training rows' or .='held-out rows']").size() == 2);
}

TEST_CASE("training that diverges is exit status 1, and leaves its curve but no classes") {
  const auto device = GENERATE(fast_devices());
  // A loss that is merely huge, one that overflows, and a run whose only step is too long.
  const Words options = GENERATE(Words{"--learning-rate", "1000"}, Words{"--learning-rate", "1e30"},
                                 Words{"--learning-rate", "1000", "--epochs", "1", "--batch", "500"});
  const Workspace here;
  const Outcome outcome =
      here.run(with(with(on_pebbles, options), {"--json", "--device", option_for(device)}));
  CHECK(outcome.status == 1);
  CHECK_THAT(outcome.err, ContainsSubstring("diverged in epoch 1") && ContainsSubstring("--learning-rate"));
  CHECK(outcome.json()["status"] == "diverged");
  CHECK(outcome.json()["accuracy"].is_null());
  CHECK(here.files() == Words{"pebbles_trained.svg"});
}

TEST_CASE("train_digits warns of a class with one row, and when there was nothing to learn") {
  const Workspace here;
  here.write("a.csv", "x,kind\n1,a\n1,a\n1,a\n1,b\n1,b\n1,b\n1,bb\n");
  CHECK_THAT(here.succeed(on_cpu({"train_digits", "a.csv", "--label", "kind"})).err,
             ContainsSubstring("no better than to name the commonest class") &&
                 ContainsSubstring("row 7 alone has the class 'bb'"));
}

TEST_CASE("train_digits refuses bad input in one line, and writes nothing") {
  const Workspace here;
  here.write("one.csv", "x,kind\n1,a\n2,a\n");
  here.write("few.csv", "x,kind\n1,a\n2,b\n");
  here.write("pairs.csv", "x,kind\n1,a\n2,b\n3,a\n4,b\n");
  here.write("gap.csv", "x,y,kind\n1,2,a\n2,,b\n");
  const auto refuses = [&](const Words& options, const Words& parts) {
    here.check_refused(on_cpu(with(on_pebbles, options)), parts);
  };
  refuses({"--model", "cnn"}, {"pebbles.csv gives 3 columns", "no square image", "--image"});
  refuses({"--model", "cnn", "--image", "2x2"}, {"3 columns", "--image needs 4"});
  refuses({"--model", "cnn", "--image", "3"}, {"--image", "28x28"});
  refuses({"--image", "3x1"}, {"--image needs --model cnn"});
  refuses({"--epochs", "0"}, {"--epochs"});
  refuses({"--batch", "0"}, {"--batch"});
  refuses({"--learning-rate", "0"}, {"--learning-rate", "above 0"});
  refuses({"--hold-out", "20"}, {"--hold-out", "below 1"});
  refuses({"--precision", "double"}, {"float|half|bfloat16"});
  refuses({"-o", "a.jpg"}, {"a.jpg", ".svg"});
  const auto refuses_table = [&](const std::string& table, const Words& parts) {
    here.check_refused(on_cpu({"train_digits", table, "--label", "kind"}), with({table}, parts));
  };
  refuses_table("one.csv", {"nothing to tell apart"});
  refuses_table("few.csv", {"a class of its own", "--label"});
  refuses_table("pairs.csv", {"raise --hold-out"});
  refuses_table("gap.csv", {"row 2", "(y) is empty"});
  refuses_table(pebbles(), {"no column 'kind'"});
  here.check_refused({"train_digits", pebbles()}, {"--label"});
}
