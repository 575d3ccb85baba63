#include <llvm/Analysis/VectorUtils.h>

#include "jit/cpu/vectorise/addresses.h"
#include "jit/cpu/vectorise/elements.h"
#include "jit/cpu/vectorise/permuted_loads.h"
#include "jit/cpu/vectorise/prefetches.h"
#include "jit/ir/vectors.h"

namespace cruller::jit {
namespace {

using namespace llvm;

class LoadWidener {
 public:
  LoadWidener(Packet& packet, LoadInst& load)
      : packet_(packet),
        builder_(packet.builder),
        load_(load),
        pointer_(load.getPointerOperand()),
        type_(packet.widen(load.getType())),
        size_(packet.layout.getTypeStoreSize(load.getType())),
        element_size_(size_ / element_count(load.getType())) {}

  Value* widen() {
    if (packet_.shapes.is_uniform(pointer_))
      return packet_.broadcast(plain_load(load_.getType(), packet_.first(pointer_)));
    if (const auto pattern = known_pattern(packet_, pointer_, size_); pattern && is_dense(pattern->offsets)) {
      ++packet_.remarks[pattern->is_contiguous() ? "contiguous load" : "load and shuffle"];
      prefetch_stream(packet_, load_, *pattern);
      return load_pattern(*pattern);
    }
    prefetch_columns(packet_, load_);
    auto fallback = [&] { return gather(); };
    if (const auto guess =
            guess_pattern(packet_, pointer_, size_, [&](const Offsets& offsets) { return is_dense(offsets); })) {
      ++packet_.remarks["load that is contiguous if a check passes"];
      return packet_.choose(guess->holds, [&] { return load_pattern(guess->pattern); }, fallback);
    }
    if (Value* permuted = packet_.may_be_partial ? nullptr : load_by_permuting(packet_, load_, fallback))
      return permuted;
    ++packet_.remarks["gather"];
    return gather();
  }

 private:
  /// Whether loading all that lies between the lanes, and shuffling it, beats a load for each.
  bool is_dense(const Offsets& offsets) const {
    const auto [lowest, highest] = std::ranges::minmax(offsets);
    const int64_t limit = packet_.lanes * std::max<int64_t>(size_, std::min<int64_t>(size_ * 8, 16));
    return lowest > -limit && highest < limit && highest - lowest < limit &&
           all_of(offsets, [&](int64_t offset) { return offset % static_cast<int64_t>(element_size_) == 0; });
  }

  Value* plain_load(Type* type, Value* address) {
    LoadInst* load = builder_.CreateAlignedLoad(type, address, Align(1));
    if (!packet_.mask) load->copyMetadata(load_, {LLVMContext::MD_invariant_load});
    return load;
  }

  Value* load_pattern(const Pattern& pattern) {
    if (!packet_.mask || owns_whole_span(packet_, pointer_, pattern)) return read_span(pattern, pattern.base);
    if (pattern.is_contiguous() && can_mask(packet_, size_) && !type_->isPtrOrPtrVectorTy()) {
      Value* mask = element_mask(packet_, size_);
      Type* type = mask->getType()->getWithNewBitWidth(size_ * 8 * packet_.lanes / element_count(mask->getType()));
      return builder_.CreateBitCast(builder_.CreateMaskedLoad(type, pattern.base, Align(1), mask), type_);
    }
    Value* fits = lies_in_one_page(builder_, pattern.base, pattern.span());
    return read_span(pattern,
                     packet_.choose(
                         fits, [&] { return pattern.base; },
                         [&] {
                           Value* copy = packet_.temporary(ArrayType::get(builder_.getInt8Ty(), pattern.span()));
                           copy_active_lanes(packet_, copy, pattern.offsets, pattern.base, pattern.offsets, size_);
                           return builder_.CreateAddrSpaceCast(copy, pattern.base->getType());
                         }));
  }

  /// Reads the span in whole registers, of which the last overlaps the one before so as to end with the span.
  Value* read_span(const Pattern& pattern, Value* base) {
    if (pattern.is_contiguous()) return plain_load(type_, base);
    const uint64_t length = pattern.span() / element_size_;
    const uint64_t chunk =
        std::min(bit_floor(length), packet_.isa.register_bytes / std::min<uint64_t>(element_size_, 16));
    const uint64_t last = (length - 1) / chunk;
    SmallVector<Value*> chunks;
    for (uint64_t i = 0; i <= last; ++i) {
      Value* address =
          builder_.CreatePtrAdd(base, builder_.getInt64(std::min(i * chunk, length - chunk) * element_size_));
      chunks.push_back(plain_load(FixedVectorType::get(type_->getScalarType(), chunk), address));
    }
    SmallVector<int, 128> indices;
    for (int64_t offset : pattern.offsets) {
      for (uint64_t at = offset / element_size_; at < (offset + size_) / element_size_; ++at) {
        indices.push_back(at / chunk == last ? at + (last + 1) * chunk - length : at);
      }
    }
    Value* whole = concatenate(packet_, chunks);
    const bool is_sparse_scalar = size_ == element_size_ && pattern.span() > 2 * size_ * packet_.lanes;
    return is_sparse_scalar ? pick_elements(packet_, whole, indices) : builder_.CreateShuffleVector(whole, indices);
  }

  Value* gather() {
    const bool is_word = size_ == 4 || size_ == 8;
    if (size_ == 3 && element_size_ == 1) {
      if (const std::optional<Indexed> indexed = as_indexed(packet_, pointer_)) return gather_three_bytes(*indexed);
    }
    const bool has_known_places = !packet_.mask && packet_.shapes.of(pointer_).kind == Shape::linear;
    // Separate loads are as fast as a gather instruction on AMD's processors, and much faster on Intel's since their
    // Downfall microcode. But they take more code.
    const bool has_gather = packet_.isa.has(Feature::gathers) && packet_.is_brief && (is_word || size_ == 1);
    if (!has_gather || has_known_places) return load_each();
    std::optional<Indexed> indexed = as_indexed(packet_, pointer_);
    if (is_word) {
      Type* type = load_.getType()->isVectorTy() ? packet_.widen(builder_.getIntNTy(size_ * 8)) : type_;
      Value* addresses = indexed ? indexed->addresses(builder_) : packet_.vector(pointer_);
      return builder_.CreateBitCast(
          builder_.CreateMaskedGather(type, addresses, Align(1), packet_.active(packet_.mask)), type_);
    }
    if (!indexed) return load_each();

    // x86 gathers nothing narrower than a word. The aligned word round a byte is in the same page.
    Type* words = indexed->indices->getType();
    Value* misalignment = builder_.CreateAnd(builder_.CreatePtrToInt(indexed->root, builder_.getInt32Ty()), 3);
    Value* bytes = builder_.CreateAdd(builder_.CreateMul(indexed->indices, ConstantInt::get(words, indexed->scale)),
                                      packet_.broadcast(misalignment));
    const Indexed aligned{builder_.CreatePtrAdd(indexed->root, builder_.CreateNeg(misalignment)),
                          builder_.CreateAShr(bytes, 2), 4};
    Value* gathered =
        builder_.CreateMaskedGather(words, aligned.addresses(builder_), Align(4), packet_.active(packet_.mask));
    Value* moved = builder_.CreateLShr(gathered, builder_.CreateShl(builder_.CreateAnd(bytes, 3), 3));
    return builder_.CreateBitCast(builder_.CreateTrunc(moved, words->getWithNewBitWidth(size_ * 8)), type_);
  }

  /// The four bytes from the even address at or before them hold all three, and are in no other page.
  Value* gather_three_bytes(const Indexed& indexed) {
    Type* words = indexed.indices->getType();
    Value* misalignment = builder_.CreateAnd(builder_.CreatePtrToInt(indexed.root, builder_.getInt32Ty()), 1);
    Value* bytes = builder_.CreateAdd(builder_.CreateMul(indexed.indices, ConstantInt::get(words, indexed.scale)),
                                      packet_.broadcast(misalignment));
    const Indexed even{builder_.CreatePtrAdd(indexed.root, builder_.CreateNeg(misalignment)),
                       builder_.CreateAShr(bytes, 1), 2};
    Value* loaded = load_each(builder_.getInt32Ty(), [&](auto use) { for_each_address(packet_, even, use); });
    Value* is_odd = builder_.CreateIsNeg(builder_.CreateShl(bytes, 31));
    Value* moved = builder_.CreateSelect(is_odd, builder_.CreateLShr(loaded, 8), loaded);
    return drop_fourths(packet_,
                        builder_.CreateBitCast(moved, FixedVectorType::get(builder_.getInt8Ty(), packet_.lanes * 4)));
  }

  Value* load_each() {
    const bool is_one_word = load_.getType()->isVectorTy() && size_ <= 8 && isPowerOf2_64(size_);
    Type* type = is_one_word ? builder_.getIntNTy(size_ * 8) : load_.getType();
    return builder_.CreateBitCast(load_each(type, [&](auto use) { for_each_address(packet_, pointer_, use); }), type_);
  }

  Value* load_each(Type* type, function_ref<void(AddressUser)> for_each) {
    const uint64_t size = packet_.layout.getTypeStoreSize(type);
    // Each 128 bits are filled apart, since x86 can insert only into the lowest.
    const unsigned per_part =
        type->isVectorTy() ? 1 : std::min<unsigned>(packet_.lanes, std::max<uint64_t>(16 / size, 1));
    SmallVector<Value*> parts;
    for_each([&](unsigned lane, Value* address) {
      Value* value = plain_load(type, address);
      if (type->isVectorTy()) return parts.push_back(value);
      if (lane % per_part == 0) parts.push_back(PoisonValue::get(FixedVectorType::get(type, per_part)));
      parts.back() = builder_.CreateInsertElement(parts.back(), value, lane % per_part);
    });
    return concatenate(packet_, parts);
  }

  Packet& packet_;
  IRBuilder<>& builder_;
  LoadInst& load_;
  Value* pointer_;
  Type* type_;
  uint64_t size_, element_size_;
};

}  // namespace

void widen_load(Packet& packet, LoadInst& load) {
  if (needs_own_access(packet, load)) {
    run_lane_by_lane(packet, load);
  } else {
    packet.define_vector(&load, LoadWidener(packet, load).widen());
  }
  // A load is linear if it restores what was linear before a barrier.
  if (packet.shapes.of(&load).kind == Shape::linear) {
    packet.define_first(&load, packet.builder.CreateLoad(load.getType(), packet.first(load.getPointerOperand())));
  }
}

}  // namespace cruller::jit
