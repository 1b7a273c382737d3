use udf_runtime::prelude::*;

const MEAN_EARTH_RADIUS_KM: f64 = 6371.0088;

/// The great-circle kilometres between two places in degrees, as in `haversine(51.5, -0.13, 48.86, 2.35)`.
///
/// A latitude past 90 is an error, since it mostly means that the arguments are swapped.
#[udf]
fn haversine(
    from_latitude: f64,
    from_longitude: f64,
    to_latitude: f64,
    to_longitude: f64,
) -> Result<f64, &'static str> {
    if !(from_latitude.abs() <= 90.0 && to_latitude.abs() <= 90.0) {
        return Err("a latitude must lie between -90 and 90");
    }
    if !(from_longitude.abs() <= 360.0 && to_longitude.abs() <= 360.0) {
        return Err("a longitude must lie between -360 and 360");
    }
    let half_versine = |degrees: f64| (degrees.to_radians() / 2.0).sin().powi(2);
    let narrowing = from_latitude.to_radians().cos() * to_latitude.to_radians().cos();
    let central = half_versine(to_latitude - from_latitude) + narrowing * half_versine(to_longitude - from_longitude);
    // Rounding can take antipodes just past 1.
    Ok(2.0 * MEAN_EARTH_RADIUS_KM * central.sqrt().min(1.0).asin())
}
