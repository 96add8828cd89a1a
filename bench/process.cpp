#include "process.hpp"
#include "trial.hpp"

#include <algorithm>
#include <cstdio>
#include <iostream>
#include <set>
#include <spawn.h>
#include <sstream>
#include <sys/socket.h>
#include <sys/wait.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace bench
{
namespace
{

constexpr const char *serve_option = "--serve-rounds";

/* A program whose standard input and output are a socket, which unlike a pipe needs no SIGPIPE. */
class Child
{
  public:
    explicit Child(std::vector<std::string> command) : name_(command[0])
    {
        std::vector<char *> words(command.size() + 1);
        std::ranges::transform(command, words.begin(), [](auto &word) { return word.data(); });
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
            throw std::system_error(errno, std::generic_category(), "cannot make a socket");

        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        int error = posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
        if (!error)
            error = posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
        if (!error)
            error = posix_spawnp(&pid_, words[0], &actions, nullptr, words.data(), environ);
        posix_spawn_file_actions_destroy(&actions);
        close(ends[1]);
        socket_ = ends[0];
        if (error) {
            close(socket_);
            throw std::system_error(error, std::generic_category(), "cannot run " + name_);
        }
    }

    Child(const Child &) = delete;
    Child &operator=(const Child &) = delete;

    ~Child()
    {
        if (pid_)
            wait();
    }

    /* Sends a line, and returns the one that answers it, or "" if the program has gone. */
    std::string ask(const std::string &question)
    {
        std::string answer;
        send(socket_, question.data(), question.size(), MSG_NOSIGNAL);
        while (!answer.ends_with('\n') && read_more(answer)) {
        }
        return answer;
    }

    std::string read_to_exit()
    {
        std::string output;
        shutdown(socket_, SHUT_WR);
        while (read_more(output)) {
        }
        if (!wait())
            throw std::runtime_error(name_ + " failed");
        return output;
    }

  private:
    bool read_more(std::string &text) const
    {
        char part[4096];
        ssize_t size = read(socket_, part, sizeof part);
        text.append(part, static_cast<size_t>(std::max<ssize_t>(size, 0)));
        return size > 0;
    }

    bool wait()
    {
        close(socket_);
        int status = 0;
        return waitpid(std::exchange(pid_, 0), &status, 0) > 0 && status == 0;
    }

    std::string name_;
    pid_t pid_ = 0;
    int socket_;
};

/* The rounds of one row, in a process that starts at the first and ends with the last. */
struct Server {
    std::string program;
    const Row &row;
    Shape shape;
    bool with_file = false;
    std::optional<LiveDirectory> directory = {};
    std::optional<Child> child = {};

    Sample round(Label label, Clock::duration time)
    {
        if (!child) {
            if (with_file)
                directory.emplace();
            child.emplace(command(directory ? directory->variable() : "STATREG_LIVE=",
                                  use_processor_time ? "cpu" : "wall"));
        }
        std::istringstream answer(
            child->ask(std::to_string(time.count()) + ' ' + label.text() + '\n'));
        double value = 0;
        int verdict = 0;
        if (!(answer >> value >> verdict))
            throw std::runtime_error(program + " gave no sample for " + row.name);
        if (row.fresh) {
            child->read_to_exit();
            child.reset();
        }
        return {value, static_cast<Verdict>(verdict)};
    }

    /* The lines that the program has for the row. An older build lacks some, or the row itself. */
    std::set<std::string> labels() const
    {
        std::istringstream answer(output_of(command("STATREG_LIVE=", "list")));
        std::set<std::string> found;
        for (std::string label; std::getline(answer, label);)
            found.insert(label);
        return found;
    }

    std::vector<std::string> command(const std::string &variable, const char *mode) const
    {
        return {"env",
                variable,
                program,
                serve_option,
                row.name,
                std::to_string(shape.stats),
                std::to_string(shape.threads),
                mode};
    }
};

bool is_plain_update(const Row &row)
{
    std::string_view name = row.name;
    return name.ends_with("/hot") || name.ends_with("/many") || name.starts_with("scope/");
}

} // namespace

LiveDirectory::LiveDirectory() : path_("/dev/shm/statreg-bench-XXXXXX")
{
    if (!mkdtemp(path_.data()))
        throw std::system_error(errno, std::generic_category(), "cannot make " + path_);
}

LiveDirectory::~LiveDirectory()
{
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path own_executable()
{
    return std::filesystem::read_symlink("/proc/self/exe");
}

std::string output_of(std::vector<std::string> command)
{
    return Child(std::move(command)).read_to_exit();
}

std::vector<Line> lines_of(const Row &row, Shape shape, const std::string &release_program)
{
    std::shared_ptr<Server> own(new Server{own_executable(), row, shape});
    std::shared_ptr<Server> filed(new Server{own_executable(), row, shape, true});
    std::shared_ptr<Server> other(new Server{release_program, row, shape});
    std::set<std::string> twins;
    if (!release_program.empty() && !row.needs_file)
        twins = other->labels();
    std::vector<Line> lines;
    for (Line &line : row.prepare(row, shape)) {
        if (row.fresh || row.needs_file)
            line.round = std::bind_front(&Server::round, row.needs_file ? filed : own, line.label);
        lines.push_back(line);
        if (line.label == Label{subject} && is_plain_update(row))
            lines.push_back(
                {{subject, "file"}, std::bind_front(&Server::round, filed, line.label)});
        if (line.label.contender == subject && twins.contains(line.label.text()))
            lines.push_back({{release, line.label.variant},
                             std::bind_front(&Server::round, other, line.label)});
    }
    return lines;
}

bool serve_rounds(int argc, char **argv)
{
    if (argc != 6 || argv[1] != std::string_view(serve_option))
        return false;
    use_processor_time = argv[5] == std::string_view("cpu");
    auto row = std::ranges::find(enrolled<Row>(), std::string_view(argv[2]), &Row::name);
    std::vector<Line> lines;
    if (row != enrolled<Row>().end())
        lines = row->prepare(
            *row, {std::stoul(argv[3]), static_cast<unsigned>(std::stoul(argv[4])), row->samples});
    if (argv[5] == std::string_view("list")) {
        for (const Line &line : lines)
            std::puts(line.label.text().c_str());
        return true;
    }

    Clock::rep time = 0;
    for (std::string name; std::getline(std::cin >> time >> std::ws, name);) {
        auto line = std::ranges::find(lines, name, [](Line &one) { return one.label.text(); });
        if (line == lines.end())
            throw std::runtime_error("this build has no line " + name);
        Sample sample = line->round(Clock::duration(time));
        std::printf("%.17g %d\n", sample.value, static_cast<int>(sample.totals));
        std::fflush(stdout);
    }
    return true;
}

} // namespace bench
