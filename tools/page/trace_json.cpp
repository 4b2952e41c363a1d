#include "page/trace_json.h"

#include "gpu/request_cost.h"
#include "report/json_document.h"
#include "report/text.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <numeric>
#include <unordered_map>

namespace gpulab {
namespace {

struct ScalarType {
    enum class Kind : std::uint8_t { Bits, Integer, Float };
    Kind kind = Kind::Bits;
    std::uint32_t bytes = 4;
};

ScalarType typeOf(const TraceStep& step) {
    const bool isPlain = std::has_single_bit(step.scalarBytes) && step.scalarBytes <= 8;
    if (!isPlain) {
        return {.bytes = std::gcd(step.bytes, 4U)};
    }
    return {step.isFloat ? ScalarType::Kind::Float : ScalarType::Kind::Integer, step.scalarBytes};
}

/// The code does not say whether an integer has a sign. One that could well be either is in hex.
std::string scalarText(std::uint64_t bits, ScalarType type) {
    if (type.kind == ScalarType::Kind::Float && type.bytes >= 4) {
        return type.bytes == 4
                   ? fmt::format("{}", std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
                   : fmt::format("{}", std::bit_cast<double>(bits));
    }
    const unsigned unused = 64 - 8 * type.bytes;
    const std::int64_t withSign = static_cast<std::int64_t>(bits << unused) >> unused;
    if (type.kind == ScalarType::Kind::Integer && type.bytes < 4) {
        return std::to_string(bits);
    }
    if (type.kind == ScalarType::Kind::Integer && withSign > -(1 << 24)) {
        return std::to_string(withSign);
    }
    return fmt::format("{:#x}", bits);
}

Json indexOrNull(std::uint32_t index) {
    return index != noIndex ? Json(index) : Json();
}

Json sizesOf(const Size3& size, std::uint32_t dimensions) {
    Json sizes = Json::array();
    for (std::uint32_t d = 0; d < dimensions; ++d) {
        sizes.push_back(size[d]);
    }
    return sizes;
}

class TraceWriter {
public:
    explicit TraceWriter(const GroupTrace& trace) : trace_(trace) {
        std::vector<const std::vector<TraceStep>*> lists{&trace.steps, &trace.earlierStores};
        for (const Timeline& racer : trace.focus.racers) {
            lists.push_back(&racer.steps);
        }
        for (const std::vector<TraceStep>* steps : lists) {
            std::ranges::for_each(*steps, std::bind_front(&TraceWriter::noteType, this));
        }
    }

    Json write(Language language) {
        const Grid& grid = trace_.grid;
        const GpuModel& model = trace_.model;
        const auto stepJson = std::bind_front(&TraceWriter::step, this);
        Json json{{"cuda", language == Language::Cuda},
                  {"kernel", oneLine(trace_.kernel)},
                  {"case", trace_.caseName},
                  {"launch", trace_.launch},
                  {"groups", sizesOf(grid.groups, grid.dimensions)},
                  {"groupSize", sizesOf(grid.groupSize, grid.dimensions)},
                  {"group", trace_.group},
                  {"warpWidth", model.warpWidth},
                  {"sectorBytes", model.sectorBytes},
                  {"banks", model.banks},
                  {"bankBytes", model.bankBytes},
                  {"stepsBefore", trace_.stepsBefore},
                  {"isCutAfter", trace_.isCutAfter},
                  {"hasAllEarlierStores", trace_.hasAllEarlierStores},
                  {"earlierStores", listOf(trace_.earlierStores, stepJson)},
                  {"steps", listOf(trace_.steps, stepJson)},
                  {"focus", focus()}};
        json["loops"] = listOf(trace_.loops, [&](const TracedLoop& loop) {
            return Json{{"line", line(loop.line)}, {"parent", indexOrNull(loop.parent)}};
        });
        json["arrays"] = Json::object();
        for (const auto& [index, type] : cellTypes_) {
            json["arrays"][std::to_string(index)] = array(trace_.arrays.at(index), type);
        }
        json["lines"] = lines_;
        json["values"] = values_;
        return json;
    }

private:
    /// An array's cells are of the narrowest type that it is accessed with.
    void noteType(const TraceStep& step) {
        if (step.array == noIndex) {
            return;
        }
        ScalarType type = typeOf(step);
        if (type.kind == ScalarType::Kind::Bits && type.bytes == 4 &&
            trace_.arrays.at(step.array).holdsFloats) {
            type.kind = ScalarType::Kind::Float;
        }
        ScalarType& known = cellTypes_.try_emplace(step.array, type).first->second;
        const bool isTyped = type.kind != ScalarType::Kind::Bits;
        if (type.bytes < known.bytes ||
            (known.kind == ScalarType::Kind::Bits && isTyped && type.bytes == known.bytes)) {
            known = type;
        }
    }

    static Json array(const TracedArray& traced, ScalarType cell) {
        constexpr std::array spaces{"private", "global", "constant", "local"};
        std::vector<std::uint64_t> shape = traced.shape;
        if (shape.empty()) {
            shape = {traced.bytes / (traced.elementBytes != 0 ? traced.elementBytes : cell.bytes)};
        }
        const std::uint64_t count =
            std::reduce(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
        return {{"name", traced.name.empty() ? "an array" : oneLine(traced.name)},
                {"space", spaces.at(static_cast<std::size_t>(traced.space))},
                {"bytes", traced.bytes},
                {"shape", shape},
                {"elementBytes", !traced.shape.empty() && count != 0 ? traced.bytes / count
                                 : traced.elementBytes != 0          ? traced.elementBytes
                                                                     : cell.bytes},
                {"cellBytes", cell.bytes}};
    }

    std::uint32_t line(std::uint32_t index) {
        const SourceLocation& place = trace_.lines.at(index);
        lines_.emplace(std::to_string(index), Json::array({oneLine(place.file), place.line}));
        return index;
    }

    std::size_t valueIndex(const std::string& text) {
        const auto [entry, added] = indexOfValue_.try_emplace(text, values_.size());
        if (added) {
            values_.push_back(text);
        }
        return entry->second;
    }

    /// One for each cell. A scalar that is wider than a cell has its value in the first.
    void addValues(const TracedValue& value, std::uint32_t bytes, ScalarType type,
                   std::uint32_t cellBytes, std::vector<std::size_t>& indices) {
        for (std::uint32_t at = 0; at + cellBytes <= std::min(bytes, TracedValue::mostBytes);
             at += cellBytes) {
            const unsigned mask = ((1U << type.bytes) - 1) << at;
            std::uint64_t bits = 0;
            std::memcpy(&bits, reinterpret_cast<const char*>(value.words.data()) + at,
                        std::min(type.bytes, TracedValue::mostBytes - at));
            indices.push_back(valueIndex(at % type.bytes != 0          ? "…"
                                         : (value.unset & mask) != 0   ? "unset"
                                         : (value.unknown & mask) != 0 ? "unknown"
                                                                       : scalarText(bits, type)));
        }
    }

    void addParts(const TraceStep& step, Json& json) {
        const ScalarType cell = step.array != noIndex ? cellTypes_.at(step.array) : typeOf(step);
        const ScalarType type = typeOf(step).kind != ScalarType::Kind::Bits ? typeOf(step) : cell;
        std::vector<std::int64_t> offsets;
        std::vector<std::size_t> values;
        std::vector<std::size_t> before;
        for (const LaneStep& part : step.parts) {
            offsets.push_back(part.offset);
            if (part.strays) {
                json["strays"].push_back(part.lane);
            }
            if (step.kind == StepKind::Vote) {
                addValues(part.value, 8, {.bytes = 8}, 8, values);
            } else {
                addValues(part.value, step.bytes, type, cell.bytes, values);
            }
            if (step.kind != StepKind::Load) {
                addValues(part.before, step.bytes, type, cell.bytes, before);
            }
        }
        json.update({{"bytes", step.bytes}, {"offsets", offsets}, {"values", values}});
        if (!before.empty()) {
            json["before"] = before;
        }
    }

    /// For each lane, the pass that serves the last of its words.
    std::vector<std::uint32_t> passesOf(const TraceStep& step) const {
        std::array<std::uint32_t, 64> byLane{};
        for (const ServedWord& word :
             bankPasses(accessesOf(step), step.kind == StepKind::Store, trace_.model)) {
            byLane.at(word.lane) = std::max(byLane.at(word.lane), word.pass);
        }
        std::vector<std::uint32_t> passes;
        passes.reserve(step.parts.size());
        for (const LaneStep& part : step.parts) {
            passes.push_back(byLane.at(part.lane));
        }
        return passes;
    }

    Json step(const TraceStep& step) {
        constexpr std::array kinds{"line", "load",        "store", "atomic", "shuffle",
                                   "vote", "warpBarrier", "wait",  "end",    "barrier"};
        Json json{{"kind", kinds.at(static_cast<std::size_t>(step.kind))},
                  {"warp", indexOrNull(step.warp)},
                  {"lanes", fmt::format("{:x}", step.lanes)},
                  {"line", line(step.line)}};
        if (step.loop != noIndex) {
            json.update({{"loop", step.loop}, {"iterations", step.iterations}});
        }
        if (!step.name.empty() && !step.name.starts_with("__gpulab")) {
            json["name"] = oneLine(step.name);
        }
        if (step.array != noIndex) {
            json["array"] = step.array;
        }
        if (!step.parts.empty()) {
            addParts(step, json);
        }
        if (step.cost != 0) {
            json.update({{"cost", step.cost}, {"least", step.leastCost}});
        }
        if (step.cost > 1 && trace_.arrays.at(step.array).space == MemorySpace::Local) {
            json["passes"] = passesOf(step);
        }
        return json;
    }

    Json focus() {
        const TraceFocus& focus = trace_.focus;
        const auto racerJson = [&](const Timeline& racer) {
            return Json{{"item", indexOrNull(racer.item)},
                        {"group", racer.group},
                        {"steps", listOf(racer.steps, std::bind_front(&TraceWriter::step, this))},
                        {"racing", racer.racing},
                        {"earlier", racer.earlier},
                        {"later", racer.later}};
        };
        const auto waitersJson = [&](const Waiters& waiters) {
            return Json{{"place", step(waiters.place)},
                        {"callLine", line(waiters.callLine)},
                        {"items", waiters.items}};
        };
        return {{"step", focus.step},
                {"lane", indexOrNull(focus.lane)},
                {"finding", trace_.finding ? nameOf(trace_.finding->kind) : ""},
                {"isTheMoment", trace_.finding && trace_.shows(*trace_.finding)},
                {"racers", listOf(focus.racers, racerJson)},
                {"waiters", listOf(focus.waiters, waitersJson)}};
    }

    const GroupTrace& trace_;
    std::map<std::uint32_t, ScalarType> cellTypes_; ///< Of the arrays that are accessed.
    std::map<std::string, Json> lines_;
    std::vector<std::string> values_;
    std::unordered_map<std::string, std::size_t> indexOfValue_;
};

} // namespace

std::string traceJson(const GroupTrace& trace, Language language) {
    return TraceWriter(trace).write(language).dump(-1, ' ', false, Json::error_handler_t::replace);
}

} // namespace gpulab
