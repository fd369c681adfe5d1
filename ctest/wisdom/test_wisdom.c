/* Saving and loading wisdom, in a folder of the test's own. */
#include "support/tensor.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/briskblas-test-XXXXXX";

static tensor matrix_of(int rows) { return plain_tensor('s', 2, (int[]){1, 0}, (int[]){rows, 70}); }

/* Plans and checks a matrix, and tells whether the plan's description has those words. */
static bool plan_says(int rows, brisk_effort effort, const char *words) {
    const tensor t = matrix_of(rows);
    brisk_transpose_plan *plan;
    assert_int_equal(plan_tensor(&plan, &t, effort), BRISK_OK);
    check_tensor(&t, plan, 0);
    const bool says = strstr(plan_text(plan), words);
    brisk_transpose_plan_destroy(plan);
    return says;
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    fputs(text, file);
    fclose(file);
}

static const char *read_file(const char *path) {
    static char text[65536];
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}

static void expect_status(brisk_status status, brisk_status expected, const char *words) {
    assert_int_equal(status, expected);
    if (!strstr(brisk_last_error(), words))
        fail_msg("\"%s\" does not say \"%s\"", brisk_last_error(), words);
}

static bool saves_to_the_default_file(void) {
    return plan_says(50, BRISK_MEASURE, "measured") && brisk_wisdom_save(NULL) == BRISK_OK;
}
static bool starts_with_the_default_file(void) { return plan_says(50, BRISK_ESTIMATE, "from wisdom"); }

static bool keeps_an_earlier_message(void) {
    brisk_stranspose_plan(NULL, NULL, BRISK_ESTIMATE);
    const char *message = brisk_last_error();
    return plan_says(50, BRISK_ESTIMATE, "estimated") && brisk_last_error() == message &&
           strstr(message, "plan is NULL");
}

/* Comes first: its children need a library that has not looked for wisdom yet. */
static void the_default_file_serves_the_next_process(void **state) {
    unsetenv("BRISK_WISDOM");
    setenv("XDG_CACHE_HOME", folder, 1);
    assert_true(succeeds_in_child(saves_to_the_default_file));
    assert_non_null(strstr(read_file("briskblas/wisdom"), "\n1 transpose cpu="));
    assert_true(succeeds_in_child(starts_with_the_default_file));
    assert_int_equal(rename("briskblas/wisdom", "moved"), 0);
    assert_false(succeeds_in_child(starts_with_the_default_file));
    setenv("BRISK_WISDOM", "moved", 1);
    assert_true(succeeds_in_child(starts_with_the_default_file));
    write_file("moved", "junk\n");
    assert_true(succeeds_in_child(keeps_an_earlier_message));
}

static void wisdom_spares_measuring_unless_more_effort_is_asked(void **state) {
    brisk_wisdom_forget();
    assert_true(plan_says(51, BRISK_ESTIMATE, "beta = 0, estimated"));
    assert_true(plan_says(51, BRISK_MEASURE, "beta = 0, measured"));
    assert_true(plan_says(51, BRISK_MEASURE, "beta = 0, from wisdom"));
    assert_true(plan_says(51, BRISK_PATIENT, "beta = 0, measured"));
    assert_int_equal(brisk_wisdom_save("saved"), BRISK_OK);
    brisk_wisdom_forget();
    assert_true(plan_says(51, BRISK_ESTIMATE, "beta = 0, estimated"));
    assert_int_equal(brisk_wisdom_load("saved"), BRISK_OK);
    assert_true(plan_says(51, BRISK_PATIENT, "beta = 0, from wisdom"));
}

static void measuring_keeps_to_its_limits(void **state) {
    brisk_transpose_desc desc = BRISK_TRANSPOSE_DESC_INIT;
    desc.rank = 2;
    desc.perm = (int[]){1, 0};
    desc.extents = (int64_t[]){600, 700};
    for (int by_time = 0; by_time <= 1; by_time++) {
        brisk_transpose_plan *plan;
        desc.max_candidates = 3;
        desc.time_limit = by_time ? 1e-9 : 1000;
        brisk_wisdom_forget();
        assert_int_equal(brisk_stranspose_plan(&plan, &desc, BRISK_PATIENT), BRISK_OK);
        assert_non_null(strstr(plan_text(plan), by_time ? "among 1:" : "among 3:"));
        brisk_transpose_plan_destroy(plan);
    }
    brisk_transpose_plan *fuller;
    desc.max_candidates = 0;
    desc.time_limit = 0;
    assert_int_equal(brisk_stranspose_plan(&fuller, &desc, BRISK_MEASURE), BRISK_OK);
    assert_non_null(strstr(plan_text(fuller), "measured"));
    brisk_transpose_plan_destroy(fuller);
}

static void of_two_records_the_greater_effort_is_saved(void **state) {
    static const char *const records[] = {"read=111 effort=1", "read=222 effort=2", "read=333 effort=1",
                                          "read=444 effort=2"};
    static const char *const kept[] = {"read=111", "read=222", "read=222", "read=444"};
    const tensor t = matrix_of(53);
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        char text[4200];
        assert_int_equal(
            load_wisdom_text(text, snprintf(text, sizeof text, "%s : %s\n", wisdom_key(&t), records[i])),
            BRISK_OK);
        assert_int_equal(brisk_wisdom_save("efforts"), BRISK_OK);
        assert_non_null(strstr(read_file("efforts"), kept[i]));
    }
}

/* Loads a file of `before`, a good record, and `after`. The good record must be taken. */
static brisk_status load_around_a_record(const char *before, const char *after) {
    static char text[8192];
    const tensor t = matrix_of(52);
    const brisk_status status = load_wisdom_text(
        text, snprintf(text, sizeof text, "%s%s : read=192%s", before, wisdom_key(&t), after));
    assert_true(plan_says(52, BRISK_ESTIMATE, "read=192"));
    return status;
}

static void files_as_editors_save_them_are_read(void **state) {
    assert_int_equal(load_around_a_record("\xef\xbb\xbf", "\r\n\r\n"), BRISK_OK);
    assert_int_equal(load_around_a_record("# a comment\n\n \t", " \t later_value=3 \n# no newline"),
                     BRISK_OK);
}

static void bad_records_are_skipped_with_a_reason(void **state) {
    char too_long[4000] = "1 ";
    memset(too_long + 2, 'x', sizeof too_long - 4);
    too_long[sizeof too_long - 2] = '\n';
    expect_status(load_around_a_record("", "\n1 transpose cpu=1 isa=avx2 : rea"), BRISK_RECORDS_SKIPPED,
                  "line 2 is cut short");
    expect_status(load_around_a_record("\x7f\xff\xfe!\n1 x : read=-1\n1 x : read=99999999999\n", "\n"),
                  BRISK_RECORDS_SKIPPED, "line 1 is not a record (3 skipped");
    expect_status(load_around_a_record("2 transpose anything\n", "\n"), BRISK_RECORDS_SKIPPED,
                  "newer version");
    expect_status(load_around_a_record("1 transpose cpu=ffffffff isa=neon x : read=64\n", "\n"),
                  BRISK_RECORDS_SKIPPED, "another processor");
    expect_status(load_around_a_record(too_long, "\n"), BRISK_RECORDS_SKIPPED, "too long");
}

static void a_huge_file_is_read_in_part_and_not_replaced(void **state) {
    struct stat facts;
    assert_int_equal(brisk_wisdom_save("huge"), BRISK_OK);
    assert_int_equal(truncate("huge", (off_t)1 << 33), 0);
    brisk_wisdom_forget();
    expect_status(brisk_wisdom_load("huge"), BRISK_RECORDS_SKIPPED, "only the first");
    assert_true(plan_says(52, BRISK_ESTIMATE, "from wisdom"));
    expect_status(brisk_wisdom_save("huge"), BRISK_FILE_ERROR, "left as it is");
    assert_true(stat("huge", &facts) == 0 && facts.st_size == (off_t)1 << 33);
}

static void what_is_no_wisdom_file_is_refused_and_kept(void **state) {
    write_file("notes", "Dear diary\n");
    expect_status(brisk_wisdom_save("notes"), BRISK_FILE_ERROR, "not a wisdom file");
    assert_string_equal(read_file("notes"), "Dear diary\n");
    assert_int_equal(mkfifo("pipe", 0600), 0);
    expect_status(brisk_wisdom_load("pipe"), BRISK_FILE_ERROR, "not a regular file");
    expect_status(brisk_wisdom_save("."), BRISK_FILE_ERROR, "not a regular file");
    expect_status(brisk_wisdom_load("missing"), BRISK_FILE_ERROR, "missing");
    expect_status(brisk_wisdom_save("missing/wisdom"), BRISK_FILE_ERROR, "missing/wisdom");
}

static void saving_keeps_the_records_of_other_versions_and_machines(void **state) {
    const char *kept = "7 future \xc3\xa9 format\n1 transpose cpu=ffffffff isa=neon x : read=64\n";
    char text[256];
    snprintf(text, sizeof text, "%sgarbled\n", kept);
    write_file("mixed", text);
    assert_int_equal(symlink("mixed", "link"), 0);
    for (int round = 0; round < 2; round++)
        assert_int_equal(brisk_wisdom_save("link"), BRISK_OK);
    const char *saved = read_file("mixed"), *ours = strstr(saved, "axes=70/52/1");
    assert_true(strstr(saved, kept) && !strstr(saved, "garbled") && ours &&
                !strstr(ours + 1, "axes=70/52/1"));
}

static bool is_link(const char *path) {
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
}

static void saving_through_dangling_links_creates_their_target(void **state) {
    char absolute[sizeof folder + 32];
    snprintf(absolute, sizeof absolute, "%s/links/second", folder);
    assert_int_equal(mkdir("links", 0700), 0);
    assert_int_equal(symlink(absolute, "links/first"), 0);
    assert_int_equal(symlink("target", "links/second"), 0);
    assert_int_equal(brisk_wisdom_save("links/first"), BRISK_OK);
    assert_true(is_link("links/first") && is_link("links/second"));
    assert_non_null(strstr(read_file("links/target"), "axes=70/52/1"));
}

static void only_the_default_file_gets_folders_behind_a_link(void **state) {
    assert_int_equal(symlink("new/folders/wisdom", "far"), 0);
    expect_status(brisk_wisdom_save("far"), BRISK_FILE_ERROR, "new/folders/wisdom");
    setenv("BRISK_WISDOM", "far", 1);
    assert_int_equal(brisk_wisdom_save(NULL), BRISK_OK);
    assert_true(is_link("far"));
    assert_non_null(strstr(read_file("new/folders/wisdom"), "axes=70/52/1"));
}

static void a_loop_of_links_is_refused_and_kept(void **state) {
    assert_int_equal(symlink("loop", "loop"), 0);
    expect_status(brisk_wisdom_save("loop"), BRISK_FILE_ERROR, "loop");
    assert_true(is_link("loop"));
}

static void processes_that_save_at_once_lose_nothing(void **state) {
    enum { SAVERS = 4, EACH = 5 };
    brisk_wisdom_forget();
    for (int saver = 0; saver < SAVERS; saver++) {
        if (fork() != 0)
            continue;
        for (int i = 0; i < EACH; i++) {
            const tensor t = matrix_of(10 + saver * EACH + i);
            brisk_transpose_plan *plan;
            if (plan_tensor(&plan, &t, BRISK_MEASURE) != BRISK_OK || brisk_wisdom_save("shared") != BRISK_OK)
                _exit(1);
        }
        _exit(0);
    }
    for (int status; wait(&status) > 0;)
        assert_int_equal(status, 0);
    assert_int_equal(brisk_wisdom_load("shared"), BRISK_OK);
    for (int i = 0; i < SAVERS * EACH; i++)
        assert_true(plan_says(10 + i, BRISK_ESTIMATE, "from wisdom"));
}

/* The system ends the process in the middle of its write. */
static bool saves_under_a_size_limit(void) {
    signal(SIGXFSZ, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
    brisk_wisdom_save("old");
    return true;
}

static bool is_refused_by_a_read_only_folder(void) {
    const uid_t nobody = 65534;
    return chmod(".", 0555) == 0 && (geteuid() != 0 || setuid(nobody) == 0) &&
           brisk_wisdom_save("old") == BRISK_FILE_ERROR;
}

static void a_save_that_is_killed_or_refused_leaves_the_old_file(void **state) {
    write_file("old", "2 old\n# BriskBLAS wisdom\n");
    assert_false(succeeds_in_child(saves_under_a_size_limit));
    assert_true(succeeds_in_child(is_refused_by_a_read_only_folder));
    assert_int_equal(chmod(".", 0700), 0);
    assert_string_equal(read_file("old"), "2 old\n# BriskBLAS wisdom\n");
    assert_int_equal(brisk_wisdom_save("old"), BRISK_OK);
}

/* The keys end in 0, 1, 10, 100 and so on, so that many are the start of another. */
static void each_of_many_keys_is_saved_once_with_its_latest_values(void **state) {
    enum { KEYS = 5000 };
    const tensor t = matrix_of(54);
    const char *key = wisdom_key(&t);
    FILE *file = fopen("many", "w");
    for (int i = 0; i < 2 * KEYS; i++)
        fprintf(file, "%s n=%d : read=%d\n", key, i % KEYS, i);
    fclose(file);
    brisk_wisdom_forget();
    assert_int_equal(brisk_wisdom_load("many"), BRISK_OK);
    assert_int_equal(brisk_wisdom_save("many saved"), BRISK_OK);
    brisk_wisdom_forget();

    int saves[KEYS] = {0};
    file = fopen("many saved", "r");
    for (char line[300]; fgets(line, sizeof line, file);) {
        if (*line == '#')
            continue;
        const long n = strtol(strstr(line, " n=") + 3, NULL, 10);
        assert_int_equal(strtol(strstr(line, " read=") + 6, NULL, 10), n + KEYS);
        saves[n]++;
    }
    fclose(file);
    for (int i = 0; i < KEYS; i++)
        assert_int_equal(saves[i], 1);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    return remove(path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_file_serves_the_next_process),
        cmocka_unit_test(wisdom_spares_measuring_unless_more_effort_is_asked),
        cmocka_unit_test(measuring_keeps_to_its_limits),
        cmocka_unit_test(of_two_records_the_greater_effort_is_saved),
        cmocka_unit_test(files_as_editors_save_them_are_read),
        cmocka_unit_test(bad_records_are_skipped_with_a_reason),
        cmocka_unit_test(a_huge_file_is_read_in_part_and_not_replaced),
        cmocka_unit_test(what_is_no_wisdom_file_is_refused_and_kept),
        cmocka_unit_test(saving_keeps_the_records_of_other_versions_and_machines),
        cmocka_unit_test(saving_through_dangling_links_creates_their_target),
        cmocka_unit_test(only_the_default_file_gets_folders_behind_a_link),
        cmocka_unit_test(a_loop_of_links_is_refused_and_kept),
        cmocka_unit_test(processes_that_save_at_once_lose_nothing),
        cmocka_unit_test(a_save_that_is_killed_or_refused_leaves_the_old_file),
        cmocka_unit_test(each_of_many_keys_is_saved_once_with_its_latest_values),
    };
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return failures;
}
