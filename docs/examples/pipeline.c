/*
 * A parallel gzip that reports where its time went: pipeline [--trace FILE] INPUT OUTPUT
 *
 * A reader, some workers and a writer pass blocks round a ring, which bounds the memory. Each block
 * becomes one gzip member, and gzip(1) reads members in a row as one file.
 */
#include <errno.h>
#include <getopt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <statreg/statreg.h>

enum {
    BLOCK_SIZE = 256 << 10,
    MOST_WORKERS = 16,
    GZIP_WINDOW = 15 + 16, /* zlib's way to ask for a gzip header */
    MEMORY_LEVEL = 8,
};

enum node {
    READ,
    COMPRESS,
    WRITE,
    NODES
};

enum stream {
    BLOCKS,
    MEMBERS,
    STREAMS
};

struct block {
    size_t number;       /* its place in the file */
    enum node waits_for; /* that node alone may touch the members below */
    statreg_stamp stamp;
    size_t plain_size, packed_size;
    unsigned char plain[BLOCK_SIZE], packed[BLOCK_SIZE + BLOCK_SIZE / 64];
};

struct job {
    const char *input_path, *output_path;
    FILE *input, *output;
    statreg_pipeline *pipeline;
    struct block *ring;
    size_t ring_size;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    size_t next[NODES]; /* the block that each node takes next */
    size_t end;         /* the number of blocks, once the reader knows it */
};

/* It does not wait for the other threads, which may be blocked on a pipe. */
static _Noreturn void die(const char *subject, const char *reason)
{
    flockfile(stderr);
    fputs("pipeline: ", stderr);
    statreg_write_text(subject, stderr);
    fprintf(stderr, ": %s\n", reason);
    _exit(1);
}

/* Waits for the node's next block. NULL when there are no more. */
static struct block *take(struct job *job, enum node node)
{
    pthread_mutex_lock(&job->lock);
    size_t number = job->next[node]++;
    struct block *block = &job->ring[number % job->ring_size];
    while (number < job->end && !(block->number == number && block->waits_for == node))
        pthread_cond_wait(&job->changed, &job->lock);
    if (number >= job->end)
        block = NULL;
    pthread_mutex_unlock(&job->lock);
    return block;
}

static void pass_on(struct job *job, struct block *block)
{
    pthread_mutex_lock(&job->lock);
    if (block->waits_for == READ && feof(job->input))
        job->end = block->number + 1;
    if (block->waits_for == WRITE)
        block->number += job->ring_size;
    block->waits_for = (block->waits_for + 1) % NODES;
    pthread_cond_broadcast(&job->changed);
    pthread_mutex_unlock(&job->lock);
}

/* The last block may be empty, so an empty input still gives a member. */
static void *read_blocks(void *context)
{
    struct job *job = context;

    statreg_trace_name_thread("reader");
    for (struct block *block; (block = take(job, READ)); pass_on(job, block)) {
        statreg_call call = statreg_call_begin(job->pipeline, READ, NULL, 0);
        block->plain_size = fread(block->plain, 1, sizeof block->plain, job->input);
        if (ferror(job->input))
            die(job->input_path, strerror(errno));
        statreg_call_end(&call);
        block->stamp = statreg_call_output(&call, BLOCKS);
    }
    return NULL;
}

static void deflate_block(z_stream *zlib, struct block *block)
{
    zlib->next_in = block->plain;
    zlib->avail_in = (uInt)block->plain_size;
    zlib->next_out = block->packed;
    zlib->avail_out = sizeof block->packed;
    int result = deflate(zlib, Z_FINISH);
    if (result != Z_STREAM_END)
        die("zlib", zError(result == Z_OK ? Z_BUF_ERROR : result));
    block->packed_size = zlib->total_out;
    deflateReset(zlib);
}

static void *compress_blocks(void *context)
{
    struct job *job = context;
    z_stream zlib = {0};

    statreg_trace_name_thread("worker");
    statreg_call call = statreg_call_begin_open(job->pipeline, COMPRESS);
    int result = deflateInit2(&zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY);
    if (result != Z_OK)
        die("zlib", zError(result));
    statreg_call_end(&call);

    for (struct block *block; (block = take(job, COMPRESS)); pass_on(job, block)) {
        call = statreg_call_begin(job->pipeline, COMPRESS, &block->stamp, 1);
        deflate_block(&zlib, block);
        statreg_call_end(&call);
        block->stamp = statreg_call_output(&call, MEMBERS);
    }

    call = statreg_call_begin_close(job->pipeline, COMPRESS);
    deflateEnd(&zlib);
    statreg_call_end(&call);
    return NULL;
}

static void write_blocks(struct job *job)
{
    statreg_call call;
    size_t written = 0;

    statreg_trace_name_thread("writer");
    for (struct block *block; (block = take(job, WRITE)); pass_on(job, block)) {
        call = statreg_call_begin(job->pipeline, WRITE, &block->stamp, 1);
        if (fwrite(block->packed, 1, block->packed_size, job->output) != block->packed_size)
            die(job->output_path, strerror(errno));
        statreg_call_end(&call);
        written += block->packed_size;
        statreg_trace_counter("bytes written", (double)written);
    }

    call = statreg_call_begin_close(job->pipeline, WRITE);
    if (fclose(job->output) != 0)
        die(job->output_path, strerror(errno));
    statreg_call_end(&call);
}

static statreg_pipeline *declare_pipeline(void)
{
    static const struct statreg_input blocks = {.stream = "blocks"};
    static const struct statreg_input members = {.stream = "members"};
    static const struct statreg_pipeline_node nodes[NODES] = {
        [READ] = {.name = "read"},
        [COMPRESS] = {.name = "compress", .inputs = &blocks, .input_count = 1},
        [WRITE] = {.name = "write", .inputs = &members, .input_count = 1},
    };
    static const struct statreg_stream streams[STREAMS] = {
        [BLOCKS] = {.name = "blocks", .producer = "read"},
        [MEMBERS] = {.name = "members", .producer = "compress"},
    };
    static const struct statreg_pipeline_options options = {
        .nodes = nodes, .node_count = NODES, .streams = streams, .stream_count = STREAMS};

    statreg_pipeline *pipeline = statreg_pipeline_new(statreg_global(), "gzip", &options);
    if (!pipeline)
        die("statreg", statreg_last_error());
    return pipeline;
}

static void run(struct job *job)
{
    pthread_t threads[1 + MOST_WORKERS];
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t workers = (size_t)MIN(MAX(cores, 1), MOST_WORKERS);

    job->ring_size = 2 * workers + 2;
    if (!(job->ring = calloc(job->ring_size, sizeof *job->ring)))
        die("the blocks", strerror(errno));
    for (size_t i = 0; i < job->ring_size; i++)
        job->ring[i].number = i;

    for (size_t i = 0; i <= workers; i++) {
        int error = pthread_create(&threads[i], NULL, i ? compress_blocks : read_blocks, job);
        if (error)
            die("a new thread", strerror(error));
    }
    write_blocks(job);
    for (size_t i = 0; i <= workers; i++)
        pthread_join(threads[i], NULL);
    free(job->ring);
}

static bool is_same_file(const char *path, FILE *stream)
{
    struct stat named, opened;

    return stream && stat(path, &named) == 0 && fstat(fileno(stream), &opened) == 0 &&
           !S_ISCHR(named.st_mode) && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

static FILE *open_input(const char *path)
{
    FILE *stream = fopen(path, "rb");
    struct stat status;

    if (!stream)
        die(path, strerror(errno));
    if (fstat(fileno(stream), &status) == 0 && S_ISDIR(status.st_mode))
        die(path, strerror(EISDIR));
    return stream;
}

/* It empties nothing, as another path may yet be refused. */
static FILE *open_output(const char *path, FILE *input, FILE *other_output)
{
    if (is_same_file(path, input) || is_same_file(path, other_output))
        die(path, "one file is named twice");
    FILE *stream = fopen(path, "ab");
    if (!stream)
        die(path, strerror(errno));
    return stream;
}

/* EINVAL means a pipe or a device. */
static void empty(FILE *stream, const char *path)
{
    if (stream && ftruncate(fileno(stream), 0) != 0 && errno != EINVAL)
        die(path, strerror(errno));
}

static void write_trace(FILE *stream, const char *path)
{
    statreg_capture *capture = statreg_capture_new();

    if (!capture || statreg_capture_take(capture) != 0)
        die("statreg", statreg_last_error());
    int error = statreg_capture_write(capture, stream);
    if (error || fclose(stream) != 0)
        die(path, strerror(error ? -error : errno));
    if (statreg_capture_lost(capture))
        fputs("pipeline: the trace has only the latest events\n", stderr);
    statreg_capture_free(capture);
}

static void write_report(statreg_pipeline *pipeline, FILE *stream)
{
    statreg_pipeline_report *report = statreg_pipeline_report_new(pipeline);

    if (!report)
        die("statreg", statreg_last_error());
    int error = statreg_pipeline_report_write(report, stream);
    if (error)
        die("the report", strerror(-error));
    statreg_pipeline_report_free(report);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"trace", required_argument, NULL, 't'}, {0}};
    static struct job job = {
        .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER, .end = SIZE_MAX};
    const char *trace_path = NULL;
    int option;

    while ((option = getopt_long(argc, argv, "", options, NULL)) == 't')
        trace_path = optarg;
    if (option != -1 || argc - optind != 2) {
        fputs("usage: pipeline [--trace FILE] INPUT OUTPUT\n", stderr);
        return 2;
    }
    job.input_path = argv[optind];
    job.output_path = argv[optind + 1];
    job.input = open_input(job.input_path);
    FILE *trace = trace_path ? open_output(trace_path, job.input, NULL) : NULL;
    job.output = open_output(job.output_path, job.input, trace);
    empty(trace, trace_path);
    empty(job.output, job.output_path);
    bool stdout_taken =
        is_same_file(job.output_path, stdout) || (trace && is_same_file(trace_path, stdout));
    if (trace && statreg_trace_start(0) != 0)
        die("statreg", statreg_last_error());

    job.pipeline = declare_pipeline();
    run(&job);
    fclose(job.input);
    if (trace)
        write_trace(trace, trace_path);
    write_report(job.pipeline, stdout_taken ? stderr : stdout);
    statreg_pipeline_free(job.pipeline);
    return 0;
}
