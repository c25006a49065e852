// From a checked spec to IR that calls templates.
#ifndef SPECJIT_COMPILER_KERNEL_H
#define SPECJIT_COMPILER_KERNEL_H

#include "jit_plugin/spec/spec.h"

#include "llvm/IR/Module.h"

namespace specjit {

/// The module's first function is "specjit_" followed by the kernel's kind.
std::unique_ptr<llvm::Module> emitKernel(const SpecNode *Spec,
                                         const llvm::Module &Templates);

} // namespace specjit

#endif
