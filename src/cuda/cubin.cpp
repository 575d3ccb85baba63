#include "cuda/cubin.h"

#include "cache/store.h"
#include "common/error.h"
#include "common/settings.h"
#include "runtime/system.h"

namespace cruller::cuda {
namespace {

std::string assemble(std::string ptx) {
  char log[4096] = "";
  int options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {log, reinterpret_cast<void*>(sizeof log)};
  CUlinkState state = nullptr;
  check(driver().cuLinkCreate(std::size(options), options, values, &state), "start its assembler");
  const std::unique_ptr<CUlinkState_st, CUresult (*)(CUlinkState)> owner(state, driver().cuLinkDestroy);
  void* cubin = nullptr;
  size_t size = 0;
  CUresult result =
      driver().cuLinkAddData(state, CU_JIT_INPUT_PTX, ptx.data(), ptx.size() + 1, "program", 0, nullptr, nullptr);
  if (result == 0) result = driver().cuLinkComplete(state, &cubin, &size);
  if (result != 0) throw Error("NVIDIA's driver refuses the program (CUDA error ", result, "): ", log);
  return {static_cast<const char*>(cubin), size};
}

/// The API's version is shared by many releases, which the kernel's module tells apart.
std::string driver_release() {
  int version = 0;
  check(driver().cuDriverGetVersion(&version), "give its driver's version");
  const std::string release = read_system_file("/sys/module/nvidia/version");
  return concat(version, release.empty() ? "" : "-", release.substr(0, release.find('\n')));
}

std::string find_or_assemble(const ProgramBinary& binary, const Card& card) {
  const std::string folder = cache::configured_folder();
  if (folder.empty()) return assemble(binary.code);
  wire::Request request;
  request.source = binary.code;
  request.target = concat("cubin-sm_", card.architecture(), "-", driver_release());
  const cache::Store store(folder, std::chrono::milliseconds(100));
  // A cache that cannot be used costs only time.
  try {
    for (const cache::Row& row : store.find(cache::keys_of(request).request)) {
      if (!row.damage.empty()) continue;
      std::string cubin = read_program_binary(row.entry.unpack_product().binary).code;
      store.note_use(row.id);
      return cubin;
    }
  } catch (const Error& error) {
    log_line("cache", error.what());
  }

  ProgramBinary assembled = binary;
  assembled.target = request.target;
  assembled.code = assemble(binary.code);
  try {
    wire::Response response;
    response.binary = write_program_binary(assembled);
    cache::Row row;
    row.entry = cache::make_entry(request, response, {}, "nvidia");
    store.add({&row, 1}, cache::configured_size_limit());
  } catch (const Error& error) {
    log_line("cache", error.what());
  }
  return std::move(assembled.code);
}

}  // namespace

// Cruller::sealed, which has no cache, has the linker put the second of these in the place of the first.
extern "C" [[gnu::weak]] void cruller_cubin(const ProgramBinary& binary, const Card& card, std::string& cubin) {
  cubin = find_or_assemble(binary, card);
}
extern "C" void cruller_cubin_sealed(const ProgramBinary& binary, const Card& /*card*/, std::string& cubin) {
  cubin = assemble(binary.code);
}

std::string cubin_of(const ProgramBinary& binary, const Card& card) {
  std::string cubin;
  cruller_cubin(binary, card, cubin);
  return cubin;
}

}  // namespace cruller::cuda
