//! `udf query`, in a command that was built without DataFusion.

#[derive(clap::Args)]
pub struct Options {
    #[arg(hide = true, allow_hyphen_values = true, trailing_var_arg = true)]
    ignored: Vec<std::ffi::OsString>,
}

pub fn run(_: &Options) -> anyhow::Result<()> {
    anyhow::bail!("this `udf` was built without DataFusion; install it again without --no-default-features")
}
