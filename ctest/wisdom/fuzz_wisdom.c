/* libFuzzer's entry: whatever a wisdom file holds, loading it is safe and a transposition stays right. In the
   input, '@' stands for the key of the tensor that is checked, which a fuzzer would never find by itself. */
#include "support/tensor.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static char key[4096];
    const tensor t = plain_tensor('s', 3, (int[]){2, 0, 1}, (int[]){3, 7, 170});
    if (!key[0])
        snprintf(key, sizeof key, "\n%s : ", wisdom_key(&t));
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    for (size_t i = 0; i < size; i++)
        data[i] == '@' ? fputs(key, stream) : fputc(data[i], stream);
    fclose(stream);

    brisk_transpose_plan *plan;
    const brisk_status status = load_wisdom_text(text, length);
    assert_true(status == BRISK_OK || status == BRISK_RECORDS_SKIPPED);
    assert_int_equal(plan_tensor(&plan, &t, BRISK_ESTIMATE), BRISK_OK);
    check_tensor(&t, plan, 0);
    brisk_transpose_plan_destroy(plan);
    brisk_wisdom_forget();
    free(text);
    return 0;
}
