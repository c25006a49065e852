// The descent itself is the template btree_search. It calls three functions
// that are made here for the index's columns: to compare a tuple with the
// start, with the end, and, on a page that is only guessed at, with the bound
// that it descends by. Each returns at the first key that differs.

#include "Search.h"

using namespace llvm;

namespace specjit {
namespace {

void emitComparison(Module &Kernel, const Module &Templates, StringRef Name,
                    const SpecNode *Bound, StringRef Step) {
  Builder B(Kernel, Templates, Name, {"tuple"});
  AllocaInst *Offset = B.local(B.getInt64Ty(), "offset.addr");
  B.CreateStore(B.getInt64(0), Offset);

  int Attno = 0;
  for (const SpecNode *Key : children(Bound)) {
    SmallVector<Value *, 12> Arguments{B.frame(), B.argument(1), Offset,
                                       B.getInt32(++Attno)};
    B.addImmediates(Key, Arguments);
    Value *Order = B.call(Step, Arguments, "order");
    if (Attno == Bound->nchildren) {
      B.CreateRet(Order);
      return;
    }
    BasicBlock *Decided = B.block("decided");
    IRBuilder<>(Decided).CreateRet(Order);
    B.require(B.CreateIsNull(Order), Decided, "equal" + Twine(Attno));
  }
  B.CreateRet(B.getInt32(0));
}

} // namespace

void emitSearch(Builder &B, const SpecNode *Search, const Module &Templates) {
  const SpecNode *Start = Search->children[0];
  const SpecNode *End = Search->children[1];
  bool Backward = spec_immediate(Search, IMM_BACKWARD) != 0;
  B.CreateRet(B.call(
      "btree_search",
      {B.frame(), B.getInt32((Backward ? End : Start)->nchildren),
       B.getInt32(spec_immediate(Start, IMM_STRICT)),
       B.getInt32(spec_immediate(End, IMM_STRICT)), B.getInt32(Backward)},
      "status"));
  Module &Kernel = *B.GetInsertBlock()->getModule();
  emitComparison(Kernel, Templates, "compare_start", Start,
                 "btree_compare_key");
  emitComparison(Kernel, Templates, "compare_end", End, "btree_compare_key");
  emitComparison(Kernel, Templates, "guess_order", Backward ? End : Start,
                 "btree_guess_key");
}

} // namespace specjit
