//! What the library and the shim say to each other. `shim/protocol.h` is the other half, and describes each item.

use std::ffi::{c_char, c_int, c_long, c_void};

pub(crate) type Oid = u32;
pub(crate) type Datum = usize;
/// PostgreSQL's `FunctionCallInfo`, which only the shim reads.
pub(crate) type CallInfo = *mut c_void;
pub(crate) type Destructor = unsafe extern "C" fn(*mut c_void);

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct NullableDatum {
    pub(crate) value: Datum,
    pub(crate) is_null: bool,
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
pub(crate) enum Status {
    Value,
    Null,
    End,
    BadRow,
    NoOverload,
    Refused,
    Failed,
    Panicked,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Outcome {
    pub(crate) value: Datum,
    pub(crate) status: Status,
}

impl Outcome {
    pub(crate) const NULL: Self = Self { value: 0, status: Status::Null };
    pub(crate) const END: Self = Self { value: 0, status: Status::End };

    #[inline(always)]
    pub(crate) fn of(value: Datum) -> Self {
        Self { value, status: Status::Value }
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(u8)]
#[expect(dead_code, reason = "only the shim makes one")]
pub(crate) enum Source {
    Column,
    Parameter,
    Constant,
}

#[repr(C)]
pub(crate) struct Argument {
    pub(crate) ty: Oid,
    pub(crate) modifier: i32,
    pub(crate) constant: NullableDatum,
    pub(crate) source: Source,
}

#[repr(C)]
pub(crate) struct Call {
    pub(crate) function: *const c_char,
    pub(crate) arguments: *const Argument,
    pub(crate) count: usize,
    pub(crate) result: Oid,
    pub(crate) result_modifier: i32,
    pub(crate) has_order: bool,
    pub(crate) may_read_zone: bool,
}

#[repr(C)]
pub(crate) struct Description {
    pub(crate) ty: Oid,
    pub(crate) modifier: i32,
    pub(crate) element: Oid,
    pub(crate) category: u8,
    pub(crate) name: *const c_char,
}

#[repr(C)]
pub(crate) struct Field {
    pub(crate) name: *const c_char,
    pub(crate) ty: Oid,
    pub(crate) modifier: i32,
}

#[repr(C)]
pub(crate) struct Parts {
    pub(crate) values: *const Datum,
    pub(crate) nulls: *const bool,
    pub(crate) types: *const Oid,
    pub(crate) count: usize,
    pub(crate) lengths: *const c_int,
    pub(crate) dimensions: usize,
    pub(crate) ty: Oid,
    pub(crate) modifier: i32,
}

#[repr(C)]
pub(crate) struct Services {
    pub(crate) is_interrupted: extern "C" fn() -> bool,
    pub(crate) zone: unsafe extern "C" fn(*mut c_long, *mut bool) -> *const c_char,
    pub(crate) allocate: extern "C" fn(usize) -> *mut u8,
    pub(crate) allocate_state: unsafe extern "C" fn(CallInfo, usize, Option<Destructor>) -> Outcome,
    pub(crate) describe: unsafe extern "C" fn(Oid, i32, *mut Description) -> Outcome,
    pub(crate) fields: unsafe extern "C" fn(Oid, i32, *mut usize) -> Outcome,
    pub(crate) detoast: unsafe extern "C" fn(Datum) -> Outcome,
    pub(crate) print: unsafe extern "C" fn(Oid, Datum) -> Outcome,
    pub(crate) parse: unsafe extern "C" fn(Oid, *const c_char) -> Outcome,
    pub(crate) check_domain: unsafe extern "C" fn(Oid, Datum) -> Outcome,
    pub(crate) split_array: unsafe extern "C" fn(Datum, *mut Parts) -> Outcome,
    pub(crate) split_row: unsafe extern "C" fn(Datum, *mut Parts) -> Outcome,
    pub(crate) make_array: unsafe extern "C" fn(*const Parts) -> Outcome,
    pub(crate) make_row: unsafe extern "C" fn(*const Parts) -> Outcome,
}

pub(crate) type Step = unsafe extern "C" fn(*mut c_void, *mut c_void, *const NullableDatum, CallInfo) -> Outcome;

#[repr(C)]
pub(crate) struct Library {
    pub(crate) open: unsafe extern "C" fn(*const Call) -> Outcome,
    pub(crate) close: Destructor,
    pub(crate) evaluate: unsafe extern "C" fn(*mut c_void, *const NullableDatum) -> Outcome,
    pub(crate) first_row: unsafe extern "C" fn(*mut c_void, *const NullableDatum) -> Outcome,
    pub(crate) next_row: unsafe extern "C" fn(*mut c_void) -> Outcome,
    pub(crate) step: Step,
    pub(crate) enter: Step,
    pub(crate) leave: Step,
    pub(crate) combine: Step,
    pub(crate) save: unsafe extern "C" fn(*mut c_void) -> Outcome,
    pub(crate) finish: unsafe extern "C" fn(*mut c_void, *mut c_void) -> Outcome,
}
