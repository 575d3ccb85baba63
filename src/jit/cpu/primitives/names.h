// The calls that stand for a packet's own operations, between the transform that makes each and the vectoriser.
#pragma once

#include <string_view>

namespace cruller::jit {

/// `__cruller_shuffle(value, lane)` gives each lane the value that another has.
inline constexpr std::string_view shuffle_name = "__cruller_shuffle";
/// `__cruller_ballot(predicate)` gives each lane a bit for every active lane where that holds.
inline constexpr std::string_view ballot_name = "__cruller_ballot";
/// `__cruller_byte_differences(a, b)` sums the absolute differences of two vectors of 8 bytes, as an i64.
inline constexpr std::string_view byte_differences_name = "__cruller_byte_differences";
/// Metadata on an access that is part of a transposition.
inline constexpr const char* transposing_mark = "cruller.transposing";
/// On a load in a loop that strides further than the processor looks ahead.
inline constexpr const char* striding_mark = "cruller.striding";

}  // namespace cruller::jit
