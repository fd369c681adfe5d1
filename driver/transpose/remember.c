/* Transposition choices as wisdom records. */
#include "driver/transpose/choice.h"
#include "driver/wisdom/wisdom.h"

enum { STREAM, PANELS, PREFETCH, ALONG_OUTPUT, READ, WRITE, SWEEP, ORDER, TASKS, VALUE_COUNT };
static const char *const value_names[VALUE_COUNT] = {"stream", "panels", "prefetch", "along_output", "read",
                                                     "write",  "sweep",  "order",    "tasks"};

static void to_values(transpose_choice c, int values[VALUE_COUNT]) {
    values[STREAM] = c.streams;
    values[PANELS] = c.by_panels;
    values[PREFETCH] = c.prefetches;
    values[ALONG_OUTPUT] = c.along_output;
    values[READ] = c.read_bytes;
    values[WRITE] = c.write_bytes;
    values[SWEEP] = c.sweep_bytes;
    values[ORDER] = (int)c.order;
    values[TASKS] = c.tasks;
}

static int bounded(int value, int least, int most) { return (int)larger(least, smaller(value, most)); }

static transpose_choice of_values(const int values[VALUE_COUNT]) {
    return (transpose_choice){
        .streams = values[STREAM] != 0,
        .by_panels = values[PANELS] != 0,
        .prefetches = values[PREFETCH] != 0,
        .along_output = values[ALONG_OUTPUT] != 0,
        .read_bytes = bounded(values[READ], CACHE_LINE, STAGE_BYTES),
        .write_bytes = bounded(values[WRITE], CACHE_LINE, STAGE_BYTES),
        .sweep_bytes = values[SWEEP],
        .order = (loop_order)bounded(values[ORDER], 0, ORDER_COUNT - 1),
        .tasks = bounded(values[TASKS], 1, 64),
    };
}

void brisk_transpose_print_choice(text_builder *text, transpose_choice choice) {
    int values[VALUE_COUNT];
    to_values(choice, values);
    for (int i = 0; i < VALUE_COUNT; i++)
        append(text, " %s=%d", value_names[i], values[i]);
}

static void write_key(text_builder *key, const transpose_case *c) {
    const transpose_problem *p = c->problem;
    const ptrdiff_t element = bytes_of(p->type);
    brisk_wisdom_begin_key(key, "transpose");
    append(key, " threads=%d type=%c accumulate=%d axes=", c->threads, letter_of_type(p->type),
           c->accumulates);
    for (const axis *x = p->axes; x < p->axes + p->rank; x++)
        append(key, "%s%td/%td/%td", x == p->axes ? "" : ",", x->extent, x->a_step / element,
               x->b_step / element);
}

/* Returns whether the record has them all. */
static bool read_values(const char *record, int values[VALUE_COUNT]) {
    int found = 0;
    for (int i = 0; i < VALUE_COUNT; i++)
        found += brisk_wisdom_value(record, value_names[i], &values[i]);
    return found == VALUE_COUNT;
}

int brisk_transpose_recall(const transpose_case *c, transpose_choice *choice) {
    char line[WISDOM_LINE_BYTES];
    int values[VALUE_COUNT], effort = BRISK_MEASURE;
    if (!brisk_wisdom_start())
        return NOT_KNOWN;
    write_key(&(text_builder){line, sizeof line, 0}, c);
    if (!brisk_wisdom_find(line))
        return NOT_KNOWN;
    if (!read_values(line, values)) { /* the cost model supplies what the record lacks */
        brisk_transpose_rank(c, choice, 1);
        to_values(*choice, values);
        read_values(line, values);
    }
    *choice = of_values(values);
    brisk_wisdom_value(line, "effort", &effort);
    return bounded(effort, BRISK_ESTIMATE, BRISK_PATIENT);
}

void brisk_transpose_remember(const transpose_case *c, transpose_choice choice, brisk_effort effort) {
    char line[WISDOM_LINE_BYTES];
    text_builder record = {line, sizeof line, 0};
    write_key(&record, c);
    append(&record, " :");
    brisk_transpose_print_choice(&record, choice);
    append(&record, " effort=%d", (int)effort);
    brisk_wisdom_start();
    if (record.length < sizeof line)
        brisk_wisdom_add(line, true);
}
