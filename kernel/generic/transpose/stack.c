/* Transposes a stack of small matrices. */
#include "kernel/generic/transpose/kernels.h"
#include "kernel/simd/lanes.h"

/* A dense stack goes by groups of matrices that fill up to this many vectors. Each vector of the result takes
   a permutation of them all, so the work grows with the square. */
enum { MOST_GROUP_VECTORS = 3 };

/* x / divisor in each word. Exact for x and divisor below 256. */
INLINE vec_words divided(vec_words x, ptrdiff_t divisor) { return x * (65536 / (int)divisor + 1) >> 16; }

/* For the vector at word `first` of a group of transposed matrices: the words that it comes from. */
INLINE vec_words sources_of(const stack_move *m, int first) {
    const int rows = (int)m->rows, cols = (int)m->cols;
    const vec_words word = word_numbers() + first, place = word / (int)ELEMENT_WORDS,
                    within = place - divided(place, rows * cols) * (rows * cols);
    const vec_words col = divided(within, rows), row = within - col * rows;
    return word + (row * cols + col - within) * (int)ELEMENT_WORDS;
}

/* The last of a group's vectors moves back to fit, and so does the last group. */
INLINE void move_groups(const stack_move *m, int vectors, ptrdiff_t group_bytes) {
    const char *const from = m->from;
    char *const to = m->to;
    const ptrdiff_t last_group = m->layers * m->to_layer_step - group_bytes,
                    last = group_bytes - VECTOR_BYTES;
    const int last_word = (int)(last / 4);
    vec_words index[MOST_GROUP_VECTORS], takes[MOST_GROUP_VECTORS][MOST_GROUP_VECTORS];
    UNROLL
    for (int out = 0; out < vectors; out++) {
        const vec_words sources = sources_of(m, out + 1 < vectors ? out * VECTOR_WORDS : last_word);
        index[out] = (sources - ((sources >= last_word) & last_word)) & (VECTOR_WORDS - 1);
        UNROLL
        for (int in = 1; in < vectors; in++)
            takes[out][in] = sources >= (in + 1 < vectors ? in * VECTOR_WORDS : last_word);
    }
    for (ptrdiff_t next = 0; next < last_group + group_bytes; next += group_bytes) {
        const ptrdiff_t at = smaller(next, last_group);
        vec inputs[MOST_GROUP_VECTORS];
        UNROLL
        for (int in = 0; in < vectors; in++)
            inputs[in] = in_register(vec_load(from + at + (in + 1 < vectors ? in * VECTOR_BYTES : last)));
        UNROLL
        for (int out = 0; out < vectors; out++) {
            vec_words result = (vec_words)vec_permute(inputs[0], index[out]);
            UNROLL
            for (int in = 1; in < vectors; in++)
                result = (result & ~takes[out][in]) |
                         ((vec_words)vec_permute(inputs[in], index[out]) & takes[out][in]);
            vec_store(to + at + (out + 1 < vectors ? out * VECTOR_BYTES : last), (vec)result);
        }
    }
}

INLINE bool is_dense(const stack_move *m, ptrdiff_t bytes) {
    return m->from_step == m->cols * ELEMENT_BYTES && m->to_step == m->rows * ELEMENT_BYTES &&
           m->from_layer_step == bytes && m->to_layer_step == bytes;
}

void KERNEL(transpose_stack)(const stack_move *move) {
    const ptrdiff_t bytes = move->rows * move->cols * ELEMENT_BYTES;
    const ptrdiff_t group_bytes = round_up(VECTOR_BYTES, bytes),
                    vectors = divide_up(group_bytes, VECTOR_BYTES);
    if (vectors <= MOST_GROUP_VECTORS && is_dense(move, bytes) && move->layers * bytes >= group_bytes) {
        UNROLL
        for (int constant = 1; constant <= MOST_GROUP_VECTORS; constant++)
            if (constant == vectors)
                move_groups(move, constant, group_bytes);
        return;
    }
    const stack_move m = *move;
    for (ptrdiff_t i = 0; i < m.layers; i++)
        KERNEL(transpose_matrix)
    (m.from + i * m.from_layer_step, m.from_step, m.to + i * m.to_layer_step, m.to_step, m.rows, m.cols);
}
