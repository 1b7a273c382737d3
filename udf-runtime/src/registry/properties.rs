//! What an overload says of itself, besides its types.

/// The options of `#[udf]` that hosts, listings and the tester act on. All are off by default.
///
/// ```
/// let mut properties = udf_runtime::Properties::default();
/// properties.is_ordered = true;
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Properties {
    /// An aggregate's rows must arrive in the call's order, and a state that is merged in must hold the later ones.
    pub is_ordered: bool,
    /// An ordered aggregate cannot merge. [`States::merge`](crate::States::merge) is then only given a group at its
    /// start, to restore it.
    pub lacks_merge: bool,
    /// An aggregate also has the forms `_state`, `_merge` and `_merge_state`.
    pub is_storable: bool,
    /// Messages leave its arguments out.
    pub is_secret: bool,
    /// SQLite may call it from a schema that it does not trust.
    pub is_innocuous: bool,
    /// The most rows that a batch function is given at once. Its kernel keeps to that.
    pub batch: Option<usize>,
    /// The most calls of an `async` function that are in flight in one process. Its kernel keeps to that.
    pub concurrency: Option<usize>,
    /// The tester passes over it.
    pub is_unchecked: bool,
    /// The fraction by which the tester lets its results differ.
    pub tolerance: Option<f64>,
    /// It should no longer be used. The text, which may be empty, says what to use.
    pub deprecated: Option<String>,
}
