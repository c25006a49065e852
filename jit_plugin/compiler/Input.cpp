// The emitter walks an input's layout, and calls a template of deform.c for
// each step. In a tuple with no NULLs it works out offsets itself for as long
// as lengths are fixed, so those columns cost one load each. A column that is
// not wanted is only stepped over.

#include "Input.h"

using namespace llvm;

namespace specjit {

Input::Input(Builder &B, const SpecNode *Node, const SpecNode *Kernel)
    : B(B), Node(Node),
      Format(static_cast<SpecFormat>(spec_immediate(Node, IMM_FORMAT))),
      Name(spec_immediate(Node, IMM_SLOT) < SLOT_COUNT
               ? word(Node, IMM_SLOT).str()
               : "match" + std::to_string(spec_immediate(Node, IMM_SLOT)) +
                     "."),
      Attributes(1), TupleAddr(B.local(B.getPtrTy(), "tuple.addr")) {
  for (const SpecNode *Run : children(Node))
    Attributes.insert(Attributes.end(), spec_immediate(Run, IMM_COUNT),
                      {spec_immediate(Run, IMM_LENGTH),
                       spec_immediate(Run, IMM_ALIGN),
                       spec_immediate(Run, IMM_BYVAL) != 0,
                       spec_immediate(Run, IMM_DEFAULT) != 0});

  auto Want = [&](int Attno) {
    if (Columns.count(Attno) == 0)
      Columns[Attno] = B.variable(SPEC_DATUM, Name + Twine(Attno));
    Last = std::max(Last, Attno);
  };
  walk(Kernel, [&](const SpecNode *Use) {
    if ((Use->op != OP_COLUMN && Use->op != OP_FILL) ||
        spec_immediate(Use, IMM_SLOT) != spec_immediate(Node, IMM_SLOT))
      return;
    if (Use->op == OP_COLUMN) {
      Want(spec_immediate(Use, IMM_ATTNO));
      return;
    }
    Filling = true;
    for (int Attno = 1; Attno < static_cast<int>(Attributes.size()); ++Attno)
      Want(Attno);
  });
}

void Input::open() {
  if (isPage() || spec_immediate(Node, IMM_SLOT) >= SLOT_COUNT)
    return;
  Slot = B.call(Name + "_slot", {B.frame()}, Name + ".slot");
  auto ByServer = [&] {
    B.call("slot_deform_by_server", {Slot, B.getInt32(Last)});
  };
  if (Format == FORMAT_DEFORMED) {
    ByServer();
    return;
  }
  HasTuple = B.call("slot_needs_kernel",
                    {Slot, B.binding(Node), B.getInt32(Last)}, "has.tuple");
  B.ifElse(
      HasTuple, "expected.slot",
      [&] {
        B.CreateStore(
            B.call("slot_tuple", {Slot, B.getInt1(Format == FORMAT_MINIMAL)}),
            TupleAddr);
      },
      ByServer);
}

void Input::restart() {
  Done = 0;
  HasDenseBase = false;
  DenseBaseAlign = 8;
  DenseConstant = 0;
}

/// A stage inside a probe's loop runs again for each match, so it must leave
/// the offsets that it starts from as they are.
void Input::beginStage() {
  auto Renew = [&](AllocaInst *&Offset, StringRef Name) {
    Value *Start = Done == 0 ? B.getInt64(0) : B.load(Offset);
    Offset = B.local(B.getInt64Ty(), Name);
    B.CreateStore(Start, Offset);
  };
  Renew(DenseBase, "dense.offset.addr");
  Renew(SparseOffset, "sparse.offset.addr");
}

void Input::deformThrough(int Attno) {
  if (Attno <= Done)
    return;
  if (Done == 0)
    open();
  beginStage();
  int First = Done + 1;
  Done = Attno;
  if (Format == FORMAT_DEFORMED)
    fromSlot(First, Attno);
  else if (!Slot)
    fromTuple(First, Attno);
  else
    B.ifElse(
        HasTuple, "from.tuple", [&] { fromTuple(First, Attno); },
        [&] { fromSlot(First, Attno); });
}

void Input::fromSlot(int First, int Through) {
  for (auto &[Attno, Column] : Columns)
    if (Attno >= First && Attno <= Through)
      B.set(Column, {B.call("slot_value", {Slot, B.getInt32(Attno)}),
                     B.call("slot_is_null", {Slot, B.getInt32(Attno)})});
}

void Input::fromTuple(int First, int Through) {
  Tuple = B.load(TupleAddr);
  Data = B.call("deform_data", {Tuple}, "data");
  B.ifElse(
      B.call("tuple_is_dense", {Tuple, B.getInt32(Last)}, "is.dense"), "dense",
      [&] { dense(First, Through); }, [&] { sparse(First, Through); },
      Odds::Likely);
}

/// The last of the unwanted attributes that start at \p Attno.
int Input::endOfGap(int Attno, int Through) const {
  auto Next = Columns.lower_bound(Attno);
  return Next == Columns.end() ? Through : std::min(Next->first - 1, Through);
}

Value *Input::skipInLoop(Value *Offset, int First, int Through) {
  return B.call(
      "deform_skip",
      {B.binding(Node), Tuple, Offset, B.getInt32(First), B.getInt32(Through)},
      "offset");
}

void Input::fetch(int Attno, Value *Start) {
  const Attribute &A = Attributes[Attno];
  B.set(Columns.at(Attno),
        {B.call("deform_fetch",
                {Data, Start, B.getInt32(A.Length), B.getInt1(A.ByValue)},
                Name + Twine(Attno)),
         B.getFalse()});
}

Value *Input::denseOffset() {
  Value *Constant = B.getInt64(DenseConstant);
  return HasDenseBase ? B.CreateAdd(B.load(DenseBase), Constant, "offset")
                      : Constant;
}

void Input::denseRestart(Value *Offset, int Align) {
  B.CreateStore(Offset, DenseBase);
  HasDenseBase = true;
  DenseBaseAlign = Align;
  DenseConstant = 0;
}

void Input::denseAlign(const Attribute &A) {
  bool IsVarlena = A.Length == -1;
  if (DenseBaseAlign >= A.Align && (!IsVarlena || DenseConstant % A.Align == 0))
    DenseConstant = alignTo(DenseConstant, A.Align);
  else
    denseRestart(
        B.call("deform_start",
               {Data, denseOffset(), B.getInt32(A.Length), B.getInt32(A.Align)},
               "start"),
        IsVarlena ? 1 : A.Align);
}

void Input::denseStepOver(const Attribute &A) {
  if (A.Length > 0)
    DenseConstant += A.Length;
  else
    denseRestart(B.call("deform_end",
                        {Data, denseOffset(), B.getInt32(A.Length)}, "end"),
                 1);
}

void Input::dense(int First, int Through) {
  for (int Attno = First; Attno <= Through; ++Attno) {
    const Attribute &A = Attributes[Attno];
    bool Wanted = Columns.count(Attno) != 0;
    if (!Wanted && A.Length < 0 && DenseBudget-- <= 0) {
      int End = endOfGap(Attno, Through);
      denseRestart(skipInLoop(denseOffset(), Attno, End), 1);
      Attno = End;
      continue;
    }
    denseAlign(A);
    if (Wanted)
      fetch(Attno, denseOffset());
    if (Attno < Last || Filling)
      denseStepOver(A);
  }
  if (Filling)
    B.CreateStore(denseOffset(), SparseOffset);
}

Value *Input::isPresent(int Attno) {
  int Bit = (Attno - 1) % 64;
  Value *&Word = Presence[Attno - 1 - Bit];
  if (!Word)
    Word = B.call("deform_presence", {Tuple, B.getInt32(Attno - 1 - Bit)},
                  "presence");
  return B.CreateIsNotNull(B.CreateAnd(Word, uint64_t{1} << Bit), "is.present");
}

void Input::sparse(int First, int Through) {
  Presence.clear();
  for (int Attno = First; Attno <= Through; ++Attno) {
    int End = endOfGap(Attno, Through);
    if (End - Attno >= SparseBudget) {
      B.CreateStore(skipInLoop(B.load(SparseOffset), Attno, End), SparseOffset);
      Attno = End;
      continue;
    }
    SparseBudget -= End >= Attno ? 1 : 0;
    sparseAttribute(Attno);
  }
}

void Input::sparseAttribute(int Attno) {
  const Attribute &A = Attributes[Attno];
  auto Column = Columns.find(Attno);
  bool Wanted = Column != Columns.end();
  Value *Number = B.getInt32(Attno);
  Value *Length = B.getInt32(A.Length);

  if (Wanted && A.HasDefault)
    B.set(Column->second,
          {B.call("deform_default", {B.binding(Node), Number}, "default"),
           B.call("deform_is_stored", {Tuple, Number}, "is.stored")});
  else if (Wanted)
    B.setNull(Column->second);
  B.ifElse(isPresent(Attno), "present" + Twine(Attno), [&] {
    Value *Start = B.call(
        "deform_start",
        {Data, B.load(SparseOffset), Length, B.getInt32(A.Align)}, "start");
    if (Wanted)
      fetch(Attno, Start);
    B.CreateStore(B.call("deform_end", {Data, Start, Length}, "end"),
                  SparseOffset);
  });
}

void Input::fillSlot() {
  deformAll();
  B.ifElse(HasTuple, "fill", [&] {
    for (auto &[Attno, Column] : Columns) {
      Operand Fetched = B.get(Column);
      B.call("slot_set_value",
             {Slot, B.getInt32(Attno), Fetched.Value, Fetched.IsNull});
    }
    B.call("slot_set_deformed", {Slot, B.getInt1(Format == FORMAT_MINIMAL),
                                 B.getInt32(Last), B.load(SparseOffset)});
  });
}

void deformColumns(Inputs &Sources, const SpecNode *Node, int Slot) {
  int Last = 0;
  walk(Node, [&](const SpecNode *Use) {
    if (Use->op == OP_COLUMN && spec_immediate(Use, IMM_SLOT) == Slot)
      Last = std::max(Last, spec_immediate(Use, IMM_ATTNO));
  });
  if (Last > 0)
    Sources[Slot]->deformThrough(Last);
}

} // namespace specjit
