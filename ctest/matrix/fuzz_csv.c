/* libFuzzer's entry: any file is either refused with a place, or read as a matrix that survives saving. The
   first byte chooses the type, and what is stated of the file. */
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    if (!context)
        open_context(NULL);
    const brisk_dtype type = data[0] % (BRISK_INT64 + 1);
    const char *path = file_with(data + 1, size - 1);
    const brisk_csv_desc stated = {sizeof stated, data[0] / 5 % 3 - 1, "\0\0 |"[data[0] / 15 % 4]};
    const brisk_matrix a = brisk_load_csv_as(context, path, type, &stated);
    if (brisk_save_csv(a, path) == BRISK_OK) {
        const brisk_matrix again = brisk_load_csv(context, path, type);
        assert_int_equal(brisk_context_status(context), BRISK_OK);
        brisk_context_clear(context); /* of a doubt about pandas' header */
        expect_same(again, a);
    } else {
        expect_failure(BRISK_BAD_FORMAT, ", column ");
    }
    end_case();
    return 0;
}
