// The one place that decides who is who: in gradebooks, in downloads, and in what an instructor
// types.
#pragma once

#include "classroom/handin.h"

#include <array>
#include <map>
#include <set>
#include <unordered_map>

namespace gpulab {

using StudentIndex = std::size_t;

struct Student {
    std::string key;                  ///< Names their folders. It is empty until assignKeys().
    Person person;                    ///< As a gradebook has them, or else as they were first seen.
    std::set<std::string> formerKeys; ///< Those that downloads have given them.
};

/// A `scope` names one assignment on the platform. Moodle's numbers hold only within one.
class Students {
public:
    /// Adds a gradebook's rows, ahead of any download. Returns who each is.
    std::vector<StudentIndex> enroll(const std::vector<Person>& rows, const std::string& scope);

    /// Returns the members of each of one download's senders. Those who are new are added.
    std::vector<std::vector<StudentIndex>> identify(const std::vector<Sender>& senders,
                                                    const std::string& scope);

    /// Call it once, after the last enroll() and identify().
    void assignKeys();

    const Student& operator[](StudentIndex index) const { return students_.at(index); }
    std::size_t size() const { return students_.size(); }

    /// What identify() takes for that student, in work that has come by another way.
    Sender senderFor(StudentIndex index, const std::string& scope) const;

    /// Whom a key, a number, a login, an e-mail address or a name could mean.
    std::vector<StudentIndex> find(const std::string& word) const;

    /// The one student that `word` means, or the members of a Moodle group that has handed in.
    /// @throws UsageError if it means nobody, or could mean two.
    std::vector<StudentIndex> named(const std::string& word) const;

private:
    /// One row of a gradebook, or one name in a download.
    struct Mention {
        Person person;
        std::string scope;
        std::size_t list = 0; ///< Which gradebook or download.
        bool enrolled = false;
    };

    /// The ways of naming a student, each of which has an index.
    enum class IdKind : std::uint8_t {
        Key,
        CanvasNumber,
        MoodleNumber, ///< With its scope.
        AnyNumber,    ///< Either of those, as an instructor would type it.
        Alias,        ///< A login, a student number or an address.
        Group,
        Name,
        NameWords, ///< In any order, and without accents.
        NameLetters,
    };
    using Id = std::pair<IdKind, std::string>;

    static Id platformId(const Person& person, const std::string& scope);
    static std::array<Id, 3> nameIds(const std::string& name);
    void addId(const Id& id, StudentIndex index);
    std::vector<StudentIndex> lookUp(const Id& id) const;
    std::vector<StudentIndex> byIdentifier(const Mention& mention) const;
    std::vector<StudentIndex> byName(const Mention& mention) const;
    std::vector<StudentIndex> groupOf(const Person& person, const std::string& scope) const;
    Person likeliestReading(const Sender& sender) const;
    bool couldBe(const Mention& mention, StudentIndex index) const;
    std::vector<StudentIndex> match(const std::vector<Mention>& mentions);
    void record(const Mention& mention, StudentIndex index);

    std::vector<Student> students_;
    std::vector<std::vector<Mention>> mentions_;                   ///< Of each student.
    std::vector<std::pair<StudentIndex, std::string>> wantedKeys_; ///< The earliest first.
    std::map<IdKind, std::unordered_map<std::string, std::vector<StudentIndex>>> index_;
    std::map<std::string, std::vector<StudentIndex>> groups_; ///< By squashed name and key.
    std::size_t lists_ = 0;
};

} // namespace gpulab
