#!/usr/bin/env bats
load collect

# assert_loop FUNCTION FILTER
assert_loop() {
    assert_report survey ".rows[] | select(.kind == \"loop\" and .function == \"$1\") | $2"
}

@test "a loop is vectorized if its vector body is what ran, also once the binary is gone" {
    compile vectors programs/vectors.c -O3 -march=x86-64
    cp "$PROGRAMS/vectors" copy
    survey -- ./copy
    rm copy
    assert_loop long_rows '[.vectorized, .isa, .vector_bits, .data_types, .fma, .obstacles] ==
        [true, "SSE2", 128, "float32", false, "divides"] and .packed_fraction > 0.9'
    assert_loop short_rows '.vectorized == false and .isa == null and .packed_fraction == 0'
    assert_loop long_rows '.innermost and .has_arithmetic and .optimized and .has_lines and
        (.compiler_flags | contains("-O3"))'
    assert_report summary '.rows[] | select(.metric == "vectorized_fraction") |
        .value > 0.2 and .value < 0.8'
    assert_report ranks '.rows[0] | .cpu_vector_bits >= 128 and (.cpu_isa | test("^(SSE|AVX)"))'
    [[ $(advmpi --report survey --ranks 0) == *"SSE2 128"* ]]
}
