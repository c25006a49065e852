// The module that holds one kernel. It only declares the templates that it
// calls, so this stage of the IR is short enough to read and to test.
#include "Kernel.h"

#include "Emitter.h"
#include "Search.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace specjit {

std::unique_ptr<Module> emitKernel(const SpecNode *Spec,
                                   const Module &Templates) {
  auto Kernel = std::make_unique<Module>("specjit", Templates.getContext());
  Kernel->setDataLayout(Templates.getDataLayout());
  Kernel->setTargetTriple(Templates.getTargetTriple());
  Builder B(*Kernel, Templates, "specjit_" + word(Spec, IMM_KIND));
  if (spec_immediate(Spec, IMM_KIND) == KIND_SEARCH)
    emitSearch(B, Spec->children[0], Templates);
  else
    Emitter(B, Spec).emitKernel();
  EliminateUnreachableBlocks(*B.GetInsertBlock()->getParent());
  return Kernel;
}

} // namespace specjit
