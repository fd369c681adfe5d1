#include "driver/conv/remember.h"

#include "driver/wisdom/wisdom.h"

/* A search that whole filters have narrowed has a key of its own, so that it slows no other filters down. */
static void write_key(text_builder *key, const conv_request *request, int threads, int tile) {
    brisk_wisdom_begin_key(key, "conv2d");
    append(key, " threads=%d algorithm=%s ", threads, brisk_conv_algorithm_names[request->algorithm]);
    brisk_conv_describe_problem(key, &request->problem);
    if (tile < WINOGRAD_MOST_OUTPUTS)
        append(key, " tile=%d", tile);
}

static int value_or(const char *record, const char *name, int otherwise) {
    brisk_wisdom_value(record, name, &otherwise);
    return otherwise;
}

static int recall(const conv_request *request, int threads, int tile, conv_choice *choice) {
    char line[WISDOM_LINE_BYTES];
    write_key(&(text_builder){line, sizeof line, 0}, request, threads, tile);
    if (!brisk_wisdom_find(line))
        return -1;
    const int method = value_or(line, "method", -1);
    if (method < 0 || method >= CONV_METHOD_COUNT || !brisk_conv_allows(request, (conv_method)method))
        return -1;
    *choice = (conv_choice){(conv_method)method, larger(value_or(line, "pixels", 1), 1),
                            larger(value_or(line, "filters", 1), 1), larger(value_or(line, "shares", 1), 1)};
    return (int)larger(BRISK_ESTIMATE, smaller(value_or(line, "effort", BRISK_MEASURE), BRISK_PATIENT));
}

int brisk_conv_recall(const conv_request *request, int threads, conv_choice *choice) {
    if (!brisk_wisdom_start())
        return -1;
    const int tile = brisk_conv_exact_tile(request), effort = recall(request, threads, tile, choice);
    return effort < 0 && tile < WINOGRAD_MOST_OUTPUTS
               ? recall(request, threads, WINOGRAD_MOST_OUTPUTS, choice)
               : effort;
}

void brisk_conv_remember(const conv_request *request, int threads, conv_choice choice, brisk_effort effort) {
    char line[WISDOM_LINE_BYTES];
    text_builder record = {line, sizeof line, 0};
    write_key(&record, request, threads, brisk_conv_exact_tile(request));
    append(&record, " : method=%d pixels=%td filters=%td shares=%td effort=%d", (int)choice.method,
           choice.pixels, choice.filters, choice.shares, (int)effort);
    brisk_wisdom_start();
    brisk_wisdom_add(line, true);
}
