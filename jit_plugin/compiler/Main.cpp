// specjit-compile: a spec in; a shared object, or an earlier stage, out. It is
// a program of its own, so that LLVM is never loaded into a backend, and cannot
// crash one.
//
// Code for another --target is only for reading, since the templates keep the
// layouts of the machine that built them.
#include "Kernel.h"
#include "Toolchain.h"
#include "jit_plugin/spec/build_id.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using namespace specjit;

namespace {

enum class Stage : uint8_t {
  Spec,
  Ir,
  OptIr,
  Bitcode,
  OptBitcode,
  Asm,
  Shared
};

cl::OptionCategory Category("specjit-compile options");
cl::opt<std::string> InputPath(cl::Positional, cl::desc("<spec file>"),
                               cl::init("-"), cl::cat(Category));
cl::opt<std::string> OutputPath("o", cl::desc("Output file"),
                                cl::value_desc("path"), cl::init("-"),
                                cl::cat(Category));
cl::opt<Stage> Emit(
    "emit", cl::desc("What to write"), cl::init(Stage::Shared),
    cl::values(
        clEnumValN(Stage::Spec, "spec", "the spec, checked and reformatted"),
        clEnumValN(Stage::Ir, "llvm", "IR that calls the templates"),
        clEnumValN(Stage::OptIr, "llvm-opt", "IR, inlined and optimised"),
        clEnumValN(Stage::Bitcode, "bc", "llvm, as bitcode"),
        clEnumValN(Stage::OptBitcode, "bc-opt", "llvm-opt, as bitcode"),
        clEnumValN(Stage::Asm, "asm", "assembly"),
        clEnumValN(Stage::Shared, "shared", "a shared object (the default)")),
    cl::cat(Category));
cl::opt<std::string> TripleName("target", cl::desc("Target triple"),
                                cl::init(LLVM_HOST_TRIPLE), cl::cat(Category));
cl::opt<std::string> Cpu("cpu", cl::desc("Processor to generate code for"),
                         cl::cat(Category));
cl::opt<std::string> Pipeline("pipeline", cl::desc("Passes, in opt's notation"),
                              cl::cat(Category));
cl::opt<bool> Quick("quick", cl::desc("Compile sooner, to slower code"),
                    cl::cat(Category));
cl::opt<std::string> ExpectedBuild("expect-build",
                                   cl::desc("Fail unless of this build"),
                                   cl::cat(Category));

void *allocate(size_t Size) {
  static BumpPtrAllocator Arena;
  return Arena.Allocate(Size, alignof(SpecNode));
}

Expected<const SpecNode *> readSpec() {
  auto Text = MemoryBuffer::getFileOrSTDIN(InputPath);
  if (!Text)
    return createFileError(InputPath, Text.getError());
  SpecError Problem;
  if (const SpecNode *Spec = spec_parse(allocate, (*Text)->getBufferStart(),
                                        (*Text)->getBufferSize(), &Problem))
    return Spec;
  return createStringError((*Text)->getBufferIdentifier() + ":" +
                           Twine(Problem.line) + ": " + Problem.message);
}

Error compile(const SpecNode *Spec, raw_pwrite_stream &Out) {
  if (Emit == Stage::Spec) {
    Out << spec_print(allocate, Spec);
    return Error::success();
  }
  LLVMContext Context;
  Context.setDiscardValueNames(Emit == Stage::Shared);
  auto Machine = createMachine(TripleName, Cpu, Quick);
  if (!Machine)
    return Machine.takeError();
  auto Templates = loadTemplates(Context);
  if (!Templates)
    return Templates.takeError();

  std::unique_ptr<Module> Kernel = emitKernel(Spec, **Templates);
  if (Emit != Stage::Ir && Emit != Stage::Bitcode)
    if (Error Failed =
            optimise(*Kernel, std::move(*Templates), **Machine, Pipeline))
      return Failed;

  if (Emit == Stage::Ir || Emit == Stage::OptIr)
    Kernel->print(Out, nullptr);
  else if (Emit == Stage::Bitcode || Emit == Stage::OptBitcode)
    WriteBitcodeToFile(*Kernel, Out);
  else
    return generateCode(*Kernel, **Machine,
                        Emit == Stage::Asm ? CodeGenFileType::AssemblyFile
                                           : CodeGenFileType::ObjectFile,
                        Out);
  return Error::success();
}

Error run() {
  if (!ExpectedBuild.empty() && ExpectedBuild != specjit_build_id)
    return createStringError("this compiler is of another build (" +
                             Twine(specjit_build_id) + ") than the library (" +
                             ExpectedBuild + ")");
  Expected<const SpecNode *> Spec = readSpec();
  if (!Spec)
    return Spec.takeError();
  if (Emit == Stage::Shared && OutputPath == "-")
    return createStringError(
        "a shared object needs -o; use --emit to print a stage");

  SmallString<0> Result;
  raw_svector_ostream Out(Result);
  if (Error Failed = compile(*Spec, Out))
    return Failed;
  // A copy, because lld resets every option.
  if (Emit == Stage::Shared)
    return linkSharedObject(Result, std::string(OutputPath));
  return writeToOutput(OutputPath, [&](raw_ostream &File) {
    File << Result;
    return Error::success();
  });
}

} // namespace

int main(int Count, char **Arguments) {
  cl::HideUnrelatedOptions(Category);
  cl::SetVersionPrinter([](raw_ostream &Out) {
    Out << "specjit-compile " << specjit_build_id << ", LLVM "
        << LLVM_VERSION_STRING << "\n";
  });
  cl::ParseCommandLineOptions(Count, Arguments, "Compiles a specjit kernel\n");
  if (Error Failed = run()) {
    logAllUnhandledErrors(std::move(Failed), errs(), "specjit-compile: ");
    return 1;
  }
  // Destroying LLVM's thousands of options would take a tenth of a quick
  // compile.
  outs().flush();
  std::_Exit(0);
}
