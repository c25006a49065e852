// A kernel's frame: its inputs, its loop over a page, its counts and its exits.
// Each count is kept twice, with and without the current row, so that a row
// which goes to the server is not counted here as well.
#include "Emitter.h"

#include "Transitions.h"

using namespace llvm;

namespace specjit {
namespace {

std::pair<EmitFunction *, EmitFunction *> emittersOf(const SpecNode *Node) {
  static const std::map<SpecOp, std::pair<EmitFunction *, EmitFunction *>> All{
#define STATEMENT(Op, Before, Emit) {Op, {Before, Emit}},
#include "statements.def"
#undef STATEMENT
  };
  return All.at(Node->op);
}

StringRef statusName(KernelStatus Status) {
  static const StringRef Names[] = {"replay", "send.up", "rejected", "done",
                                    "hand.back"};
  return Names[Status - KERNEL_REPLAY];
}

bool mayReject(const SpecNode *Statement) {
  return is_contained({OP_REQUIRE, OP_SIEVE, OP_PROBE, OP_CONTEND},
                      Statement->op);
}

} // namespace

Emitter::Emitter(Builder &B, const SpecNode *Spec)
    : B(B), Spec(Spec), Values(B, Sources), Statements(children(Spec)) {
  for (; !Statements.empty() && Statements.front()->op == OP_INPUT;
       Statements = Statements.drop_front())
    Sources[spec_immediate(Statements.front(), IMM_SLOT)] =
        std::make_unique<Input>(B, Statements.front(), Spec);
}

Emitter::~Emitter() = default;

BasicBlock *Emitter::leave(KernelStatus Status) {
  BasicBlock *&Exit = Exits[Status];
  if (!Exit)
    Exit = B.block(statusName(Status));
  return Exit;
}

void Emitter::deformFor(const SpecNode *Node, int Except) {
  for (int Slot = 0; Slot < SPEC_MAX_INPUTS; ++Slot)
    if (Sources[Slot] && Slot != Except)
      deformColumns(Sources, Node, Slot);
}

void Emitter::openCounts() {
  auto Open = [&](int Tally) {
    if (Counts.count(Tally) != 0)
      return;
    Count &New = Counts[Tally] = {
        B.local(B.getInt64Ty(), "tally" + Twine(Tally) + ".addr"),
        B.local(B.getInt64Ty(), "committed" + Twine(Tally) + ".addr")};
    B.CreateStore(B.getInt64(0), New.Current);
    B.CreateStore(B.getInt64(0), New.Committed);
  };
  walk(Spec, [&](const SpecNode *Node) {
    if (Node->op == OP_TALLY || Node->op == OP_QUOTA)
      Open(spec_immediate(Node, IMM_NUMBER));
    if (Node->op == OP_SIEVE || Node->op == OP_PROBE)
      Open(TALLY_DROPPED);
    // Only a row that can reach the sink twice can fail after reaching it.
    if (Node->op == OP_PROBE &&
        spec_immediate(Node, IMM_MATCHES) == MATCHES_ALL)
      Open(TALLY_TAKEN);
  });
  OnExit.emplace_back([this] {
    for (auto [Tally, Kept] : Counts) {
      Value *Committed = B.load(Kept.Committed);
      if (Tally == TALLY_TAKEN)
        B.call("report_taken",
               {B.frame(), B.CreateSub(B.load(Kept.Current), Committed)});
      else
        B.call("tally_add", {B.frame(), B.getInt32(Tally), Committed});
    }
  });
}

void Emitter::count(int Tally) {
  if (auto Kept = Counts.find(Tally); Kept != Counts.end())
    B.CreateStore(B.CreateAdd(B.load(Kept->second.Current), B.getInt64(1)),
                  Kept->second.Current);
}

void Emitter::commit() {
  for (auto [Tally, Kept] : Counts)
    B.CreateStore(B.load(Kept.Current), Kept.Committed);
}

void Emitter::showRow() {
  if (Row)
    B.call("page_stop", {B.frame(), B.load(Row)});
}

void Emitter::beginPage() {
  Rows = B.localLike("page_rows", "rows");
  Row = B.local(B.getInt32Ty(), "row.addr");
  B.CreateStore(B.call("page_start", {B.frame(), Rows}, "first"), Row);
  OnExit.emplace_back([this] { showRow(); });
}

/// Leaves Rejected at a block that commits the row, and takes the next if any.
void Emitter::beginRow() {
  BasicBlock *Head = B.block("row");
  B.CreateBr(Head);
  Rejected = B.block("row.next");
  B.enter(Rejected);
  commit();
  if (Row)
    B.CreateStore(B.CreateNSWAdd(B.load(Row), B.getInt32(1)), Row);
  B.CreateBr(Row ? Head : leave(KERNEL_REJECTED));
  B.enter(Head);
  if (!Row)
    return;
  B.require(B.CreateICmpSLT(B.load(Row), B.call("page_count", {Rows}, "count")),
            leave(KERNEL_REJECTED), "row.body", Odds::Likely);
  if (Spec->traits & SPEC_ALLOCATES)
    B.call("page_begin_row", {B.frame(), B.load(Row)});
  Sources[SLOT_SCAN]->setTuple(
      B.call("page_tuple", {Rows, B.load(Row)}, "tuple"));
}

void Emitter::emit(const SpecNode *Statement) {
  emittersOf(Statement).second(*this, Statement);
}

void Emitter::emitExits() {
  BasicBlock *Finish = B.block("finish");
  AllocaInst *Result = B.local(B.getInt32Ty(), "status.addr");
  for (auto [Status, Exit] : Exits) {
    B.enter(Exit);
    B.CreateStore(B.getInt32(Status), Result);
    B.CreateBr(Finish);
  }
  B.enter(Finish);
  for (const std::function<void()> &Step : OnExit)
    Step();
  B.CreateRet(B.load(Result));
}

/// A statement deforms only what it reads while the row may yet be rejected.
/// After that everything is needed, and one stage is cheaper than many.
void Emitter::emitKernel() {
  if (Sources[SLOT_SCAN] && Sources[SLOT_SCAN]->isPage())
    beginPage();
  openCounts();
  for (const SpecNode *Statement : Statements)
    emittersOf(Statement).first(*this, Statement);
  beginRow();
  BasicBlock *NextRow = Rejected;
  Values.Failure = leave(KERNEL_HAND_BACK);
  for (auto [Index, Statement] : enumerate(Statements)) {
    if (spec_inputs_read(Statement) != 0 && Statement->op != OP_LOOK_AHEAD &&
        none_of(Statements.drop_front(Index), mayReject))
      for (const std::unique_ptr<Input> &Source : Sources)
        if (Source)
          Source->deformAll();
    emit(Statement);
  }
  if (!B.GetInsertBlock()->getTerminator())
    B.CreateBr(leave(KERNEL_DONE));
  NextRow->moveAfter(&NextRow->getParent()->back());
  emitExits();
}

} // namespace specjit
