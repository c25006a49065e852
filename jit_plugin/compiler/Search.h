// The kernel of a B-tree search.
#ifndef SPECJIT_COMPILER_SEARCH_H
#define SPECJIT_COMPILER_SEARCH_H

#include "Builder.h"

namespace specjit {

/// Completes the function of \p B, and defines the three comparisons that the
/// search template calls.
void emitSearch(Builder &B, const SpecNode *Search,
                const llvm::Module &Templates);

} // namespace specjit

#endif
