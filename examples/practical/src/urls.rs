use udf_runtime::prelude::*;
use url::Url;

/// One spelling for URLs that mean the same page, as in `normalize_url('HTTP://Example.org:80/a/../b?z=1&a=%7e#top')`.
///
/// It lowers the scheme and host, resolves `..`, tidies percent escapes and sorts the query by name. It drops a default
/// port, the fragment and tracking parameters (`utm_*`, `gclid`, `fbclid`). Anything but an absolute URL is an error.
#[udf]
fn normalize_url(text: &str) -> Result<String, url::ParseError> {
    let mut url = Url::parse(text)?;
    let query = tidy_escapes(url.query().unwrap_or_default());
    // The pairs are never decoded: `a` and `a=`, or `+` and `%2B`, may differ to the server.
    let mut pairs: Vec<&str> = query.split('&').filter(|pair| !pair.is_empty() && !is_tracking(name(pair))).collect();
    pairs.sort_by_key(|pair| name(pair));
    url.set_query((!pairs.is_empty()).then(|| pairs.join("&")).as_deref());
    url.set_fragment(None);
    if !url.cannot_be_a_base() && url.path().contains('%') {
        url.set_path(&tidy_escapes(url.path()));
    }
    Ok(url.into())
}

fn name(pair: &str) -> &str {
    pair.split_once('=').map_or(pair, |(name, _)| name)
}

fn is_tracking(name: &str) -> bool {
    name.starts_with("utm_") || matches!(name, "gclid" | "fbclid")
}

/// Decodes the characters that never need an escape, and puts the other escapes in upper case.
fn tidy_escapes(text: &str) -> String {
    let mut parts = text.split('%');
    let mut tidy = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let digits = part.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()));
        // Decoding after a stray `%` could make a new escape of it.
        let Some(byte) = digits.and_then(|digits| u8::from_str_radix(digits, 16).ok()) else { return text.to_owned() };
        if byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) {
            tidy.push(byte.into());
        } else {
            tidy.push_str(&format!("%{byte:02X}"));
        }
        tidy.push_str(&part[2..]);
    }
    tidy
}
