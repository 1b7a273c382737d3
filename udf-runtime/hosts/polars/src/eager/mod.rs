//! The entry of the wheel's `eager`. A request is a pickled tuple, and so is a reply.
//!
//! | request | reply |
//! |---|---|
//! | `(step, function, omitted, arguments, partials)` | a value, or a list of arrays; see [`Step`] |
//! | `("values", array)` | its values, as a list |
//! | `("numbers", array)` | its memory as NumPy wants it, or `None` |
//! | `("export", array, PyCapsule_GetPointer)` | the addresses of Arrow's two structs and of their capsules' destructors |
//! | `("join", arrays)` | one array of them all |
//! | `("release", array)` | `None` |
//!
//! An array of ours is the address of a [`Held`](results::Held). Any reply may be `("error", kind, message)`.

mod call;
mod reply;
mod results;
mod source;

use std::cell::RefCell;
use std::ffi::c_char;

use call::{Call, Step};
use reply::Reply;
use serde_pickle::{DeOptions, Value as Pickled};
use udf_runtime::{Result, guard};

use crate::constants::{MALFORMED, tagged};

/// Gives a pickle that ends at its first zero byte, and lasts until this thread's next request.
///
/// # Safety
/// The addresses in the request are those that the table above says, and stay valid during the call.
pub unsafe fn handle_request(request: &[u8]) -> *const c_char {
    thread_local! {
        static LAST: RefCell<Reply> = RefCell::default();
    }
    let mut reply = LAST.take().cleared();
    // SAFETY: the addresses are valid.
    if let Err(error) = guard(|| unsafe { serve(request, &mut reply) }) {
        reply = reply.cleared();
        reply.error(&error);
    }
    let start = reply.finish();
    LAST.set(reply);
    start
}

unsafe fn serve(request: &[u8], reply: &mut Reply) -> Result<()> {
    use Pickled::{I64, List, String};
    let request = serde_pickle::value_from_slice(request, DeOptions::new())?;
    // SAFETY: each address is of the kind that its request takes.
    unsafe {
        match tagged(&request).ok_or(MALFORMED)? {
            (step, [String(function), List(omitted), List(arguments), partials]) => {
                Call::read(function, omitted, arguments)?.run_step(Step::named(step)?, partials, reply)
            }
            ("values", [I64(array)]) => results::held(*array).values(reply),
            ("numbers", [I64(array)]) => results::held(*array).numbers(reply),
            ("export", [I64(array), I64(get_pointer)]) => results::held(*array).export(*get_pointer, reply),
            ("join", [List(arrays)]) => {
                let addresses = arrays.iter().filter_map(|array| if let I64(at) = array { Some(*at) } else { None });
                results::Held::join(addresses.map(|array| results::held(array)), reply)
            }
            ("release", [I64(array)]) => results::release(*array, reply),
            _ => Err(MALFORMED.into()),
        }
    }
}
