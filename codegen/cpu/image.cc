/*!
 * \file image.cc
 * \brief Links an object file into code that runs wherever it is mapped.
 */
#include "codegen/cpu/image.h"

#include "llvm/ExecutionEngine/JITLink/ELF_x86_64.h"
#include "llvm/ExecutionEngine/JITLink/x86_64.h"

namespace ingot::codegen::cpu {
namespace {

using namespace llvm;
using namespace llvm::jitlink;

Error internalError(const Twine& what) {
  return createStringError("internal error: generated code " + what);
}

/*! \brief Copies every block into the image, at an address that is its offset there. */
Error layOut(LinkGraph& graph, std::vector<uint8_t>& bytes) {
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
      if (edge.getKind() != x86_64::Delta32 && edge.getKind() != x86_64::BranchPCRel32) {
        return internalError(Twine("needs the relocation ") +
                             graph.getEdgeKindName(edge.getKind()));
      }
      if (Error error = x86_64::applyFixup(graph, *block, edge, nullptr)) return error;
    }
  }
  return Error::success();
}

}  // namespace

Expected<Image> linkImage(StringRef object) {
  Expected<std::unique_ptr<LinkGraph>> graph = createLinkGraphFromELFObject_x86_64(
      MemoryBufferRef(object, "kernels"), std::make_shared<orc::SymbolStringPool>());
  if (!graph) return graph.takeError();
  if (auto outside = (*graph)->external_symbols(); !outside.empty()) {
    return internalError("calls " + *(*outside.begin())->getName());
  }
  Image image;
  if (Error error = layOut(**graph, image.bytes)) return error;
  for (Symbol* symbol : (*graph)->defined_symbols()) {
    if (symbol->isCallable()) image.functions[*symbol->getName()] = symbol->getAddress().getValue();
  }
  return image;
}

}  // namespace ingot::codegen::cpu
