#include "Joins.h"

#include "ir_templates/status.h"

using namespace llvm;

namespace specjit {

void emitLookAhead(Builder &B, const SpecNode *Page, const SpecNode *Probe,
                   Value *Rows, Value *First) {
  // Whatever could fail or detoast must wait until the row is reached.
  if (Probe->traits != 0)
    return;
  Inputs Sources;
  Sources[SLOT_SCAN] = std::make_unique<Input>(B, Page, Probe);
  Expressions Values(B, Sources);
  AllocaInst *Row = B.local(B.getInt32Ty(), "ahead.addr");
  BasicBlock *Head = B.block("ahead.row");
  BasicBlock *Hashed = B.block("ahead.prefetch");
  BasicBlock *Done = B.block("ahead.done");

  B.require(B.call("join_looks_ahead", {B.binding(Probe)}), Done, "ahead",
            Odds::Unlikely);
  B.CreateStore(First, Row);
  B.fallInto(Head);
  B.require(B.CreateICmpSLT(B.load(Row), B.call("page_count", {Rows}, "count")),
            Hashed, "ahead.body", Odds::Likely);
  Sources[SLOT_SCAN]->setTuple(
      B.call("page_tuple", {Rows, B.load(Row)}, "tuple"));
  Sources[SLOT_SCAN]->deformAll();
  Operand Hash = Values.emit(Probe->children[0]);
  B.call("join_note", {B.binding(Probe), Hash.Value, Hash.IsNull});
  B.CreateStore(B.CreateNSWAdd(B.load(Row), B.getInt32(1)), Row);
  B.CreateBr(Head);

  B.enter(Hashed);
  B.call("join_prefetch", {B.binding(Probe)});
  B.fallInto(Done);
}

void emitMatch(Builder &B, Expressions &Values, Inputs &Sources,
               const SpecNode *Match, function_ref<BasicBlock *(int)> Leave) {
  BasicBlock *Next = B.block("match.next");
  deformColumns(Sources, Match, SLOT_OUTER);
  B.require(B.call("join_starts", {B.binding(Match)}), Next, "match.hash");
  Values.conditionally([&] {
    Operand Hash = Values.emit(Match->children[0]);
    B.require(B.CreateNot(Hash.IsNull), Leave(KERNEL_NULL_KEY), "match.enter",
              Odds::Likely);
    B.require(B.call("join_enter", {B.binding(Match), Hash.Value}),
              Leave(KERNEL_LATER_BATCH), "match.first", Odds::Likely);
  });
  B.fallInto(Next);
  B.require(B.call("join_advance", {B.binding(Match)}), Leave(KERNEL_REJECTED),
            "match.compare");
  deformColumns(Sources, Match, SLOT_INNER);
  for (const SpecNode *Clause : children(Match).drop_front())
    B.require(B.is(Values.emit(Clause), true), Next, "matched", Odds::Likely);
}

} // namespace specjit
