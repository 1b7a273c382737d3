use std::net::IpAddr;

use ipnet::IpNet;
use udf_runtime::Parsed;
use udf_runtime::prelude::*;

/// Whether an address lies in a network, as in `in_network('10.1.2.3', '10.0.0.0/8')`.
#[udf]
fn in_network(address: IpAddr, network: Parsed<IpNet>) -> bool {
    network.contains(&address)
}
