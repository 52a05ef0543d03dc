//! The cooperative instructions that the frontend turns into loops over elements. The expected values follow the
//! pseudocode of `SPV_NV_cooperative_matrix2`.

use nir::Shader;

use crate::{assert_leaves, compute};

const EXTENSIONS: &str =
    "KHR_cooperative_matrix KHR_memory_scope_semantics NV_cooperative_matrix2 EXT_buffer_reference";

/// A shader in which `m` starts as a 4 x 4 matrix of sevens. At its end, `m` is stored from word 64 on.
fn shader(declarations: &str, body: &str) -> Shader {
    let declarations = format!(
        "\n#define Matrix(N) coopmat<uint, gl_ScopeSubgroup, N, N, gl_MatrixUseAccumulator>\n{declarations}"
    );
    let store = "coopMatStore(m, words, 64, 4, gl_CooperativeMatrixLayoutRowMajor);";
    compute(32, EXTENSIONS, &declarations, &format!("Matrix(4) m = Matrix(4)(7u); {body} {store}"))
}

/// Checks each element of `m`, given that the first 64 words hold their own positions.
#[track_caller]
fn assert_matrix(declarations: &str, body: &str, element: impl Fn(usize, usize) -> usize) {
    let expected = Vec::from_iter((0..16).map(|at| element(at / 4, at % 4) as u32));
    assert_leaves(&shader(declarations, body), &Vec::from_iter(0..64), 64, &expected);
}

/// Declares `t` as a layout with a clamp mode and two lengths, sliced by two starts and spans.
fn layout(clamp: &str, lengths: &str, slice: &str) -> String {
    let clamp = format!("2, gl_CooperativeMatrixClampMode{clamp}NV");
    format!(
        "tensorLayoutNV<{clamp}> t = createTensorLayoutNV({clamp}); t = setTensorLayoutDimensionNV(t, {lengths});
        t = setTensorLayoutClampValueNV(t, 99); t = sliceTensorLayoutNV(t, {slice});"
    )
}

const LOAD: &str = "coopMatLoadTensorNV(m, words, 0, t);";
/// Makes each element of `m` its own position.
const COUNT: &str = "coopMatLoad(m, words, 0, 4, gl_CooperativeMatrixLayoutRowMajor);";

#[test]
fn a_slice_starts_at_its_offsets_and_follows_the_strides() {
    let t = layout("Undefined", "7, 8", "1, 4, 2, 4");
    assert_matrix("", &format!("{t} coopMatLoadTensorNV(m, words, 3, t);"), |row, column| {
        3 + 8 * (row + 1) + column + 2
    });
    let strided = format!("{t} t = setTensorLayoutStrideNV(t, 10, 2); {LOAD}");
    assert_matrix("", &strided, |row, column| 10 * (row + 1) + 2 * (column + 2));
}

/// The tensor has 2 rows and 3 columns. The slice covers the rows -1 to 2 and the columns -2 to 1.
#[test]
fn each_clamp_mode_decides_what_lies_outside() {
    let load = |clamp| layout(clamp, "2, 3", "uint(-1), 4, uint(-2), 4") + LOAD;
    for (clamp, rows, columns) in [
        ("ClampToEdge", [0, 0, 1, 1], [0, 0, 0, 1]),
        ("Repeat", [1, 0, 1, 0], [1, 2, 0, 1]),
        ("MirrorRepeat", [1, 0, 1, 0], [2, 1, 0, 1]),
    ] {
        assert_matrix("", &load(clamp), |row, column| 3 * rows[row] + columns[column]);
    }
    assert_matrix("", &load("Constant"), |row, column| match (row, column) {
        (1..=2, 2..) => 3 * (row - 1) + column - 2,
        _ => 99,
    });
}

#[test]
fn a_view_permutes_reshapes_and_clips() {
    let t = layout("Undefined", "8, 8", "0, 4, 0, 4");
    let through = |view: &str, change: &str| {
        format!(
            "{t} tensorViewNV<{view}> v = createTensorViewNV({view}); {change} coopMatLoadTensorNV(m, words, 0, t, v);"
        )
    };
    assert_matrix("", &through("2, false, 1, 0", ""), |row, column| 8 * column + row);
    // The view's index is `4 * row + 2 * a + b`, and its last two dimensions change places.
    let reshaped = through("3, true, 0, 2, 1", "v = setTensorViewDimensionsNV(v, 4, 2, 2);");
    assert_matrix("", &reshaped, |row, column| 8 * row + [0, 2, 1, 3][column]);
    // The four elements that are kept take the first four of the slice, and the others stay as they were.
    let clipped = through("2, false, 0, 1", "v = setTensorViewClipNV(v, 1, 2, 1, 2);");
    assert_matrix("", &clipped, |row, column| match (row, column) {
        (1..=2, 1..=2) => 2 * (row - 1) + column - 1,
        _ => 7,
    });
}

#[test]
fn a_decoder_gets_its_block_and_both_coordinates() {
    let decoder = "layout(buffer_reference, buffer_reference_align = 4) buffer Block { uint first, second; };
        uint decode(const in Block block, const in uint at[2], const in uint within[2]) {
            return 1000 * block.second + 100 * at[0] + 10 * at[1] + within[1];
        }";
    let body = "tensorLayoutNV<2> t = createTensorLayoutNV(2); t = setTensorLayoutBlockSizeNV(t, 1, 2);
        t = setTensorLayoutDimensionNV(t, 4, 4); coopMatLoadTensorNV(m, words, 4, t, decode);";
    assert_matrix(decoder, body, |row, column| {
        let block = 2 * row + column / 2;
        1000 * (4 + 2 * block + 1) + 100 * row + 10 * (column / 2) + column % 2
    });
}

#[test]
fn a_store_outside_the_tensor_is_discarded() {
    let t = layout("ClampToEdge", "2, 3", "uint(-1), 4, 1, 4");
    let shader = shader("", &format!("{COUNT} {t} coopMatStoreTensorNV(m, words, 32, t);"));
    assert_leaves(&shader, &Vec::from_iter(0..80), 31, &[31, 32, 4, 5, 35, 8, 9, 38]);
}

#[test]
fn a_per_element_function_gets_coordinates_and_further_arguments() {
    let function = "uint f(const in uint row, const in uint column, const in uint old, const in uint scale, const in uint other) {
        return scale * row + 100 * column + 2 * old + other; }";
    let body = format!("Matrix(4) sevens = m; {COUNT} coopMatPerElementNV(m, m, f, 1000u, sevens);");
    assert_matrix(function, &body, |row, column| 1000 * row + 100 * column + 2 * (4 * row + column) + 7);
}

/// A sum is one op, which the driver does itself. A sum with one more for each step needs the calls.
#[test]
fn reductions_combine_rows_columns_and_squares() {
    for step in [0, 1] {
        let function =
            format!("uint f(const in uint a, const in uint b) {{ return a + b{}; }}", ["", " + 1"][step]);
        let over = |what| format!("{COUNT} coopMatReduceNV(m, m, gl_CooperativeMatrixReduce{what}NV, f);");
        assert_matrix(&function, &over("Row"), |row, _| 16 * row + 6 + 3 * step);
        assert_matrix(&function, &over("Column"), |_, column| 24 + 4 * column + 3 * step);
        assert_matrix(&function, &over("RowAndColumn"), |_, _| 120 + 15 * step);
        let squares = "Matrix(8) large; coopMatLoad(large, words, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
            coopMatReduceNV(m, large, gl_CooperativeMatrixReduce2x2NV, f);";
        assert_matrix(&function, squares, |row, column| 4 * (16 * row + 2 * column) + 18 + 3 * step);
    }
}
