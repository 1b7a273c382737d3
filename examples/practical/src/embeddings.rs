use udf_runtime::prelude::*;

/// The compiler may not reorder one sum of floats, but it does this many side by side in vector registers.
const LANES: usize = 16;

/// The cosine of the angle between two vectors, as in `cosine_similarity({1, 0}, {0.5, 0.5})`.
///
/// It is null if either has no direction.
#[udf]
fn cosine_similarity(a: &[f32], b: &[f32]) -> Result<Option<f32>> {
    if a.len() != b.len() {
        return Err(format!("the vectors have {} and {} numbers", a.len(), b.len()).into());
    }
    let [mut dot, mut a_squared, mut b_squared] = [[0.0; LANES]; 3];
    let mut add = |a: &[f32], b: &[f32]| {
        for (lane, (x, y)) in a.iter().zip(b).enumerate() {
            dot[lane] += x * y;
            a_squared[lane] += x * x;
            b_squared[lane] += y * y;
        }
    };
    let ((a_blocks, a_rest), (b_blocks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    a_blocks.iter().zip(b_blocks).for_each(|(a, b)| add(a, b));
    add(a_rest, b_rest);
    let [dot, a_squared, b_squared] = [dot, a_squared, b_squared].map(|lanes| lanes.iter().sum::<f32>());
    let lengths = a_squared.sqrt() * b_squared.sqrt();
    Ok((lengths != 0.0).then(|| (dot / lengths).clamp(-1.0, 1.0)))
}
