#include "common/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "common/c_library.h"
#include "common/error.h"

namespace cruller {
namespace {

std::string read_to_end(int fd, const std::string& path, size_t expected, size_t limit) {
  std::string bytes;
  size_t size = 0;
  while (std::max(size, expected) <= limit) {
    if (size == bytes.size()) bytes.resize(std::min(std::max(expected + 1, size * 2 + 4096), limit + 1));
    const ssize_t count = read(fd, bytes.data() + size, bytes.size() - size);
    if (count < 0 && errno != EINTR) throw Error("cannot read ", path, ": ", system_cause());
    if (count > 0) size += count;
    if (count == 0) {
      bytes.resize(size);
      return bytes;
    }
  }
  throw Error(path, " is larger than the limit of ", limit >> 20, " MiB");
}

}  // namespace

Descriptor::Descriptor(int fd) : fd_(fd) {
  if (fd < 0 || fd > STDERR_FILENO) return;
  fd_ = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(fd);
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) close(fd_);
}

std::string system_cause() { return error_text(errno); }

std::string read_at(int fd, uint64_t offset, size_t size) {
  std::string bytes(size, '\0');
  size_t done = 0;
  while (done < size) {
    const ssize_t count = pread(fd, bytes.data() + done, size - done, static_cast<off_t>(offset + done));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) break;
    done += count;
  }
  bytes.resize(done);
  return bytes;
}

bool write_all(int fd, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(fd, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.remove_prefix(count);
  }
  return true;
}

std::string read_whole_file(const std::string& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) throw Error("cannot read ", path, ": ", system_cause());
  return read_to_end(file.get(), path, status.st_size, limit);
}

std::optional<std::string> read_regular_file(const std::string& path, size_t limit) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  if (!file) throw Error("cannot read ", path, ": ", system_cause());
  return read_to_end(file.get(), path, status.st_size, limit);
}

void replace_file(const std::string& path, std::string_view bytes, mode_t mode) {
  struct stat status{};
  if (lstat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {  // A device, pipe or link keeps its place.
    const Descriptor file(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
    if (!file || !write_all(file.get(), bytes)) throw Error("cannot write ", path, ": ", system_cause());
    return;
  }
  std::string draft = path + ".XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (!file || !write_all(file.get(), bytes) || fchmod(file.get(), mode) != 0 || fsync(file.get()) != 0 ||
      rename(draft.c_str(), path.c_str()) != 0) {
    const std::string cause = system_cause();
    if (file) unlink(draft.c_str());
    throw Error("cannot write ", path, ": ", cause);
  }
  if (const Descriptor folder{open(folder_of(path).c_str(), O_RDONLY | O_CLOEXEC)}) fsync(folder.get());
}

void make_private_folder(const std::string& path) {
  if (mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return;
  if (errno == ENOENT && folder_of(path) != path) {
    make_private_folder(folder_of(path));
    if (mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return;
  }
  throw Error("cannot create ", path, ": ", system_cause());
}

mode_t less_umask(mode_t mode) {
  const mode_t mask = umask(0077);
  umask(mask);
  return mode & ~mask;
}

std::string folder_of(std::string_view path) {
  const size_t slash = path.rfind('/');
  return slash == std::string_view::npos ? "." : std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

}  // namespace cruller
