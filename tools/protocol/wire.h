// The encoding of messages between the judge and its helper processes, which are built together.
// A struct takes part by listing its members in `void fields(auto& visit)`. The other end may be a
// student's code, so the reader trusts no length.
#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gpulab::wire {

struct Malformed : std::runtime_error {
    Malformed() : std::runtime_error("a malformed message") {}
};

template <typename T>
concept Plain = std::is_arithmetic_v<T> || std::is_enum_v<T>;

class Writer {
public:
    void operator()(const auto&... values) { (write(values), ...); }
    std::string bytes;

private:
    void write(const Plain auto& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void write(const std::string& text) {
        write(static_cast<std::uint32_t>(text.size()));
        bytes += text;
    }
    template <typename T>
    void write(const std::vector<T>& values) {
        write(static_cast<std::uint32_t>(values.size()));
        for (const T& value : values) {
            write(value);
        }
    }
    template <typename T>
    void write(const std::optional<T>& value) {
        write(value.has_value());
        if (value) {
            write(*value);
        }
    }
    template <typename T>
    void write(const T& value) {
        const_cast<T&>(value).fields(*this); // One list of fields serves both directions.
    }
};

class Reader {
public:
    explicit Reader(std::string_view bytes) : rest_(bytes) {}
    void operator()(auto&... values) { (read(values), ...); }
    bool atEnd() const { return rest_.empty(); }

private:
    std::string_view take(std::size_t count) {
        if (count > rest_.size()) {
            throw Malformed();
        }
        const std::string_view taken = rest_.substr(0, count);
        rest_.remove_prefix(count);
        return taken;
    }
    std::uint32_t length() {
        std::uint32_t count = 0;
        read(count);
        return count;
    }
    void read(bool& value) { value = take(1)[0] != 0; }
    void read(Plain auto& value) { std::memcpy(&value, take(sizeof value).data(), sizeof value); }
    void read(std::string& text) { text = take(length()); }
    template <typename T>
    void read(std::vector<T>& values) {
        values.clear();
        for (std::uint32_t left = length(); left > 0; --left) {
            read(values.emplace_back());
        }
    }
    template <typename T>
    void read(std::optional<T>& value) {
        value.reset();
        if (take(1)[0] != 0) {
            read(value.emplace());
        }
    }
    template <typename T>
    void read(T& value) {
        value.fields(*this);
    }

    std::string_view rest_;
};

template <typename T>
std::string encode(const T& message) {
    Writer writer;
    writer(message);
    return std::move(writer.bytes);
}

template <typename T>
T decode(std::string_view bytes) {
    Reader reader(bytes);
    T message{};
    reader(message);
    if (!reader.atEnd()) {
        throw Malformed();
    }
    return message;
}

} // namespace gpulab::wire
