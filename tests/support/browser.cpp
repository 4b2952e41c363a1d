#include "support/browser.h"

#include "authoring/markdown.h"
#include "support/own_course.h"

#include <nlohmann/json.hpp>

#include <unistd.h>

namespace gpulab::test {

std::string writtenInBrowser(const fs::path& folder, const std::string& address) {
    return textOfHtml(mustRun(
        folder,
        std::string("chromium --headless --disable-gpu --disable-background-networking "
                    "--disable-component-update --no-first-run --user-data-dir=profile "
                    "--host-resolver-rules='MAP * ~NOTFOUND' "
                    "--allow-file-access-from-files --virtual-time-budget=120000 --dump-dom ") +
            (geteuid() == 0 ? "--no-sandbox " : "") + "\"file://$PWD/" + address +
            "\" 2>/dev/null | awk '/<pre id/, /<\\/pre>/'"));
}

std::map<std::string, std::string> driveBrowser(const fs::path& folder,
                                                const std::vector<Words>& commands) {
    for (const char* file : {"drive.html", "drive.js"}) {
        writeFile(folder / file, readFile(sourceRoot() / "tests/fixtures/browser" / file));
    }
    writeFile(folder / "commands.js",
              "const commands = " + nlohmann::json(commands).dump() + ";\n");
    const auto answer = nlohmann::json::parse(writtenInBrowser(folder, "drive.html"));
    CHECK(answer["faults"].dump() == "[]");
    std::map<std::string, std::string> read;
    for (const auto& [name, value] : answer["read"].items()) {
        read[name] = value.is_string() ? value.get<std::string>() : value.dump();
    }
    return read;
}

} // namespace gpulab::test
