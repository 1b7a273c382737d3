//! The native methods of the Java class `Native`.

use std::ffi::c_void;

use jni::objects::{JClass, JString};
use jni::strings::JNIString;
use jni::sys::{JNI_ERR, JNI_VERSION_1_8, jint, jlong};
use jni::{EnvUnowned, JavaVM, NativeMethod, jni_str};
use udf_runtime::{Error, FunctionKind, Result, guard};

use crate::aggregate::AggregateSite;
use crate::catalog;
use crate::plan::Plan;
use crate::scalar::ScalarSite;

/// A site keeps no more memory than this from one result to the next.
const KEPT_BYTES: usize = 1 << 20;

/// One call in a query, as one thread runs it. Java holds it as a handle.
struct Site {
    kind: Kind,
    output: Vec<u8>,
}

#[allow(clippy::large_enum_variant, reason = "there is one for each call")]
enum Kind {
    Scalar(ScalarSite),
    Aggregate(AggregateSite),
}

/// Binds the native methods of the library's own Java package, so that any number of libraries share a JVM.
///
/// # Safety
/// `vm` is the JVM that is loading this library.
pub unsafe fn on_load(vm: *mut c_void, library: &str) -> jint {
    let text = jni_str!("(Ljava/lang/String;)Ljava/lang/String;");
    let bytes = jni_str!("(JJI)J");
    let methods = [
        (jni_str!("list"), text, list as *mut c_void),
        (jni_str!("find"), text, find as *mut c_void),
        (jni_str!("plan"), text, plan as *mut c_void),
        (jni_str!("open"), jni_str!("(Ljava/lang/String;)J"), open as *mut c_void),
        (jni_str!("close"), jni_str!("(J)V"), close as *mut c_void),
        (jni_str!("evaluate"), bytes, evaluate as *mut c_void),
        (jni_str!("compact"), bytes, compact as *mut c_void),
    ];
    let registered = guard(|| {
        // SAFETY: the caller passes a JVM, and each function has the signature beside it.
        unsafe {
            let methods = methods.map(|(name, signature, code)| NativeMethod::from_raw_parts(name, signature, code));
            JavaVM::from_raw(vm.cast()).attach_current_thread(|env| {
                // A name that is a Java keyword has an underscore after it.
                let class = env.find_class(JNIString::from(format!("udf/{library}/Native"))).or_else(|_| {
                    env.exception_clear();
                    env.find_class(JNIString::from(format!("udf/{library}_/Native")))
                })?;
                env.register_native_methods(&class, &methods)
            })?;
        }
        Ok(())
    });
    registered.map_or(JNI_ERR, |()| JNI_VERSION_1_8)
}

/// Leaves an exception for Java to throw when the native method returns.
#[cold]
fn throw<T: Default>(env: &mut EnvUnowned<'_>, error: &Error) -> T {
    // `throw_new` reports the pending exception as an error, and a JVM that cannot make one has another pending.
    let _ =
        env.with_env(|env| env.throw_new(jni_str!("java/lang/RuntimeException"), JNIString::from(error.to_string())));
    T::default()
}

fn with_text<'a, T: Default>(
    mut env: EnvUnowned<'a>,
    text: &JString<'_>,
    work: impl FnOnce(&mut jni::Env<'a>, &str) -> Result<T>,
) -> T {
    let mut outcome = None;
    let _ = env.with_env(|env| {
        outcome = Some(guard(|| {
            let text = text.try_to_string(env)?;
            work(env, &text)
        }));
        Ok::<_, jni::errors::Error>(())
    });
    outcome.map_or_else(T::default, |outcome| outcome.unwrap_or_else(|error| throw(&mut env, &error)))
}

extern "system" fn list<'a>(env: EnvUnowned<'a>, _: JClass<'a>, namespace: JString<'a>) -> JString<'a> {
    with_text(env, &namespace, |env, namespace| Ok(env.new_string(catalog::list(namespace)?.to_string())?))
}

extern "system" fn find<'a>(env: EnvUnowned<'a>, _: JClass<'a>, name: JString<'a>) -> JString<'a> {
    with_text(env, &name, |env, name| Ok(env.new_string(catalog::find(name)?.to_string())?))
}

extern "system" fn plan<'a>(env: EnvUnowned<'a>, _: JClass<'a>, request: JString<'a>) -> JString<'a> {
    with_text(env, &request, |env, request| Ok(env.new_string(Plan::new(request)?.describe().to_string())?))
}

extern "system" fn open<'a>(env: EnvUnowned<'a>, _: JClass<'a>, request: JString<'a>) -> jlong {
    with_text(env, &request, |_, request| {
        let plan = Plan::new(request)?;
        let kind = match plan.function().kind() {
            FunctionKind::Aggregate => Kind::Aggregate(AggregateSite::new(plan)),
            _ => Kind::Scalar(ScalarSite::new(plan)),
        };
        Ok(Box::into_raw(Box::new(Site { kind, output: Vec::new() })) as jlong)
    })
}

unsafe extern "system" fn close(_: EnvUnowned<'_>, _: JClass<'_>, site: jlong) {
    // No query is left to fail.
    let _ = guard(|| {
        // SAFETY: Java closes each handle from `open` once, after its last use.
        drop(unsafe { Box::from_raw(site as *mut Site) });
        Ok(())
    });
}

/// Gives the address of the output, which lasts until the site is next used.
///
/// # Safety
/// `site` is an open handle that no other thread is using, and `length` bytes at `input` are readable.
#[inline(always)]
unsafe fn with_site(
    mut env: EnvUnowned<'_>,
    (site, input, length): (jlong, jlong, jint),
    work: impl FnOnce(&mut Kind, &[u8], &mut Vec<u8>) -> Result<(), Error>,
) -> jlong {
    // SAFETY: as the caller promises.
    let (site, input) =
        unsafe { (&mut *(site as *mut Site), std::slice::from_raw_parts(input as *const u8, length as usize)) };
    site.output.clear();
    site.output.shrink_to(KEPT_BYTES);
    match guard(|| Ok(work(&mut site.kind, input, &mut site.output)?)) {
        Ok(()) => site.output.as_ptr() as jlong,
        Err(error) => throw(&mut env, &error),
    }
}

unsafe extern "system" fn evaluate(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    site: jlong,
    input: jlong,
    length: jint,
) -> jlong {
    // SAFETY: the Java class `Site` passes its own handle and buffer, from its one thread.
    unsafe {
        with_site(env, (site, input, length), |kind, input, output| match kind {
            Kind::Scalar(site) => site.call(input, output),
            Kind::Aggregate(site) => site.finish(input, output),
        })
    }
}

unsafe extern "system" fn compact(
    env: EnvUnowned<'_>,
    _: JClass<'_>,
    site: jlong,
    input: jlong,
    length: jint,
) -> jlong {
    // SAFETY: as for `evaluate`.
    unsafe {
        with_site(env, (site, input, length), |kind, input, output| match kind {
            Kind::Aggregate(site) => site.compact(input, output),
            Kind::Scalar(_) => Err(Error::execution("only an aggregate has a state")),
        })
    }
}
