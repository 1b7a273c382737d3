//! Registers the library's functions on a connection.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{CString, c_char, c_int};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rusqlite::{Connection, ffi};
use udf_runtime::host::{linked, with_type_names};
use udf_runtime::{Error, Function, FunctionKind, HostNames, Overload, Registry, Type};

use crate::callback::{allocated, contained};
use crate::values::storage_class;
use crate::{aggregate, scalar, table};

/// The addresses of the connections that have the functions.
static CONNECTIONS: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// Each registration holds one, so that a connection is listed until SQLite has dropped them all.
pub(crate) struct Loaded(usize);

impl Loaded {
    fn first_time(connection: *mut ffi::sqlite3) -> Option<Arc<Self>> {
        let address = connection.expose_provenance();
        let is_new = CONNECTIONS.lock().unwrap_or_else(PoisonError::into_inner).insert(address);
        is_new.then(|| Arc::new(Self(address)))
    }

    pub(crate) fn connection(&self) -> *mut ffi::sqlite3 {
        std::ptr::with_exposed_provenance_mut(self.0)
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        CONNECTIONS.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
    }
}

/// The extension's entry point.
///
/// # Safety
/// The arguments are those that SQLite gives an entry point.
pub unsafe fn load(
    connection: *mut ffi::sqlite3,
    message: *mut *mut c_char,
    routines: *mut ffi::sqlite3_api_routines,
) -> c_int {
    // SAFETY: the connection is open and `message` is a place for a pointer. Nothing calls SQLite before its routines are known.
    unsafe {
        if let Err(refusal) = adopt(routines) {
            // The message must come from the allocator of the SQLite that asked.
            if let Some(malloc) = routines.as_ref().and_then(|routines| routines.malloc) {
                let bytes = refusal.to_bytes_with_nul();
                *message = malloc(bytes.len() as c_int).cast();
                if !(*message).is_null() {
                    (*message).copy_from_nonoverlapping(refusal.as_ptr(), bytes.len());
                }
            }
            return ffi::SQLITE_ERROR;
        }
        match contained(|| register_all(connection)) {
            Ok(()) => stay_loaded(),
            Err(error) => {
                *message = allocated(error);
                ffi::SQLITE_ERROR
            }
        }
    }
}

/// Thread-local values and script workers outlive a connection, so the code must stay.
///
/// SQLite has a status that asks for this, but `sqlite3_auto_extension` takes it for a failure.
#[cfg(unix)]
fn stay_loaded() -> c_int {
    let mut found = std::mem::MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `found` unless it gives zero, and RTLD_NOLOAD runs no code. Code that is part of the
    // program itself is not found by its name, and is never unloaded.
    unsafe {
        if libc::dladdr(stay_loaded as *const _, found.as_mut_ptr()) != 0 {
            libc::dlopen(found.assume_init().dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
        }
    }
    ffi::SQLITE_OK
}

#[cfg(not(unix))]
fn stay_loaded() -> c_int {
    ffi::SQLITE_OK_LOAD_PERMANENTLY
}

/// The bindings keep SQLite's routines in statics, so a second copy of SQLite would take over the first one's calls.
unsafe fn adopt(routines: *mut ffi::sqlite3_api_routines) -> Result<(), &'static std::ffi::CStr> {
    static ADOPTED: OnceLock<(usize, bool)> = OnceLock::new();
    // SAFETY: the routines are SQLite's own table.
    let first = || (routines.addr(), !routines.is_null() && unsafe { ffi::rusqlite_extension_init2(routines) }.is_ok());
    match *ADOPTED.get_or_init(first) {
        (address, _) if address != routines.addr() => Err(c"this library already serves another copy of SQLite in \
             this process; load a copy of the file for each copy of SQLite"),
        (_, false) => Err(c"this SQLite is too old; the library needs 3.40 or later"),
        (_, true) => Ok(()),
    }
}

unsafe fn register_all(handle: *mut ffi::sqlite3) -> Result<(), Error> {
    let registry = linked()?;
    let Some(loaded) = Loaded::first_time(handle) else { return Ok(()) };
    // SAFETY: the connection is open, and this does not take it over.
    let connection = unsafe { Connection::from_handle(handle) }.map_err(Error::execution)?;
    let mut all = free_names(registry, &listed(&connection, "function_list")?, |kind| kind != FunctionKind::Table)?;
    let mut modules = listed(&connection, "module_list")?;
    // Later versions list these only once they have been used.
    modules.extend(["json_each", "json_tree", "jsonb_each", "jsonb_tree"].map(String::from));
    all.extend(free_names(registry, &modules, |kind| kind == FunctionKind::Table)?);

    for HostNames { function, names, shadowed, .. } in &all {
        for name in names {
            // SAFETY: the connection is open.
            unsafe { register(&with_type_names(function, storage_class), name, &loaded) }?;
        }
        if let Some(bare) = shadowed {
            let warning =
                CString::new(format!("`{bare}` is taken on this connection; call {function} as {}", names[0]));
            // SAFETY: the format takes one C string.
            unsafe {
                ffi::sqlite3_log(ffi::SQLITE_WARNING, c"%s".as_ptr(), warning.map_err(Error::execution)?.as_ptr())
            };
        }
    }
    Ok(())
}

/// As a statement, a pragma does not read the database, which may be locked.
fn listed(connection: &Connection, pragma: &str) -> Result<HashSet<String>, Error> {
    let mut names = HashSet::new();
    let listing = connection.pragma_query(None, pragma, |row| {
        names.insert(row.get::<_, String>(0)?.to_lowercase());
        Ok(())
    });
    match listing {
        Ok(()) if names.is_empty() && pragma == "function_list" => Err(Error::execution(
            "this SQLite was built without PRAGMA function_list, so its own functions cannot be spared",
        )),
        Ok(()) => Ok(names),
        Err(error) => Err(Error::execution(format!("PRAGMA {pragma} failed: {error}"))),
    }
}

/// All names are checked before any is registered, since SQLite unloads an extension that fails.
fn free_names(
    registry: &Registry,
    taken: &HashSet<String>,
    is_wanted: impl Fn(FunctionKind) -> bool,
) -> Result<Vec<HostNames>, Error> {
    const LONGEST_NAME: usize = 255;
    let mut all = registry.host_names(|name| taken.contains(name));
    all.retain(|host| is_wanted(host.function.kind()));
    for (function, name) in all.iter().flat_map(|host| host.names.iter().map(|name| (&host.function, name))) {
        if taken.contains(name) {
            return Err(Error::execution(format!(
                "this connection already has a `{name}`, which {function} would replace; \
                 rename the function or its namespace, or use a new connection"
            )));
        }
        if name.len() > LONGEST_NAME {
            return Err(Error::execution(format!("the name `{name}` is longer than SQLite's {LONGEST_NAME} bytes")));
        }
    }
    Ok(all)
}

/// One name of a function, and for a scalar or an aggregate one argument count, on one connection.
#[derive(Clone)]
pub(crate) struct Registration {
    pub(crate) function: Function,
    pub(crate) name: CString,
    /// None for every count that has no registration of its own.
    pub(crate) count: Option<usize>,
    pub(crate) loaded: Arc<Loaded>,
}

impl Registration {
    pub(crate) fn count_or_any(&self) -> c_int {
        self.count.map_or(-1, |count| count as c_int)
    }

    pub(crate) fn flags(&self) -> c_int {
        /// Newer than the bindings. Versions before 3.45 ignore it.
        const RESULT_SUBTYPE: c_int = 0x0100_0000;
        let deterministic = if self.function.is_volatile() { 0 } else { ffi::SQLITE_DETERMINISTIC };
        let may_be_json =
            |overload: &Overload| overload.output().is_none_or(|output| output.to_field().ty == Type::Json);
        let subtype = if self.function.overloads().iter().any(may_be_json) { RESULT_SUBTYPE } else { 0 };
        ffi::SQLITE_UTF8
            | deterministic
            | subtype
            | if self.function.is_innocuous() { ffi::SQLITE_INNOCUOUS } else { 0 }
    }
}

unsafe fn register(function: &Function, name: &str, loaded: &Arc<Loaded>) -> Result<(), Error> {
    let (register, counts): (unsafe fn(Registration) -> c_int, _) = match function.kind() {
        FunctionKind::Scalar => (scalar::register, counts(function)),
        FunctionKind::Aggregate => (aggregate::register, counts(function)),
        FunctionKind::Table => (table::register, BTreeSet::new()),
    };
    // A call with a wrong count reaches the last, and is told the candidates.
    for count in counts.into_iter().map(Some).chain([None]) {
        let name = CString::new(name).map_err(Error::execution)?;
        // SAFETY: the connection is open.
        match unsafe { register(Registration { function: function.clone(), name, count, loaded: loaded.clone() }) } {
            ffi::SQLITE_OK => {}
            code => return Err(Error::execution(format!("cannot register {function}: {}", ffi::code_to_str(code)))),
        }
    }
    Ok(())
}

/// An aggregate of no rows learns its argument count only from its registration.
fn counts(function: &Function) -> BTreeSet<usize> {
    const MOST: usize = 100;
    const VARIADIC_EXTRAS: usize = 3;
    let each = function.overloads().iter().flat_map(|overload| {
        let fixed = overload.signature().fixed().len();
        fixed..=fixed + overload.signature().rest().map_or(0, |_| VARIADIC_EXTRAS)
    });
    each.filter(|count| *count <= MOST).collect()
}
