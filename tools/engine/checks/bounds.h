// Accesses outside their array. Those of one kernel make one finding: as a rule one guard is
// missing.
#pragma once

#include "engine/runtime/observer.h"

#include <set>

namespace gpulab::engine {

class Bounds final : public Observer {
public:
    void beginLaunch() override { seen_.assign(2 * kernel().sites.size(), false); }
    void strayAccess(const Access& access) override;
    void incident(Incident what, const Item& item, const Site& site, std::int64_t value) override;

    std::vector<Finding> findings() const;

private:
    struct Entry {
        std::string kernel;
        Finding finding;
        std::set<std::pair<std::string, int>> lines;
        bool hasWrite = false;
    };

    bool isFirst(const Site& site, bool store);
    void addStrayPointer(const Access& access);
    const char* adviceOn(const Access& access) const;
    void add(const Site& site, bool store, const std::string& who, const std::string& what,
             const char* advice);

    std::vector<Entry> kernels_;
    std::vector<bool> seen_;
};

} // namespace gpulab::engine
