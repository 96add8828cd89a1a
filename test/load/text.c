#include "text.h"

#include <sys/mman.h>
#include <unistd.h>

const char *warning;

static int load_and_close(FILE *stream, statreg_snapshot *out)
{
    assert_non_null(stream);
    int error = statreg_load("in", stream, out, &warning);
    assert_ok(fclose(stream));
    return error;
}

/* A regular file is read in blocks, and any other stream by bytes, so this tries both. */
int load_bytes(const char *bytes, size_t size)
{
    statreg_snapshot *from_file = statreg_snapshot_new();
    int fd = memfd_create("in", 0);

    assert_int_equal(pwrite(fd, bytes, size, 0), size);
    int file_error = load_and_close(fdopen(fd, "r"), from_file);
    char *said = strdup(file_error ? statreg_last_error() : warning ? warning : "");
    int error = load_and_close(size ? fmemopen((char *)bytes, size, "r") : fopen("/dev/null", "r"),
                               snapshot);

    assert_int_equal(error, file_error);
    assert_string_equal(error ? statreg_last_error() : warning ? warning : "", said);
    if (!error) {
        char *json = text_of(from_file, STATREG_JSON);
        assert_json(snapshot, json);
        free(json);
    }
    free(said);
    statreg_snapshot_free(from_file);
    return error;
}

char *with_double_quotes(const char *text)
{
    char *copy = strdup(text);
    assert_non_null(copy);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

int load_quoted(const char *text)
{
    char *json = with_double_quotes(text);
    int error = load_bytes(json, strlen(json));
    free(json);
    return error;
}

void load_sample(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("SAMPLES"), name);
    if (statreg_load(path, NULL, snapshot, &warning) != 0)
        fail_msg("%s", statreg_last_error());
    assert_null(warning);
}

char *text_of(const statreg_snapshot *shown, enum statreg_format format)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    assert_ok(statreg_snapshot_write(shown, format, stream));
    assert_ok(fclose(stream));
    return text;
}

void assert_json(const statreg_snapshot *shown, const char *expected)
{
    char *actual = text_of(shown, STATREG_JSON);
    assert_string_equal(actual, expected);
    free(actual);
}

void assert_refused(const char *text, int error, const char *message)
{
    assert_ok(load_quoted(SNAPSHOT_OF("{'key':'before','kind':'counter','value':7}")));
    char *before = text_of(snapshot, STATREG_JSON);
    int result = load_quoted(text);
    char *actual = strdup(statreg_last_error());

    for (char *quote = actual; (quote = strchr(quote, '"'));)
        *quote = '\'';
    if (result != error || strncmp(actual, message, strlen(message)) != 0)
        fail_msg("%.300s\ngave     %d %s\nand not  %d %s", text, result, actual, error, message);
    assert_null(warning);
    assert_json(snapshot, before);
    free(before);
    free(actual);
}
