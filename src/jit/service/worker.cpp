#include "jit/service/worker.h"

#include <llvm/Support/ErrorHandling.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <new>
#include <thread>

#include "common/build_id.h"
#include "common/wire.h"
#include "jit/service/compile.h"

extern "C" const char __ehdr_start[];         // The linker's name for this program's ELF header.
extern "C" [[gnu::weak]] void __asan_init();  // Null but under AddressSanitizer.

namespace cruller::jit {
namespace {

constexpr size_t worker_stack_size = size_t{64} << 20;

/// Responses for when nothing can be allocated any more.
struct LastWords {
  std::string out_of_memory;
  std::string out_of_stack;
  uintptr_t stack_top;
};
const LastWords* last_words = nullptr;

std::string failure_frame(const std::string& cause) {
  wire::Response response;
  response.log = concat("error: ", cause, "\n");
  return wire::frame(wire::Response::tag, encode(response));
}

[[noreturn]] void end_with(std::string_view frame) {
  write_all(wire::worker_descriptor, frame);
  _exit(1);
}

void on_bad_access(int, siginfo_t* info, void*) {
  const uintptr_t depth = last_words->stack_top - reinterpret_cast<uintptr_t>(info->si_addr);
  if (depth < 2 * worker_stack_size) end_with(last_words->out_of_stack);
  raise(SIGSEGV);  // The handler has been reset, so the runtime learns of the signal.
}

void set_soft_limit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(value, limit.rlim_max);
  setrlimit(resource, &limit);
}

void report_fatal_errors(size_t memory_limit) {
  last_words =
      new LastWords{failure_frame(concat("the compiler ran out of memory; its limit is ", memory_limit >> 20, " MiB")),
                    failure_frame("the compiler ran out of stack; the program is nested too deeply"),
                    reinterpret_cast<uintptr_t>(__builtin_frame_address(0))};
  std::set_new_handler([] { end_with(last_words->out_of_memory); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { end_with(last_words->out_of_memory); });
  llvm::install_fatal_error_handler(
      [](void*, const char* reason, bool) { end_with(failure_frame(concat("the compiler gave up: ", reason))); });

  static char signal_stack[1 << 16];
  const stack_t stack{signal_stack, 0, sizeof signal_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = on_bad_access;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
}

/// Nobody waits for a variant. At the lowest priority, though, it would hardly run while kernels fill the processors.
void give_way() {
  constexpr int steps = 5;
  setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + steps);
}

/// A host that is killed must not leave a compile running.
void end_when_abandoned() {
  std::thread([] {
    pollfd watched{wire::worker_descriptor, POLLRDHUP, 0};
    while (poll(&watched, 1, -1) <= 0) continue;
    _exit(1);
  }).detach();
}

}  // namespace

std::string own_compiler_id() { return elf_build_id({__ehdr_start, elf_head_size}); }

void run_worker(size_t memory_limit) {
  wire::Channel channel{Descriptor(wire::worker_descriptor)};
  end_when_abandoned();
  set_soft_limit(RLIMIT_CORE, 0);
  set_soft_limit(RLIMIT_STACK, worker_stack_size);
  if (!__asan_init) set_soft_limit(RLIMIT_DATA, memory_limit);  // Its shadow memory would count.
  report_fatal_errors(memory_limit);
  try {
    channel.send(wire::Hello{wire::version, own_compiler_id()});
    const auto request = channel.receive().as<wire::Request>();
    if (request.action == Action::specialise) give_way();
    channel.send(compile(request, [&](const std::string& path) {
      try {
        return channel.ask_for_file(path);
      } catch (const Error&) {
        _exit(1);  // Clang is not built to be unwound.
      }
    }));
  } catch (const Error& error) {
    end_with(failure_frame(error.what()));
  }
  _exit(0);
}

}  // namespace cruller::jit
