#include "model.h"

#include "shorthand.h"

/* Injections cannot be computed more exactly than this part of the largest admittance, so no sigma is less.
 */
static const double finest_sigma = 1e-13;

model make_model(brisk_context *context, grid g) {
    const int64_t n = brisk_rows(g.admittance);
    const double largest_admittance = largest(g.admittance);
    const brisk_matrix measured = brisk_nonzero(column(g.measurements, 1));
    const brisk_matrix given = brisk_take_rows(g.measurements, measured), sigma = column(given, 1);
    const brisk_matrix rounding = brisk_scalar(context, finest_sigma * largest_admittance);
    return (model){
        .context = context,
        .n = n,
        .conj_admittance = held(brisk_conj(g.admittance)),
        .largest_admittance = largest_admittance,
        .measured = held(measured),
        .values = held(column(given, 0)),
        .weights = held(brisk_divide(brisk_sign(sigma), brisk_abs(brisk_complex(sigma, rounding)))),
        .magnitude = held(ones(context, n)),
        .angle = held(brisk_zeros(context, BRISK_FLOAT64, n, 1)),
        .jacobian = held(brisk_zeros(context, BRISK_FLOAT64, 3 * n, 2 * n - 1)),
    };
}

void take_step(const model *m, brisk_matrix step) {
    const int64_t n = m->n;
    brisk_update(m->magnitude, BRISK_ADD, brisk_multiply(m->magnitude, rows(step, 0, n)));
    brisk_insert(m->angle, 1, 0, brisk_add(rows(m->angle, 1, n), rows(step, n, 2 * n - 1)));
}

static brisk_matrix voltages(const model *m) {
    return brisk_complex(brisk_update(brisk_cos(m->angle), BRISK_MULTIPLY, m->magnitude),
                         brisk_update(brisk_sin(m->angle), BRISK_MULTIPLY, m->magnitude));
}

/* What follows from the state. The residuals are in sigmas. */
typedef struct {
    brisk_matrix v, conj_v, p, q, residuals;
} load_flow;

static load_flow flow_at(const model *m, brisk_matrix v) {
    const brisk_matrix conj_v = brisk_conj(v);
    const brisk_matrix power = brisk_multiply(v, brisk_matmul(m->conj_admittance, conj_v));
    const brisk_matrix p = brisk_real(power), q = brisk_imag(power);
    const brisk_matrix all = brisk_concatenate(m->magnitude, brisk_concatenate(p, q, 0), 0);
    const brisk_matrix errors = brisk_subtract(m->values, brisk_take(all, m->measured));
    return (load_flow){v, conj_v, p, q, brisk_update(errors, BRISK_MULTIPLY, m->weights)};
}

/* Negating every voltage changes no injection, and keeps the first angle at 0. */
brisk_matrix settle(const model *m) {
    brisk_update(m->magnitude, BRISK_MULTIPLY, brisk_sign(rows(m->magnitude, 0, 1)));
    const brisk_matrix v = voltages(m);
    brisk_update(m->angle, BRISK_ASSIGN, brisk_angle(v));
    brisk_update(m->magnitude, BRISK_ASSIGN, brisk_abs(m->magnitude));
    return flow_at(m, v).residuals;
}

/* Freeing a large temporary early lets the next one reuse memory that is still in the cache. */
static void place(const model *m, int64_t row, int64_t col, brisk_matrix block) {
    brisk_insert(m->jacobian, row, col, block);
    brisk_free(block);
}

/* With the flows M = V conj(Y) conj(V)', and P and Q as diagonal matrices:

                magnitudes   angles
       |V|      diag |V|     0
       P        Re M + P     Im M - Q
       Q        Im M + Q     P - Re M

   The angles go in first, one column to the left, where the magnitudes then cover the first bus's. */
static void update_jacobian(const model *m, load_flow f) {
    const int64_t n = m->n;
    const brisk_matrix flows = brisk_multiply(f.v, m->conj_admittance);
    brisk_update(flows, BRISK_MULTIPLY, brisk_matrix_transpose(f.conj_v));
    const brisk_matrix re = brisk_real(flows), im = brisk_imag(flows);
    const brisk_matrix diag_p = brisk_diag(f.p), diag_q = brisk_diag(f.q);
    place(m, n, n - 1, brisk_subtract(im, diag_q));
    place(m, 2 * n, n - 1, brisk_subtract(diag_p, re));
    place(m, n, 0, brisk_update(re, BRISK_ADD, diag_p));
    place(m, 2 * n, 0, brisk_update(im, BRISK_ADD, diag_q));
    place(m, 0, 0, brisk_diag(m->magnitude));
}

linear_problem linearise(const model *m) {
    const load_flow f = flow_at(m, voltages(m));
    update_jacobian(m, f);
    const brisk_matrix h = brisk_take_rows(m->jacobian, m->measured);
    return (linear_problem){m->context, brisk_update(h, BRISK_MULTIPLY, m->weights), f.residuals};
}
