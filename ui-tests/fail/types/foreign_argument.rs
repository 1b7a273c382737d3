use udf_runtime::prelude::*;

#[udf]
fn port(address: std::net::SocketAddr) -> u16 {
    address.port()
}

fn main() {}
