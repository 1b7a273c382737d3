//! Clients of a test's own server on loopback. It is sent a line of keys, and answers with a line of their values.

use std::io::{BufRead, BufReader, Write};
use std::net::Ipv4Addr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use udf_runtime::prelude::*;

fn values(line: &str) -> Result<Vec<Result<String>>> {
    let value = |word: &str| if word == "?" { Err("the key is unknown".into()) } else { Ok(word.to_owned()) };
    Ok(line.strip_suffix('\n').ok_or("the server hung up")?.split(' ').map(value).collect())
}

async fn ask(port: u16, keys: &[&str]) -> Result<Vec<Result<String>>> {
    let (mut stream, mut line) = (tokio::net::TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await?, String::new());
    stream.write_all(format!("{}\n", keys.join(" ")).as_bytes()).await?;
    stream.read_to_string(&mut line).await?;
    values(&line)
}

struct FetchBatch(u16);

#[udf(batch = 500, check(skip))]
impl FetchBatch {
    fn new(port: i64) -> Result<Self> {
        Ok(Self(port.try_into()?))
    }

    fn eval(&self, keys: &[&str]) -> Result<Vec<Result<String>>> {
        let (mut stream, mut line) = (std::net::TcpStream::connect((Ipv4Addr::LOCALHOST, self.0))?, String::new());
        stream.write_all(format!("{}\n", keys.join(" ")).as_bytes())?;
        BufReader::new(stream).read_line(&mut line)?;
        values(&line)
    }
}

#[udf(concurrency = 4, check(skip))]
async fn fetch_each(key: &str, port: i64) -> Result<String> {
    ask(port.try_into()?, &[key]).await?.remove(0)
}

#[udf(batch = 5, concurrency = 4, check(skip))]
async fn fetch_batches(keys: &[&str], ports: &[i64]) -> Result<Vec<Result<String>>> {
    ask(ports[0].try_into()?, keys).await
}
