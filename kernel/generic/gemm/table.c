/* The GEMM kernels of one instruction set and element type. */
#include "kernel/generic/gemm/kernels.h"

const gemm_kernels KERNEL(gemm) = {
    .type = ELEMENT_TYPE,
    .element_bytes = ELEMENT_BYTES,
    .parts = PARTS,
    .lanes = LANES,
    .panel_rows = PANEL_ROWS,
    .panel_cols = PANEL_COLS,
    .methods =
        {
            [METHOD_TILES] = KERNEL(gemm_tiles),
            [METHOD_COPIED] = KERNEL(gemm_copied),
            [METHOD_RESPACED] = KERNEL(gemm_respaced),
            [METHOD_SHALLOW] = KERNEL(gemm_shallow),
            [METHOD_DOTS] = KERNEL(gemm_dots),
            [METHOD_FLIPPED] = KERNEL(gemm_flipped),
            [METHOD_VECTOR] = IS_COMPLEX ? NULL : KERNEL(gemm_vector),
            [METHOD_STREAM] = KERNEL(gemm_stream),
        },
    .tile_for = KERNEL(gemm_tile_for),
    .turned = KERNEL(gemm_turned),
    .scale = KERNEL(gemm_scale),
    .pack_a = KERNEL(gemm_pack_a),
    .pack_b = KERNEL(gemm_pack_b),
    .pack_a_and_multiply = KERNEL(gemm_pack_a_and_multiply),
    .packed_ab = KERNEL(gemm_packed_ab),
    .packed_a = KERNEL(gemm_packed_a),
};
