// The loops of a hash join's kernels.
#ifndef SPECJIT_COMPILER_JOINS_H
#define SPECJIT_COMPILER_JOINS_H

#include "Expressions.h"

namespace specjit {

/// A pass over a new page's rows, from \p First, that hashes the keys of a
/// "probe" statement and prefetches what they will meet in the join's table.
void emitLookAhead(Builder &B, const SpecNode *Page, const SpecNode *Probe,
                   llvm::Value *Rows, llvm::Value *First);

/// A "match" statement. Goes on with the outer row's next match as the inner
/// row, and otherwise to the block that \p Leave gives for the status.
void emitMatch(Builder &B, Expressions &Values, Inputs &Sources,
               const SpecNode *Match,
               llvm::function_ref<llvm::BasicBlock *(int)> Leave);

} // namespace specjit

#endif
