/*
 * layers [--trace FILE] [--graph FILE]
 *
 * Finds the edges of discs with a network of four layers, and records each run on a timeline.
 * With neither option the timeline is NULL, and the same calls do nothing.
 */
#include <getopt.h>
#include <statreg/statreg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 256,
    LAYERS = 4,
    INFERENCES = 8,
};

typedef int image[SIDE][SIDE];

static int convolve(image in, int y, int x, const int kernel[3][3])
{
    int sum = 0;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            sum += kernel[row][column] * in[y + row - 1][x + column - 1];
    return sum;
}

static int blur(image in, int y, int x)
{
    static const int gauss[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
    return convolve(in, y, x, gauss) / 16;
}

static int gradient(image in, int y, int x)
{
    static const int across[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
    static const int down[3][3] = {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}};
    return abs(convolve(in, y, x, across)) + abs(convolve(in, y, x, down));
}

static int max_pool(image in, int y, int x)
{
    int most = 0;
    for (int row = y - 1; row <= y + 1; row++)
        for (int column = x - 1; column <= x + 1; column++)
            most = in[row][column] > most ? in[row][column] : most;
    return most;
}

static int threshold(image in, int y, int x)
{
    return in[y][x] > 400;
}

static struct layer {
    const char *name, *kernel_name;
    int (*kernel)(image in, int y, int x);
    statreg_id workload;
} layers[LAYERS] = {
    {"blur", "gauss 3×3", blur, 0},
    {"gradient", "sobel 3×3", gradient, 0},
    {"pool", "max 3×3", max_pool, 0},
    {"threshold", "step", threshold, 0},
};

static statreg_id declare_network(statreg_timeline *timeline)
{
    statreg_id network = statreg_timeline_named(timeline, "edges", "network"), previous = 0;
    for (struct layer *layer = layers; layer < layers + LAYERS; layer++) {
        statreg_id id = statreg_timeline_child(timeline, network, layer->name, "layer");
        layer->workload = statreg_timeline_child(timeline, id, layer->kernel_name, "workload");
        statreg_timeline_mark(timeline, layer->workload, "backendId", "cpu");
        if (previous)
            statreg_timeline_connect(timeline, previous, id);
        previous = id;
    }
    return network;
}

/* Returns how many pixels are on the edge of a disc. */
static int infer(statreg_timeline *timeline, statreg_id network, int radius)
{
    static image tensors[LAYERS + 1];
    for (int y = -SIDE / 2; y < SIDE / 2; y++)
        for (int x = -SIDE / 2; x < SIDE / 2; x++)
            tensors[0][y + SIDE / 2][x + SIDE / 2] = x * x + y * y <= radius * radius ? 255 : 0;

    statreg_execution inference = statreg_timeline_begin_inference(timeline, network);
    for (int i = 0; i < LAYERS; i++) {
        statreg_execution run =
            statreg_timeline_begin_workload(timeline, layers[i].workload, inference.id);
        for (int y = 1; y < SIDE - 1; y++)
            for (int x = 1; x < SIDE - 1; x++)
                tensors[i + 1][y][x] = layers[i].kernel(tensors[i], y, x);
        statreg_timeline_end(timeline, run);
    }
    statreg_timeline_end(timeline, inference);

    int pixels = 0;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            pixels += tensors[LAYERS][y][x];
    return pixels;
}

static void require(bool ok)
{
    if (ok)
        return;
    fprintf(stderr, "layers: %s\n", statreg_last_error());
    exit(1);
}

static FILE *create(const char *path)
{
    FILE *file = fopen(path, "w");
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

static void save_trace(FILE *file)
{
    statreg_capture *capture = statreg_capture_new();
    require(capture && statreg_capture_take(capture) == 0);
    require(statreg_capture_write(capture, file) == 0);
    statreg_capture_free(capture);
    fclose(file);
}

int main(int argc, char **argv)
{
    static const struct option flags[] = {
        {"trace", required_argument, NULL, 't'}, {"graph", required_argument, NULL, 'g'}, {0}};
    const char *trace_path = NULL, *graph_path = NULL;
    int flag;
    while ((flag = getopt_long(argc, argv, "", flags, NULL)) == 't' || flag == 'g')
        *(flag == 't' ? &trace_path : &graph_path) = optarg;
    if (flag != -1 || optind != argc) {
        fputs("usage: layers [--trace FILE] [--graph FILE]\n", stderr);
        return 2;
    }
    FILE *trace_file = trace_path ? create(trace_path) : NULL;
    FILE *graph_file = graph_path ? create(graph_path) : NULL;

    statreg_graph *graph = NULL;
    statreg_timeline *timeline = NULL;
    if (graph_file)
        require((graph = statreg_graph_new(0)));
    if (trace_file)
        require(statreg_trace_start(0) == 0);
    if (graph_file || trace_file) {
        struct statreg_timeline_sink sink = statreg_graph_sink(graph);
        struct statreg_timeline_options options = {
            .sinks = &sink, .sink_count = graph ? 1 : 0, .trace = trace_file != NULL};
        require((timeline = statreg_timeline_new(&options)));
    }

    statreg_id network = declare_network(timeline);
    for (int i = 1; i <= INFERENCES; i++) {
        printf("radius %3d: %4d edge pixels\n", 15 * i, infer(timeline, network, 15 * i));
        require(statreg_timeline_commit(timeline) == 0);
    }
    require(statreg_timeline_free(timeline) == 0);

    if (trace_file)
        save_trace(trace_file);
    if (graph_file) {
        require(statreg_graph_write(graph, graph_file) == 0);
        fclose(graph_file);
    }
    statreg_graph_free(graph);
    return 0;
}
