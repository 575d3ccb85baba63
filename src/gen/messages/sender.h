// What the files that build messages share. The descriptors are those of "Shared Functions" in the manuals'
// 3D-Media-GPGPU volume.
#pragma once

#include <optional>

#include "gen/messages/memory.h"

namespace cruller::gen {

enum SharedFunction : uint8_t {
  sampler_unit = 2,
  gateway = 3,
  render_cache = 5,
  spawner = 7,
  data_port_0 = 10,
  data_port_1 = 12
};

inline constexpr uint32_t header_present = 1 << 19;
inline constexpr uint32_t scratch_category = 1 << 18;

constexpr uint32_t lengths(unsigned payload, unsigned response) { return payload << 25 | response << 20; }
constexpr uint32_t disabled_channels(unsigned count) { return 15 << count & 15; }

/// Haswell moved these messages to a second data port.
struct MovedMessage {
  SharedFunction old_function;
  uint8_t old_type;
  uint8_t type;

  Message on(const Generation& generation, uint32_t control) const {
    const bool moved = generation.has_data_port_1;
    return {.function = moved ? data_port_1 : old_function, .descriptor = (moved ? type : old_type) << 14 | control};
  }
};

/// Lays out and sends a message that has one or more dwords for each lane.
class Sender {
 public:
  Sender(Builder& builder, bool varying, unsigned max_lanes = 16);

  bool is_simd16() const { return lanes_ == 16; }
  /// The header is r0, or zeros, with one dword changed.
  void set_header(bool from_r0, unsigned dword, uint32_t value) { header_ = {from_r0, dword, value}; }
  Operands send(Message message, Effect effect, Operands first, Operands second, unsigned results,
                const Operand& descriptor_bits = {});

 private:
  struct Header {
    bool from_r0;
    unsigned dword;
    uint32_t value;
  };

  Operand new_slots(unsigned count, bool with_header);
  /// Whether the values already lie as a payload's would.
  bool in_place(const Operands& values) const;
  Operand payload(const Operands& values, bool with_header);

  Builder& builder_;
  bool varying_;
  unsigned lanes_;
  std::optional<Header> header_;
};

bool any_varying(std::span<const Operand> values);
/// A message that is the same for all lanes.
void send_block(Builder& builder, SharedFunction function, uint32_t descriptor, Effect effect, const Operand& response,
                const Operand& payload);
/// A message that has only r0, and after which the thread goes on only when it has been answered.
void send_and_wait(Builder& builder, SharedFunction function, uint32_t descriptor);

}  // namespace cruller::gen
