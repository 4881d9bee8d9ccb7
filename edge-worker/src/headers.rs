//! Headers, to and from the runtime's. The worker crate's own conversion fails on text beyond ASCII.

use http::{HeaderMap, HeaderValue};
use worker::{Headers, Result};

pub fn to_js(map: &HeaderMap) -> Result<Headers> {
    let headers = Headers::new();
    for (name, value) in map {
        headers.append(name.as_str(), &String::from_utf8_lossy(value.as_bytes()))?;
    }
    Ok(headers)
}

pub fn from_js(headers: &Headers) -> HeaderMap {
    let parse = |(name, value): (String, String)| {
        Some((name.parse().ok()?, HeaderValue::from_bytes(value.as_bytes()).ok()?))
    };
    headers.entries().filter_map(parse).collect()
}
