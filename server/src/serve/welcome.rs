//! What a starting server tells whoever started it, on standard output.

use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use taskyard_core::{App, Site};
use url::Url;

use crate::data_dir::DataDir;

pub(super) async fn print(app: &App, bound: SocketAddr, data_dir: &DataDir, key_is_ours: bool) -> Result<()> {
    let local = if bound.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, bound.port()).into() } else { bound };
    let local = Url::parse(&format!("http://{local}"))?;
    let site = Site::from(app.settings.public_url.as_ref().unwrap_or(&local));
    let database = match &app.settings.database {
        Some(remote) => remote.url.origin().ascii_serialization(),
        None => data_dir.database().display().to_string(),
    };
    let mut rows = vec![("MCP", site.url("/mcp")), ("Board", site.url("/")), ("Database", database)];
    if key_is_ours {
        rows.push(("Admin key", format!("in {}", data_dir.admin_key_file().display())));
    }
    let rows: String = rows.iter().map(|(label, value)| format!("  {label:<10} {value}\n")).collect();
    println!("Taskyard {} is listening on {bound}\n\n{rows}", env!("CARGO_PKG_VERSION"));
    if !bound.ip().is_loopback() && app.settings.public_url.is_none() {
        tracing::warn!("other machines are refused until TASKYARD_PUBLIC_URL names this server's address");
    }
    Ok(())
}
