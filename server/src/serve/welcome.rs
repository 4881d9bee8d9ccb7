//! What a starting server tells whoever started it, on standard output.

use std::io::{IsTerminal, stdout};
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::Result;
use taskyard_core::{App, Site, access};
use url::Url;

use super::AdminKey;
use crate::data_dir::DataDir;

pub(super) async fn print(app: &App, bound: SocketAddr, data_dir: &DataDir, key: AdminKey) -> Result<()> {
    let site = Site::from(app.settings.public_url.as_ref().unwrap_or(&local_url(bound)?));
    let database = match &app.settings.database {
        Some(remote) => remote.url.origin().ascii_serialization(),
        None => data_dir.database().display().to_string(),
    };
    let mut rows = vec![("MCP", site.url("/mcp")), ("Board", site.url("/")), ("Database", database)];
    if key != AdminKey::Given {
        rows.push(("Admin key", format!("in {}", data_dir.admin_key_file().display())));
    }
    // Not at a service's every start, or its journal would collect working links.
    if key == AdminKey::Made || (key == AdminKey::Kept && stdout().is_terminal()) {
        let link = access::admin_sign_in_link(app, &site).await?;
        rows.push(("Sign in", format!("{link} (works once, within an hour)")));
    } else if key == AdminKey::Kept {
        rows.push(("To sign in", "run `taskyard sign-in-link admin`".to_owned()));
    }
    let rows: String = rows.iter().map(|(label, value)| format!("  {label:<10} {value}\n")).collect();
    println!("Taskyard {} is listening on {bound}\n\n{rows}", env!("CARGO_PKG_VERSION"));
    if !bound.ip().is_loopback() && app.settings.public_url.is_none() {
        tracing::warn!("other machines are refused until TASKYARD_PUBLIC_URL names this server's address");
    }
    Ok(())
}

/// The server's address from its own machine.
pub(super) fn local_url(bound: SocketAddr) -> Result<Url> {
    let local = if bound.ip().is_unspecified() { (Ipv4Addr::LOCALHOST, bound.port()).into() } else { bound };
    Ok(Url::parse(&format!("http://{local}"))?)
}
