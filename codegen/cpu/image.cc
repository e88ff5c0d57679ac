/*!
 * \file image.cc
 * \brief Links an object file into code that runs wherever it is mapped.
 */
#include "codegen/cpu/image.h"

#include "llvm/ExecutionEngine/JITLink/ELF_aarch64.h"
#include "llvm/ExecutionEngine/JITLink/ELF_x86_64.h"
#include "llvm/ExecutionEngine/JITLink/aarch64.h"
#include "llvm/ExecutionEngine/JITLink/x86_64.h"
#include "llvm/Object/ELF.h"

namespace ingot::codegen::cpu {
namespace {

using namespace llvm;
using namespace llvm::jitlink;

// What `adrp` counts in, whatever the size of the system's pages.
constexpr uint64_t kAdrpPageBytes = 4096;

Error internalError(const Twine& what) {
  return createStringError("internal error: generated code " + what);
}

Expected<std::unique_ptr<LinkGraph>> readObject(StringRef object) {
  auto file = object::ELF64LEFile::create(object);
  if (!file) return file.takeError();
  auto read = file->getHeader().e_machine == ELF::EM_AARCH64 ? createLinkGraphFromELFObject_aarch64
                                                             : createLinkGraphFromELFObject_x86_64;
  return read(MemoryBufferRef(object, "kernels"), std::make_shared<orc::SymbolStringPool>());
}

/*! \brief Applies a relocation that still holds when the image moves by its alignment. */
Error relocate(LinkGraph& graph, Block& block, const Edge& edge, Image& image) {
  Edge::Kind kind = edge.getKind();
  if (graph.getTargetTriple().isAArch64()) {
    bool paged = kind == aarch64::Page21 || kind == aarch64::PageOffset12;
    if (paged) image.alignment = std::max(image.alignment, kAdrpPageBytes);
    if (paged || kind == aarch64::Delta32 || kind == aarch64::Branch26PCRel)
      return aarch64::applyFixup(graph, block, edge, nullptr);
  } else if (kind == x86_64::Delta32 || kind == x86_64::BranchPCRel32) {
    return x86_64::applyFixup(graph, block, edge, nullptr);
  }
  return internalError(Twine("needs the relocation ") + graph.getEdgeKindName(kind));
}

/*! \brief Copies every block into the image, at an address that is its offset there. */
Error layOut(LinkGraph& graph, Image& image) {
  std::vector<uint8_t>& bytes = image.bytes;
  std::vector<Block*> blocks;
  for (Section& section : graph.sections()) {
    if (section.getMemLifetime() == orc::MemLifetime::NoAlloc) continue;
    if ((section.getMemProt() & orc::MemProt::Write) != orc::MemProt::None) {
      return internalError("has writable data");
    }
    append_range(blocks, section.blocks());
  }
  // Sections are kept in a hash table, and the same graph must give the same image.
  sort(blocks, [](Block* a, Block* b) {
    return a->getSection().getOrdinal() < b->getSection().getOrdinal();
  });
  for (Block* block : blocks) {
    image.alignment = std::max(image.alignment, block->getAlignment());
    bytes.resize(alignTo(bytes.size(), block->getAlignment()));
    block->setAddress(orc::ExecutorAddr(bytes.size()));
    append_range(bytes, block->getContent());
  }
  for (Block* block : blocks) {
    char* start = reinterpret_cast<char*>(bytes.data()) + block->getAddress().getValue();
    block->setMutableContent({start, block->getSize()});
  }
  for (Block* block : blocks) {
    for (const Edge& edge : block->edges()) {
      if (Error error = relocate(graph, *block, edge, image)) return error;
    }
  }
  return Error::success();
}

}  // namespace

Expected<Image> linkImage(StringRef object) {
  Expected<std::unique_ptr<LinkGraph>> graph = readObject(object);
  if (!graph) return graph.takeError();
  if (auto outside = (*graph)->external_symbols(); !outside.empty()) {
    return internalError("calls " + *(*outside.begin())->getName());
  }
  Image image;
  if (Error error = layOut(**graph, image)) return error;
  for (Symbol* symbol : (*graph)->defined_symbols()) {
    if (symbol->isCallable()) image.functions[*symbol->getName()] = symbol->getAddress().getValue();
  }
  return image;
}

}  // namespace ingot::codegen::cpu
