#include "result/vocabulary.h"

#include <algorithm>
#include <cctype>

namespace gpulab {
namespace {

/// A phrase comes ahead of those that it begins with. An `s` may follow any of them.
constexpr std::pair<std::string_view, std::string_view> cudaWords[] = {
    {"work-item", "thread"},
    {"work-group", "block"},
    {"sub-group", "warp"},
    {"group", "block"},
    {"local memory", "shared memory"},
    {"local array", "shared array"},
    {"private or local memory", "registers or shared memory"},
    {"private memory", "registers"},
    {"private variable", "variable"},
    {"private array", "per-thread array"},
    {"barriers", "barriers"},
    {"barrier", "__syncthreads()"},
    {"dimension 0", "x"},
    {"dimension 1", "y"},
    {"atomic_cmpxchg", "atomicCAS"},
    {"queue", "stream"},
    {"which buffer", "which pointer"},
    {"host.cpp", "kernel.cu"},
    {"kernel.cl", "kernel.cu"}};

/// For the kinds whose usual advice is not true of CUDA, word for word.
constexpr std::pair<FindingKind, std::string_view> cudaAdvice[] = {
    {FindingKind::BadLaunch,
     "The kernel did not run. A launch returns no error by itself: call cudaGetLastError() after "
     "it."},
    {FindingKind::ApiMisuse, "The call did nothing, so what depends on it cannot work."},
    {FindingKind::OutputNotWritten,
     "Device memory starts with whatever was there before. See that the launch covers every "
     "element, that each is assigned, and that every cudaMemcpy is given its size in bytes."},
    {FindingKind::InputModified,
     "Other threads, and the caller, may still need the input. Take it as a pointer to const, and "
     "keep partial results in memory of your own."},
    {FindingKind::MisalignedAccess,
     "A GPU stops the kernel with cudaErrorMisalignedAddress. A float4 must lie at a multiple of "
     "16 bytes: see that each row starts at one, or load single elements where it does not."},
    {FindingKind::DataRace,
     "No __syncthreads() lies between these two, so on a GPU either may come first, even within a "
     "warp. A __syncwarp() is enough only where both threads are always in one warp."},
    {FindingKind::BenignRace,
     "This is a race by CUDA's rules, but a common one that GPUs get right, so it costs no marks."},
    {FindingKind::OrderDependence,
     "An atomic is indivisible, but nothing says whose comes first. Work out each place from the "
     "indices, as a scan does."},
    {FindingKind::NoProgress,
     "A GPU would hang here. See that the thread that it waits for can get to its store, and that "
     "each lock is given back."},
    {FindingKind::MissingWait,
     "A launch or an asynchronous copy returns before its work is done. Use one stream, link two "
     "with cudaEventRecord and cudaStreamWaitEvent, or wait with cudaDeviceSynchronize."},
    {FindingKind::HostAccess,
     "The GPU's memory is closed to the host. Copy the data with cudaMemcpy, or allocate it with "
     "cudaMallocManaged."},
    {FindingKind::NarrowAccess,
     "Each load is an instruction, whatever its width. Where a whole vector lies inside the array "
     "and at a multiple of 16 bytes, fetch it as a float4."},
    {FindingKind::NeedlessWait,
     "Each time the host waits, the stream runs dry and the GPU idles until the next launch "
     "arrives. Launch all that you can, and wait once. cudaMemcpy and cudaFree wait too."},
    {FindingKind::NoOverlap,
     "A GPU can copy while it computes, but only where nothing orders the two. Work in chunks, "
     "with cudaMemcpyAsync on streams of your own: the default stream waits for all the others."}};

bool isPartOfWord(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

/// The length of the name in quotes that `text` begins with, or 0.
std::size_t quotedLength(std::string_view text) {
    for (const std::string_view opening : {"`", "kernel '"}) {
        if (text.starts_with(opening)) {
            return std::min(text.find(opening.back(), opening.size()), text.size() - 1) + 1;
        }
    }
    return 0;
}

/// Moves a phrase of the table from the start of `text` to `result`, if one stands there.
bool takePhrase(std::string_view& text, std::string& result) {
    for (const auto& [from, to] : cudaWords) {
        const bool isCapital = text[0] == std::toupper(from[0]);
        if ((text[0] != from[0] && !isCapital) || !text.substr(1).starts_with(from.substr(1))) {
            continue;
        }
        const std::size_t end = from.size() + (text.substr(from.size()).starts_with('s') ? 1 : 0);
        if (end == text.size() || !isPartOfWord(text[end])) {
            result += isCapital ? static_cast<char>(std::toupper(to[0])) : to[0];
            result += to.substr(1);
            text.remove_prefix(from.size());
            return true;
        }
    }
    return false;
}

} // namespace

std::string inWordsOf(Language language, std::string_view text) {
    if (language == Language::OpenCl) {
        return std::string(text);
    }
    std::string result;
    while (!text.empty()) {
        const bool beginsWord = result.empty() || !isPartOfWord(result.back());
        const std::size_t quoted = quotedLength(text);
        if (quoted > 0 || !beginsWord || !takePhrase(text, result)) {
            result += text.substr(0, std::max<std::size_t>(quoted, 1));
            text.remove_prefix(std::max<std::size_t>(quoted, 1));
        }
    }
    return result;
}

void reword(Language language, std::vector<Finding>& findings) {
    if (language == Language::OpenCl) {
        return;
    }
    for (Finding& finding : findings) {
        const auto* own = std::ranges::find(cudaAdvice, finding.kind,
                                            &std::pair<FindingKind, std::string_view>::first);
        finding.advice = finding.advice.empty() && own != std::end(cudaAdvice)
                             ? std::string(own->second)
                             : inWordsOf(language, adviceFor(finding));
        if (finding.kind != FindingKind::CompileError) { // That is in the compiler's words.
            finding.message = inWordsOf(language, finding.message);
        }
        for (SourceLocation& place : finding.places) {
            place.note = inWordsOf(language, place.note);
        }
    }
}

} // namespace gpulab
