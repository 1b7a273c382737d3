//! The native methods of the Java class `Native`.

use std::cell::RefCell;
use std::ffi::c_void;

use jni::objects::{JClass, JString};
use jni::strings::JNIString;
use jni::sys::{JNI_ERR, JNI_VERSION_1_8, jint, jlong};
use jni::{Env, EnvUnowned, JavaVM, NativeMethod, jni_sig, jni_str};
use udf_runtime::host::drop_box;
use udf_runtime::host::interrupt::watching;
use udf_runtime::{Error, Result, guard};

use crate::call::{Limit, NativeCall};
use crate::{HOSTS, Host, java_package};

/// Binds the native methods of the library's own Java package.
#[unsafe(export_name = "JNI_OnLoad")]
unsafe extern "system" fn on_load(vm: *mut jni::sys::JavaVM, _: *mut c_void) -> jint {
    let text_to_text = jni_str!("(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;");
    let methods = [
        (jni_str!("describe"), text_to_text, describe as *mut c_void),
        (jni_str!("open"), jni_str!("(Ljava/lang/String;Ljava/lang/String;ILjava/lang/String;)J"), open as *mut c_void),
        (jni_str!("close"), jni_str!("(J)V"), close as *mut c_void),
        (jni_str!("run"), jni_str!("(JIJI)J"), run as *mut c_void),
    ];
    let registered = guard(|| {
        // A library that exports no host may still be loaded for native methods of its own.
        let Some(host) = HOSTS.first() else { return Ok(()) };
        let class = JNIString::from(format!("{}/Native", java_package(host.library).replace('.', "/")));
        // SAFETY: only a JVM calls this, and it passes itself. Each function has the signature beside it.
        unsafe {
            let methods = methods.map(|(name, signature, code)| NativeMethod::from_raw_parts(name, signature, code));
            JavaVM::from_raw(vm).attach_current_thread(|env| {
                let class = env.find_class(&class)?;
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

fn with_request<'a, T: Default>(
    mut env: EnvUnowned<'a>,
    (host, request): (&JString<'_>, &JString<'_>),
    work: impl FnOnce(&mut Env<'a>, &Host, &str) -> Result<T>,
) -> T {
    let mut outcome = None;
    let _ = env.with_env(|env| {
        outcome = Some(guard(|| {
            let (name, request) = (host.try_to_string(env)?, request.try_to_string(env)?);
            let host = HOSTS.iter().find(|host| host.name == name);
            work(env, host.ok_or_else(|| format!("the library does not export the host {name}"))?, &request)
        }));
        Ok::<_, jni::errors::Error>(())
    });
    outcome.map_or_else(T::default, |outcome| outcome.unwrap_or_else(|error| throw(&mut env, &error)))
}

extern "system" fn describe<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    host: JString<'a>,
    request: JString<'a>,
) -> JString<'a> {
    with_request(env, (&host, &request), |env, host, request| Ok(env.new_string((host.describe)(request)?)?))
}

extern "system" fn open<'a>(
    env: EnvUnowned<'a>,
    _: JClass<'a>,
    host: JString<'a>,
    request: JString<'a>,
    most_bytes: jint,
    too_large: JString<'a>,
) -> jlong {
    with_request(env, (&host, &request), |env, host, request| {
        let limit = Limit(most_bytes as usize, too_large.try_to_string(env)?);
        Ok(Box::into_raw(Box::new(NativeCall::new((host.plan)(request)?, limit))) as jlong)
    })
}

unsafe extern "system" fn close(_: EnvUnowned<'_>, _: JClass<'_>, call: jlong) {
    // SAFETY: Java closes each handle from `open` once, after its last use.
    unsafe { drop_box::<NativeCall>(call as *mut c_void) }
}

/// Gives the address of the output, which lasts until the call is next used.
unsafe extern "system" fn run(
    mut env: EnvUnowned<'_>,
    class: JClass<'_>,
    call: jlong,
    step: jint,
    input: jlong,
    length: jint,
) -> jlong {
    // SAFETY: the Java class `NativeCall` passes its own open handle and the filled part of its buffer, from one thread.
    let (call, input) =
        unsafe { (&mut *(call as *mut NativeCall), std::slice::from_raw_parts(input as *const u8, length as usize)) };
    let outcome =
        if call.may_wait { interruptibly(&mut env, &class, call, step, input) } else { output(call, step, input) };
    outcome.unwrap_or_else(|error| throw(&mut env, &error))
}

#[inline(always)]
fn output(call: &mut NativeCall, step: jint, input: &[u8]) -> Result<jlong, Error> {
    guard(|| Ok(call.run(step, input)?.as_ptr() as jlong))
}

#[inline(never)]
fn interruptibly(
    env: &mut EnvUnowned<'_>,
    class: &JClass<'_>,
    call: &mut NativeCall,
    step: jint,
    input: &[u8],
) -> Result<jlong, Error> {
    let env = RefCell::new(env);
    let is_interrupted = || {
        let mut answer = false;
        let _ = env.borrow_mut().with_env(|env| {
            answer = env.call_static_method(class, jni_str!("isInterrupted"), jni_sig!("()Z"), &[])?.z()?;
            Ok::<_, jni::errors::Error>(())
        });
        answer
    };
    watching(&is_interrupted, || output(call, step, input))
}
