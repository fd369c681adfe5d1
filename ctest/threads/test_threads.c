/* The thread pool, and callers with threads of their own. */
#include "support/convolution.h"
#include "support/product.h"
#include "support/tensor.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static atomic_int allowed_threads = 1;
static atomic_bool is_in_openmp_region;

/* These stand in for the libraries whose limits ours follows. */
int openblas_get_num_threads(void) { return allowed_threads; }
int omp_in_parallel(void) { return is_in_openmp_region; }

/* A quota of the machine that runs the tests would cap those counts. */
int open(const char *path, int flags, ...) {
    errno = ENOENT;
    return strstr(path, "/cgroup") ? -1 : openat(AT_FDCWD, path, flags, 0600);
}

/* A product and its result on one thread. */
typedef struct {
    product p;
    void *a, *b, *c_before, *serial;
    size_t c_bytes;
} job;

static void *run(const job *j) {
    void *c = memcpy(malloc(j->c_bytes), j->c_before, j->c_bytes);
    call_gemm(&j->p, j->a, j->b, c);
    return c;
}

static job make_job(char type, const char *trans, int m, int n, int k) {
    const product p = varied_product(type, trans, m, n, k);
    job j = {p,
             random_operand(&p, 'a'),
             random_operand(&p, 'b'),
             random_operand(&p, 'c'),
             NULL,
             span_of(&p, 'c') * element_bytes(type)};
    allowed_threads = 1;
    j.serial = run(&j);
    return j;
}

static bool repeats_serial_bits(const job *j) {
    void *c = run(j);
    const bool is_same = memcmp(c, j->serial, j->c_bytes) == 0;
    free(c);
    return is_same;
}

static void free_job(job *j) { free(j->a), free(j->b), free(j->c_before), free(j->serial); }

static int workers_once_named(int expected) {
    for (int tries = 0; tries < 1000 && count_workers(false) < expected; tries++)
        usleep(10000);
    return count_workers(false);
}

/* Comes first: it needs a pool that has not started. */
static void the_pool_starts_only_when_allowed_and_then_sleeps(void **state) {
    if (IS_EMULATED) /* the emulator has threads of its own, and hides their names */
        skip();
    job j = make_job('d', "NN", 300, 300, 100);
    allowed_threads = 3;
    is_in_openmp_region = true;
    assert_true(repeats_serial_bits(&j));
    is_in_openmp_region = false;
    usleep(50000);
    assert_int_equal(count_workers(false), 0);
    assert_true(repeats_serial_bits(&j));
    assert_int_equal(workers_once_named(2), 2);
    for (int tries = 0; tries < 1000 && count_workers(true) > 0; tries++)
        usleep(10000);
    assert_int_equal(count_workers(true), 0);
    free_job(&j);
}

static double processor_seconds(void) {
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

/* Processor time, unlike elapsed time, does not grow when the machine is busy. */
static void an_idle_second_costs_under_10_ms(void **state) {
    if (IS_EMULATED || IS_SANITIZED) /* both have threads of their own */
        skip();
    job j = make_job('d', "NN", 300, 300, 100);
    allowed_threads = 3;
    assert_true(repeats_serial_bits(&j));
    assert_true(workers_once_named(2) >= 2);
    const double before = processor_seconds();
    sleep(1);
    assert_true(processor_seconds() - before < 0.01);
    free_job(&j);
}

static void any_number_of_threads_gives_the_same_bits(void **state) {
    static const int shapes[][3] = {{131, 150, 410}, {900, 3, 700}, {3, 900, 700},
                                    {20, 24, 9000},  {700, 600, 5}, {3, 90000, 3}};
    static const char *const transposes[] = {"NN", "NT", "TN", "TT"};
    char type;
    int turn = 0;
    restart_random(1);
    FOR_EACH_TYPE (type) {
        for (size_t s = 0; s < COUNT_OF(shapes); s++) {
            job j = make_job(type, transposes[(s + turn) % 4], shapes[s][0], shapes[s][1], shapes[s][2]);
            for (allowed_threads = 2; allowed_threads <= 8; allowed_threads += 3)
                if (!repeats_serial_bits(&j))
                    fail_msg("%d threads change the bits of %s", allowed_threads, describe(&j.p));
            free_job(&j);
        }
        turn++;
    }
}

/* Threads cut C into other blocks, which may take other kernels. */
static void random_thin_shapes_give_the_same_bits(void **state) {
    static const char *const transposes[] = {"NN", "NT", "TN", "TT"};
    restart_random(2);
    for (int round = 0; round < (IS_EMULATED || IS_SANITIZED ? 16 : 240); round++) {
        int size[3];
        const int short_side = round % 3;
        size[short_side] = random_between(1, 2 << random_between(0, 5));
        size[(short_side + 1) % 3] = random_between(8, 32 << random_between(0, 6));
        size[(short_side + 2) % 3] =
            (size[short_side] < 16 ? 400000 : 100000) / size[(short_side + 1) % 3] + 1;
        job j = make_job("sdcz"[random_between(0, 3)], transposes[round % 4], size[0], size[1], size[2]);
        allowed_threads = random_between(2, 7);
        if (!repeats_serial_bits(&j))
            fail_msg("%d threads change the bits of %s", allowed_threads, describe(&j.p));
        free_job(&j);
    }
}

enum { SIDE = 256, DEPTH = 64, ROUNDS = 10 };
static double wide_a[SIDE * DEPTH], wide_b[DEPTH * SIDE], wide_c[SIDE * SIDE];

static void multiply_wide(void) {
    const product p = plain_product('d', "NN", SIDE, SIDE, DEPTH);
    allowed_threads = 4;
    call_gemm(&p, wide_a, wide_b, wide_c);
}

static void workers_round_as_the_caller_does(void **state) {
    fill('d', wide_a, COUNT_OF(wide_a), (number){1, 0});
    memset(wide_b, 0, sizeof wide_b);
    for (size_t j = 0; j < SIDE; j++)
        wide_b[j * DEPTH] = 1, wide_b[j * DEPTH + 1] = 0x1p-70;
    for (int round = 0; round < ROUNDS; round++) {
        fesetround(round % 2 ? FE_UPWARD : FE_TONEAREST);
        multiply_wide();
        fesetround(FE_TONEAREST);
        for (size_t i = 0; i < COUNT_OF(wide_c); i++)
            assert_true(wide_c[i] == (round % 2 ? 1 + 0x1p-52 : 1));
    }
}

static void a_flag_that_a_worker_raises_reaches_the_caller(void **state) {
    for (int round = 0; round < 4 * ROUNDS; round++) {
        fill('d', wide_a, COUNT_OF(wide_a), (number){1, 0});
        fill('d', wide_b, COUNT_OF(wide_b), (number){1, 0});
        if (round % 2) /* overflows in one element, which lies in a different part each time */
            wide_a[random_between(0, SIDE - 1)] = wide_b[(size_t)random_between(0, SIDE - 1) * DEPTH] =
                0x1p600;
        feclearexcept(FE_ALL_EXCEPT);
        multiply_wide();
        assert_int_equal(fetestexcept(FE_OVERFLOW) != 0, round % 2);
    }
}

static job shared_jobs[4];
static atomic_int failures;
static atomic_bool should_stop;
static pthread_barrier_t all_started;

/* A convolution whose output is then transposed, and the result of both on one thread. */
enum { IMAGE = 40, CHANNELS = 32, OUTPUTS = IMAGE * IMAGE * CHANNELS };
static convolution layer;
static brisk_conv_plan *layer_plan;
static brisk_transpose_plan *turn_plan;
static double *serial_turned;

static double *run_plans(void) {
    double *output = malloc(OUTPUTS * sizeof *output), *turned = malloc(OUTPUTS * sizeof *turned);
    failures += execute_convolution(layer_plan, &layer, layer.input, output) != BRISK_OK ||
                brisk_dtranspose_execute(turn_plan, 1, output, 0, turned) != BRISK_OK;
    free(output);
    return turned;
}

static void make_plans(void) {
    const tensor turn = plain_tensor('d', 2, (const int[]){1, 0}, (const int[]){CHANNELS, IMAGE * IMAGE});
    layer = make_convolution('d', square_desc(BRISK_NHWC, CHANNELS, IMAGE, CHANNELS, 3), ZERO_MEAN, true);
    allowed_threads = 2;
    assert_int_equal(plan_convolution(&layer_plan, &layer, BRISK_ESTIMATE), BRISK_OK);
    assert_int_equal(plan_tensor(&turn_plan, &turn, BRISK_ESTIMATE), BRISK_OK);
    allowed_threads = 1;
    serial_turned = run_plans();
}

static void *run_jobs(void *count) {
    static atomic_int next;
    pthread_barrier_wait(&all_started);
    for (int i = 0; i < *(int *)count; i++) {
        failures += !repeats_serial_bits(&shared_jobs[next++ % COUNT_OF(shared_jobs)]);
        if (i % 8 == 1) {
            char *turned = (char *)run_plans();
            failures += memcmp(turned, (char *)serial_turned, OUTPUTS * sizeof(double)) != 0;
            free(turned);
        }
    }
    return NULL;
}

static void run_on_threads(int threads, int jobs_each) {
    static pthread_t ids[1000];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)1 << 20);
    pthread_barrier_init(&all_started, NULL, threads);
    allowed_threads = 2;
    for (int i = 0; i < threads; i++)
        assert_int_equal(pthread_create(&ids[i], &attributes, run_jobs, &jobs_each), 0);
    for (int i = 0; i < threads; i++)
        pthread_join(ids[i], NULL);
    pthread_barrier_destroy(&all_started);
    assert_int_equal(failures, 0);
}

static void many_callers_at_once_get_the_serial_bits(void **state) {
    const bool is_slow = IS_EMULATED || IS_SANITIZED;
    shared_jobs[0] = make_job('s', "TN", 13, 9, 20);
    shared_jobs[1] = make_job('d', "NT", 160, 140, 120);
    shared_jobs[2] = make_job('c', "NN", 9, 9, 9);
    shared_jobs[3] = make_job('z', "TN", 300, 2, 250);
    run_on_threads(is_slow ? 100 : 1000, 1);
    make_plans();
    run_on_threads(16, is_slow ? 4 : 40);
    brisk_conv_plan_destroy(layer_plan);
    brisk_transpose_plan_destroy(turn_plan);
    free_convolution(&layer);
    free(serial_turned);
    for (size_t i = 0; i < COUNT_OF(shared_jobs); i++)
        free_job(&shared_jobs[i]);
}

static bool first_job_is_right(void) { return repeats_serial_bits(&shared_jobs[0]); }

static void *repeat_first_job(void *unused) {
    while (!should_stop)
        failures += !first_job_is_right();
    return NULL;
}

static void forks_during_a_threaded_call_go_on(void **state) {
    if (IS_EMULATED || IS_SANITIZED) /* neither supports threads in the child of a threaded process */
        skip();
    pthread_t busy;
    shared_jobs[0] = make_job('d', "NN", 160, 160, 160);
    allowed_threads = 2;
    assert_int_equal(pthread_create(&busy, NULL, repeat_first_job, NULL), 0);
    for (int i = 0; i < 200; i++)
        failures += !succeeds_in_child(first_job_is_right);
    should_stop = true;
    pthread_join(busy, NULL);
    assert_int_equal(failures, 0);
    free_job(&shared_jobs[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pool_starts_only_when_allowed_and_then_sleeps),
        cmocka_unit_test(an_idle_second_costs_under_10_ms),
        cmocka_unit_test(any_number_of_threads_gives_the_same_bits),
        cmocka_unit_test(random_thin_shapes_give_the_same_bits),
        cmocka_unit_test(workers_round_as_the_caller_does),
        cmocka_unit_test(a_flag_that_a_worker_raises_reaches_the_caller),
        cmocka_unit_test(many_callers_at_once_get_the_serial_bits),
        cmocka_unit_test(forks_during_a_threaded_call_go_on),
    };
    require_requested_isa();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
