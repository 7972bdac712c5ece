#include "common/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace gridkeel::apps {

std::string to_text(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json to_json(const GridShape& shape) {
  Json sizes = Json::array();
  for (int axis = 0; axis < shape.rank(); ++axis) sizes.push_back(shape[axis]);
  return sizes;
}

std::string counted(Index count, const std::string& noun, const std::string& plural) {
  if (count == 1) return "1 " + noun;
  return fmt::format("{} {}", count, plural.empty() ? noun + "s" : plural);
}

Console::Console(std::string name, CommonOptions options)
    : name_(std::move(name)), options_(std::move(options)), terminal_(isatty(STDERR_FILENO) != 0) {}

Console::~Console() { clear_progress(); }

void Console::say(const std::string& line) {
  if (options_.json || options_.quiet) return;
  clear_progress();
  fmt::print("{}\n", line);
  std::fflush(stdout);
}

void Console::note(const std::string& line) {
  result_["notes"].push_back(line);
  say("  " + line);
}

void Console::warn(const std::string& line) {
  result_["warnings"].push_back(line);
  complain("warning: " + line);
}

void Console::complain(const std::string& line) {
  clear_progress();
  fmt::print(stderr, "{}: {}\n", name_, line);
}

void Console::describe_device(const ChosenDevice& chosen) {
  say("device: " + chosen.describe());
  result_["device"] = chosen.device.name();
}

void Console::describe_outputs(const std::vector<std::string>& outputs) {
  std::string written;
  for (const std::string& output : outputs)
    written += (written.empty() ? "" : &output == &outputs.back() ? " and " : ", ") + output;
  say(fmt::format("wrote {} after {:.2f} s", outputs.empty() ? "nothing" : written, seconds()));
  result_["outputs"] = outputs;
}

void Console::progress(std::string_view stage, double fraction) {
  constexpr int width = 30;
  constexpr auto between_draws = std::chrono::milliseconds(100);
  if (!shows_progress() || Clock::now() - last_drawn_ < between_draws) return;
  last_drawn_ = Clock::now();
  fraction = std::clamp(fraction, 0.0, 1.0);
  const std::string filled(static_cast<std::size_t>(fraction * width), '#');
  fmt::print(stderr, "\r[{:<{}}] {:3.0f}% {}\033[K", filled, width, 100 * fraction, stage);
  progress_visible_ = true;
}

void Console::clear_progress() {
  if (std::exchange(progress_visible_, false)) std::fputs("\r\033[K", stderr);
}

ExitStatus Console::verdict(double error, double threshold) {
  result_["verify_error"] = error;
  result_["verify_threshold"] = threshold;
  if (error <= threshold) {
    say(fmt::format("verified: {:.1e} from the CPU reference, within {:g}", error, threshold));
    return ExitStatus::done;
  }
  complain(fmt::format("verification failed: {:.1e} from the CPU reference, above {:g}", error, threshold));
  return ExitStatus::not_verified;
}

double Console::seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

void Console::finish() {
  clear_progress();
  result_["seconds"] = seconds();
  if (options_.json) fmt::print("{}\n", to_text(result_));
}

}  // namespace gridkeel::apps
