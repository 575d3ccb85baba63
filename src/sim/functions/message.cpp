#include "sim/functions/message.h"

#include <algorithm>

namespace cruller::sim {
namespace {

enum SharedFunction : uint8_t {
  sampler_function = 2,
  gateway = 3,
  sampler_cache = 4,
  render_cache = 5,
  thread_spawner = 7,
  constant_cache = 9,
  data_port_0 = 10,
  data_port_1 = 12,
};

constexpr unsigned first_end_of_thread_register = 112;

void gateway_message(const Message& message) {
  Group& group = message.group;
  constexpr unsigned barrier = 4;
  if (message.field(2, 0) != barrier) throw Fault("the simulator's gateway has only the barrier");
  if (!group.has_barrier) throw Fault("a barrier, but the interface descriptor does not enable one");
  const uint8_t* payload = message.header ? message.header : message.body.data();
  if (bits(load<uint32_t>(payload + 8), 27, 24) != group.id_in_subslice) throw Fault("the barrier id is not r0.2's");
  keep_to(Erratum::stale_notification, group.chip, message.thread.unread & notification_bit);
  message.thread.unread &= ~notification_bit;
  if (++group.threads_at_barrier < group.threads.size()) return;
  group.threads_at_barrier = 0;
  for (Thread& thread : group.threads) store(thread.at(place::notification), thread.dword(place::notification) + 1);
}

void render_cache_message(const Message& message) {
  enum : uint8_t { media_read = 4, typed_read = 5, fence = 7, media_write = 10, typed_write = 13 };
  const unsigned type = message.field(17, 14);
  if (type == fence) return;
  if (message.group.chip.version == 70) {
    if (type == typed_read || type == typed_write) return typed_message(message, type == typed_write);
    if (type == media_read || type == media_write) return media_block_message(message, type == media_write);
  }
  throw Fault("unknown render cache message ", type);
}

std::span<uint8_t> registers_of(Thread& thread, const Operand& operand, unsigned count) {
  const unsigned size = count * place::register_size;
  if (count != 0 && (operand.file != File::general || operand.origin + size > place::general_end)) {
    throw Fault("a payload or a response lies outside the general registers");
  }
  return {thread.at(operand.origin), size};
}

void deliver(const Message& message, unsigned function) {
  switch (function) {
    case sampler_function: return sampler_message(message);
    case gateway: return gateway_message(message);
    case render_cache: return render_cache_message(message);
    case sampler_cache:
    case constant_cache: return constant_cache_message(message);
    case data_port_0: return data_port_0_message(message);
    case data_port_1:
      if (message.group.chip.version >= 75) return data_port_1_message(message);
  }
  throw Fault("unknown message to shared function ", function);
}

Message message_of(Thread& thread, Group& group, const PostedWrite& sent, std::span<uint8_t> response) {
  const size_t header_size = bits(sent.descriptor, 19, 19) * place::register_size;
  return {thread,
          group,
          sent.descriptor,
          sent.enabled,
          header_size ? sent.payload.data() : nullptr,
          {sent.payload.data() + header_size, sent.size - header_size},
          response};
}

/// One thread's messages to global memory keep their order. Those that it need not wait for may take any time, so
/// they land only when a later one is answered, a fence comes or the thread ends. Returns whether this one waits.
bool post(Thread& thread, Group& group, const PostedWrite& sent, bool has_response) {
  constexpr size_t most_posted = 4;
  constexpr unsigned fence = 7;
  const bool is_data_port =
      sent.function == data_port_0 || sent.function == data_port_1 || sent.function == render_cache;
  const bool is_scratch = sent.function == data_port_0 && bits(sent.descriptor, 18, 18);
  const bool is_fence = sent.function != data_port_1 && bits(sent.descriptor, 18, 14) == fence;
  if (group.chance.is_orderly() || !is_data_port || is_scratch || (bits(sent.descriptor, 7, 0) == 254 && !is_fence))
    return false;
  std::vector<PostedWrite>& posted = group.posted[&thread - group.threads.data()];
  if (has_response || is_fence || posted.size() == most_posted) land_posted_writes(thread, group);
  if (has_response || is_fence) return false;
  posted.push_back(sent);
  return true;
}

}  // namespace

const Surface& Group::surface(unsigned index) {
  if (surfaces.size() <= index) surfaces.resize(index + 1);
  if (!surfaces[index]) {
    const unsigned size = chip.version >= 80 ? 64 : 32;
    const auto offset = load<uint32_t>(memory.at(bases.surface + binding_table + 4 * index, 4, Memory::Use::state));
    if (offset % size != 0) throw Fault("binding table entry ", index, " is not aligned");
    const Structure state("RENDER_SURFACE_STATE", memory.at(bases.surface + offset, size, Memory::Use::state),
                          chip.version);
    state.trace(tracer);
    surfaces[index].emplace(state, chip.version).swizzled_tiles = memory.is_swizzled(state["Surface Base Address"]);
  }
  return *surfaces[index];
}

const Sampler& Group::sampler(unsigned index) {
  if (!samplers[index]) {
    const Structure state("SAMPLER_STATE",
                          memory.at(bases.dynamic + sampler_table + 16 * index, 16, Memory::Use::state), chip.version);
    state.trace(tracer);
    const auto wrap = [&](std::string_view field) { return static_cast<Sampler::Wrap>(state[field]); };
    samplers[index] = {
        state["Mag Mode Filter"] != 0,
        state["Non-normalized Coordinate Enable"] == 0,
        {wrap("TCX Address Control Mode"), wrap("TCY Address Control Mode"), wrap("TCZ Address Control Mode")},
        bases.dynamic + state["Border Color Pointer"]};
  }
  return *samplers[index];
}

uint32_t Message::header_dword(unsigned index) const {
  if (!header) throw Fault("the message needs a header");
  return load<uint32_t>(header + 4 * index);
}

void Message::expect_lengths(size_t body_size, size_t response_size) const {
  const auto whole = [](size_t size) { return align_up(size, place::register_size); };
  if (body.size() != whole(body_size) || response.size() != whole(response_size)) {
    throw Fault("message ", hex(descriptor), " takes ", body_size, " bytes and returns ", response_size,
                ", but its lengths say ", body.size(), " and ", response.size());
  }
}

void execute_send(Thread& thread, const Instruction& in, Group& group) {
  ++group.counters.sends;
  const uint32_t descriptor = in.descriptor_in_register ? thread.dword(place::address) : in.descriptor;
  const uint32_t extended = thread.dword(place::address + 4 * in.sources[1].address_register);
  const auto first = registers_of(thread, in.sources[0], bits(descriptor, 28, 25));
  const auto second = registers_of(
      thread, in.sources[1], in.extended_descriptor_in_register ? bits(extended, 9, 6) : in.second_payload_length);
  if (first.empty()) throw Fault("a message has no payload");
  if (bits(descriptor, 24, 20) > 16) throw Fault("a response is longer than 16 registers");

  const auto response = registers_of(thread, in.destination, bits(descriptor, 24, 20));
  const uint8_t* const registers_end = thread.at(place::general_end);
  keep_to(Erratum::response_in_r127, group.chip,
          response.empty() || std::to_address(response.end()) != registers_end ||
              std::to_address(first.end()) <= response.data());

  PostedWrite sent;  // A copy, as the response may overlap the payload.
  sent.ip = thread.ip;
  sent.function = in.shared_function;
  sent.descriptor = descriptor;
  sent.enabled = thread.execution_mask(in) & thread.predicate(in);
  sent.size = first.size() + second.size();
  std::ranges::copy(second, std::ranges::copy(first, sent.payload.begin()).out);

  if (in.end_of_thread) {
    if (in.sources[0].origin < static_cast<int>(first_end_of_thread_register * place::register_size)) {
      throw Fault("the end-of-thread payload must lie in r112 to r127");
    }
    if (thread.waiting) throw Fault("the thread ends while lanes ", hex(thread.waiting), " wait elsewhere");
    keep_to(Erratum::flag_left_unread, group.chip, (thread.unread & ~notification_bit) == 0);
    thread.ended = true;
    land_posted_writes(thread, group);
    if (in.shared_function == thread_spawner) return;
  }
  if (sent.enabled == 0 || (!in.end_of_thread && post(thread, group, sent, !response.empty()))) return;
  deliver(message_of(thread, group, sent, response), sent.function);
}

void land_posted_writes(Thread& thread, Group& group) {
  std::vector<PostedWrite>& posted = group.posted[&thread - group.threads.data()];
  const uint32_t ip = thread.ip;
  for (const PostedWrite& sent : posted) {
    thread.ip = sent.ip;  // A fault names the instruction that sent it.
    deliver(message_of(thread, group, sent, {}), sent.function);
  }
  thread.ip = ip;
  posted.clear();
}

}  // namespace cruller::sim
