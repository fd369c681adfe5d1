/* Calls each of our routines for linear systems through LAPACKE, in both layouts, on matrices whose results
 * are exact. */
#include <lapacke.h>
#include <stdio.h>

enum { N = 3 };
typedef double square[N * N];

static int layout, failures;

/* Stores a matrix that is given by rows. */
static double *stored(square to, const square by_rows) {
    for (int i = 0; i < N * N; i++)
        to[layout == LAPACK_ROW_MAJOR ? i : i % N * N + i / N] = by_rows[i];
    return to;
}

static void expect(const char *routine, lapack_int info, const double *got, const double *by_rows) {
    square wanted;
    int is_right = info == 0;
    stored(wanted, by_rows);
    for (int i = 0; i < N * N; i++)
        is_right &= got[i] == wanted[i];
    if (!is_right)
        printf("%s is wrong in layout %d\n", routine, layout), failures++;
}

static void expect_estimate(const char *routine, lapack_int info, const double *got, double wanted) {
    if (info != 0 || *got < wanted * (1 - 1e-14) || *got > wanted * (1 + 1e-14))
        printf("%s gives %g in layout %d\n", routine, *got, layout), failures++;
}

static const square identity = {1, 0, 0, 0, 1, 0, 0, 0, 1};

static void check_general(void) {
    static const square given = {1, 3, 1, 2, 2, 0, 0, 1, 1.5}, factors = {2, 2, 0, 0.5, 2, 1, 0, 0.5, 1},
                        inverse = {-0.75, 0.875, 0.5, 0.75, -0.375, -0.5, -0.5, 0.25, 1};
    square a, b;
    lapack_int pivots[N];
    double rcond;
    expect("dgesv", LAPACKE_dgesv(layout, N, N, stored(a, given), N, pivots, stored(b, identity), N), b,
           inverse);
    expect("dgetrf", LAPACKE_dgetrf(layout, N, N, stored(a, given), N, pivots), a, factors);
    expect("dgetrs", LAPACKE_dgetrs(layout, 'N', N, N, a, N, pivots, stored(b, given), N), b, identity);
    expect_estimate("dgecon", LAPACKE_dgecon(layout, '1', N, a, N, 6, &rcond), &rcond, 1.0 / 12);
    expect("dgetri", LAPACKE_dgetri(layout, N, a, N, pivots), a, inverse);
}

/* The upper triangles hold 9, which must stay. */
static void check_definite_and_triangular(void) {
    static const square whole = {4, 2, 0, 2, 2, 1, 0, 1, 2}, half = {4, 9, 9, 2, 2, 9, 0, 1, 2},
                        factor = {2, 9, 9, 1, 1, 9, 0, 1, 1}, alone = {2, 0, 0, 1, 1, 0, 0, 1, 1},
                        of_factor = {0.5, 9, 9, -0.5, 1, 9, 0.5, -1, 1},
                        of_whole = {0.75, 9, 9, -1, 2, 9, 0.5, -1, 1};
    square a, b;
    double rcond;
    expect("dposv", LAPACKE_dposv(layout, 'L', N, N, stored(a, half), N, stored(b, whole), N), b, identity);
    expect("dpotrf", LAPACKE_dpotrf(layout, 'L', N, stored(a, half), N), a, factor);
    expect("dpotrs", LAPACKE_dpotrs(layout, 'L', N, N, a, N, stored(b, whole), N), b, identity);
    expect("dtrtrs", LAPACKE_dtrtrs(layout, 'L', 'N', 'N', N, N, a, N, stored(b, alone), N), b, identity);
    expect_estimate("dpocon", LAPACKE_dpocon(layout, 'L', N, a, N, 6, &rcond), &rcond, 1.0 / 24);
    expect_estimate("dtrcon", LAPACKE_dtrcon(layout, 'I', 'L', 'N', N, a, N, &rcond), &rcond, 9.0 / 31);
    expect("dpotri", LAPACKE_dpotri(layout, 'L', N, a, N), a, of_whole);
    expect("dtrtri", LAPACKE_dtrtri(layout, 'L', 'N', N, stored(a, factor), N), a, of_factor);
}

int main(void) {
    for (layout = LAPACK_ROW_MAJOR; layout <= LAPACK_COL_MAJOR; layout++) {
        check_general();
        check_definite_and_triangular();
    }
    return failures;
}
