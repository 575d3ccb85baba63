// Files by descriptor. Failures are thrown as Error, with the path and the cause.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cruller {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  /// Moves `fd` above the standard streams: a host that closed them may still print to their numbers.
  explicit Descriptor(int fd);
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

/// The text of `errno`.
std::string system_cause();

/// Up to `size` bytes from `offset`: fewer if the file ends, or cannot be read.
std::string read_at(int fd, uint64_t offset, size_t size);
/// Returns false, with `errno` set, unless all was written.
bool write_all(int fd, std::string_view bytes);

/// Reads a file, or a pipe, to its end.
std::string read_whole_file(const std::string& path, size_t limit);
/// Nothing if no regular file has this path. It never waits on a pipe or a device.
std::optional<std::string> read_regular_file(const std::string& path, size_t limit);
/// Whatever happens, even a power cut, `path` holds its old content or all of the new.
void replace_file(const std::string& path, std::string_view bytes, mode_t mode);
/// Makes a folder and its missing parents, for this user alone.
void make_private_folder(const std::string& path);

/// For commands only: reading the umask changes it for a moment.
mode_t less_umask(mode_t mode);

/// The part of a path before its last slash, or ".".
std::string folder_of(std::string_view path);

}  // namespace cruller
