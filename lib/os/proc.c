#include "os/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <statreg/private/target.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "os/growing_file.h"

#if STATREG_TUNED_

#include "base/time_units.h"

/* Fields of /proc/PID/stat, as proc(5) numbers them. */
enum {
    NAME_FIELD = 2,
    THREADS_FIELD = 20,
    START_FIELD = 22,
    VIRTUAL_FIELD = 23,
    RESIDENT_FIELD = 24,
};

struct proc_path {
    char text[32];
};

static struct proc_path path_of(int pid, const char *name)
{
    struct proc_path path;
    if (pid)
        (void)snprintf(path.text, sizeof path.text, "/proc/%d/%s", pid, name);
    else
        (void)snprintf(path.text, sizeof path.text, "/proc/self/%s", name);
    return path;
}

/* NULL if the text has fewer spaces. */
static const char *after_spaces(const char *text, int count)
{
    while (text && count-- > 0)
        if ((text = strchr(text, ' ')))
            text++;
    return text;
}

/* A 0 is what the kernel gives for a figure that it withholds, as once the first thread ends. */
static bool stat_field(int pid, int field, uint64_t *number)
{
    char line[640];
    int fd = open(path_of(pid, "stat").text, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t size = read(fd, line, sizeof line - 1);
    close(fd);
    line[size > 0 ? size : 0] = '\0';
    /* The name may hold any byte, but no later field has a parenthesis. */
    const char *text = after_spaces(strrchr(line, ')'), field - NAME_FIELD);
    return text && ((*number = strtoull(text, NULL, 10)) || field == START_FIELD);
}

/* In whole seconds, as /proc/stat has it, so that a process's start does not jitter. */
static uint64_t boot_ns(void)
{
    struct timespec up, now;
    clock_gettime(CLOCK_BOOTTIME, &up);
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)(now.tv_sec - up.tv_sec - (now.tv_nsec < up.tv_nsec)) * NS_PER_SECOND;
}

static bool count_descriptors(int pid, uint64_t *count)
{
    const struct proc_path path = path_of(pid, "fd");
    struct stat status;
    /* From Linux 6.2 the size is the count, which a process with none to spare can still ask. */
    if (stat(path.text, &status) == 0 && (*count = (uint64_t)status.st_size))
        return true;
    DIR *directory = opendir(path.text);
    if (!directory)
        return false;
    int64_t found = !pid || pid == getpid() ? -1 : 0; /* the directory's own */
    for (const struct dirent *entry; (entry = readdir(directory));)
        found += entry->d_name[0] != '.';
    closedir(directory);
    *count = (uint64_t)found;
    return found >= 0;
}

bool srg_proc_usage(int pid, enum srg_usage usage, uint64_t *amount)
{
    switch (usage) {
    case SRG_OPEN_DESCRIPTORS:
        return count_descriptors(pid, amount);
    case SRG_THREADS:
        return stat_field(pid, THREADS_FIELD, amount);
    case SRG_VIRTUAL_BYTES:
        return stat_field(pid, VIRTUAL_FIELD, amount);
    case SRG_RESIDENT_BYTES:
        if (!stat_field(pid, RESIDENT_FIELD, amount))
            return false;
        *amount *= (uint64_t)sysconf(_SC_PAGESIZE);
        return true;
    case SRG_START_NS:
        if (!stat_field(pid, START_FIELD, amount))
            return false;
        *amount = boot_ns() + *amount * (uint64_t)(NS_PER_SECOND / sysconf(_SC_CLK_TCK));
        return true;
    default:
        return false;
    }
}

/* A line has the addresses, the permissions, the offset, the device and then the inode. */
static bool is_written_mapping(const char *line, uint64_t address, uint64_t inode)
{
    const char *number = strtoull(line, NULL, 16) == address ? after_spaces(line, 4) : NULL;
    return number && strtoull(number, NULL, 10) == inode &&
           strncmp(after_spaces(line, 1), "rw-s", 4) == 0;
}

bool srg_proc_writes_mapping(int pid, uint64_t address, uint64_t inode)
{
    FILE *maps = pid > 0 ? fopen(path_of(pid, "maps").text, "re") : NULL;
    if (!maps)
        return false;
    char *line = NULL;
    bool found = false;
    for (size_t room = 0; !found && getline(&line, &room, maps) > 0;)
        found = is_written_mapping(line, address, inode);
    free(line);
    (void)fclose(maps);
    return found;
}

/* The path in a line of the maps, if that is where the process writes a file with that suffix. */
static char *written_path_in(char *line, const char *suffix)
{
    char *path = strchr(line, '/'), *dot = strrchr(line, '.');
    line[strcspn(line, "\n")] = '\0';
    if (!path || !dot || dot < path || !memmem(line, (size_t)(path - line), " rw-s ", 6) ||
        strncmp(dot, suffix, strlen(suffix)) != 0)
        return NULL;
    char *end = dot + strlen(suffix);
    if (*end && strcmp(end, " (deleted)") != 0)
        return NULL;
    *end = '\0';
    return path;
}

/* The process may see other mounts, or its file may have been removed. */
static char *way_to_mapped(int pid, const char *line, const char *name)
{
    char *path;
    if (asprintf(&path, "/proc/%d/map_files/%.*s", pid, (int)strcspn(line, " "), line) < 0)
        return NULL;
    if (access(path, R_OK) == 0)
        return path;
    free(path);
    if (asprintf(&path, "/proc/%d/root%s", pid, name) < 0)
        return NULL;
    if (access(path, F_OK) == 0)
        return path;
    free(path);
    return NULL;
}

int srg_proc_find_mapping(int pid, const char *hint, const char *suffix, char **name, char **path)
{
    (void)hint;
    *name = *path = NULL;
    if (pid <= 0)
        return -ESRCH;
    FILE *maps = fopen(path_of(pid, "maps").text, "re");
    if (!maps)
        return errno == ENOENT ? -ESRCH : -errno;
    char *line = NULL, *found = NULL;
    for (size_t room = 0; !found && getline(&line, &room, maps) > 0;)
        found = written_path_in(line, suffix);
    if (found && (*name = strdup(found)))
        *path = way_to_mapped(pid, line, found);
    free(line);
    (void)fclose(maps);
    return found && !*name ? -ENOMEM : 0;
}

#else

/* NOLINTNEXTLINE(readability-non-const-parameter) */
bool srg_proc_usage(int pid, enum srg_usage usage, uint64_t *amount)
{
    (void)pid, (void)usage, (void)amount;
    return false;
}

bool srg_proc_writes_mapping(int pid, uint64_t address, uint64_t inode)
{
    (void)pid, (void)address, (void)inode;
    return false;
}

static bool has_a_writer(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    bool held = fd >= 0 && srg_growing_file_is_held(fd);
    if (fd >= 0)
        close(fd);
    return held;
}

int srg_proc_find_mapping(int pid, const char *hint, const char *suffix, char **name, char **path)
{
    *name = *path = NULL;
    if (pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH))
        return -ESRCH;
    DIR *directory = hint ? opendir(hint) : NULL;
    if (!directory)
        return 0;
    char pattern[64];
    int error = 0;
    (void)snprintf(pattern, sizeof pattern, "%d-*%s", pid, suffix);
    for (const struct dirent *entry; !*name && !error && (entry = readdir(directory));) {
        char *found;
        if (fnmatch(pattern, entry->d_name, 0) != 0)
            continue;
        if (asprintf(&found, "%s/%s", hint, entry->d_name) < 0)
            error = -ENOMEM;
        else if (has_a_writer(found))
            *name = found;
        else
            free(found);
    }
    closedir(directory);
    return error;
}

#endif
