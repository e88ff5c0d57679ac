/*!
 * \file text.cc
 * \brief A report as text for a terminal.
 */
#include <ranges>
#include <set>

#include "compiler/explain/forms.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

namespace ingot::explanation {
namespace {

using llvm::ArrayRef;
using llvm::formatv;
using llvm::StringRef;
using Strings = std::vector<std::string>;

constexpr size_t kLineWidth = 100;
constexpr size_t kLabelWidth = 12;
constexpr size_t kMostOps = 24;
constexpr size_t kMostMemberOps = 6;
constexpr size_t kMostTensors = 10;
constexpr size_t kMostRows = 8;

/*! \brief Writes the bytes of whatever is not a printable character as `\x1B`. */
std::string printable(StringRef text) {
  std::string shown;
  while (!text.empty()) {
    const llvm::UTF8* next = text.bytes_begin();
    llvm::UTF32 character = 0;
    if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &character, llvm::strictConversion) ==
            llvm::conversionOK &&
        llvm::sys::unicode::isPrintable(static_cast<int>(character))) {
      shown.append(text.bytes_begin(), next);
    } else {
      shown += "\\x" + llvm::toHex(text.take_front());
      next = text.bytes_begin() + 1;
    }
    text = text.drop_front(next - text.bytes_begin());
  }
  return shown;
}

/*! \brief Such as `12.6 MB`. */
std::string withPrefix(double count, StringRef unit) {
  if (count < 1000) return StringRef(formatv("{0:f0} {1}", count, unit).str()).rtrim().str();
  StringRef prefixes = "kMGTPE";
  count /= 1000;
  while (count >= 999.95 && prefixes.size() > 1) {
    count /= 1000;
    prefixes = prefixes.drop_front();
  }
  return formatv("{0:f1} {1}{2}", count, prefixes.front(), unit);
}

std::string counted(size_t count, StringRef one, StringRef several) {
  return formatv("{0} {1}", count, count == 1 ? one : several);
}

std::string describe(const Figures& figures) {
  return formatv("{0:f2} us, {1} read, {2} written, {3} operation{4}", figures.predictedMicros,
                 withPrefix(figures.bytesRead, "B"), withPrefix(figures.bytesWritten, "B"),
                 withPrefix(figures.operations, ""), figures.operations == 1 ? "" : "s");
}

std::string describe(const Tensor& tensor) {
  auto extents = llvm::map_range(tensor.shape, [](const auto& extent) {
    const int64_t* size = std::get_if<int64_t>(&extent);
    return size ? std::to_string(*size) : std::get<std::string>(extent);
  });
  return tensor.name + ": " + tensor.dtype + "[" + llvm::join(extents, ", ") + "]";
}

std::string describe(const Schedule& schedule) {
  if (schedule.skeleton == "library") return schedule.skeleton;
  return formatv(
      "{0}, {1}, grain {2}{3}{4}{5}", schedule.skeleton, counted(schedule.lanes, "lane", "lanes"),
      schedule.grain, schedule.team > 0 ? ", teams of " + std::to_string(schedule.team) : "",
      schedule.split ? ", split reduction" : "", schedule.stream ? ", streaming stores" : "");
}

class Printer {
 public:
  explicit Printer(const Report& report) : report_(report) {}

  std::string print() && {
    printHeading();
    for (const Kernel& kernel : report_.kernels) printKernel(kernel);
    printCollectives();
    printTotals();
    if (isCutShort_) text_ += "\nLong lists are cut short here; --json has all of them.\n";
    return std::move(text_);
  }

 private:
  void printHeading() {
    const Machine& machine = report_.machine;
    line(formatv("{0}: {1} for {2} ({3}), with --fusion {4}", report_.name,
                 counted(report_.kernels.size(), "kernel", "kernels"), machine.name,
                 machine.target == "cpu"
                     ? counted(machine.cores, "core", "cores")
                     : counted(machine.cores, "multiprocessor", "multiprocessors"),
                 report_.fusion));
    auto listed = [](ArrayRef<std::pair<std::string, int64_t>> sizes) {
      auto equation = [](const auto& size) {
        return size.first + " = " + llvm::itostr(size.second);
      };
      return llvm::join(llvm::map_range(sizes, equation), ", ");
    };
    if (!report_.mesh.empty())
      line(formatv("This is rank {0} of the mesh {1}.", report_.rank, listed(report_.mesh)));
    if (!report_.sizes.empty())
      line("The figures hold for " + listed(report_.sizes) + "; --dim fixes other sizes.");
  }

  void printKernel(const Kernel& kernel) {
    text_ += '\n';
    line(kernel.name + " (" + kernel.skeleton + "): " + describe(kernel.figures));
    if (kernel.members.size() == 1) {
      list("ops", kernel.ops, kMostOps);
      for (auto [position, schedule] : llvm::enumerate(kernel.members[0].schedules)) {
        row(position == 0 ? "schedule" : "", {describe(schedule)});
      }
    } else {
      printMembers(kernel.members);
    }
    printTensors(kernel);
    if (!kernel.apart.empty()) sentence("apart", kernel.apart);
  }

  void printMembers(ArrayRef<Member> members) {
    std::set<size_t> bodies;
    for (const Member& member : members) bodies.insert(member.code);
    row("members", {formatv("{0} side by side, compiled as {1}", members.size(),
                            counted(bodies.size(), "body", "bodies"))});
    for (auto [position, member] : llvm::enumerate(members.take_front(kMostRows))) {
      list("member " + std::to_string(position), member.ops, kMostMemberOps);
      auto schedules = llvm::map_range(member.schedules, [](auto& one) { return describe(one); });
      sentence("", formatv("{0:f2} us; {1}", member.figures.predictedMicros,
                           llvm::join(schedules, "; ")));
    }
    if (members.size() > kMostRows) row("", {more(members.size() - kMostRows) + " members"});
  }

  void printTensors(const Kernel& kernel) {
    Strings inputs;
    Strings outputs;
    Strings temporaries;
    std::map<std::pair<size_t, StringRef>, Strings> boundaries;
    std::set<std::pair<size_t, StringRef>> seen;
    for (const Member& member : kernel.members) {
      for (const Read& read : member.reads) {
        if (!seen.emplace(read.tensor, read.reason).second) continue;
        const Tensor& tensor = report_.tensors[read.tensor];
        (tensor.writer ? boundaries[{*tensor.writer, read.reason}] : inputs)
            .push_back(describe(tensor));
      }
      for (const Write& write : member.writes) {
        const Tensor& tensor = report_.tensors[write.tensor];
        (tensor.isOutput ? outputs : temporaries).push_back(describe(tensor));
      }
    }
    list("inputs", inputs, kMostTensors);
    for (const auto& [boundary, tensors] : std::views::take(boundaries, kMostRows)) {
      auto [writer, reason] = boundary;
      list("loads", tensors, kMostTensors);
      sentence("", formatv("from {0}{1}{2}", report_.kernels[writer].name,
                           reason.empty() ? "" : ": ", reason));
    }
    if (boundaries.size() > kMostRows) {
      row("", {more(boundaries.size() - kMostRows) + " boundaries"});
    }
    list("stores", temporaries, kMostTensors);
    list("outputs", outputs, kMostTensors);
  }

  void printCollectives() {
    if (report_.mesh.empty()) return;
    text_ += '\n';
    line(counted(report_.collectives.size(), "collective", "collectives"));
    for (const Collective& one : report_.collectives) {
      sentence(report_.kernels[one.kernel].name,
               formatv("{0}{1} over {2} ({3} ranks): {4}, {5}, {6:f2} us{7}", one.kind,
                       one.combiner.empty() ? "" : " " + one.combiner, one.axis, one.ranks,
                       counted(one.tensors, "tensor", "tensors"), withPrefix(one.bytes, "B"),
                       one.predictedMicros, one.overlaps ? ", beside the next kernels" : ""));
    }
  }

  void printTotals() {
    text_ += '\n';
    line("total: " + describe(report_.total));
    if (report_.kernels.size() > kMostRows) {
      auto slowest = llvm::to_vector(llvm::make_pointer_range(report_.kernels));
      std::ranges::sort(slowest, {}, [](const Kernel* kernel) {
        return std::pair(-kernel->figures.predictedMicros, kernel);
      });
      Strings times;
      for (const Kernel* kernel : ArrayRef(slowest).take_front(kMostRows)) {
        times.push_back(formatv("{0} {1:f2} us", kernel->name, kernel->figures.predictedMicros));
      }
      list("slowest", times, kMostRows);
    }
    list("removed", report_.removedOps, kMostOps);
  }

  std::string more(size_t count) {
    isCutShort_ = true;
    return formatv("and {0} more", count);
  }

  void list(StringRef label, ArrayRef<std::string> items, size_t most) {
    if (items.empty()) return;
    // "and 1 more" would take the room of what it hides.
    Strings words = items.take_front(items.size() > most + 1 ? most : most + 1).vec();
    for (std::string& word : llvm::drop_end(words)) word += ',';
    if (words.size() < items.size()) words.push_back(more(items.size() - words.size()));
    row(label, words);
  }

  void sentence(StringRef label, const std::string& text) {
    auto words = llvm::split(text, ' ');
    row(label, Strings(words.begin(), words.end()));
  }

  /*! \brief Prints words beside a label, and breaks lines only between them. */
  void row(StringRef label, const Strings& words) {
    std::string current = ("  " + label).str();
    current.resize(std::max(current.size(), kLabelWidth - 1), ' ');
    size_t width = current.size();
    for (const std::string& word : words) {
      std::string shown = " " + printable(word);
      size_t columns = std::max(llvm::sys::unicode::columnWidthUTF8(shown), 0);
      if (&word != words.data() && width + columns > kLineWidth) {
        width = kLabelWidth - 1;
        text_ += std::exchange(current, std::string(width, ' ')) + "\n";
      }
      current += shown;
      width += columns;
    }
    text_ += current + "\n";
  }

  void line(const std::string& text) { text_ += printable(text) + "\n"; }

  const Report& report_;
  std::string text_;
  bool isCutShort_ = false;
};

}  // namespace

std::string toText(const Report& report) { return Printer(report).print(); }

}  // namespace ingot::explanation
