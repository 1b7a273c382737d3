//! Refuses a platform with one message, where the compiler would give dozens.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var_os("CARGO_CFG_UNIX").is_none() {
        println!(
            "cargo::error=scripts need Linux or macOS, since their workers use Unix pipes and signals; \
             put udf-scripts under `[target.'cfg(unix)'.dependencies]`, and `embed!` under `#[cfg(unix)]`"
        );
    }
}
