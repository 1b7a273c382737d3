use udf_runtime::prelude::*;

#[udf]
fn local(port: u16) -> std::net::SocketAddr {
    ([127, 0, 0, 1], port).into()
}

fn main() {}
