// The passes that bring a kernel down to what src/gen selects from, in the order in which they run.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "common/gen_abi.h"
#include "common/program_binary.h"
#include "gen/select/primitives.h"
#include "jit/manager/job.h"

namespace cruller::jit {

/// Notes which kernels call a function of sub-groups. It runs before the built-in functions are linked and inlined.
void mark_sub_group_users(llvm::Module& module);
bool calls_sub_group_functions(const llvm::Function& kernel);

/// Makes each image argument its index, drops needless image fences, and folds in a required group size. It runs
/// before `optimise`.
void resolve_launch_facts(llvm::Function& kernel, const KernelInfo& info);

/// Replaces division, square roots and rounding of doubles with calls of kernels/gen/doubles.cl. False if there are
/// none.
bool call_double_routines(llvm::Module& module);
/// Starts the binary's code with the program's constants and variables, and notes on each where it lies.
void lay_out_data(llvm::Module& module, ProgramBinary& binary);
uint32_t data_offset(const llvm::GlobalVariable& variable);

/// Unrolls the loops that index a small private array, which can then live in registers rather than scratch space.
void unroll_array_loops(llvm::Function& kernel);
/// Leaves only calls whose image is a constant.
void choose_images(llvm::Function& kernel, const KernelInfo& info);
/// Replaces the arguments, and the questions about images, with reads of the launch's inputs.
void lower_arguments(llvm::Function& kernel, const KernelInfo& info);
/// Copies and fills become loads and stores.
void expand_transfers(llvm::Function& kernel);
/// Replaces variables with their addresses, and fills in the sizes of local and private memory.
void place_variables(llvm::Function& kernel, KernelInfo& info);

/// Puts a fence before each atomic operation that releases, and after each that acquires.
void fence_atomics(llvm::Function& kernel);
/// A generic pointer into local memory has bit 31 set, which no other address has. Each access tests it.
void lower_generic_pointers(llvm::Function& kernel, uint32_t private_size);
/// Leaves 64-bit atomics only as updates of global memory. It may add to the kernel's local memory.
void lower_wide_atomics(llvm::Function& kernel, KernelInfo& info);
/// Leaves only loads and stores of `i8`, `i16` and `i32`.
void split_accesses(llvm::Function& kernel);
/// Rewrites the scalar operations that the EU lacks in terms of those that it has.
void expand_operations(llvm::Function& kernel);
/// Leaves one block that returns, which every block can reach.
void unify_exits(llvm::Function& kernel);
/// Joins neighbouring loads, and stores, and computes each address with as little work for each lane as it can.
void merge_accesses(llvm::Function& kernel);
/// A phi's copies run before the branch, and so in every iteration, unless a loop's last exit has a block of its own.
void split_latch_exits(llvm::Function& kernel);
/// Adds the kernel to the binary's code.
void write_gen_code(llvm::Function& kernel, KernelInfo& info, Job& job);

// What several passes use.

/// The index, among the launch's inputs, of the first dword after the arguments and their images.
uint32_t input_count(const KernelInfo& info);
/// Adds a variable to the `used` bytes of a memory, and returns its offset.
uint32_t reserve_bytes(uint64_t& used, uint64_t size, llvm::Align alignment);
/// A call of a primitive that takes `i32`, and returns it unless `result` says otherwise.
llvm::Value* call_primitive(llvm::IRBuilder<>& builder, gen::Primitive primitive,
                            llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result = nullptr);
/// Lets the optimiser move and merge a primitive's calls, if they are pure.
void describe_primitive(llvm::Function& declaration);

inline void replace_instruction(llvm::Instruction& old, llvm::Value* value) {
  old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

}  // namespace cruller::jit
