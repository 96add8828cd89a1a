/* For libFuzzer: whatever is accepted comes back the same, and whatever is not says where. */
#include <errno.h>
#include <statreg/load.h>
#include <statreg/statreg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(bool condition)
{
    if (!condition) {
        fprintf(stderr, "The last error was: %s\n", statreg_last_error());
        abort();
    }
}

/* A regular file is read in blocks, unlike the stream that the steps come from. */
static int load(const void *bytes, size_t size, statreg_snapshot *out)
{
    int fd = memfd_create("in", 0);
    require(pwrite(fd, bytes, size, 0) == (ssize_t)size);
    FILE *stream = fdopen(fd, "r");
    int error = statreg_load("in", stream, out, NULL);
    fclose(stream);
    return error;
}

static char *json_of(const statreg_snapshot *snapshot)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    require(statreg_snapshot_write(snapshot, STATREG_JSON, stream) == 0);
    fclose(stream);
    return text;
}

static void check_round_trip(statreg_snapshot *snapshot)
{
    char *first = json_of(snapshot);
    require(load(first, strlen(first), snapshot) == 0);
    char *second = json_of(snapshot);
    require(strcmp(first, second) == 0);
    free(first);
    free(second);
}

static void check_refusal(int error)
{
    const char *message = statreg_last_error();

    require(error == -EBADMSG || error == -ENOTSUP || error == -EFBIG);
    require(strncmp(message, "in:", 3) == 0 && message[3] >= '1' && message[3] <= '9');
    for (; *message; message++)
        require((unsigned char)*message >= ' ');
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    statreg_snapshot *snapshot = statreg_snapshot_new();
    FILE *stream = fmemopen((void *)bytes, size, "r");
    statreg_log *log = statreg_log_open("in", stream);
    size_t steps = 0;

    for (int error; (error = statreg_log_next(log, snapshot)) != -ENODATA;) {
        require(++steps <= size);
        if (error)
            check_refusal(error);
        else
            check_round_trip(snapshot);
    }
    statreg_log_close(log);
    fclose(stream);

    int error = load(bytes, size, snapshot);
    if (error && error != -ENODATA)
        check_refusal(error);
    statreg_snapshot_free(snapshot);
    return 0;
}
