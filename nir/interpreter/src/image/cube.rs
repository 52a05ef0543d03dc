//! Cube maps: from a direction to a face and back.

pub(super) const FACES: u32 = 6;

/// For each face, the axis of the direction that gives its s, its t and its major axis, each with a sign.
const AXES: [[(usize, f64); 3]; FACES as usize] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

/// The face that a direction points at. In a tie z wins over y, and y over x.
pub(super) fn face_of(direction: [f64; 3]) -> usize {
    let [x, y, z] = direction.map(f64::abs);
    let axis = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    2 * axis + usize::from(direction[axis] < 0.0)
}

/// A vector in the frame of a face.
fn in_face(face: usize, vector: [f64; 3]) -> [f64; 3] {
    AXES[face].map(|(axis, sign)| vector[axis] * sign)
}

/// The normalized coordinates at which a direction meets a face.
pub(super) fn project(face: usize, direction: [f64; 3]) -> [f64; 3] {
    let [s, t, major] = in_face(face, direction);
    [0.5 * s / major + 0.5, 0.5 * t / major + 0.5, 0.0]
}

/// The derivative of [`project`], from that of the direction.
pub(super) fn project_derivative(face: usize, direction: [f64; 3], derivative: [f64; 3]) -> [f64; 3] {
    let ([s, t, major], [ds, dt, dmajor]) = (in_face(face, direction), in_face(face, derivative));
    [major * ds - s * dmajor, major * dt - t * dmajor, 0.0].map(|it| 0.5 * it / (major * major))
}

/// The face and coordinates of a texel that lies just beyond one edge of `face`.
pub(super) fn across_edge(face: usize, [x, y]: [i64; 2], size: u32) -> (usize, [i64; 2]) {
    let size = f64::from(size);
    let [s, t] = [x, y].map(|texel| (2.0 * texel as f64 + 1.0) / size - 1.0);
    // Fold the texel's centre around the edge: what it overshoots goes inward along the major axis.
    let overshoot = s.abs().max(t.abs()) - 1.0;
    let mut direction = [0.0; 3];
    for ((axis, sign), value) in
        AXES[face].into_iter().zip([s.clamp(-1.0, 1.0), t.clamp(-1.0, 1.0), 1.0 - overshoot])
    {
        direction[axis] = value * sign;
    }
    let neighbour = face_of(direction);
    let [s, t, _] = project(neighbour, direction);
    (neighbour, [s, t].map(|coordinate| (coordinate * size).floor() as i64))
}
