#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "common/error.h"
#include "generator/hosted_kernel.h"

namespace cruller::test {
namespace {

/// A buffer in the host's memory that touches a page which is not mapped.
template <class T>
Mem fenced(const Session& session, const std::vector<T>& values, bool starts_a_page, size_t skew = 0) {
  constexpr size_t page = 4096;
  const size_t size = values.size() * sizeof(T), room = (size + skew + page - 1) / page * page;
  auto* pages = static_cast<char*>(mmap(nullptr, room + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (pages == MAP_FAILED || mprotect(pages + page, room, PROT_READ | PROT_WRITE) != 0) throw Error("mmap failed");
  void* start = pages + page + (starts_a_page ? skew : room - size - skew);
  std::memcpy(start, values.data(), size);
  Mem buffer = make(clCreateBuffer, session.context, CL_MEM_USE_HOST_PTR, size, start);
  const auto unmap = [](cl_mem, void* mapping) {
    const std::unique_ptr<std::span<char>> whole(static_cast<std::span<char>*>(mapping));
    munmap(whole->data(), whole->size());
  };
  check(clSetMemObjectDestructorCallback(buffer, unmap, new std::span(pages, room + 2 * page)));
  return buffer;
}

template <class T>
std::string compared(const char* name, const std::vector<T>& actual, const std::vector<T>& expected) {
  const auto [ours, theirs] = std::ranges::mismatch(actual, expected);
  return ours == actual.end() ? ""
                              : concat(name, "[", ours - actual.begin(), "] is ", +*ours, ", not ", +*theirs, ". ");
}

}  // namespace

std::string difference_from_host(const HostedKernel& hosted, const Session& session, const std::string& options) {
  const HostedKernel::Results& expected = hosted.expected;
  const auto zeros_like = [&]<class T>(const std::vector<T>& values) {
    return fenced(session, std::vector<T>(values.size()), hosted.starts_a_page);
  };
  const Mem sums = zeros_like(expected.sums), work = zeros_like(expected.work),
            counters = zeros_like(expected.counters);
  std::vector<Mem> memories = {sums,
                               fenced(session, hosted.in, hosted.starts_a_page, hosted.is_misaligned),
                               fenced(session, hosted.numbers, hosted.starts_a_page),
                               fenced(session, hosted.allowed, hosted.starts_a_page),
                               work,
                               hosted.is_aliased ? work : zeros_like(expected.work),
                               counters,
                               hosted.is_aliased ? counters : zeros_like(expected.counters),
                               session.buffer(expected.sums.size() * sizeof(uint32_t) + sizeof(uint32_t))};
  if (!expected.canvas.empty()) {
    const HostedKernel::Bytes blank(expected.canvas.size());
    memories.push_back(session.image(hosted.format, hosted.picture_size[0], hosted.picture_size[1], hosted.in.data()));
    memories.push_back(session.image(hosted.format, hosted.grid.global[0], hosted.grid.global[1], blank.data()));
  }
  const Kernel kernel = session.kernel(hosted.source, "run", "-cl-std=CL3.0 -w " + options);
  cl_uint index = 0;
  for (const Mem& memory : memories) check(Session::set_arg(kernel, index++, memory));
  for (const uint64_t scalar : hosted.scalars) check(Session::set_arg(kernel, index++, scalar));

  const cl_int code = session.enqueue(kernel, hosted.grid);
  if (hosted.may_be_refused && code == CL_INVALID_WORK_GROUP_SIZE) return {};
  check(code);
  return compared("sums", session.read<uint64_t>(sums), expected.sums) +
         compared("work", session.read<uint8_t>(work), expected.work) +
         compared("counters", session.read<uint32_t>(counters), expected.counters) +
         (expected.canvas.empty() ? "" : compared("canvas", session.read<uint8_t>(memories.back()), expected.canvas));
}

}  // namespace cruller::test
