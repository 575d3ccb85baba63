#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace cruller::sim {

/// The GPU's address space during one batch, which holds only the objects that the batch was submitted with.
/// It also tracks, for each object, which writes no flush has yet ordered, and holds the sampler's cache.
class Memory {
 public:
  enum class Use : uint8_t { state, read, sample, write };

  explicit Memory(bool caches_texels) : caches_texels_(caches_texels) {}

  /// False if the range overlaps another.
  bool bind(uint64_t address, uint64_t size, uint8_t* host, bool read_only, bool swizzled);
  bool is_swizzled(uint64_t address) const;

  uint8_t* at(uint64_t address, uint64_t size, Use use) {
    address &= address_mask;
    if (address - recent_->address >= recent_->size || address + size > recent_->address + recent_->size) {
      recent_ = &find(address, size);
    }
    if (use == Use::write ? recent_->writer != walker_ : use != Use::state && recent_->sampler_stale) note(use);
    return recent_->host + (address - recent_->address);
  }

  /// A texel as the sampler's cache has it, which no write changes.
  const uint8_t* sample(uint64_t address, uint64_t size);
  /// False if an earlier walker's samples of this surface, in another format, may still be in the cache.
  bool describe_for_sampler(uint64_t base, unsigned format);
  /// What `at` last found is written through the render cache.
  void note_render_cache_write() { recent_->in_render_cache = true; }

  /// The whole of the object in which `at` last found its bytes.
  std::span<uint8_t> recent_object() const { return {recent_->host, recent_->size}; }

  void start_walker() { ++walker_; }
  void stall();
  void invalidate_sampler_cache();
  void flush_data_cache() { unflushed_ = false; }
  void flush_render_cache();
  bool has_unflushed_writes() const { return unflushed_; }
  bool has_writes_in_render_cache() const;

 private:
  static constexpr uint64_t address_mask = (1ULL << 48) - 1;

  struct Binding {
    uint64_t address = 0;
    uint64_t size = 0;
    uint8_t* host = nullptr;
    bool read_only = false;
    bool swizzled = false;
    bool in_render_cache = false;
    bool sampler_stale = false;  ///< Written since the sampler's cache was last invalidated.
    uint64_t writer = 0;         ///< The walker that wrote it, until a stall.
  };

  struct Line {
    uint64_t address = 0;
    uint64_t generation = 0;
    std::array<uint8_t, 64> bytes;
  };
  struct Description {
    unsigned format;
    uint64_t walker;
  };

  Binding& find(uint64_t address, uint64_t size);
  void note(Use use);

  std::vector<Binding> bindings_;  ///< By address.
  Binding none_;
  Binding* recent_ = &none_;
  uint64_t walker_ = 0;
  bool unflushed_ = false;
  bool caches_texels_;
  std::vector<Line> sampler_cache_;
  uint64_t sampler_generation_ = 1;  ///< Each invalidation starts another.
  std::map<uint64_t, Description> descriptions_;
};

}  // namespace cruller::sim
