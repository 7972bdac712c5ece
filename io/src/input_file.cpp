#include "input_file.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <optional>

#include "messages.hpp"
#include "storage.hpp"

namespace gridkeel::io {
namespace {

/// The bytes read, which are fewer than `count` at the file's end; -1, with errno set, on failure.
Index read_at(int descriptor, Index offset, Index count, void* into) {
  Index done = 0;
  while (done < count) {
    const ssize_t got = pread(descriptor, static_cast<char*>(into) + done, count - done, offset + done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) return -1;
    if (got > 0) done += got;
  }
  return done;
}

std::optional<HostArray<std::byte>> map_range(const FileRange& range) {
  const Index lead = range.offset % sysconf(_SC_PAGESIZE);
  const auto length = static_cast<std::size_t>(lead + range.bytes);
  void* start = mmap(nullptr, length, PROT_READ, MAP_PRIVATE, range.descriptor, range.offset - lead);
  if (start == MAP_FAILED) return std::nullopt;
  return HostArray<std::byte>(
      {static_cast<const std::byte*>(start) + lead, static_cast<std::size_t>(range.bytes)},
      std::shared_ptr<void>(start, [length](void* mapping) { munmap(mapping, length); }));
}

const char* unfit_cause(const struct stat& status) {
  if (S_ISDIR(status.st_mode)) return "is a folder, not a file";
  if (!S_ISREG(status.st_mode)) return "is a pipe or a device, not a regular file";
  return status.st_size == 0 ? "the file is empty" : nullptr;
}

}  // namespace

// Without O_NONBLOCK, opening a pipe would wait for a writer.
InputFile::InputFile(const std::filesystem::path& path)
    : path_(path), descriptor_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) refuse("cannot be opened: {}", system_cause(errno));
  struct stat status{};
  const char* cause = fstat(descriptor_, &status) == 0 ? unfit_cause(status) : "cannot be examined";
  if (cause != nullptr) {
    close(descriptor_);
    refuse("{}", cause);
  }
  size_ = status.st_size;
}

InputFile::~InputFile() { close(descriptor_); }

std::string InputFile::peek(Index offset, Index count) const {
  std::string bytes(count, '\0');
  const Index got = read_at(descriptor_, offset, count, bytes.data());
  if (got < 0) refuse("cannot be read: {}", system_cause(errno));
  bytes.resize(got);
  return bytes;
}

HostArray<std::byte> load_range(const FileRange& range, bool may_map, std::string_view what) {
  struct stat status{};
  if (fstat(range.descriptor, &status) != 0) refuse("{} cannot be read: {}", what, system_cause(errno));
  if (range.offset < 0 || range.bytes > status.st_size - range.offset) {
    refuse("the file is cut off: it has {} bytes, and {} needs {} from byte {} on", status.st_size, what,
           range.bytes, range.offset);
  }
  if (may_map && range.bytes > 0 && range.offset % range.alignment == 0) {
    if (auto mapped = map_range(range)) return *mapped;
  }
  constexpr Index block = Index{8} << 20;
  const Storage<std::byte> bytes(range.bytes, what);
  std::atomic<int> failure = 0;
  in_parallel(range.bytes, block, [&](Index begin, Index end) {
    const Index got = read_at(range.descriptor, range.offset + begin, end - begin, bytes.data() + begin);
    if (got != end - begin) failure = got < 0 ? errno : ENODATA;
  });
  if (failure != 0) refuse("{} cannot be read: {}", what, system_cause(failure));
  return bytes.share();
}

}  // namespace gridkeel::io
