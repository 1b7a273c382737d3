//! The declarations that `include/udf.h` is generated from. Their comments are the header's.
//!
//! Within one ABI version, a struct may gain fields only at its end, and zero must mean "as before" in each.

use std::ffi::{c_char, c_void};

pub use arrow_array::ffi::{FFI_ArrowArray as ArrowArray, FFI_ArrowSchema as ArrowSchema};

/// Changes only when an old library would be misread. New fields and flags do not change it.
pub const UDF_ABI_VERSION: u32 = 1;

/// What every call that can fail returns. A value that is not listed here counts as UDF_FAILED.
pub type UdfStatus = i32;
/// Success.
pub const UDF_OK: UdfStatus = 0;
/// The call was refused before any row was read.
pub const UDF_REFUSED: UdfStatus = 1;
/// One row's values were at fault. Only this becomes null in a `try_` call.
pub const UDF_BAD_ROW: UdfStatus = 2;
/// The function has a bug. In Rust, it panicked.
pub const UDF_PANICKED: UdfStatus = 3;
/// Any other failure, such as a limit.
pub const UDF_FAILED: UdfStatus = 4;

/// In place of a row's number, when no one row is at fault.
pub const UDF_NO_ROW: i64 = -1;

/// Where a library says why a call failed. The host makes it.
#[repr(C)]
pub struct UdfError {
    pub size: usize,
    /// Copies the message. It gives only the cause: the host adds the function's name and the row's arguments.
    pub report: Option<unsafe extern "C" fn(error: *mut UdfError, row: i64, message: *const c_char)>,
    /// The host's own.
    pub data: *mut c_void,
}

/// A type, and perhaps one value of it.
#[repr(C)]
pub struct UdfArgument {
    pub size: usize,
    /// Such as "long" or "bigdecimal(10,2)", in its canonical spelling.
    pub type_name: *const c_char,
    /// A plain array of one value, only lent; or NULL if the value is not known.
    pub value: *const ArrowArray,
}

/// For UdfContract.flags and UdfKernel.flags: the host accepts, or the kernel gives, "vu" for a scalar's chararray
/// results in place of "u". A kernel may set it only if the contract has it.
pub const UDF_TEXT_VIEWS: u64 = 1;
/// For UdfKernel.flags: the kernel takes constant columns and every Arrow encoding. Without it, each column is plain
/// and has a value for each row.
pub const UDF_ANY_ENCODING: u64 = 2;
/// For UdfKernel.flags: the kernel checks group numbers itself and makes only valid arrays, so the host need not
/// check either.
pub const UDF_SELF_CHECKING: u64 = 4;

/// One call of a function, as the host planned it.
#[repr(C)]
pub struct UdfContract {
    pub size: usize,
    pub flags: u64,
    /// The row arguments, then the constants. The host has already cast each to its parameter's type, and has filled in
    /// what that leaves open. Constants have values; a row argument has one if it is the same in every row.
    pub arguments: *const UdfArgument,
    pub argument_count: usize,
    /// Optional, and newer than the first header: whether the host wants the query of the calling thread to stop. A
    /// kernel that waits may ask during any of its methods, on the thread that called it.
    pub is_interrupted: Option<unsafe extern "C" fn() -> bool>,
}

/// One row argument for a batch.
#[repr(C)]
pub struct UdfColumn {
    pub size: usize,
    /// The kernel may move this array, to keep it. The host releases it after the call if it is still there.
    pub array: *mut ArrowArray,
    /// The array's Arrow type, or NULL if it is plain. Always NULL without UDF_ANY_ENCODING.
    pub schema: *const ArrowSchema,
    pub flags: u64,
}

/// For UdfColumn.flags: the array has one or more equal values, which stand for every row.
pub const UDF_CONSTANT: u64 = 1;

/// The row arguments for some rows.
#[repr(C)]
pub struct UdfBatch {
    pub size: usize,
    pub flags: u64,
    pub rows: usize,
    /// A bit for each row to work on, least significant first, or NULL for all. The host clears the bits of rows that
    /// are filtered out or have a null for a strict parameter. Such rows may hold anything and must not fail.
    pub live: *const u8,
    pub columns: *const UdfColumn,
    pub column_count: usize,
}

/// For UdfBatch.flags: a `try_` call. The kernel may give null for a bad row. If it returns UDF_BAD_ROW instead, the
/// host calls it again on parts of the batch, until each bad row is alone.
pub const UDF_TRY: u64 = 1;

/// One value, for the row entries. The contract or the output says its type, and so which fields hold it.
#[repr(C)]
pub struct UdfValue {
    pub size: usize,
    pub flags: u64,
    /// A boolean as 0 or 1; an integer, with a ulong as its bits; the low half of a biginteger or of a bigdecimal's
    /// digits; a date's days since 1970; a time, datetime or duration in its type's unit, as in Arrow; an
    /// interval's nanoseconds.
    pub integer: i64,
    /// The high half of a biginteger or a bigdecimal; an interval's months in the low 32 bits and its days in the high.
    pub high: i64,
    /// A float or a double.
    pub real: f64,
    /// The bytes of a chararray or a bytearray, with no NUL after them. Or else UdfValues: a tuple's fields, a bag's
    /// elements (each its one field or else a tuple), or a map's keys and values by turns.
    /// A uuid is 16 bytes, and json and an enum are text. A vector is a bag, and a map whose keys are not text is a
    /// bag of tuples of a key and a value.
    pub data: *const c_void,
    /// How many bytes or UdfValues that is.
    pub count: usize,
}

/// For UdfValue.flags: the value is null.
pub const UDF_NULL: u64 = 1;

/// Where a row entry puts its result. The host makes it.
#[repr(C)]
pub struct UdfResult {
    pub size: usize,
    /// Copies the value. A row entry that succeeds has called this once, on its own thread.
    pub give: Option<unsafe extern "C" fn(result: *mut UdfResult, value: *const UdfValue)>,
    /// The host's own.
    pub data: *mut c_void,
}

/// Group numbers. The one at position i is `each ? each[i] : first + i * step`.
#[repr(C)]
pub struct UdfGroups {
    pub size: usize,
    pub count: usize,
    pub each: *const usize,
    pub first: usize,
    /// 0 or 1.
    pub step: usize,
}

/// The methods of an aggregate. A `states` holds groups numbered from zero. Rows and partials arrive in any order,
/// unless it is a UDF_ORDERED_AGGREGATE.
#[repr(C)]
pub struct UdfAggregate {
    pub size: usize,
    /// Makes states with no groups.
    pub create:
        Option<unsafe extern "C" fn(context: *mut c_void, states: *mut *mut c_void, error: *mut UdfError) -> UdfStatus>,
    /// Frees them.
    pub destroy: Option<unsafe extern "C" fn(states: *mut c_void)>,
    /// Drops the last groups, or adds groups in their starting state, to leave `count`.
    pub resize: Option<unsafe extern "C" fn(states: *mut c_void, count: usize, error: *mut UdfError) -> UdfStatus>,
    /// Drops the first `count` groups, and numbers the rest from zero.
    pub discard: Option<unsafe extern "C" fn(states: *mut c_void, count: usize, error: *mut UdfError) -> UdfStatus>,
    /// Puts a group back in its starting state.
    pub reset: Option<unsafe extern "C" fn(states: *mut c_void, group: usize, error: *mut UdfError) -> UdfStatus>,
    /// Adds each live row to its group.
    pub update: UdfFold,
    /// Optional: takes back rows that were added.
    pub retract: UdfFold,
    /// Adds each partial state to its group. The array is plain and may be moved. Its values may be malformed.
    pub merge: Option<
        unsafe extern "C" fn(
            states: *mut c_void,
            partials: *mut ArrowArray,
            groups: *const UdfGroups,
            error: *mut UdfError,
        ) -> UdfStatus,
    >,
    /// Gives the groups' states in the partial schema, and leaves them intact.
    pub partials: UdfRead,
    /// Gives the groups' results, and leaves their states intact.
    pub finish: UdfRead,
    /// Gives the bytes of memory in use.
    pub memory: Option<unsafe extern "C" fn(states: *mut c_void, bytes: *mut usize, error: *mut UdfError) -> UdfStatus>,
    /// Optional: `partials` then `merge` for one group, without the array. `source` is other states of the same
    /// context, or NULL for another group of these.
    pub combine: Option<
        unsafe extern "C" fn(
            states: *mut c_void,
            into: usize,
            source: *mut c_void,
            from: usize,
            error: *mut UdfError,
        ) -> UdfStatus,
    >,
    /// Optional, and newer than the first header: `update` for one row.
    pub update_row: UdfFoldRow,
    /// Likewise `retract`. It counts only beside that.
    pub retract_row: UdfFoldRow,
    /// Likewise `finish`, for one group.
    pub finish_row: Option<
        unsafe extern "C" fn(
            states: *mut c_void,
            group: usize,
            result: *mut UdfResult,
            error: *mut UdfError,
        ) -> UdfStatus,
    >,
}

/// Changes one group by one row, which has no null for a strict parameter.
pub type UdfFoldRow = Option<
    unsafe extern "C" fn(
        states: *mut c_void,
        arguments: *const UdfValue,
        argument_count: usize,
        group: usize,
        error: *mut UdfError,
    ) -> UdfStatus,
>;

/// Changes states by a batch. `groups` has a number for each row.
pub type UdfFold = Option<
    unsafe extern "C" fn(
        states: *mut c_void,
        batch: *const UdfBatch,
        groups: *const UdfGroups,
        error: *mut UdfError,
    ) -> UdfStatus,
>;

/// Makes a plain array with a value for each of the groups.
pub type UdfRead = Option<
    unsafe extern "C" fn(
        states: *mut c_void,
        groups: *const UdfGroups,
        result: *mut ArrowArray,
        error: *mut UdfError,
    ) -> UdfStatus,
>;

/// The methods of a table function.
#[repr(C)]
pub struct UdfTable {
    pub size: usize,
    /// Starts on the rows that the live rows of a batch yield. It must move or copy what it needs of the batch.
    pub open: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            batch: *const UdfBatch,
            stream: *mut *mut c_void,
            error: *mut UdfError,
        ) -> UdfStatus,
    >,
    /// Gives 1 to `most` more rows as a plain array, or leaves `result` alone at the end. `source_rows` is set to the row
    /// of the batch that yielded each, never decreasing; the stream keeps that memory until its next call.
    pub next: Option<
        unsafe extern "C" fn(
            stream: *mut c_void,
            most: usize,
            result: *mut ArrowArray,
            source_rows: *mut *const usize,
            error: *mut UdfError,
        ) -> UdfStatus,
    >,
    /// Frees a stream, finished or not. It is the only call allowed after the end or a failure.
    pub close: Option<unsafe extern "C" fn(stream: *mut c_void)>,
}

/// The rest of a contract. The host zeroes it and sets `size`, and the factory fills it in.
#[repr(C)]
pub struct UdfKernel {
    pub size: usize,
    pub flags: u64,
    /// The schema of the result or of a table function's rows, such as "double" or "word:chararray,count:long".
    /// Several fields are one tuple.
    pub output: *const c_char,
    /// The schema of an aggregate's partial state.
    pub partial: *const c_char,
    /// The factory's own.
    pub context: *mut c_void,
    /// Optional: frees the context.
    pub destroy: Option<unsafe extern "C" fn(context: *mut c_void)>,
    /// For a scalar function: makes a plain array with a value for each row. The host takes those of rows that are not
    /// live to be null.
    pub call: Option<
        unsafe extern "C" fn(
            context: *mut c_void,
            batch: *const UdfBatch,
            result: *mut ArrowArray,
            error: *mut UdfError,
        ) -> UdfStatus,
    >,
    /// For an aggregate.
    pub aggregate: *const UdfAggregate,
    /// For a table function.
    pub table: *const UdfTable,
    /// Optional, and newer than the first header: `call` for one row, which has no null for a strict parameter.
    pub call_row: UdfCallRow,
}

/// Gives the result for one row's row arguments.
pub type UdfCallRow = Option<
    unsafe extern "C" fn(
        context: *mut c_void,
        arguments: *const UdfValue,
        argument_count: usize,
        result: *mut UdfResult,
        error: *mut UdfError,
    ) -> UdfStatus,
>;

/// Rejects a contract or completes it. `data` is the overload's.
pub type UdfFactory = Option<
    unsafe extern "C" fn(
        data: *const c_void,
        contract: *const UdfContract,
        kernel: *mut UdfKernel,
        error: *mut UdfError,
    ) -> UdfStatus,
>;

/// One parameter of a signature.
#[repr(C)]
pub struct UdfParameter {
    pub size: usize,
    /// Optional.
    pub name: *const c_char,
    pub flags: u64,
    /// Optional, and newer than the first header: what the host passes when a call leaves the argument out.
    pub default_value: *const UdfArgument,
}

/// For UdfParameter.flags: a null here gives null, or skips the row, without reaching the function.
pub const UDF_STRICT: u64 = 1;

/// One row of a function's table.
#[repr(C)]
pub struct UdfOverload {
    pub size: usize,
    pub flags: u64,
    /// The row parameters, then the constants, such as "chararray,int" or "any...".
    pub signature: *const c_char,
    /// The fixed parameters, then the variadic one. Any that are left out have no name and receive nulls.
    pub parameters: *const UdfParameter,
    pub parameter_count: usize,
    /// How many of the last parameters are constants, which the factory gets and batches leave out.
    pub constant_count: usize,
    /// The factory.
    pub bind: UdfFactory,
    /// Optional: for a contract whose constants may have no values yet, sets `output` and `partial` where they do not
    /// depend on those, and no methods. Without it, a host goes by the two schemas below.
    pub plan: UdfFactory,
    /// The library's own.
    pub data: *const c_void,
    /// Optional: the output schema, with open parts where it depends on the call.
    pub output: *const c_char,
    /// Optional: likewise, an aggregate's partial schema.
    pub partial: *const c_char,
    /// Optional: the name in the FuncSpec.
    pub implementation: *const c_char,
    /// The constructor arguments in the FuncSpec. They are only for show: the factory knows its own.
    pub supplied: *const UdfArgument,
    pub supplied_count: usize,
    /// Optional: the help text.
    pub docs: *const c_char,
    /// Optional: "file:line".
    pub location: *const c_char,
    /// Optional, and newer than the first header, as are the rest: it is deprecated, and this says what to use.
    pub deprecated: *const c_char,
    /// For listings: the most rows in one call of a batch function, and the most calls in flight. The kernel keeps to
    /// them itself.
    pub batch: usize,
    pub concurrency: usize,
    /// The fraction by which a tester lets its results differ.
    pub tolerance: f64,
}

/// For UdfOverload.flags: equal arguments may give different results.
pub const UDF_VOLATILE: u64 = 1;
/// For UdfOverload.flags: no lossy widening and no parsing of arguments.
pub const UDF_EXACT: u64 = 2;
/// For UdfOverload.flags: null is among its results, so a host that cannot bind an aggregate of no rows may give null.
pub const UDF_OPTIONAL: u64 = 4;
/// For UdfOverload.flags: the host's messages leave its arguments out.
pub const UDF_SECRET: u64 = 8;
/// For UdfOverload.flags: it is harmless whoever calls it, so a schema that is not trusted may.
pub const UDF_INNOCUOUS: u64 = 16;
/// For UdfOverload.flags: a host may offer the aggregate's partial state for users to store.
pub const UDF_STORABLE: u64 = 32;
/// For UdfOverload.flags: an ordered aggregate cannot merge. Its `merge` is given only a group in its starting state and
/// one partial state, to restore it, and its `combine` is not called.
pub const UDF_LACKS_MERGE: u64 = 64;
/// For UdfOverload.flags: a tester passes over it.
pub const UDF_UNCHECKED: u64 = 128;
/// For UdfOverload.flags: it follows from another overload's defaults, kind or flags, as `_by` and `_state` do. A host
/// may use it as any other, or pass over it and make its own.
pub const UDF_DERIVED: u64 = 256;

/// What a function makes of its rows. A host passes over a function of a kind that it does not know.
pub type UdfKind = u32;
/// One value for each row.
pub const UDF_SCALAR: UdfKind = 1;
/// One value for a group of rows.
pub const UDF_AGGREGATE: UdfKind = 2;
/// Any number of rows for each row.
pub const UDF_TABLE: UdfKind = 3;
/// An aggregate whose rows must arrive in the call's order, and whose merged states must hold the later rows.
pub const UDF_ORDERED_AGGREGATE: UdfKind = 4;

/// A name and its table of overloads.
#[repr(C)]
pub struct UdfFunction {
    pub size: usize,
    /// Neither name is empty or has a dot.
    pub namespace_name: *const c_char,
    pub name: *const c_char,
    pub kind: UdfKind,
    pub overloads: *const UdfOverload,
    pub overload_count: usize,
}

/// All that a library offers.
#[repr(C)]
pub struct UdfLibrary {
    pub size: usize,
    pub functions: *const UdfFunction,
    pub function_count: usize,
}
