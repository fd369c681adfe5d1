/* A tiny real matrix times many dense columns, as when rotating a list of points. A tile would leave most
   lanes idle, so here one vector holds several columns. With m = k = 3 and eight lanes, step l computes

       | A(0,l) A(1,l) A(2,l) | A(0,l) A(1,l) A(2,l) | .. |   times
       | B(l,j) B(l,j) B(l,j) | B(l,j+1)     ..      | .. |   which is one permutation of a vector of B

   Idle lanes repeat the last real one, and what they store is overwritten by the next columns. The sums are
   those of the tiles, to the bit. */
#include "kernel/generic/gemm/kernels.h"
#include "kernel/simd/vector_ops.h"

enum { MAX_DEPTH = LANES / 2, WORDS_PER_REAL = REAL_BYTES / 4 };

typedef struct {
    vec from_a[MAX_DEPTH + 1];
    vec_words pick_b[MAX_DEPTH + 1];
} narrow_factors;

static void spread(narrow_factors *f, const gemm_terms *t, const char *a, int m, int cols) {
    vec_words column_start;
    int rows[LANES];
    for (int lane = 0, i = 0, j = 0; lane < LANES; lane++) {
        rows[lane] = i;
        for (int word = 0; word < WORDS_PER_REAL; word++)
            column_start[lane * WORDS_PER_REAL + word] = j * (int)t->k * WORDS_PER_REAL + word;
        if (lane + 1 < m * cols && ++i == m) {
            i = 0;
            j++;
        }
    }
    for (int l = 0; l < t->k; l++) {
        f->pick_b[l] = column_start + l * WORDS_PER_REAL;
        for (int lane = 0; lane < LANES; lane++)
            f->from_a[l][lane] = real_at(a + rows[lane] * ELEMENT_BYTES + l * t->a_across);
    }
}

INLINE void multiply_groups(int depth, const narrow_factors *f, const gemm_terms *t, const char *b, char *c,
                            ptrdiff_t cols, ptrdiff_t groups) {
    const vec_factor alpha = vec_factor_of(&t->alpha), beta = vec_factor_of(&t->beta);
    const bool scales = !equals(&t->alpha, 1), adds = !equals(&t->beta, 0);
    const ptrdiff_t b_step = cols * t->b_across, c_step = cols * t->c_across;
    for (; groups > 0; groups--, b += b_step, c += c_step) {
        const vec columns = in_register(vec_load(b));
        vec sum = vec_zero();
        UNROLL
        for (int l = 0; l < depth; l++)
            sum = vec_fma(f->from_a[l], vec_permute(columns, f->pick_b[l]), sum);
        if (scales)
            sum = vec_scale(sum, alpha);
        vec_store(c, adds ? vec_scale_add(vec_load(c), beta, sum) : sum);
    }
}

ptrdiff_t KERNEL(gemm_narrow)(const gemm_terms *t, const char *a, const char *b, char *c, ptrdiff_t m,
                              ptrdiff_t n) {
    const ptrdiff_t k = t->k, cols = LANES / larger(m, k);
    const bool is_dense =
        t->b_down == ELEMENT_BYTES && t->b_across == k * ELEMENT_BYTES && t->c_across == m * ELEMENT_BYTES;
    if (IS_COMPLEX || cols < 2 || !is_dense || (cols * m < LANES && !equals(&t->beta, 0)))
        return 0;
    narrow_factors f;
    spread(&f, t, a, (int)m, (int)cols);
    /* Every vector must end inside B and C. */
    const ptrdiff_t groups = (n - divide_up(LANES, smaller(m, k))) / cols + 1;
    UNROLL
    for (int depth = 1; depth <= MAX_DEPTH; depth++)
        if (depth == k)
            multiply_groups(depth, &f, t, b, c, cols, groups);
    return groups * cols;
}
