// A pass over the rest of a page that hashes each row's keys, for prefetching.
// A row whose hash fails is skipped, and fails again when it is reached.
#include "Emitter.h"

using namespace llvm;

namespace specjit {

void emitLookAhead(Emitter &K, const SpecNode *Statement) {
  Builder &B = K.B;
  Inputs Sources;
  Sources[SLOT_SCAN] = std::make_unique<Input>(
      B, K.Sources[SLOT_SCAN]->description(), Statement);
  Expressions Values(B, Sources);
  AllocaInst *Hashes = B.localLike("hashes", "hashes");
  AllocaInst *Row = B.local(B.getInt32Ty(), "ahead.addr");
  BasicBlock *Head = B.block("ahead.row");
  BasicBlock *Hashed = B.block("ahead.prefetch");
  BasicBlock *Done = B.block("ahead.done");
  Values.Failure = B.block("ahead.next");

  B.require(B.call("ahead_begin", {B.binding(Statement), Hashes}), Done,
            "ahead");
  B.CreateStore(B.load(K.Row), Row);
  B.fallInto(Head);
  B.require(
      B.CreateICmpSLT(B.load(Row), B.call("page_count", {K.Rows}, "count")),
      Hashed, "ahead.body", Odds::Likely);
  Sources[SLOT_SCAN]->setTuple(
      B.call("page_tuple", {K.Rows, B.load(Row)}, "tuple"));
  Sources[SLOT_SCAN]->deformAll();
  Operand Hash = Values.emit(Statement->children[0]);
  B.call("ahead_note", {Hashes, Hash.Value, Hash.IsNull});
  B.fallInto(Values.Failure);
  B.CreateStore(B.CreateNSWAdd(B.load(Row), B.getInt32(1)), Row);
  B.CreateBr(Head);

  B.enter(Hashed);
  B.call("ahead_prefetch", {B.binding(Statement), Hashes});
  B.fallInto(Done);
}

} // namespace specjit
