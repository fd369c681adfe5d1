/* What saving a matrix does to the file that was there. */
#include "support.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *text_of(const char *path) {
    static char text[64];
    const int file = open(path, O_RDONLY | O_NONBLOCK);
    const ssize_t length = read(file, text, sizeof text - 1);
    assert_true(length >= 0);
    text[length] = '\0';
    close(file);
    return text;
}

static void save(double value, const char *path) {
    assert_int_equal(brisk_save_csv(REALS(1, 1, value), path), BRISK_OK);
}

static size_t remove_matches(const char *pattern) {
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    const size_t count = found.gl_pathc;
    for (size_t i = 0; i < count; i++)
        assert_int_equal(unlink(found.gl_pathv[i]), 0);
    globfree(&found);
    return count;
}

static bool fails_at_a_size_limit(const char *path, int rows) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
    brisk_context_clear(context);
    return brisk_save_csv(brisk_ones(context, BRISK_FLOAT64, rows, 3), path) == BRISK_FILE_ERROR &&
           strstr(brisk_context_message(context), "File too large");
}

/* The short one fits a stream's buffer. */
static bool long_and_short_saves_fail(void) {
    signal(SIGXFSZ, SIG_IGN);
    return fails_at_a_size_limit("old", 9000) && fails_at_a_size_limit("old", 20) &&
           fails_at_a_size_limit("new", 9000);
}

static bool survives_the_limits_signal(void) {
    signal(SIGXFSZ, SIG_DFL);
    fails_at_a_size_limit("old", 9000);
    return true;
}

static void a_save_that_fails_or_is_killed_leaves_the_old_file(void **state) {
    save(1.02e-9, "old");
    assert_true(succeeds_in_child(long_and_short_saves_fail));
    assert_int_equal(remove_matches("new") + remove_matches(".briskblas-*"), 0);
    assert_false(succeeds_in_child(survives_the_limits_signal));
    assert_string_equal(text_of("old"), "1.02e-09\n");
}

static void links_and_permissions_are_kept(void **state) {
    struct stat facts;
    umask(022);
    assert_int_equal(symlink("target", "link"), 0);
    save(1, "link");
    assert_true(stat("target", &facts) == 0 && (facts.st_mode & 0777) == 0644);
    assert_int_equal(chmod("target", 0660), 0);
    save(2, "link");
    assert_true(stat("target", &facts) == 0 && (facts.st_mode & 0777) == 0660);
    assert_string_equal(text_of("target"), "2\n");
}

static bool is_refused_as_an_ordinary_user(void) {
    const uid_t nobody = 65534;
    return (geteuid() != 0 || setuid(nobody) == 0) &&
           brisk_save_csv(REALS(1, 1, 2), "precious") == BRISK_FILE_ERROR;
}

static void a_read_only_file_is_not_replaced(void **state) {
    save(1, "precious");
    assert_true(chmod("precious", 0444) == 0 && chmod(".", 0777) == 0);
    assert_true(succeeds_in_child(is_refused_as_an_ordinary_user));
    assert_string_equal(text_of("precious"), "1\n");
}

static void the_longest_name_is_saved(void **state) {
    char name[NAME_MAX + 1] = "";
    save(1, memset(name, 'a', NAME_MAX));
    assert_string_equal(text_of(name), "1\n");
}

static bool saves_between_two_lines(void) {
    return freopen("log", "w", stdout) && puts("before") >= 0 &&
           brisk_save_csv(REALS(1, 1, 4), "/dev/stdout") == BRISK_OK && puts("after") >= 0 &&
           fflush(stdout) == 0;
}

static void pipes_and_standard_output_are_written_in_place(void **state) {
    assert_int_equal(mkfifo("pipe", 0600), 0);
    const int holder = open("pipe", O_RDWR);
    save(3, "pipe");
    assert_string_equal(text_of("pipe"), "3\n");
    close(holder);
    assert_true(succeeds_in_child(saves_between_two_lines));
    assert_string_equal(text_of("log"), "before\n4\nafter\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(a_save_that_fails_or_is_killed_leaves_the_old_file),
        MATRIX_TEST(links_and_permissions_are_kept),
        MATRIX_TEST(a_read_only_file_is_not_replaced),
        MATRIX_TEST(the_longest_name_is_saved),
        MATRIX_TEST(pipes_and_standard_output_are_written_in_place),
    };
    char folder[] = "/tmp/briskblas-test-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_matches("*");
    remove_matches(".briskblas-*");
    rmdir(folder);
    return failures;
}
