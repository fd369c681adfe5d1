/* Transposition choices as wisdom records. */
#include "driver/runtime/wisdom.h"
#include "driver/transpose/choice.h"

enum { VALUE_COUNT = 8 };
static const char *const value_names[VALUE_COUNT] = {"stream", "prefetch", "along_output", "read",
                                                     "write",  "sweep",    "order",        "tasks"};

static void to_values(transpose_choice c, int values[VALUE_COUNT]) {
    const int in_order[VALUE_COUNT] = {c.streams,     c.prefetches,  c.along_output, c.read_bytes,
                                       c.write_bytes, c.sweep_bytes, (int)c.order,   c.tasks};
    for (int i = 0; i < VALUE_COUNT; i++)
        values[i] = in_order[i];
}

static int bounded(int value, int least, int most) { return (int)larger(least, smaller(value, most)); }

static transpose_choice of_values(const int v[VALUE_COUNT]) {
    return (transpose_choice){v[0] != 0,
                              v[1] != 0,
                              v[2] != 0,
                              bounded(v[3], CACHE_LINE, STAGE_BYTES),
                              bounded(v[4], CACHE_LINE, STAGE_BYTES),
                              v[5],
                              (loop_order)bounded(v[6], 0, ORDER_COUNT - 1),
                              bounded(v[7], 1, 64)};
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
    append(key, " threads=%d type=%c accumulate=%d axes=", c->threads, "sdcz"[p->type], c -> accumulates);
    for (const axis *x = p->axes; x < p->axes + p->rank; x++)
        append(key, "%s%td/%td/%td", x == p->axes ? "" : ",", x->extent, x->a_step / element,
               x->b_step / element);
}

brisk_effort brisk_transpose_recall(const transpose_case *c, transpose_choice *choice) {
    char line[WISDOM_LINE_BYTES];
    int values[VALUE_COUNT], effort = BRISK_MEASURE;
    if (!brisk_wisdom_start())
        return BRISK_ESTIMATE;
    write_key(&(text_builder){line, sizeof line, 0}, c);
    if (!brisk_wisdom_find(line))
        return BRISK_ESTIMATE;
    to_values(*choice, values);
    for (int i = 0; i < VALUE_COUNT; i++)
        brisk_wisdom_value(line, value_names[i], &values[i]);
    *choice = of_values(values);
    brisk_wisdom_value(line, "effort", &effort);
    return (brisk_effort)bounded(effort, BRISK_MEASURE, BRISK_PATIENT);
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
