#include "Kernel.h"

#include "Groups.h"
#include "Joins.h"
#include "Search.h"
#include "Transitions.h"
#include "ir_templates/status.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace specjit {
namespace {

/// Emits a kernel's statements, for one row or in a loop over a page.
class KernelEmitter {
public:
  KernelEmitter(Builder &B, const SpecNode *Spec);
  void emit();

private:
  BasicBlock *leave(int Status);
  void emitExits(function_ref<void()> Finish);
  void deformFor(const SpecNode *Statement);
  void emitStatement(const SpecNode *Statement);
  void emitStatements();
  Value *openGroups();
  void reportStates();
  void countConsumed();
  void emitProbe(const SpecNode *Statement);
  void emitForm(const SpecNode *Statement);
  void emitOrder(const SpecNode *Statement);
  void emitOwnAggregate();
  void emitPageLoop();

  Builder &B;
  const SpecNode *Spec;
  ArrayRef<const SpecNode *> Statements;
  Inputs Sources;
  Expressions Values;
  std::unique_ptr<Transitions> States;
  const SpecNode *Group = nullptr;
  std::map<int, BasicBlock *> Exits;
  BasicBlock *Rejected = nullptr;

  // Only where the kernel finds the states itself, and not the Agg node.
  Value *Table = nullptr;
  AllocaInst *GroupsAddr = nullptr;
  AllocaInst *Consumed = nullptr;
};

KernelEmitter::KernelEmitter(Builder &B, const SpecNode *Spec)
    : B(B), Spec(Spec), Statements(children(Spec)), Values(B, Sources) {
  for (; !Statements.empty() && Statements.front()->op == OP_INPUT;
       Statements = Statements.drop_front())
    Sources[spec_immediate(Statements.front(), IMM_SLOT)] =
        std::make_unique<Input>(B, Statements.front(), Spec);
  if (Statements.empty() || Statements.back()->op != OP_AGGREGATE)
    return;
  const SpecNode *Aggregate = Statements.back();
  States = std::make_unique<Transitions>(B, Values, Aggregate);
  if (Aggregate->nchildren > 0 && Aggregate->children[0]->op == OP_GROUP)
    Group = Aggregate->children[0];
}

std::string statusName(int Status) {
  switch (Status) {
  case KERNEL_NULL_KEY:
    return "null.key";
  case KERNEL_LATER_BATCH:
    return "later.batch";
  case KERNEL_HAND_BACK_PASSED:
    return "hand.back.passed";
  case KERNEL_NEW_GROUP:
    return "new.group";
  case KERNEL_REJECTED:
    return "rejected";
  case KERNEL_DONE:
    return "done";
  case KERNEL_HAND_BACK:
    return "hand.back";
  default:
    return "hand.back.from" + std::to_string(Status - KERNEL_HAND_BACK_FROM);
  }
}

BasicBlock *KernelEmitter::leave(int Status) {
  BasicBlock *&Exit = Exits[Status];
  if (!Exit)
    Exit = B.block(statusName(Status));
  return Exit;
}

/// A requirement deforms only what it reads. Once all have passed, everything
/// else is needed, and one stage is cheaper than many.
void KernelEmitter::deformFor(const SpecNode *Statement) {
  bool IsTest = is_contained({OP_REQUIRE, OP_PROBE, OP_ORDER}, Statement->op);
  for (SpecSlot Slot : {SLOT_SCAN, SLOT_OUTER, SLOT_INNER}) {
    if (IsTest)
      deformColumns(Sources, Statement, Slot);
    else if (Sources[Slot])
      Sources[Slot]->deformAll();
  }
}

void KernelEmitter::emitForm(const SpecNode *Statement) {
  AllocaInst *Forming = B.localLike("forming", "forming");
  B.call("form_begin", {Forming, B.binding(Statement)});
  for (auto [Number, Put] : enumerate(children(Statement))) {
    Operand Column = Values.emit(Put->children[0]);
    SmallVector<Value *, 8> Arguments{Forming, B.getInt32(Number), Column.Value,
                                      Column.IsNull};
    B.addImmediates(Put, Arguments);
    B.require(B.call("form_put", Arguments, "fits"), Values.Failure, "put",
              Odds::Likely);
  }
  B.call("form_finish",
         {Forming, B.binding(Statement), B.getInt32(Statement->nchildren)});
}

void KernelEmitter::emitOrder(const SpecNode *Statement) {
  SmallVector<Value *, 8> Arguments;
  for (const Operand &Side : Values.operands(Statement).first)
    Arguments.append({Side.Value, Side.IsNull});
  B.addImmediates(Statement, Arguments);
  B.require(B.call("sort_ties", Arguments, "ties"), Rejected, "tied");
}

void KernelEmitter::emitStatement(const SpecNode *Statement) {
  switch (Statement->op) {
  case OP_REQUIRE:
    B.require(B.is(Values.emit(Statement->children[0]), true), Rejected,
              "passed");
    break;
  case OP_PROBE:
    emitProbe(Statement);
    break;
  case OP_MATCH:
    emitMatch(B, Values, Sources, Statement,
              [&](int Status) { return leave(Status); });
    break;
  case OP_FORM:
    emitForm(Statement);
    break;
  case OP_ORDER:
    emitOrder(Statement);
    break;
  case OP_EVALUATE:
    Values.emit(Statement->children[0]);
    break;
  case OP_ASSIGN:
  case OP_FIELD: {
    Operand Result = Values.emit(Statement->children[0]);
    SmallVector<Value *, 8> Arguments{B.frame(), Result.Value, Result.IsNull};
    B.addImmediates(Statement, Arguments);
    B.call(spec_ops[Statement->op].name, Arguments);
    break;
  }
  case OP_FILL:
    Sources[spec_immediate(Statement, IMM_SLOT)]->fillSlot();
    break;
  default:
    if (GroupsAddr)
      emitOwnAggregate();
    else
      States->advance(B.call("current_group", {B.frame()}, "groups"), true,
                      [&](int Status) { return leave(Status); });
  }
}

void KernelEmitter::emitStatements() {
  Values.Failure = leave(KERNEL_HAND_BACK);
  for (const SpecNode *Statement : Statements) {
    // A match deforms for itself. So does a last probe, if its filter is in
    // use.
    if (Statement->op != OP_MATCH &&
        (Statement->op != OP_PROBE || Statement != Statements.back()))
      deformFor(Statement);
    emitStatement(Statement);
  }
}

/// Returns the states of an aggregate that has no keys, which may be null.
Value *KernelEmitter::openGroups() {
  GroupsAddr = B.local(B.getPtrTy(), "groups.addr");
  Consumed = B.local(B.getInt32Ty(), "consumed.addr");
  B.CreateStore(B.getInt32(0), Consumed);
  Value *Plain = B.call("plain_states", {B.frame()}, "groups");
  B.CreateStore(Plain, GroupsAddr);
  if (Group)
    Table = B.call("group_table", {B.frame()}, "table");
  return Plain;
}

void KernelEmitter::reportStates() {
  if (Group)
    B.call("report_states", {B.frame(), B.load(GroupsAddr)});
}

void KernelEmitter::countConsumed() {
  B.CreateStore(B.CreateAdd(B.load(Consumed), B.getInt32(1)), Consumed);
}

void KernelEmitter::emitProbe(const SpecNode *Statement) {
  BasicBlock *Kept = B.block("probe.kept");
  B.require(B.call("join_is_filtered", {B.binding(Statement)}), Kept, "probe");
  Values.conditionally([&] {
    deformFor(Statement);
    Operand Hash = Values.emit(Statement->children[0]);
    Value *MayMatch =
        B.call("join_may_match",
               {B.binding(Statement), Hash.Value, Hash.IsNull}, "may.match");
    B.require(B.CreateNot(MayMatch), Kept, "probe.dropped");
  });
  countConsumed();
  B.CreateBr(Rejected);
  B.enter(Kept);
}

void KernelEmitter::emitOwnAggregate() {
  if (Group) {
    Values.Failure = leave(KERNEL_HAND_BACK_PASSED);
    B.CreateStore(
        emitGroupLookup(B, Values, Group, Table, leave(KERNEL_NEW_GROUP)),
        GroupsAddr);
  } else {
    B.require(B.CreateIsNotNull(B.load(GroupsAddr)), leave(KERNEL_NEW_GROUP),
              "has.states", Odds::Likely);
  }
  States->advance(B.load(GroupsAddr), false,
                  [&](int Status) { return leave(Status); });
  countConsumed();
}

/// Every way out runs \p Finish, if there is one.
void KernelEmitter::emitExits(function_ref<void()> Finish) {
  BasicBlock *Common = B.block("finish");
  AllocaInst *Result = B.local(B.getInt32Ty(), "status.addr");
  for (auto [Status, Exit] : Exits) {
    B.enter(Exit);
    if (!Finish) {
      B.CreateRet(B.getInt32(Status));
      continue;
    }
    B.CreateStore(B.getInt32(Status), Result);
    B.CreateBr(Common);
  }
  B.enter(Common);
  if (Finish)
    Finish();
  B.CreateRet(B.load(Result));
}

void KernelEmitter::emitPageLoop() {
  AllocaInst *Rows = B.localLike("page_rows", "rows");
  AllocaInst *Row = B.local(B.getInt32Ty(), "row.addr");
  B.CreateStore(B.call("page_start", {B.frame(), Rows}, "first"), Row);
  for (const SpecNode *Statement : Statements)
    if (Statement->op == OP_PROBE)
      emitLookAhead(B, Sources[SLOT_SCAN]->description(), Statement, Rows,
                    B.load(Row));
  Value *Plain = openGroups();
  bool Resident = States && !Group && States->canStayResident();
  if (Resident)
    B.ifElse(B.CreateIsNotNull(Plain), "load.states",
             [&] { States->loadResident(Plain); });

  BasicBlock *Head = B.block("row");
  Rejected = B.block("row.next");
  B.fallInto(Head);
  B.require(B.CreateICmpSLT(B.load(Row), B.call("page_count", {Rows}, "count")),
            leave(KERNEL_REJECTED), "row.body", Odds::Likely);
  if (Spec->traits & SPEC_ALLOCATES)
    B.call("page_begin_row", {B.frame(), B.load(Row)});
  Sources[SLOT_SCAN]->setTuple(
      B.call("page_tuple", {Rows, B.load(Row)}, "tuple"));
  emitStatements();
  B.CreateBr(States ? Rejected : leave(KERNEL_DONE));
  B.enter(Rejected);
  B.CreateStore(B.CreateNSWAdd(B.load(Row), B.getInt32(1)), Row);
  B.CreateBr(Head);

  emitExits([&] {
    if (Resident)
      B.ifElse(B.CreateIsNotNull(Plain), "store.states",
               [&] { States->storeResident(Plain); });
    B.call("page_stop", {B.frame(), B.load(Row), B.load(Consumed)});
    reportStates();
  });
}

void KernelEmitter::emit() {
  if (Sources[SLOT_SCAN] && Sources[SLOT_SCAN]->isPage()) {
    emitPageLoop();
    return;
  }
  if (Group || spec_immediate(Spec, IMM_KIND) == KIND_PRESORT)
    openGroups();
  Rejected = leave(KERNEL_REJECTED);
  emitStatements();
  B.CreateBr(leave(KERNEL_DONE));
  if (Group)
    emitExits([&] { reportStates(); });
  else
    emitExits(nullptr);
}

} // namespace

std::unique_ptr<Module> emitKernel(const SpecNode *Spec,
                                   const Module &Templates) {
  auto Kernel = std::make_unique<Module>("specjit", Templates.getContext());
  Kernel->setDataLayout(Templates.getDataLayout());
  Kernel->setTargetTriple(Templates.getTargetTriple());
  Builder B(*Kernel, Templates, "specjit_" + word(Spec, IMM_KIND));
  if (spec_immediate(Spec, IMM_KIND) == KIND_SEARCH)
    emitSearch(B, Spec->children[0], Templates);
  else
    KernelEmitter(B, Spec).emit();
  EliminateUnreachableBlocks(*B.GetInsertBlock()->getParent());
  return Kernel;
}

} // namespace specjit
